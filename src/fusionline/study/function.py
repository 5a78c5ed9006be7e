"""A user's Python function, as a solver for a stage."""

import hashlib
import inspect
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.files import existing_file
from fusionline.study.solver import Arguments, CannotRun, FileUse, Run, edited_meanwhile
from fusionline.study.solvers.file_use import UsersCode
from fusionline.study.solvers.loaded_file import LoadedFile
from fusionline.study.solvers.places import full_path
from fusionline.study.solvers.programs import find_program, solvers_among
from fusionline.study.solvers.sources import files_named, local_sources, texts_in

# Compiled libraries open these without Python's knowledge, so one counts as read if the code or an argument names it.
OPENED_UNSEEN = (".arrow", ".feather", ".h5", ".hdf5", ".keras", ".nc", ".onnx", ".parquet", ".pt", ".vtk", ".vtu")

_loaded: dict[tuple[Path, Path, str], LoadedFile] = {}  # by the study's folder, the file and the version
_one_at_a_time = threading.RLock()  # a process has only one `sys.modules`


@dataclass(frozen=True)
class Code:
    """One version of a function's file, with the modules beside it."""

    home: Path
    path: Path
    name: str
    outputs: tuple[str, ...]

    def version(self, sources: Mapping[Path, bytes]) -> str:
        return hashlib.sha256(repr((self.name, self.outputs, sorted(sources.values()))).encode()).hexdigest()

    def loaded(self, version: str, thoroughly: bool = False) -> LoadedFile:
        """The file runs once, and again whenever something that it has read is edited."""
        key = self.home, self.path, version
        known = _loaded.get(key)
        if known is None or not known.looks_current() or (thoroughly and not known.is_current()):
            _loaded[key] = LoadedFile(self.path, self.home, self._sources_of(version))
        return _loaded[key]

    def _sources_of(self, version: str) -> dict[Path, bytes]:
        """A worker that starts after an edit must not store new results under the old version."""
        try:
            sources = local_sources(self.path)
        except (OSError, SyntaxError):
            raise edited_meanwhile(self.path) from None
        if self.version(sources) != version:
            raise edited_meanwhile(self.path)
        return sources


@dataclass(frozen=True)
class FunctionSolver(UsersCode):
    """The function takes its inputs by name, and returns a mapping of outputs or the one number."""

    code: Code
    version: str
    accepts: Sequence[str]
    requires: Sequence[str]
    unseen_files: frozenset[Path]
    artefacts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_quick: bool = False

    @classmethod
    def load(cls, reference: str, folder: Path, outputs: Sequence[str], offered: Sequence[str]) -> Self:
        """`offered` are the names that a function with `**keywords` is given."""
        file, _, name = reference.rpartition(":")
        if not file:
            raise InputError(f"write it as 'file.py:name', not '{reference}'.")
        path = existing_file(folder / file).resolve()
        code = Code(full_path(folder), path, name, tuple(outputs))
        try:
            sources = local_sources(path)
            version = code.version(sources)
            with _one_at_a_time:
                module = code.loaded(version, thoroughly=True).names
        except (Exception, SystemExit) as error:
            raise InputError(_does_not_load(path, error)) from error
        functions = [key for key, value in module.items() if callable(value) and not key.startswith("__")]
        if name not in functions:
            raise InputError(f"{path} has no function '{name}'. {did_you_mean(name, functions)}")
        parameters = inspect.signature(module[name]).parameters.values()
        named = [each for each in parameters if each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)]
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters)
        accepts = [*(each.name for each in named), *(offered if takes_any else ())]
        requires = [each.name for each in named if each.default is each.empty]
        unseen = (each for each in files_named(texts_in(sources), path.parent) if each.suffix.lower() in OPENED_UNSEEN)
        return cls(code, version, accepts, requires, frozenset(unseen))

    @property
    def home(self) -> Path:
        return self.code.home

    @property
    def outputs(self) -> Sequence[str]:
        return self.code.outputs

    def likely_files(self, settings: Arguments) -> set[Path]:
        with _one_at_a_time:
            read = {full_path(self.home / name) for name in self.code.loaded(self.version).use.read}
        sources = local_sources(self.code.path)
        texts = texts_in(sources)
        named = files_named([*texts, *settings.values()], self.code.path.parent)
        programs = (find_program(word, self.home) for word in solvers_among(filter(str.isidentifier, texts)))
        return {*read, *named, *filter(None, programs)} - sources.keys()

    @contextmanager
    def noting_files(self, arguments: Arguments) -> Iterator[FileUse]:
        given = [each for each in arguments.values() if isinstance(each, str) and each.lower().endswith(OPENED_UNSEEN)]
        use = FileUse()
        with _one_at_a_time:
            try:
                loaded = self.code.loaded(self.version)
            except CannotRun:
                raise
            except (Exception, SystemExit) as error:
                raise CannotRun(_does_not_load(self.code.path, error)) from None
            with loaded.running() as touches:
                touches.may_read([*self.unseen_files, *files_named(given, self.code.path.parent)])
                yield use
            use.include(loaded.use)

    def __call__(self, arguments: Arguments) -> Run:
        """Only within `noting_files`, which loads the file and puts its modules in place."""
        function = _loaded[self.home, self.code.path, self.version].names[self.code.name]
        returned = function(**arguments)
        if not isinstance(returned, Mapping):
            returned = {self.outputs[0]: returned}
        return Run({name: returned[name] for name in self.outputs if name in returned})


def _does_not_load(path: Path, error: BaseException) -> str:
    return f"{path} does not load: {type(error).__name__}: {error}"
