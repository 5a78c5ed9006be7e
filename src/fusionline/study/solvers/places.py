"""Tell the user's files from those of Python and the operating system."""

import os
import sys
import sysconfig
from functools import lru_cache
from pathlib import Path

_LIBRARIES = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[2])
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_SYSTEM = (
    *(Path(prefix, folder) for prefix in (sys.prefix, sys.base_prefix) for folder in ("lib", "share", "DLLs")),
    *map(Path, ("/dev", "/etc", "/proc", "/sys", "/usr/lib", "/usr/share", os.getenv("SYSTEMROOT", "/System"))),
)
_CACHES = {".cache", ".config", ".matplotlib"}


@lru_cache(maxsize=4096)
def is_users(path: Path, home: Path) -> bool:
    """`home` is the study's folder."""
    if _PACKAGE_FOLDERS.intersection(path.parts) or any(map(path.is_relative_to, _LIBRARIES)):
        return False
    if path.is_relative_to(home):
        return True
    return not _CACHES.intersection(path.parts) and not any(map(path.is_relative_to, _SYSTEM))


def full_path(path: str | Path) -> Path:
    """Links stay as they are, so that one which is turned to another file counts as an edit."""
    return Path(os.path.normpath(Path(path).absolute()))


def portable_name(path: Path, home: Path) -> str:
    """Relative for a file in the study's folder or next to it, which is likely to move with the study."""
    if path.is_relative_to(home.parent) and home.parent.name:
        return Path(os.path.relpath(path, home)).as_posix()
    return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()
