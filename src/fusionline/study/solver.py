"""What a stage needs of the thing that computes it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol

from fusionline.core.errors import InputError
from fusionline.search.goals import Limit

Arguments = Mapping[str, Any]


@dataclass
class FileUse:
    """What a run of a user's code did with files. Their names start from the study's folder, or are full paths."""

    read: dict[str, str] = field(default_factory=dict)  # with the digest of each
    written: set[str] = field(default_factory=set)
    changed: set[str] = field(default_factory=set)  # during the run, by a program that it started or by somebody else
    programs: set[str] = field(default_factory=set)  # as they were called

    def include(self, other: "FileUse") -> None:
        self.read |= other.read
        self.written |= other.written
        self.changed |= other.changed
        self.programs |= other.programs


@dataclass(frozen=True)
class Run:
    """One evaluation of one stage. With a `problem`, some or all of its outputs are missing."""

    outputs: dict[str, float] = field(default_factory=dict)
    artefacts: dict[str, Any] = field(default_factory=dict)  # anything that JSON can hold
    problem: str | None = None
    # Why each of these outputs or artefacts is missing. That is a problem only in a study that needs it.
    not_assessed: dict[str, str] = field(default_factory=dict)
    files: FileUse | None = field(default=None, compare=False)  # only of a user's code that has just run


@dataclass(frozen=True)
class Review:
    """What a solver has to say of its own result, in whole sentences, the worst first."""

    faults: list[str] = field(default_factory=list)  # which make it unsound
    cautions: list[str] = field(default_factory=list)


Timed = tuple[Run, float]  # and its seconds
CRASHED: Timed = Run(problem="its process crashed"), 0.0


class CannotRun(InputError):
    """The fault lies with the machine or the study's files, not with the point, so no failed run is stored."""


def edited_meanwhile(path: object) -> CannotRun:
    return CannotRun(
        f"{path} has changed since the study was loaded, or a worker cannot see it. Load the study, or give the "
        "command, again."
    )


class Solver(Protocol):
    """It is sent to worker processes, so it must pickle."""

    @property
    def accepts(self) -> Sequence[str]: ...
    @property
    def requires(self) -> Sequence[str]: ...
    @property
    def outputs(self) -> Sequence[str]: ...

    @property
    def artefacts(self) -> Mapping[str, Sequence[str]]:
        """Each artefact's name, and the outputs that describe it to a surrogate."""

    @property
    def usual_constants(self) -> Mapping[str, tuple[float, float]]:
        """The settings to calibrate, with their ranges, in a study that names none."""

    @property
    def version(self) -> str:
        """Changes whenever the same arguments could give another result."""

    @property
    def is_quick(self) -> bool:
        """Whether it takes milliseconds and cannot crash, so that a few hundred runs need no worker processes."""

    def prepare(self, arguments: Arguments) -> Arguments:
        """Replace names of files by their contents, so that a run's key covers them."""

    def decisive(self, arguments: Arguments) -> Arguments:
        """The prepared arguments, without whatever in them cannot change the result."""

    def check(self, arguments: Arguments) -> None:
        """Raise `InputError` for bad arguments without solving. Upstream results may be missing."""

    def ignored(self, arguments: Arguments) -> Collection[str]:
        """The arguments that others override entirely."""

    def default_limits(self, own: Mapping[str, Limit], straying: Collection[str] | None) -> Mapping[str, Limit]:
        """What a sound result meets, in a study that has these limits of its own.

        For a recommendation, `straying` names the variables with a tolerance. The limits leave room for other scatter.
        """

    def review(self, arguments: Arguments, outputs: Mapping[str, float]) -> Review: ...

    def __call__(self, arguments: Arguments) -> Run: ...


class Unchecked:
    """For a solver that takes its arguments as they come, and says what it refuses only when it runs."""

    usual_constants: ClassVar[Mapping[str, tuple[float, float]]] = {}

    def prepare(self, arguments: Arguments) -> Arguments:
        return arguments

    def decisive(self, arguments: Arguments) -> Arguments:
        return arguments

    def check(self, arguments: Arguments) -> None:
        pass

    def ignored(self, arguments: Arguments) -> Collection[str]:
        return ()

    def default_limits(self, own: Mapping[str, Limit], straying: Collection[str] | None) -> Mapping[str, Limit]:
        return {}

    def review(self, arguments: Arguments, outputs: Mapping[str, float]) -> Review:
        return Review()
