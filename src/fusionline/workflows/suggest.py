"""`suggest`: the next runs to do by hand."""

import itertools
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError, warn
from fusionline.core.files import PathLike
from fusionline.core.outputs import require_replaceable, writing
from fusionline.core.progress import Progress, silent
from fusionline.search.campaign import MOST_SCREENED_IN_VAIN
from fusionline.search.planner import NEGLIGIBLE, Planner
from fusionline.search.problem import Request, Trials
from fusionline.search.space import Space
from fusionline.study.campaigns.export import sheet_of
from fusionline.study.lab import Run, edit_notes, ledger_runs, manual_screens, trials_of
from fusionline.study.ledger import ENDING, Entry, Ledger, Measurement, open_ledger
from fusionline.study.runner import Runner, open_runner
from fusionline.study.searching import answer, costs, problem_of
from fusionline.study.study import Study
from fusionline.tables.writer import write_table
from fusionline.workflows.record import sheet_kind

USUAL_COUNT, MOST_AT_ONCE = 4, 200
INITIAL_PER_VARIABLE = 2  # of tests that screen by hand, which cost far more than computed ones


def suggest(
    study: Study | PathLike,
    n: int | None = None,
    *,
    out: PathLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Rows to fill in and hand to `record`. They are pending from now on, and are not suggested again.

    Computed stages that come before a manual one are run first. Where manual stages differ in cost, the column `to_do`
    says which to do. `{}` in `out` stands for the first run's number.
    """
    study = Study.load(study)
    planner = _planner(study, seed)
    count = (study.file.search.batch or USUAL_COUNT) if n is None else n
    if not 1 <= count <= MOST_AT_ONCE:
        raise InputError(f"-n must lie between 1 and {MOST_AT_ONCE}, not {count}.")
    if out:
        require_replaceable(Path(out), sheet_kind(study))
    with open_ledger(study.beside(ENDING)) as ledger, open_runner(study, workers, progress) as runner:
        for note in edit_notes(study, ledger):
            warn(note)
        names = _choose(planner, runner, ledger, count, progress)
        if len(names) < count:
            warn(f"only {len(names)} untried points were found that meet the constraints and the computed limits.")
        runs = [run for run in ledger_runs(runner, ledger) if run.name in names]
        rows = sheet_of(study, runs).assign(status="")
        if out and runs:
            path = _sheet_path(str(out), runs[0].name.partition("-")[0])
            with writing(path, sheet_kind(study)):
                rows.attrs["table"] = write_table(rows, path)
    return rows


def _planner(study: Study, seed: int) -> Planner:
    problem, budget = problem_of(study), study.file.search
    if manual_screens(study) and not budget.initial_runs:
        budget = budget.model_copy(update={"initial_runs": INITIAL_PER_VARIABLE * (len(study.file.variables) + 1)})
    return Planner(problem, budget, seed)


def _choose(planner: Planner, runner: Runner, ledger: Ledger, count: int, progress: Progress) -> list[str]:
    """Enters the suggestions in the ledger, and gives their names."""
    study, problem, budget = runner.study, planner.problem, planner.budget
    by_hand, names, computed = {*manual_screens(study)}, list[str](), 0
    at_once = {stage.name for stage in study.stages if not study.manual_stages_for(stage.outputs)}
    trials = trials_of(study, runs := ledger_runs(runner, ledger))
    if trials.spent + count > budget.max_runs:
        warn(f"with {trials.spent} runs so far, this goes past max_runs, {budget.max_runs}.")
    while (wanted := count - len(names)) and computed < MOST_SCREENED_IN_VAIN:
        progress("choosing", len(names), count)
        screened = computed + len([*itertools.takewhile({*problem.screens}.issuperset, reversed(ledger.suggested))])
        if (plan := planner.next(trials, costs(study, trials), wanted, screened)) is None:
            break
        points, stages = plan.request.points, plan.request.stages
        if stages and by_hand.isdisjoint(stages):
            _screen(runner, ledger, trials, plan.request)
            computed += len(points) * (not plan.is_initial)
            continue
        if first := tuple(name for name in stages or () if name in at_once):  # nobody tests what breaks their limits
            _screen(runner, ledger, trials, replace(plan.request, points=trials.untried(points), stages=first))
            points = points[[trials.is_sound(trial) for trial in map(trials.at, points) if trial]]
            computed += len(plan.request.points) - len(points)
        elif not stages:
            sound = _sound(runner, ledger, trials, points)
            computed += len(points) - len(sound)
            points = sound
        asked = [*(stages or (stage.name for stage in study.stages))]
        names += _ask(study.space, ledger, runs, points[:wanted], asked)
        if len(names) < count:
            trials = trials_of(study, runs := ledger_runs(runner, ledger))
        if plan.promise < NEGLIGIBLE:
            warn("the models expect no further gain. Unless the results are noisy, the search is done.")
    return names


def _screen(runner: Runner, ledger: Ledger, trials: Trials, request: Request) -> None:
    for values in map(runner.study.space.values, request.points):
        ledger.put(Entry(ledger.new_name(values, "S"), [Measurement(values, mark="screened")]))
    trials.tell(request, answer(runner, request))


def _sound(runner: Runner, ledger: Ledger, trials: Trials, points: FloatArray) -> FloatArray:
    """Nobody is asked for a run that its own solver finds unsound. The planner learns of those as screened."""
    study = runner.study
    guarded = tuple(name for name in study.default_limits if not study.manual_stages_for([name]))
    if not guarded:
        return points
    chains = runner.run([study.space.values(point) for point in points], study.stages_for(guarded))
    is_sound = [
        not (chain.problems or chain.broken_limits({name: study.limits_to_recommend[name] for name in guarded}))
        for chain in chains
    ]
    unsound = trials.untried(points[np.logical_not(is_sound)])
    _screen(runner, ledger, trials, Request(unsound, tuple(study.stages_for(guarded)), "screening"))
    return points[is_sound]


def _ask(space: Space, ledger: Ledger, runs: list[Run], points: FloatArray, stages: list[str]) -> list[str]:
    """A piece that has had its cheaper tests keeps its name for the next."""
    begun = {space.key(run.trial.point): run.name for run in runs if run.by_hand and run.status == "screened"}
    names = []
    for point in points:
        name, values = begun.get(space.key(point)), space.values(point)
        entry = ledger.entries[name] if name else Entry(ledger.new_name(values), [Measurement(values)])
        ledger.put(replace(entry, asked=stages))
        names.append(entry.name)
    return names


def _sheet_path(pattern: str, number: str) -> Path:
    """A run that comes up again must not replace its first sheet."""
    names = (pattern.replace("{}", number + f"-{copy}" * (copy > 1)) for copy in itertools.count(1))
    return next(Path(name) for name in names if name == pattern or not Path(name).exists())
