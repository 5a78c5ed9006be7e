"""Run a study's chain at many points, computing only what the store lacks."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from fusionline.core.errors import InputError, warn
from fusionline.core.progress import Progress, silent
from fusionline.core.threads import one_blas_thread
from fusionline.search.goals import Limit
from fusionline.study.execution.earlier import EarlierRuns, why_outdated
from fusionline.study.execution.watch import Watch
from fusionline.study.pool import Pool
from fusionline.study.solver import Arguments, FileUse, Review, Run, Solver, Timed
from fusionline.study.stage import Stage
from fusionline.study.store import ENDING, RunStore

if TYPE_CHECKING:  # loading a study may run it, to check its calibration
    from fusionline.study.study import Study


@dataclass
class ChainRun:
    """One point's way through the stages."""

    inputs: Mapping[str, Any]
    outputs: dict[str, float] = field(default_factory=dict)
    artefacts: dict[str, Any] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)  # by stage name
    seconds: dict[str, float] = field(default_factory=dict, compare=False)  # by stage name, when it was computed
    not_assessed: dict[str, str] = field(default_factory=dict)  # by output, why it is missing
    outdated: list[str] = field(default_factory=list)  # why its results no longer apply

    def values_for(self, stage: Stage, variables: Collection[str]) -> dict[str, Any] | None:
        """The stage's inputs and any overridden settings, or None if an upstream stage did not deliver."""
        known = {**self.inputs, **self.outputs, **self.artefacts}
        if any(name not in known for name in stage.inputs):
            return None
        return {name: known[name] for name in (*stage.inputs, *(name for name in self.inputs if name not in variables))}

    def solved(self, study: "Study") -> Iterator[tuple[Solver, Arguments]]:
        """Each stage that gave something: its solver, and what that was given."""
        for stage in study.stages:
            values = self.values_for(stage, study.file.variables)
            if values is not None and self.outputs.keys() & stage.outputs:
                yield stage.solver, stage.arguments(values)

    def review(self, study: "Study") -> Review:
        """What the solvers say of these results."""
        reviews = [solver.review(arguments, self.outputs) for solver, arguments in self.solved(study)]
        cautions = [caution for each in reviews for caution in each.cautions]
        cautions += study.calibration.bias_cautions(self.outputs, self.inputs) if study.calibration else []
        return Review([fault for each in reviews for fault in each.faults], cautions)

    def broken_limits(self, limits: Mapping[str, Limit]) -> list[str]:
        return [
            f"{name} must be {limit}"
            for name, limit in limits.items()
            if name in self.outputs and not limit.allows(self.outputs[name])
        ]


class Workers(Protocol):
    def run(self, stage: Stage, jobs: Mapping[str, Arguments]) -> Iterator[tuple[str, Timed]]: ...
    def close(self) -> None: ...


