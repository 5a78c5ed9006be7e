"""What a search knows: the chain's shape, the goal, the limits, and the results so far."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.search.goals import Goal, Limit, compromise, on_front
from fusionline.search.region import allows
from fusionline.search.space import Space

WEIGHING_SLACK = 0.005  # about 1 % of a mixture's total
Outputs = Mapping[str, float]  # an output that a run did not give is absent


@dataclass(frozen=True)
class StageShape:
    name: str
    features: tuple[str, ...]
    outputs: tuple[str, ...]
    screens: bool  # a point can be tried on it before the goal's stage is spent on it

    @property
    def success(self) -> str:
        """The name under which its successes (1) and failures (−1) are modelled."""
        return f"{self.name} succeeds"


@dataclass(frozen=True)
class Problem:
    space: Space
    stages: tuple[StageShape, ...]  # each after those that feed it
    goal: Goal
    limits: Mapping[str, Limit]
    is_worst_case: bool = False  # limits must hold throughout the tolerances
    guards: frozenset[str] = frozenset()  # outputs that only their solver limits

    def features_of(self, output: str) -> tuple[str, ...]:
        stage = next(stage for stage in self.stages if output in (*stage.outputs, stage.success))
        return tuple(column for name in stage.features for column in self.space.column_names(name))

    @cached_property
    def screens(self) -> tuple[str, ...]:
        return tuple(stage.name for stage in self.stages if stage.screens)

    @cached_property
    def screened_outputs(self) -> set[str]:
        return {output for stage in self.stages if stage.screens for output in stage.outputs}

    @property
    def is_robust(self) -> bool:
        return self.goal.robust and bool(self.space.with_tolerance)


@dataclass(frozen=True)
class Request:
    points: FloatArray
    stages: tuple[str, ...] | None  # None for them all
    label: str


@dataclass(frozen=True)
class Result:
    outputs: Outputs
    failed: frozenset[str] = frozenset()  # stages
    seconds: Mapping[str, float] = field(default_factory=dict)
    is_pending: bool = False  # someone is working on it


@dataclass(frozen=True)
class Trial(Result):
    point: FloatArray = field(kw_only=True)
    ran: frozenset[str] = field(kw_only=True)  # the stages that have been asked for
    complete: bool = field(kw_only=True)  # all of them have
    replicates: tuple["Trial", ...] = field(default=(), kw_only=True)  # the runs that its outputs are estimated from

    @property
    def readings(self) -> tuple["Trial", ...]:
        return self.replicates or (self,)


@dataclass
class Trials:
    """Every point tried so far, in order."""

    problem: Problem
    _by_point: dict[bytes, Trial] = field(default_factory=dict)

    def tell(self, request: Request, results: Sequence[Result]) -> None:
        ran = frozenset(request.stages or (stage.name for stage in self.problem.stages))
        for point, result in zip(request.points, results, strict=True):
            self.add(Trial(**vars(result), point=point, ran=ran, complete=request.stages is None))

    def add(self, trial: Trial) -> None:
        space = self.problem.space
        if space.goals:
            chosen = {name: float(value) for name, value in space.values(trial.point).items() if name in space.goals}
            replicates = tuple(replace(each, outputs={**each.outputs, **chosen}) for each in trial.replicates)
            trial = replace(trial, outputs={**trial.outputs, **chosen}, replicates=replicates)
        self._by_point[space.key(trial.point)] = trial

    @property
    def all(self) -> list[Trial]:
        return list(self._by_point.values())

    @property
    def points(self) -> FloatArray:
        return points_of(self.all, self.problem.space)

    @property
    def spent(self) -> int:
        """The runs of the goal's stage, pending and failed ones included."""
        return sum(trial.complete for trial in self._by_point.values())

    def at(self, point: FloatArray) -> Trial | None:
        return self._by_point.get(self.problem.space.key(point))

    def untried(self, points: FloatArray) -> FloatArray:
        return points[[at for at, key in enumerate(self.problem.space.keys(points)) if key not in self._by_point]]

    def has_features(self, trial: Trial) -> bool:
        """Whether the goal's stage could run on it."""
        needed = {name for output in self.problem.goal.outputs for name in self.problem.features_of(output)}
        return needed & self.problem.screened_outputs <= trial.outputs.keys()

    def is_sound(self, trial: Trial) -> bool:
        """Whether nothing run so far has failed or broken a limit. A limit holds for every replicate."""
        problem, outputs = self.problem, trial.outputs
        due = {output for stage in problem.stages if stage.name in trial.ran for output in stage.outputs}
        limited = problem.limits.keys() & {*due, *outputs}
        return (
            not trial.failed
            and due.intersection(problem.goal.outputs) <= outputs.keys()
            and all(problem.limits[name].allows(outputs.get(name, math.nan)) for name in limited)
            and not self.broken_by_replicates(trial)
        )

    def broken_by_replicates(self, trial: Trial) -> list[str]:
        """The limited outputs of which some single reading is outside."""
        return [
            name
            for name, limit in self.problem.limits.items()
            if any(name in each.outputs and not limit.allows(each.outputs[name]) for each in trial.replicates)
        ]

    @property
    def open(self) -> list[Trial]:
        """Screened and sound, but not yet run through the goal's stage."""
        return [trial for trial in self.all if not (trial.complete or trial.is_pending) and self.is_sound(trial)]

    @property
    def sound(self) -> list[Trial]:
        sound, space = [trial for trial in self.all if trial.complete and self.is_sound(trial)], self.problem.space
        return [*compress(sound, allows(space, points_of(sound, space), WEIGHING_SLACK))]  # a user's own run may not

    def merits(self, trials: Sequence[Trial]) -> FloatArray:
        aims = self.problem.goal.aims
        return np.column_stack([aim.merit([trial.outputs[aim.output] for trial in trials]) for aim in aims])

    def front(self) -> list[Trial]:
        sound = self.sound
        return [trial for trial, is_on in zip(sound, on_front(self.merits(sound)), strict=True) if is_on]

    def best(self) -> Trial | None:
        """With several goals, a compromise."""
        return sound[compromise(self.merits(sound))] if (sound := self.sound) else None

    def columns(self, trials: Sequence[Trial], names: Sequence[str]) -> FloatArray:
        """Variables' columns, outputs and successes by name, with NaN where a trial has none."""
        columns = self.problem.space.columns(points_of(trials, self.problem.space))
        for stage in self.problem.stages:
            if stage.success in names:
                outcomes = [
                    -1 if stage.name in each.failed else 1 if each.outputs.keys() & stage.outputs else np.nan
                    for each in trials
                ]
                columns[stage.success] = np.array(outcomes, dtype=float)
        for name in set(names) - columns.keys():
            columns[name] = np.array([trial.outputs.get(name, math.nan) for trial in trials])
        return np.column_stack([np.empty((len(trials), 0)), *(columns[name] for name in names)])

    def table(self, output: str, features: Sequence[str]) -> tuple[list[Trial], FloatArray, FloatArray]:
        """The runs that can train a model of `output`, their features and their values."""
        trials = [reading for trial in self._by_point.values() for reading in trial.readings]
        table = self.columns(trials, [*features, output])
        rows = np.flatnonzero(np.isfinite(table).all(axis=1))
        return [trials[row] for row in rows], table[rows, :-1], table[rows, -1]


def points_of(trials: Sequence[Trial], space: Space) -> FloatArray:
    return np.array([trial.point for trial in trials]).reshape(len(trials), len(space.variables))
