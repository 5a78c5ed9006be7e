"""For a window: models of the outputs that are entered by hand. No reading outside a limit is smoothed away."""

import numpy as np
from scipy.spatial.distance import cdist

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.core.errors import InputError, warn
from fusionline.search.goals import Limit
from fusionline.search.problem import points_of
from fusionline.search.space import Space
from fusionline.search.window import NO_RESULT, Predictor, output_model
from fusionline.study.lab import edit_notes, ledger_runs
from fusionline.study.ledger import ENDING, read_ledger
from fusionline.study.runner import Runner

FEWEST_RESULTS = 4


def recorded_models(runner: Runner, outputs: list[str]) -> dict[str, Predictor]:
    if not outputs:
        return {}
    study, space = runner.study, runner.study.space
    ledger = read_ledger(study.beside(ENDING))
    for note in edit_notes(study, ledger):
        warn(note)
    runs = [run for run in ledger_runs(runner, ledger) if run.mark != "dropped"]
    models = {}
    for name in outputs:
        trials = [run.trial for run in runs if name in run.trial.outputs]
        points, values = points_of(trials, space), np.array([trial.outputs[name] for trial in trials])
        fewest = max(FEWEST_RESULTS, len(study.file.variables) + 2)
        if (settings := len(np.unique(points, axis=0))) < fewest:
            raise InputError(
                f"{study.path}: {name} is entered by hand, and a window needs it at {fewest} settings or more, not "
                f"{settings}. Use suggest and record first."
            )
        models[name] = _model_of_every_reading(space, points, values, study.limits_to_recommend[name])
    tested = [run for run in runs if run.mark == "failed" or run.trial.outputs.keys() & outputs]
    has_failed = np.array([run.mark == "failed" for run in tested])
    if has_failed.any():
        models[NO_RESULT] = _failure_model(space, points_of([run.trial for run in tested], space), has_failed)
    return models


def _model_of_every_reading(space: Space, points: FloatArray, values: FloatArray, limit: Limit) -> Predictor:
    """Around a reading that breaks the limit, the bounds widen to take it in. A Gaussian process may call it noise."""
    model = output_model(space, points, values)
    is_outside = limit.margin(values) < 0
    if not is_outside.any():
        return model
    breaches, readings = points[is_outside], values[is_outside]
    _, least_there, most_there = model(breaches)
    is_high = readings > (np.inf if limit.max is None else limit.max)
    shortfall = np.where(is_high, 0, np.maximum(least_there - readings, 0))
    excess = np.where(is_high, np.maximum(readings - most_there, 0), 0)
    between = _distances(space, breaches, points)
    reach = between.min(axis=1, where=between > 0, initial=np.inf)

    def predict(at: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        expected, least, most = model(at)
        # In full up to halfway to the nearest other setting, and not at all from there on.
        weights = np.clip(2 - 2 * _distances(space, at, breaches) / reach, 0, 1)
        return expected, least - (weights * shortfall).max(axis=1), most + (weights * excess).max(axis=1)

    return predict


def _failure_model(space: Space, points: FloatArray, has_failed: BoolArray) -> Predictor:
    """Negative where no recorded run is nearer than one that failed."""

    def predict(at: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        distances = _distances(space, at, points)
        to_failure = distances[:, has_failed].min(axis=1)
        to_success = distances.min(axis=1, where=~has_failed, initial=np.inf)
        verdict = np.where(to_success < to_failure, 1.0, -1.0)
        return verdict, verdict, verdict

    return predict


def _distances(space: Space, first: FloatArray, second: FloatArray) -> FloatArray:
    return np.asarray(cdist(*(np.column_stack([*space.columns(points).values()]) for points in (first, second))))