class Runner:
    def __init__(
        self, study: "Study", store: RunStore, workers: Workers, progress: Progress, retried: set[str] | None = None
    ) -> None:
        """Unless `retried` is None, each stored failure whose key is not yet in it runs once more."""
        self.study, self._store, self._workers, self._progress = study, store, workers, progress
        self._retried = retried
        self._problems: dict[str, dict[str, str | None]] = {stage.name: {} for stage in study.stages}
        self._watches = {stage.name: Watch(stage, store) for stage in study.stages}
        self._stages = [watch.stage for watch in self._watches.values()]
        self.computed = Counter[str]()

    def for_study(self, study: "Study") -> "Runner":
        """For the same study under another calibration, on the same store and workers."""
        return Runner(study, self._store, self._workers, self._progress, self._retried)

    @property
    def runs(self) -> dict[str, int]:
        """Distinct runs asked for, by stage, whether stored or computed."""
        return {name: len(problems) for name, problems in self._problems.items()}

    @property
    def failures(self) -> dict[str, list[str]]:
        return {name: [each for each in problems.values() if each] for name, problems in self._problems.items()}

    def points(self) -> list[dict[str, Any]]:
        """Each distinct point that any command has asked for, in order. Some may predate an edit of the study."""
        return self._store.points()

    def run(
        self,
        points: Sequence[Mapping[str, Any]],
        only: Collection[str] | None = None,
        label: str = "",
        stored_only: bool = False,
        given: Sequence[Mapping[str, float]] | None = None,
        remember: bool = True,
    ) -> list[ChainRun]:
        """`only` names the stages to run. With `stored_only`, nothing is computed or remembered.

        `given` holds each point's measured outputs. They are never replaced, and later stages read them.
        Without `remember` the runs are stored, but their points are not listed as tried.
        """
        measured = [{}] * len(points) if given is None else given
        chains = [ChainRun(point, dict(outputs)) for point, outputs in zip(points, measured, strict=True)]
        if remember and not stored_only:
            self._store.remember(points)
        for stage in self._stages:
            if not stage.is_manual and (only is None or stage.name in only):
                self._run_stage(stage, chains, f"{label}: {stage.name}" if label else stage.name, stored_only)
        return chains

    def as_stored(self, points: Sequence[Mapping[str, Any]], oldest: bool = False) -> list[ChainRun]:
        """The newest or oldest results that the store has for the points, from any solver, card and settings."""
        chains = [ChainRun(point) for point in points]
        for stage in self._stages:
            earlier = EarlierRuns(self._store, stage)
            for chain in chains:
                values = chain.values_for(stage, self.study.file.variables)
                if values is not None and (found := earlier.given(values)):
                    stored = found[0 if oldest else -1]
                    self._extend(chain, stage, stored.timed)
                    if stored.key != stage.key(stage.arguments(values)):
                        chain.outdated.append(why_outdated(stage, stored, values))
        return chains

    def _run_stage(self, stage: Stage, chains: list[ChainRun], label: str, stored_only: bool) -> None:
        sharing: dict[str, list[ChainRun]] = {}
        jobs: dict[str, Arguments] = {}
        for chain in chains:
            values = chain.values_for(stage, self.study.file.variables)
            if values is not None and any(name not in chain.outputs for name in stage.products):
                arguments = stage.arguments(values)
                jobs[key := stage.key(arguments)] = arguments
                sharing.setdefault(key, []).append(chain)
        runs = self._stored(jobs, with_failures=stored_only)
        if len(runs) < len(jobs) and not stored_only:
            self._progress(label, len(runs), len(jobs))
            with self._store.turn_to_compute(lambda: warn("another command is running this study. Waiting for it.")):
                runs |= self._stored(jobs.keys() - runs.keys())  # which that command may have added
                for key, timed in self._workers.run(stage, {key: jobs[key] for key in jobs if key not in runs}):
                    self._keep(key, stage, sharing[key][0], timed)
                    runs[key] = timed
                    self._progress(label, len(runs), len(jobs))
        for key in filter(runs.__contains__, jobs):
            self._problems[stage.name][key] = self._problem(runs[key][0])
            for chain in sharing[key]:
                self._extend(chain, stage, runs[key])

    def _stored(self, keys: Collection[str], with_failures: bool = False) -> dict[str, Timed]:
        """Without the failures that are due another try, unless `with_failures`."""
        runs = {key: timed for key in keys if (timed := self._store.get(key))}
        if with_failures or self._retried is None:
            return runs
        return {key: timed for key, timed in runs.items() if not timed[0].problem or key in self._retried}

    def _keep(self, key: str, stage: Stage, chain: ChainRun, timed: Timed) -> None:
        values = chain.values_for(stage, self.study.file.variables) or {}
        self._watches[stage.name].learn(timed[0].files or FileUse())
        self._store.put(key, stage.name, stage.recorded(values), *timed)
        self.computed[stage.name] += 1
        if self._retried is not None:
            self._retried.add(key)

    def _extend(self, chain: ChainRun, stage: Stage, timed: Timed) -> None:
        run, chain.seconds[stage.name] = timed
        calibration = self.study.calibration
        outputs = calibration.corrected(run.outputs, chain.inputs) if calibration else run.outputs
        chain.outputs |= {
            name: value for name, value in outputs.items() if name in stage.outputs and name not in chain.outputs
        }
        chain.artefacts |= run.artefacts
        chain.not_assessed |= {name: why for name, why in run.not_assessed.items() if name in stage.outputs}
        if problem := self._problem(run):
            chain.problems[stage.name] = problem

    def _problem(self, run: Run) -> str | None:
        """Nothing passes because it was not assessed."""
        lacking = (
            f"{name} is not assessed: {why}." for name, why in run.not_assessed.items() if name in self.study.needed
        )
        return run.problem or next(lacking, None)


@contextmanager
def open_runner(
    study: "Study",
    workers: int | None = None,
    progress: Progress = silent,
    scheduler: str | None = None,
    retry_failed: bool = False,
) -> Iterator[Runner]:
    """Runs go to `workers` local processes, or to the Dask `scheduler` at that address."""
    with (
        closing(Pool(workers) if scheduler is None else _cluster(scheduler)) as pool,
        closing(RunStore(study.beside(ENDING))) as store,
        one_blas_thread(),
    ):
        yield Runner(study, store, pool, progress, set() if retry_failed else None)


def _cluster(scheduler: str) -> Workers:
    try:
        from fusionline.study.cluster import Cluster
    except ImportError:
        raise InputError('a scheduler needs Dask. Install it with: pip install "fusionline[cluster]"') from None
    return Cluster(scheduler)
