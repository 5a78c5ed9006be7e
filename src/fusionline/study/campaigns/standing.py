"""The best run so far. Where results scatter, the highest reading is often just the luckiest."""

from dataclasses import dataclass, field, replace

import numpy as np

from fusionline.search.campaign import Holds, conclusion
from fusionline.search.goals import Budget
from fusionline.search.outcome import SearchResult
from fusionline.search.planner import Planner
from fusionline.search.problem import Trial, Trials, points_of

READINGS_PER_VARIABLE = 2  # with fewer, a model cannot tell scatter from the effects of the variables
NEGLIGIBLE_SHIFT = 0.05  # of the standard deviation of an output's readings


@dataclass(frozen=True)
class Standing:
    search: SearchResult  # its trials hold what was measured
    expected: dict[str, float] = field(default_factory=dict)  # of the best run, where that is not what it read
    lucky: Trial | None = None  # the run that would be best if readings were exact
    expected_of_lucky: dict[str, float] = field(default_factory=dict)


def standing_of(trials: Trials, budget: Budget, holds: Holds, is_measured: bool) -> Standing:
    """Measured runs are ranked by the models' posterior mean, which draws on replicates and neighbours."""
    planner = Planner(trials.problem, budget, 0)

    def concluded(known: Trials) -> SearchResult:
        return conclusion(planner, SearchResult(known, (), None, (), "", known.best()), holds)

    as_read = concluded(trials)
    if not (is_measured and as_read.best and (estimates := _estimates(planner, trials))):
        return Standing(as_read)

    key, estimated = trials.problem.space.key, Trials(trials.problem)
    for trial in trials.all:
        outputs = {**trial.outputs, **estimates.get(key(trial.point), {})}
        estimated.add(replace(trial, outputs=outputs, replicates=trial.readings))
    found = concluded(estimated)

    measured = {key(trial.point): trial for trial in trials.all}
    best = measured[key(found.best.point)] if found.best else None
    search = replace(found, trials=trials, best=best, front=tuple(measured[key(each.point)] for each in found.front))
    expected = estimates.get(key(best.point), {}) if best else {}
    expected_of_lucky = estimates.get(key(as_read.best.point), {})
    is_still_offered = any(as_read.best is each for each in (best, *search.front))
    if is_still_offered or not expected_of_lucky:
        return Standing(search, expected)
    return Standing(search, expected, as_read.best, expected_of_lucky)


def _estimates(planner: Planner, trials: Trials) -> dict[bytes, dict[str, float]]:
    """By sound point, the goals and limited outputs that the models put at other values than were read."""
    problem, sound = trials.problem, trials.sound
    fewest = READINGS_PER_VARIABLE * (len(problem.space.variables) + 1)
    readings = {name: trials.table(name, [])[2] for name in (*problem.goal.outputs, *problem.limits)}
    names = [name for name, values in readings.items() if len(values) >= fewest and name not in problem.space.goals]
    if not names:
        return {}
    forecast, points = planner.forecast(trials), points_of(sound, problem.space)
    moments, goal = forecast.moments(points, sound), forecast.belief.goal
    keys, estimates = problem.space.keys(points), dict[bytes, dict[str, float]]()
    for name in filter(moments.__contains__, names):
        means = goal.restore(moments[name].mean) if goal and name == goal.link.output else moments[name].mean
        shifts = np.abs(means - trials.columns(sound, [name])[:, 0])
        for at in np.flatnonzero(shifts > NEGLIGIBLE_SHIFT * readings[name].std()) if np.ptp(readings[name]) else ():
            estimates.setdefault(keys[at], {})[name] = float(means[at])
    return estimates
