"""A stage: a solver, its fixed settings, and the names that join it to the others."""

import hashlib
import json
import math
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from pydantic import BaseModel

from fusionline.core.errors import InputError
from fusionline.study.disk import NO_ROOM, disk_full
from fusionline.study.execution.released import NAME_IN_KEYS
from fusionline.study.solver import Arguments, CannotRun, Run, Solver, Timed
from fusionline.study.solvers.file_use import UsersCode


@dataclass(frozen=True)
class Stage:
    name: str
    solver: Solver
    inputs: tuple[str, ...]  # variables, and upstream outputs and artefacts
    features: tuple[str, ...]  # what its surrogate reads
    settings: Mapping[str, Any]
    outputs: tuple[str, ...]  # its solver's, without any whose name the study uses for something of its own
    changed_files: Mapping[str, str] = field(default_factory=dict)  # their digests; see `execution.watch`

    @property
    def products(self) -> tuple[str, ...]:
        return *self.outputs, *self.solver.artefacts

    @property
    def is_manual(self) -> bool:
        return getattr(self.solver, "is_manual", False)

    def with_settings(self, values: Mapping[str, Any]) -> Self:
        """With those of the values that its solver accepts."""
        return replace(self, settings={**self.settings, **self._accepted(values)})

    def arguments(self, values: Mapping[str, Any]) -> Arguments:
        """Settings and inputs. A value may also override a setting, or give an optional argument."""
        return self.solver.prepare({**self.settings, **self._accepted(values)})

    def _accepted(self, values: Mapping[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name in self._accepted_names}

    @cached_property
    def _accepted_names(self) -> frozenset[str]:
        return frozenset(self.solver.accepts).difference(self.products)

    def key(self, arguments: Arguments) -> str:
        """Equal only for runs of the same code on the same numbers, cards and artefacts.

        To cover data files and programs too, take the stage from `execution.watch.current_stages`.
        """
        version = self.solver.version
        if self.changed_files:
            version = key_of(version, self.changed_files)
        return key_of(NAME_IN_KEYS.get(version, version), self.solver.decisive(arguments))

    def recorded(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """What the store keeps of a run's settings and inputs. A digest stands for an artefact."""
        given = {**self.settings, **self._accepted(values)}
        artefacts = [name for name in self.inputs if isinstance(given.get(name), dict)]
        return given | {name: key_of(name, given[name]) for name in artefacts}

    def timed(self, arguments: Arguments) -> Timed:
        start = time.perf_counter()
        return self.evaluate(arguments), time.perf_counter() - start

    def evaluate(self, arguments: Arguments) -> Run:
        """A failure is a run with a problem. Only `CannotRun` is raised."""
        if not isinstance(self.solver, UsersCode):
            return self._checked_run(arguments)
        with self.solver.noting_files(arguments) as files:
            run = self._checked_run(arguments)
        return replace(run, files=files)

    def _checked_run(self, arguments: Arguments) -> Run:
        try:
            run = self.solver(arguments)
            outputs = {name: float(value) for name, value in run.outputs.items() if math.isfinite(value)}
        except CannotRun:
            raise
        except InputError as error:
            return Run(problem=str(error))
        except (Exception, SystemExit) as error:
            if isinstance(error, OSError) and error.errno in NO_ROOM:
                raise disk_full(error.filename or f"stage '{self.name}'") from None
            return Run(problem=f"{type(error).__name__}: {error}")
        missing = [name for name in self.solver.outputs if name not in outputs and name not in run.not_assessed]
        problem = run.problem or (f"it gave no {', '.join(missing)}" if missing else None)
        return replace(run, outputs=outputs, problem=problem)


def key_of(version: str, arguments: Arguments) -> str:
    return hashlib.sha256(f"[{json.dumps(version)}, {canonical_text(arguments)}]".encode()).hexdigest()


def canonical_text(arguments: Arguments) -> str:
    """So that 100 and 100.0 are one run, and a card counts by its contents."""
    plain = {
        name: value.model_dump() if isinstance(value, BaseModel) else float(value) if type(value) is int else value
        for name, value in arguments.items()
    }
    return json.dumps(plain, sort_keys=True, default=str)
