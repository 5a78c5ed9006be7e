"""A study as a search sees it, and answering a search's requests with runs."""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from statistics import median
from typing import Literal

from fusionline.core.errors import InputError
from fusionline.search.campaign import Holds, campaign, conclusion
from fusionline.search.goals import Budget
from fusionline.search.outcome import SearchResult
from fusionline.search.paper import double_loop
from fusionline.search.planner import Planner
from fusionline.search.problem import Problem, Request, Result, StageShape, Trial, Trials
from fusionline.study.runner import ChainRun, Runner
from fusionline.study.study import Study
from fusionline.study.tolerance_check import check_tolerances

MethodName = Literal["default", "paper"]
ASSUMED_RATIO = 20  # of the cost of the goal's stage to that of one before it
STEADY_ABOVE_S, TIMED_RUNS, COST_STEP = 2, 4, 4


def problem_of(study: Study) -> Problem:
    """A stage screens if it feeds a goal's stage, or has a limit and is stated to cost less than they all do.

    A manual one must also be stated to cost less than another manual one.
    """
    goal, tables = study.file.goal, {table.name: table for table in study.file.stages}
    if goal is None or not study.file.variables:
        raise InputError(f"{study.path}: a search needs [variables] and a [goal]. Add them.")
    chosen = [name for name in goal.outputs if name in study.file.variables]
    # Where every goal is a variable, the stages that cost are those that decide whether a point is allowed.
    decisive = [name for name in goal.outputs if name not in chosen] or [*study.limits] or study.stages[-1].outputs
    upstream = {name for output in decisive for name in study.upstream_of(output)}
    manual = {name for name, table in tables.items() if table.manual}
    dearest = max((tables[name].cost or 0 for name in manual), default=0)
    final = {name for name in manual if tables[name].cost in (None, dearest)}
    final |= {stage.name for stage in study.stages if {*stage.outputs} & {*decisive}} - (upstream - manual)
    least = min(tables[name].cost or (math.inf if name in manual else 0) for name in final)
    shapes = []
    for stage in study.stages:
        table, is_limited = tables[stage.name], bool(study.limits.keys() & {*stage.outputs})
        is_cheaper = table.exact or table.manual or (table.cost < least if table.cost else bool(manual))
        is_early = final.isdisjoint(study.stages_for(stage.outputs))
        screens = is_early and (stage.name in upstream or (is_limited and is_cheaper))
        shapes.append(StageShape(stage.name, stage.features, stage.outputs, screens))
    screening = study.stages_for(name for shape in shapes if shape.screens for name in shape.outputs)
    shapes = [StageShape(each.name, each.features, each.outputs, each.name in screening) for each in shapes]
    shapes += [StageShape(f"the choice of {name}", (name,), (name,), screens=False) for name in chosen]
    return Problem(
        replace(study.space, goals=frozenset(chosen)),
        tuple(shapes),
        goal,
        study.limits_to_recommend,
        is_worst_case=bool(study.default_limits) if goal.worst_case is None else goal.worst_case,
        guards=frozenset(study.limits.keys() - study.file.limits.keys()),
    )


def costs(study: Study, trials: Trials) -> dict[str, float]:
    """As stated, in seconds or any one unit; else as timed, if runs are slow enough to time; else as assumed.

    Times are those stored for the first few runs, rounded coarsely, so a repeated search takes the same path.
    """
    screens, tables, timed = trials.problem.screens, study.file.stages, {}
    for table in tables:
        seconds = [trial.seconds[table.name] for trial in trials.all if table.name in trial.seconds][:TIMED_RUNS]
        timed[table.name] = COST_STEP ** round(math.log(max(median(seconds), 1e-3), COST_STEP)) if seconds else 0
    found = {table.name: 1.0 if table.name in screens else ASSUMED_RATIO for table in tables}
    if min(timed.values()) and max(timed.values()) >= STEADY_ABOVE_S:
        found = timed
    if by_hand := [table.cost for table in tables if table.manual and table.cost and table.name in screens]:
        found = {table.name: table.cost or min(by_hand) / (1 if table.manual else ASSUMED_RATIO) for table in tables}
    elif stated := [table.cost / found[table.name] for table in tables if table.cost]:
        found = {table.name: table.cost or found[table.name] * median(stated) for table in tables}
    return found | {table.name: 1e-6 * max(found.values()) for table in tables if table.exact}


def result_of(chain: ChainRun) -> Result:
    return Result(chain.outputs, frozenset(chain.problems), chain.seconds)


def answer(runner: Runner, request: Request) -> Sequence[Result]:
    points = [runner.study.space.values(point) for point in request.points]
    return [*map(result_of, runner.run(points, request.stages, request.label))]


def holds_under_tolerances(runner: Runner, problem: Problem, stored_only: bool = False) -> Holds:
    """The models propose, but where limits must hold in the worst case, runs decide."""
    study = runner.study
    computed = [name for name in study.limits if not study.manual_stages_for([name])]

    def holds(trial: Trial) -> bool:
        values = study.space.values(trial.point)
        return not (problem.is_worst_case and check_tolerances(runner, values, computed, stored_only).breaches)

    return holds


def run_search(runner: Runner, method: MethodName, budget: Budget, seed: int) -> SearchResult:
    """Replaying stored runs does not count against `max_minutes`."""
    problem, deadline = problem_of(runner.study), math.inf
    holds = holds_under_tolerances(runner, problem)
    search = (
        double_loop(problem, budget, seed)
        if method == "paper"
        else campaign(problem, budget, seed, partial(costs, runner.study), holds)
    )
    try:
        request = next(search)
        while time.monotonic() < deadline:
            start, results = time.monotonic(), answer(runner, request)
            if runner.computed and budget.max_minutes:
                deadline = min(deadline, start + 60 * budget.max_minutes)
            request = search.send(results)
        search.send(f"it reached max_minutes, {budget.max_minutes:g}")
    except StopIteration as finished:
        result: SearchResult = finished.value
        if method == "paper" and problem.is_worst_case:
            return conclusion(Planner(problem, budget, seed), result, holds)
        return result
    raise AssertionError("a search stops when it is told to")
