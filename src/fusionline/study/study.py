"""A study that has been read and checked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from fusionline.core.errors import Infeasible, InputError, did_you_mean
from fusionline.core.files import PathLike
from fusionline.core.formula import Formula
from fusionline.core.spec import read_toml
from fusionline.materials.base import BaseCard
from fusionline.materials.maraging import MaragingCard
from fusionline.search.goals import Limit
from fusionline.search.region import require_usable, sample
from fusionline.search.space import Space, Value
from fusionline.study.calibration.saved import ENDING, Calibration
from fusionline.study.calibration.staleness import require_current
from fusionline.study.candidates import Candidates, read_candidates
from fusionline.study.file import FORMAT_VERSION, StudyFile
from fusionline.study.stage import Stage
from fusionline.study.wiring import wire

FILE_NAME = "study.toml"
RANDOM_CORNERS = 32


@dataclass(frozen=True)
class Study:
    path: Path
    file: StudyFile
    stages: tuple[Stage, ...]
    candidates: Candidates | None = None
    calibration: Calibration | None = None
    _calibrated_ns: int | None = None  # when the calibration's file was written

    @classmethod
    def load(cls, path: "PathLike | Self") -> Self:
        """Read a study file, or the `study.toml` in a folder, with the calibration beside it.

        Everything is checked before any solver starts. A study that is already loaded picks up a new calibration.
        A calibration that no longer describes the study is an `InputError`.
        """
        study = path if isinstance(path, Study) else cls.uncalibrated(path)
        saved = study.beside(ENDING)
        written_ns = saved.stat().st_mtime_ns if saved.is_file() else None
        if written_ns == study._calibrated_ns:
            return study
        study = replace(cls.uncalibrated(study) if study.calibration else study, _calibrated_ns=written_ns)
        if written_ns is None:
            return study
        calibration = Calibration.load(saved)
        require_current(study, calibration)
        return study.calibrated(calibration)

    @classmethod
    def uncalibrated(cls, path: "PathLike | Self") -> Self:
        """The study as its file states it."""
        if isinstance(path, Study):
            return cls(path.path, path.file, wire(path.file, path.path.parent), path.candidates)
        path = Path(path) / FILE_NAME if Path(path).is_dir() else Path(path)
        file = StudyFile.checked(read_toml(path, FORMAT_VERSION), path)
        try:
            file, candidates = read_candidates(file, path.parent)
            study = cls(path.resolve(), file, wire(file, path.resolve().parent), candidates)
            study._infeasible_everywhere({})  # a stored study must open, so that alone is no error here
            if (
                len(steels := {card.name for card in study.cards([study.nominal]) if isinstance(card, MaragingCard)})
                > 1
            ):
                raise InputError(
                    f"the stages use the cards {' and '.join(sorted(steels))}. Give each the same material."
                )
        except InputError as error:
            raise InputError(f"{path}: {error}") from error.__cause__
        return study

    def calibrated(self, calibration: Calibration) -> Self:
        stages = tuple(stage.with_settings(calibration.constants) for stage in self.stages)
        return replace(self, stages=stages, calibration=calibration)

    @property
    def title(self) -> str:
        return self.file.title or self.path.parent.name

    @cached_property
    def space(self) -> Space:
        try:
            constraints = tuple(map(Formula, self.file.constraints))
            require_usable(
                space := Space(self.file.variables, constraints, self.candidates.points if self.candidates else None)
            )
        except InputError as error:
            raise InputError(f"constraints: {error}") from None
        return space

    @cached_property
    def default_limits(self) -> dict[str, Limit]:
        """What the solvers require of a sound result."""
        return self._default_limits(None)

    @cached_property
    def limits(self) -> dict[str, Limit]:
        """The study's own, and the solvers' wherever the study sets no such bound."""
        return self._own_limits_with(self.default_limits)

    @cached_property
    def limits_to_recommend(self) -> dict[str, Limit]:
        """A recommendation needs room for a shop's scatter. Where no tolerance gives it, the solvers' limits do."""
        straying = [name for name, variable in self.file.variables.items() if variable.has_tolerance]
        return self._own_limits_with(self._default_limits(straying))

    def _default_limits(self, straying: list[str] | None) -> dict[str, Limit]:
        return {
            name: limit
            for stage in self.stages
            for name, limit in stage.solver.default_limits(self.file.limits, straying).items()
            if name in stage.outputs
        }

    def _own_limits_with(self, defaults: Mapping[str, Limit]) -> dict[str, Limit]:
        own = self.file.limits
        return own | {name: own[name].completed_by(each) if name in own else each for name, each in defaults.items()}

    @cached_property
    def needed(self) -> set[str]:
        """The outputs and artefacts that a limit, the goal or a later stage reads."""
        goals = self.file.goal.outputs if self.file.goal else ()
        return {*self.limits, *goals, *(name for stage in self.stages for name in stage.inputs)}

    @property
    def nominal(self) -> dict[str, Value]:
        return {name: variable.nominal_value for name, variable in self.file.variables.items()}

    @cached_property
    def settable(self) -> list[str]:
        """The names that `checked` takes: variables, and anything else that a solver reads and no stage makes."""
        made = {name for stage in self.stages for name in stage.products}
        return [
            *dict.fromkeys(
                [
                    *self.file.variables,
                    *(name for stage in self.stages for name in stage.solver.accepts if name not in made),
                ]
            )
        ]

    def beside(self, ending: str) -> Path:
        """Where a file that belongs to this study goes."""
        return self.path.with_name(f"{self.path.stem}{ending}")

    def checked(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """The values of one run, with choices spelt as the study spells them."""
        for name in values:
            if name not in self.settable:
                raise InputError(f"no stage reads '{name}'. {did_you_mean(name, self.settable)}")
        values = self._as_spelt(values)
        for stage in self.stages:
            try:
                arguments = stage.arguments(values)
                stage.solver.check(arguments)
                if idle := values.keys() & stage.solver.ignored(arguments):
                    raise InputError(
                        f"'{min(idle)}' would change nothing, since other keys override it everywhere. Change those."
                    )
            except InputError as error:
                raise type(error)(f"stage '{stage.name}': {error}") from None
        return values

    def cards(self, points: Iterable[Mapping[str, Any]]) -> list[BaseCard]:
        """The material cards that runs at these points use."""
        arguments = (stage.arguments(values) for values in points for stage in self.stages)
        return [
            *{id(card): card for each in arguments for card in each.values() if isinstance(card, BaseCard)}.values()
        ]

    def card_names(self, points: Iterable[Mapping[str, Any]]) -> list[str]:
        return [*dict.fromkeys(card.name for card in self.cards(points))]

    def require_computable(self, outputs: Iterable[str], instead: str) -> None:
        if manual := self.manual_stages_for(outputs):
            raise InputError(f"{self.path}: the results of stage '{manual[0]}' are entered by hand. {instead}")

    def manual_stages_for(self, outputs: Iterable[str]) -> list[str]:
        needed = self.stages_for(outputs)
        return [stage.name for stage in self.stages if stage.is_manual and stage.name in needed]

    def upstream_of(self, output: str) -> set[str]:
        """The names of the stages that feed the one that gives `output`."""
        needed = {name for stage in self.stages if output in stage.outputs for name in (*stage.inputs, *stage.features)}
        names = set()
        for stage in reversed(self.stages):
            if needed.intersection(stage.products):
                names.add(stage.name)
                needed.update(stage.inputs, stage.features)
        return names

    def stages_for(self, outputs: Iterable[str]) -> set[str]:
        """The names of the stages that must run to give these outputs."""
        return {
            name
            for output in outputs
            for name in (*self.upstream_of(output), *(stage.name for stage in self.stages if output in stage.outputs))
        }

    def feasible_with(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """The nominal values with these changes, checked. Some points of the ranges may be infeasible, but not all."""
        if error := self._infeasible_everywhere(changes):
            raise InputError(f"{self.path}: {error}")
        return self._as_spelt({**self.nominal, **changes})

    def _infeasible_everywhere(self, changes: Mapping[str, Any]) -> Infeasible | None:
        """The nominal point's error, if no corner can be run either. Any other kind of error is raised."""
        errors: list[Infeasible | None] = []
        for values in self._extremes():
            try:
                self.checked({**values, **changes})
                errors.append(None)
            except Infeasible as error:
                errors.append(error)
        return errors[0] if all(errors) else None

    def _as_spelt(self, values: Mapping[str, Any]) -> dict[str, Any]:
        variables = self.file.variables
        return {
            name: variables[name].accepted(name, value) if name in variables else value
            for name, value in values.items()
        }

    def _extremes(self) -> Iterator[dict[str, Value]]:
        """The nominal point, every choice, and corners of the ranges."""
        yield self.nominal
        for name, variable in self.file.variables.items():
            yield from (self.nominal | {name: choice} for choice in variable.choices or ())
        if not self.space.is_box:
            yield from map(self.space.values, sample(self.space, np.random.default_rng(0), RANDOM_CORNERS))
        elif count := len(self.file.variables):
            corners = np.vstack(
                [
                    np.ones(count),
                    np.zeros(count),
                    np.random.default_rng(0).integers(2, size=(RANDOM_CORNERS, count)),
                ]
            )
            yield from map(self.space.values, np.unique(self.space.from_unit(corners), axis=0))
