"""The default search, from its first run until it has a reason to stop."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.search.goals import Budget
from fusionline.search.outcome import TOO_FEW, Round, Search, SearchResult
from fusionline.search.planner import NEGLIGIBLE, Planner
from fusionline.search.problem import Problem, Trial, Trials

BATCH = 2
WORTHWHILE_GAIN = 0.01  # in standard deviations of the results
FEWEST_PATIENCE, PATIENCE_PER_VARIABLE = 14, 2
ROUNDS_OF_NEGLIGIBLE = 3
PROMISING = 0.05  # an expected gain, in the same unit, that doubles the default patience
MOST_BLIND_RUNS, MOST_SCREENED_IN_VAIN = 40, 300

Holds = Callable[[Trial], bool]  # whether runs at the ends of its tolerances meet the limits


def _taken_on_trust(trial: Trial) -> bool:
    return True


def campaign(
    problem: Problem,
    budget: Budget,
    seed: int,
    costs_from: Callable[[Trials], Mapping[str, float]],
    holds: Holds = _taken_on_trust,
) -> Search:
    planner, trials, rounds = Planner(problem, budget, seed), Trials(problem), list[Round]()
    batch = budget.batch or BATCH
    patience = budget.patience or max(FEWEST_PATIENCE, PATIENCE_PER_VARIABLE * len(problem.space.variables), 3 * batch)
    initial: tuple[Trial, ...] = ()
    initial_best, steps, screened, idle_runs, idle_rounds = None, 0, 0, 0, 0
    is_promising = False
    while True:
        spent = trials.spent
        reasons = {
            f"it reached max_runs, {budget.max_runs}": spent >= budget.max_runs,
            f"{idle_runs} runs in a row gained next to nothing": idle_runs >= patience * (1 + is_promising),
            "the models expect no further gain": idle_rounds >= ROUNDS_OF_NEGLIGIBLE and not budget.patience,
            TOO_FEW: not rounds and spent >= MOST_BLIND_RUNS + (budget.initial_runs or len(problem.space.variables)),
            f"{screened} points in a row failed or broke a limit in screening": screened
            >= MOST_SCREENED_IN_VAIN + 12 * batch,
        }
        if reason := next((text for text, holds in reasons.items() if holds), None):
            break
        is_stalled = not steps and idle_runs <= patience // 2 < idle_runs + batch
        plan = planner.next(trials, costs_from(trials), min(batch, budget.max_runs - spent), screened, is_stalled)
        if plan is None:
            reason = "every point that could help has been tried"
            break
        request, number = plan.request, len(rounds) + 1
        if request.stages is None:
            request = replace(request, points=request.points[: budget.max_runs - spent])
        if not plan.is_initial:
            request = replace(request, label=f"round {number}" + f", step {steps + 1}" * bool(request.stages))
        best_before, tried = trials.best(), len(trials.all)
        if isinstance(reply := (yield request), str):
            reason = reply
            break
        trials.tell(request, reply)
        if not rounds and not plan.picks:
            initial, initial_best = tuple(trials.all), trials.best()
        if request.stages and (tried or not plan.is_initial):
            steps, screened = steps + 1, screened + len(trials.all) - tried
        if plan.goal_model:
            rounds.append(Round(plan.goal_model, best_before, steps, screened, plan.picks))
            idle_runs = 0 if _gained(planner, trials, request.points) else idle_runs + len(plan.picks)
            is_promising = plan.promise > PROMISING and not budget.patience
            idle_rounds = idle_rounds + 1 if plan.promise < NEGLIGIBLE and idle_runs else 0
        if request.stages is None:
            steps = screened = 0
    return conclusion(planner, SearchResult(trials, initial, initial_best, tuple(rounds), reason, trials.best()), holds)


def conclusion(planner: Planner, search: SearchResult, holds: Holds = _taken_on_trust) -> SearchResult:
    """With its front, and under tolerances with the run that holds up best."""
    trials, problem = search.trials, planner.problem
    has_front = len(problem.goal.aims) > 1
    search = replace(search, front=tuple(trials.front()) if has_front else ())
    if not (problem.is_robust and search.best):
        return search
    forecast = planner.forecast(trials)
    if forecast.belief.goal is None:
        return search if holds(search.best) else replace(search, best=None, front=())
    best = next(filter(holds, forecast.candidates()), None) if problem.is_worst_case else forecast.best()
    front = tuple(filter(holds, forecast.front())) if has_front and best else ()
    spread = forecast.under_tolerances(best.point) if best else None
    return replace(search, best=best, front=front, under_tolerances=spread)


def _gained(planner: Planner, trials: Trials, points: FloatArray) -> bool:
    """Whether a run at one of these points stands clear of all the others in some goal."""
    sound, merits = trials.sound, trials.merits(trials.sound)
    if planner.problem.is_robust:
        forecast = planner.forecast(trials)
        sound, merits = [*forecast.leaders], forecast.worth.merits
    latest = [*map(trials.at, points)]
    is_new = np.array([any(trial is each for each in latest) for trial in sound], dtype=bool)
    if not is_new.any():
        return False
    leads = merits[is_new, None] - merits[~is_new] > WORTHWHILE_GAIN * merits.std(axis=0) * merits.shape[1] ** 2
    return bool(leads.any(axis=2).all(axis=1).any())
