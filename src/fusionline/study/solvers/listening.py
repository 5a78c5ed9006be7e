"""Hear which files a user's Python code opens, through the interpreter's audit events (PEP 578)."""

import os
import re
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from fusionline.study.solvers.file_use import Touches
from fusionline.study.solvers.places import full_path, is_users
from fusionline.study.solvers.sources import paths_named

_WRITING = os.O_WRONLY | os.O_RDWR
_WORD = re.compile(r""""([^"]+)"|'([^']+)'|([^\s"'<>|&;=]+)""")

# Each with the threads that were already at other work.
_listeners: list[tuple[Touches, set[int | None]]] = []


@contextmanager
def listening(touches: Touches) -> Iterator[None]:
    _install_hook()
    bystanders = {thread.ident for thread in threading.enumerate()} - {threading.get_ident()}
    _listeners.append((touches, bystanders))
    try:
        yield
    finally:
        _listeners.pop()


@cache
def _install_hook() -> None:
    """Python cannot remove a hook, so there is one, which is idle between runs."""
    tempfile.gettempdir()  # its first call writes a file
    sys.addaudithook(_hear)


def _hear(event: str, details: tuple[Any, ...]) -> None:
    if _listeners and event in _HANDLERS:
        for touches, bystanders in _listeners[:]:
            if threading.get_ident() not in bystanders:
                _HANDLERS[event](touches, *details)


def _users_path(name: object, touches: Touches) -> Path | None:
    if not isinstance(name, str | bytes | os.PathLike):  # such as a file descriptor
        return None
    path = full_path(os.fsdecode(name))
    return path if is_users(path, touches.home) else None


def _opened(touches: Touches, name: object, mode: str | None, flags: int) -> None:
    path = _users_path(name, touches)
    if path is None:
        return
    if "__pycache__" in path.parts or path.suffix == ".pyc":
        if path.suffix == ".pyc" and "." in path.stem and not flags & _WRITING:
            # Cached bytecode misses an edit of the same length within a second. Refused it, Python reads the source.
            raise FileNotFoundError(name)
    elif flags & _WRITING:
        touches.written.add(path)
    elif mode is not None or os.path.isfile(path):  # noqa: PTH113 (os.open is also used on folders, by relative name)
        touches.read(path)


def _moved(touches: Touches, source: object, target: object, *_: object) -> None:
    if (path := _users_path(target, touches)) and "__pycache__" not in path.parts:
        touches.written.add(path)


def _listed(touches: Touches, name: object) -> None:
    """A folder of data counts by its names. Not so those that Python searches, or that fill with other things."""
    folder = _users_path(name, touches)
    if folder is None or (folder / "__init__.py").exists():
        return
    busy = (touches.home, Path.cwd(), Path(tempfile.gettempdir()), *map(full_path, sys.path))
    if not any(each.is_relative_to(folder) for each in busy):
        touches.read(folder)


def _connected(touches: Touches, name: object) -> None:
    if isinstance(name, str) and name.startswith("file:"):
        name = name.removeprefix("file:").partition("?")[0]
    if (path := _users_path(name, touches)) and name not in ("", ":memory:"):
        touches.read(path)
        touches.databases.add(path)


def _library_loaded(touches: Touches, name: object) -> None:
    if (path := _users_path(name, touches)) and path.is_file():
        touches.read(path)


def _imported(touches: Touches, module: str, extension_file: str | None, *_: object) -> None:
    _library_loaded(touches, extension_file)


def _started(touches: Touches, executable: object, arguments: Any, folder: Any = None, *_: object) -> None:
    """`arguments` is a list of words or, for a shell and on Windows, a whole line."""
    is_line = isinstance(arguments, str | bytes | os.PathLike)
    words = [os.fsdecode(each) for each in ([arguments] if is_line else arguments)]
    if is_line or words[1:2] == ["-c"]:
        words = _words_of(words[-1])
    if "/c" in words[1:2]:
        words = _words_of(" ".join(words[2:]))
    with suppress(OSError):
        named = paths_named(words, [full_path(os.fsdecode(folder or "."))])
        touches.may_read(path for path in named if path.is_file() and is_users(path, touches.home))
    touches.programs.update(words[:1])


def _words_of(line: str) -> list[str]:
    return ["".join(groups) for groups in _WORD.findall(line)]


_HANDLERS: dict[str, Callable[..., None]] = {
    "open": _opened,
    "os.rename": _moved,
    "os.listdir": _listed,
    "os.scandir": _listed,
    "sqlite3.connect": _connected,
    "ctypes.dlopen": _library_loaded,
    "import": _imported,
    "subprocess.Popen": _started,
    "os.system": lambda touches, line: _started(touches, None, line),
}
