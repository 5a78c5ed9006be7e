"""Tell a full disk from a failed run."""

import errno
import tempfile
from pathlib import Path

from fusionline.study.solver import CannotRun

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# In the words of Linux, macOS and Windows. Not os.strerror's: on Windows that calls a quota an "Unknown error".
_FULL_DISK_MESSAGES = (
    "No space left on device",
    "Disk quota exceeded",
    "Disc quota exceeded",
    "File too large",
    "There is not enough space on the disk",
)
PROBE_BYTES = 2**16


def disk_full(place: object) -> CannotRun:
    return CannotRun(
        f"{place}: the disk is full, or a quota is used up. Finished runs are kept: make room, and give the same "
        "command to carry on."
    )


def mentions_full_disk(log: str) -> bool:
    return any(message in log for message in _FULL_DISK_MESSAGES)


def probe(folder: Path) -> None:
    """Raises `OSError` if there is no room. Unlike the count of free bytes, a write also meets quotas."""
    with tempfile.TemporaryFile(dir=folder) as file:
        file.write(bytes(PROBE_BYTES))
