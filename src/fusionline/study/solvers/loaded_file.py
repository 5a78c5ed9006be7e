"""A user's Python file that has been run, and all that it has read since."""

import importlib
import runpy
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

from fusionline.study.solver import FileUse
from fusionline.study.solvers.digests import Stamp, digest_of, stamp_of
from fusionline.study.solvers.file_use import Touches
from fusionline.study.solvers.listening import listening
from fusionline.study.solvers.own_modules import OwnModules


class LoadedFile:
    """Code may keep what it has once read, so each of its runs depends on all that it read before."""

    def __init__(self, path: Path, home: Path, sources: Collection[Path]) -> None:
        neighbours = {source.relative_to(path.parent).parts[0].removesuffix(".py") for source in sources}
        self._home = home
        self._modules = OwnModules(home, path.parent, neighbours)
        self._stamps: dict[str, Stamp | None] = {}
        self._written: set[str] = set()
        self.use = FileUse()
        importlib.invalidate_caches()
        with self.running() as touches:
            touches.may_read(sources)
            self.names: dict[str, Any] = runpy.run_path(str(path))
            touches.programs.clear()  # libraries ask the system about itself as they load

    @contextmanager
    def running(self) -> Iterator[Touches]:
        touches = Touches(self._home)
        try:
            # Standard output is the command's answer.
            with self._modules.in_place(), redirect_stdout(sys.stderr), listening(touches):
                yield touches
        finally:
            self.use = FileUse(read=self.use.read, programs=self.use.programs)
            touches.add_to(self.use)
            self._written |= self.use.written
            for name in self._written.intersection(self.use.read):
                del self.use.read[name]
            for name in self.use.read.keys() - self._stamps.keys():
                self._stamps[name] = stamp_of(self._home / name)

    def looks_current(self) -> bool:
        """Quick enough to ask before each run."""
        return all(stamp_of(self._home / name) == self._stamps[name] for name in self.use.read)

    def is_current(self) -> bool:
        return all(digest_of(self._home / name) == digest for name, digest in self.use.read.items())
