"""The best run so far. Where results scatter, the highest reading is often just the luckiest."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from fusionline.core.arrays import FloatArray, IntArray, sample_of
from fusionline.search.campaign import Holds, conclusion
from fusionline.search.goals import Budget
from fusionline.search.models import FEWEST_ROWS
from fusionline.search.outcome import SearchResult
from fusionline.search.planner import Planner
from fusionline.search.problem import Trial, Trials, points_of
from fusionline.surrogates.fitting import fit_posterior, refitted

READINGS_PER_VARIABLE = 2  # with fewer, a model cannot tell scatter from the effects of the variables
MOST_READINGS_AT_ONCE = 400
NEGLIGIBLE_SHIFT = 0.05  # of the standard deviation of an output's readings


@dataclass(frozen=True)
class Standing:
    search: SearchResult  # its trials hold what was measured
    expected: dict[str, float] = field(default_factory=dict)  # of the best run, where that is not what it read
    lucky: Trial | None = None  # the run that would be best if readings were exact
    expected_of_lucky: dict[str, float] = field(default_factory=dict)


def standing_of(trials: Trials, budget: Budget, holds: Holds, is_measured: bool) -> Standing:
    """Measured runs are ranked by a model's posterior mean, which draws on replicates and neighbours."""
    planner = Planner(trials.problem, budget, 0)

    def concluded(known: Trials) -> SearchResult:
        return conclusion(planner, SearchResult(known, (), None, (), "", known.best()), holds)

    as_read = concluded(trials)
    if not (is_measured and as_read.best and (estimates := _estimates(trials))):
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


def _estimates(trials: Trials) -> dict[bytes, dict[str, float]]:
    """By point, the goals and limited outputs that a model puts at other values than were read."""
    problem, space = trials.problem, trials.problem.space
    estimates: dict[bytes, dict[str, float]] = defaultdict(dict)
    for name in {*problem.goal.outputs, *problem.limits} - space.goals:
        readings, _, values = trials.table(name, [])
        points = points_of(readings, space)
        has_enough = len(values) >= READINGS_PER_VARIABLE * (len(space.variables) + 1)
        if not (has_enough and len(np.unique(points, axis=0)) >= FEWEST_ROWS and np.ptp(values)):
            continue
        inputs = np.column_stack([*space.columns(points).values()])
        means = dict(zip(space.keys(points), _posterior_means(inputs, values).tolist(), strict=True))
        negligible = NEGLIGIBLE_SHIFT * values.std()
        for trial in trials.sound:
            key = space.key(trial.point)
            if key in means and abs(means[key] - trial.outputs[name]) > negligible:
                estimates[key][name] = means[key]
    return dict(estimates)


def _posterior_means(inputs: FloatArray, values: FloatArray) -> FloatArray:
    """Always of a Gaussian process: a linear model would take its own lack of fit for scatter."""
    inputs = inputs[:, np.ptp(inputs, axis=0) > 0]
    sample = sample_of(len(values), MOST_READINGS_AT_ONCE)
    posterior = fit_posterior(inputs[sample], values[sample], "matern")
    if len(values) <= MOST_READINGS_AT_ONCE:
        return posterior.predict_mean(inputs)
    means = np.empty(len(values))
    for rows in _neighbourhoods(inputs, np.arange(len(values))):
        local = refitted(posterior, inputs[rows], values[rows]) if np.ptp(values[rows]) else None
        means[rows] = local.predict_mean(inputs[rows]) if local else values[rows]
    return means


def _neighbourhoods(inputs: FloatArray, rows: IntArray) -> list[IntArray]:
    """Halved along their widest column until each is small, so that time grows only in step with the readings."""
    widths = np.ptp(inputs[rows], axis=0)
    if len(rows) <= MOST_READINGS_AT_ONCE or not widths.any():
        return [rows]
    column = inputs[rows, widths.argmax()]
    is_low = column < (column.min() + column.max()) / 2
    return _neighbourhoods(inputs, rows[is_low]) + _neighbourhoods(inputs, rows[~is_low])
