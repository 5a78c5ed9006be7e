"""Text files in, and any file out without ever leaving half of one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from charset_normalizer import from_bytes

from fusionline.core.errors import InputError

PathLike = str | os.PathLike[str]
ENCODINGS = ["utf_8", "cp1252", "utf_16"]


def read_text(path: Path) -> str:
    readings = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=1)
    # Its own ranking can prefer Windows-1252 for valid UTF-8 that holds symbols such as − or µ.
    match = min(readings, key=lambda each: (not each.bom, ENCODINGS.index(each.encoding)), default=None)
    if match is None:
        raise InputError(f"{path}: this is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)


def existing_file(path: PathLike) -> Path:
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path}: {'this is a folder, not a file' if path.is_dir() else 'no such file'}.")
    return path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{path.stem}.{os.getpid()}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> Path:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8")
    return path
