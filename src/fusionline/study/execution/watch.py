"""Make a stage's key cover the files and programs that its runs turn out to use.

Those are known only once it has run, and a key is needed before. So the store keeps each file's digest from when it
was first read, and a key covers the files that now differ from that. Coming upon another file then changes no key,
editing one does, and undoing the edit finds the old runs.
"""

from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from fusionline.study.solver import FileUse, edited_meanwhile
from fusionline.study.solvers.digests import MISSING, digest_of, stamp_of
from fusionline.study.solvers.file_use import UsersCode
from fusionline.study.solvers.programs import find_program, solvers_among
from fusionline.study.stage import Stage
from fusionline.study.store import ENDING, RunStore

if TYPE_CHECKING:
    from fusionline.study.study import Study

PROGRAM = "the program "  # goes before a program's word, since the PATH may later lead to another file
WRITTEN = "written"  # in place of the digest of a file that the stage itself writes

# Release 0.1 watched no such files. This entry stands for them all, and says whether they seem to have been edited.
UNWATCHED, SAME, EDITED = "a file or program that it names", "same", "edited"


def current_stages(study: "Study") -> tuple[Stage, ...]:
    """The study's stages, with keys that cover their data files, imported modules and programs as they are now."""
    path = study.beside(ENDING)
    if not path.is_file() or not any(isinstance(stage.solver, UsersCode) for stage in study.stages):
        return study.stages
    with closing(RunStore(path)) as store:
        return tuple(Watch(stage, store).stage for stage in study.stages)


def watched_files(study: "Study") -> dict[str, str]:
    """By name, the digest of each file and program that the study's runs have used."""
    path = study.beside(ENDING)
    solvers = [stage.solver for stage in study.stages if isinstance(stage.solver, UsersCode)]
    if not path.is_file() or not solvers:
        return {}
    with closing(RunStore(path)) as store:
        return {
            name: digest_now(name, solver.home)
            for solver in solvers
            for name, first in store.first_digests(solver.version).items()
            if first != WRITTEN and name != UNWATCHED
        }


def digest_now(name: str, home: Path) -> str:
    if name == UNWATCHED:
        return SAME
    path = find_program(name.removeprefix(PROGRAM), home) if name.startswith(PROGRAM) else home / name
    return MISSING if path is None else digest_of(path)


class Watch:
    """One stage's files, as they were when a command began."""

    def __init__(self, stage: Stage, store: RunStore) -> None:
        self.stage = stage
        self._store = store
        if not isinstance(stage.solver, UsersCode):
            return
        self._home = stage.solver.home
        first = store.first_digests(stage.solver.version)
        self._unsaved = {} if first else {UNWATCHED: self._since_release(stage.solver)}
        first |= self._unsaved
        self._written = {name for name in first if first[name] == WRITTEN}
        self._digests = {name: self._digest_now(name) for name in first.keys() - self._written}
        changed = {name: digest for name, digest in self._digests.items() if digest != first[name]}
        self.stage = replace(stage, changed_files=changed)

    def learn(self, use: FileUse) -> None:
        """Call this before a run is stored. It raises `CannotRun` if the run saw other files than its key says."""
        if not isinstance(self.stage.solver, UsersCode):
            return
        written = use.written - self._written
        self._written |= written
        # Programs are judged on this machine, since a cluster's nodes may each have their own build.
        programs = {PROGRAM + word: self._digest_now(PROGRAM + word) for word in solvers_among(use.programs)}
        seen = {name: digest for name, digest in (use.read | programs).items() if name not in self._written}
        new = {name: seen[name] for name in seen.keys() - self._digests.keys() if self._is_visible(name, seen[name])}
        if entries := self._unsaved | new | dict.fromkeys(written, WRITTEN):
            kept = self._store.keep_first_digests(self.stage.solver.version, entries, replacing=written)
            self._digests |= {name: kept[name] for name in new}  # another command may have been first
            self._written |= {name for name in new if kept[name] == WRITTEN}
            self._unsaved = {}
        for name in (seen.keys() | use.changed) & self._digests.keys() - self._written:
            if name in use.changed or seen[name] != self._digests[name]:
                raise edited_meanwhile(name if name.startswith(PROGRAM) else self._home / name)

    def _is_visible(self, name: str, digest: str) -> bool:
        """A file on a worker's own disk cannot be watched from here."""
        return digest == MISSING or self._digest_now(name) != MISSING

    def _digest_now(self, name: str) -> str:
        return digest_now(name, self._home)

    def _since_release(self, solver: UsersCode) -> str:
        last_run_s = self._store.last_finished_s(self.stage.name)
        if last_run_s is None:
            return SAME
        stamps = filter(None, map(stamp_of, solver.likely_files(self.stage.settings)))
        return EDITED if any(stamp.modified_s > last_run_s for stamp in stamps) else SAME
