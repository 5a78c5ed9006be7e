"""Which files a run depended on, as opposed to those that it made."""

import time
from abc import ABC, abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from fusionline.study.solver import Arguments, FileUse, Unchecked
from fusionline.study.solvers.digests import Stamp, digest_of, stamp_of
from fusionline.study.solvers.places import portable_name

CLOCK_TICK_S = 0.01  # by which a file's time may lag behind the clock
LOG_ENDINGS = (".log", ".out", ".err")


class UsersCode(Unchecked, ABC):
    """A solver whose results depend on files that its version does not cover."""

    @property
    @abstractmethod
    def home(self) -> Path:
        """The study's folder."""

    @abstractmethod
    def noting_files(self, arguments: Arguments) -> AbstractContextManager[FileUse]:
        """Surrounds a run. What it gives is complete once the run has ended, in whatever way."""

    @abstractmethod
    def likely_files(self, settings: Arguments) -> Iterable[Path]:
        """Its programs and the files that it names: a guess, for stored runs that nobody watched."""


class Touches:
    """The files that one run comes upon."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.stamps: dict[Path, Stamp | None] = {}  # when it first came upon each
        self.written: set[Path] = set()
        self.databases: set[Path] = set()
        self.programs: set[str] = set()
        self._start_s = time.time()

    def read(self, path: Path) -> None:
        if path not in self.stamps:
            self.stamps[path] = stamp_of(path)

    def may_read(self, paths: Iterable[Path]) -> None:
        """For files that are handed to a program or a compiled library, where we cannot see their use."""
        for path in paths:
            if path.suffix.lower() not in LOG_ENDINGS:
                self.read(path)

    def add_to(self, use: FileUse) -> None:
        """Call this when the run has ended."""
        changed = {path for path, stamp in self.stamps.items() if stamp != stamp_of(path)}
        written = self.written | (self.databases & changed)
        written |= {path.parent for path in written} & self.stamps.keys()
        use.programs |= self.programs
        use.written |= {portable_name(path, self.home) for path in written if path in self.stamps or stamp_of(path)}
        for path in self.stamps.keys() - written:
            name = portable_name(path, self.home)
            if path in changed or self._is_new(self.stamps[path]):
                use.changed.add(name)
            else:
                use.read[name] = digest_of(path)

    def _is_new(self, stamp: Stamp | None) -> bool:
        """As is the result of a program that the run has started."""
        earliest_s = self._start_s - (CLOCK_TICK_S if self.programs else 0)
        return stamp is not None and earliest_s < stamp.modified_s <= time.time()
