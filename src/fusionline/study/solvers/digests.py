"""What a file holds, in a few bytes."""

import hashlib
import time
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from fusionline.core.files import file_digest

MISSING = "missing"
LARGE_BYTES = 2**20
COARSEST_FILE_TIME_S = 2  # FAT's. Within it, a second edit may leave a file's time as it was.


class Stamp(NamedTuple):
    """Much cheaper than a digest, and changed by almost any edit."""

    size: int
    modified_s: float
    changed_s: float
    inode: int


def stamp_of(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return Stamp(status.st_size, status.st_mtime, status.st_ctime, status.st_ino)


def digest_of(path: Path) -> str:
    """Of a file's bytes, or of the names in a folder. A large file is read only once while its stamp stays."""
    stamp = stamp_of(path)
    if stamp is None:
        return MISSING
    is_settled = time.time() - stamp.modified_s > COARSEST_FILE_TIME_S
    try:
        return _remembered(path, stamp) if stamp.size > LARGE_BYTES and is_settled else _digest(path)
    except OSError:
        return MISSING


@lru_cache(maxsize=4096)
def _remembered(path: Path, stamp: Stamp) -> str:
    return _digest(path)


def _digest(path: Path) -> str:
    if path.is_dir():
        names = sorted(each.name for each in path.iterdir() if not each.name.startswith((".", "~$", "__pycache__")))
        return hashlib.sha256(ascii(names).encode()).hexdigest()
    if not path.is_file():  # reading a pipe would empty it
        return MISSING
    return file_digest(path)
