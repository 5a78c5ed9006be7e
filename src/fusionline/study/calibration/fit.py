"""Calibrating a study: its chain is the simulator, and the runner keeps the runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fusionline.core.arrays import FloatArray, IntArray
from fusionline.core.errors import InputError
from fusionline.search.space import Space
from fusionline.study.calibration.saved import Calibration, SavedBias, SavedMeasurements, fingerprint, scaled
from fusionline.study.calibration.table import Experiment
from fusionline.study.execution.watch import current_stages
from fusionline.study.runner import Runner
from fusionline.surrogates.calibration import Fit, TooFewRuns, calibrate, farthest

# Unmeasured points that show how the constants act elsewhere: how many, chosen among how many, and how far apart.
ANCHORS, ANCHOR_CANDIDATES, ANCHORS_APART = 16, 500, 0.1


@dataclass(frozen=True)
class Findings:
    experiment: Experiment
    constants: Space  # their prior ranges
    fit: Fit
    calibration: Calibration
    before: dict[str, FloatArray]  # each measurement, as the study predicted it without calibration
    with_constants: dict[str, FloatArray]  # the same at the calibrated constants, without the bias
    runs: dict[str, int]
    failures: dict[str, list[str]]

    @property
    def intervals(self) -> dict[str, dict[str, float]]:
        """Each constant's median, and the ends of its central 95 % interval."""
        return {
            name: {"median": self.calibration.constants[name]}
            | dict(zip(("low", "high"), np.quantile(draws, [0.025, 0.975]).tolist(), strict=True))
            for name, draws in self.calibration.posterior.items()
        }

    @property
    def correlations(self) -> dict[str, dict[str, float]]:
        names = [*self.constants.variables]
        matrix = np.atleast_2d(np.corrcoef(self.fit.draws.T)).tolist() if names else []
        return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, matrix, strict=True)}

    @property
    def loo_mae(self) -> dict[str, dict[str, float]]:
        """The uncalibrated study has seen no measurement, so its plain error is its leave-one-out error."""
        return {
            name: {
                "before": float(np.abs(self.before[name] - each.values).mean()),
                "after": float(np.abs(self.fit.left_out[name] - each.values).mean()),
            }
            for name, each in self.experiment.measured.items()
        }

    @property
    def solver_mae(self) -> dict[str, float]:
        """The solver's own error at the calibrated constants, which the bias then covers."""
        return {
            name: float(np.abs(self.with_constants[name] - each.values).mean())
            for name, each in self.experiment.measured.items()
        }

    def share_of_bias(self, output: str) -> float:
        """The solver's own error beyond the scatter, over the size of the measurements."""
        beyond_scatter = max(self.solver_mae[output] - self.fit.biases[output].scatter_sd, 0)
        return beyond_scatter / (float(np.abs(self.experiment.measured[output].values).mean()) or 1)


def fit_study(runner: Runner, experiment: Experiment, constants: Space, seed: int) -> Findings:
    """`runner` runs the uncalibrated study."""
    points, measured = [*experiment.points, *_anchors(runner, experiment, seed)], experiment.measured

    def named(unit: FloatArray) -> list[dict[str, Any]]:
        return [*map(constants.values, constants.from_unit(unit))] if constants.variables else [{}]

    def simulator(design: FloatArray, settings: IntArray) -> dict[str, FloatArray]:
        outputs = _run(runner, experiment, [points[at] | values for values in named(design) for at in settings])
        return {name: each.reshape(len(design), len(settings)) for name, each in outputs.items()}

    def at_measurements(values: Mapping[str, Any]) -> dict[str, FloatArray]:
        outputs = _run(runner, experiment, [{**point, **values} for point in experiment.points])
        return {name: outputs[name][each.settings] for name, each in measured.items()}

    def no_result(output: str, setting: int, when: str) -> InputError:
        problems = [problem for each in runner.failures.values() for problem in each]
        return InputError(
            f"{experiment.places[setting]}: the study gives no '{output}' {when}. Check the row and the constants' "
            f"ranges. The first failure: {problems[0]}"
        )

    before = at_measurements({})
    try:
        fit = calibrate(simulator, len(constants.variables), _scaled(experiment, points), measured, seed)
    except TooFewRuns as error:
        raise no_result(error.output, error.setting, "in most runs") from None
    (medians,), draws = named(fit.median[None]), named(fit.draws)
    with_constants = at_measurements(medians)
    for name, values in with_constants.items():
        if np.isnan(values).any():
            raise no_result(name, measured[name].settings[np.isnan(values).argmax()], "at the calibrated constants")
    current = {stage.name: stage for stage in current_stages(runner.study)}
    calibration = Calibration(
        table=experiment.table,
        rows=experiment.rows,
        seed=seed,
        constants=medians,
        posterior={name: [draw[name] for draw in draws] for name in medians},
        inputs=experiment.inputs,
        points=experiment.points,
        stages={stage.name: fingerprint(current[stage.name], experiment.points) for stage in experiment.stages},
        biases={},
        measured={
            name: SavedMeasurements(
                table=experiment.tables[name], points=each.settings.tolist(), values=each.values.tolist()
            )
            for name, each in measured.items()
        },
        priors=dict(constants.variables),
        simulated={
            name: [None if np.isnan(value) else value for value in values.tolist()]
            for name, values in _run(runner, experiment, [point | medians for point in experiment.points]).items()
        },
    )
    calibration = _with_biases(runner, experiment, points, calibration, fit)
    return Findings(experiment, constants, fit, calibration, before, with_constants, runner.runs, runner.failures)


def _run(runner: Runner, experiment: Experiment, points: Sequence[Mapping[str, Any]]) -> dict[str, FloatArray]:
    chains = runner.run(points, [stage.name for stage in experiment.stages])
    return {name: np.array([chain.outputs.get(name, np.nan) for chain in chains]) for name in experiment.measured}


def _scaled(experiment: Experiment, points: Sequence[Mapping[str, Any]]) -> FloatArray:
    return np.vstack([scaled(experiment.inputs, point) for point in points])


def _anchors(runner: Runner, experiment: Experiment, seed: int) -> list[dict[str, Any]]:
    space = Space({name: each for name, each in runner.study.file.variables.items() if name in experiment.inputs})
    if not space.variables:
        return []
    unit = np.random.default_rng(seed).random((ANCHOR_CANDIDATES, len(space.variables)))
    candidates: list[dict[str, Any]] = [space.values(point) for point in space.from_unit(unit)]
    chosen = farthest(_scaled(experiment, candidates), _scaled(experiment, experiment.points), ANCHORS, ANCHORS_APART)
    return [candidates[at] for at in chosen]


def _with_biases(
    runner: Runner, experiment: Experiment, points: Sequence[Mapping[str, Any]], calibration: Calibration, fit: Fit
) -> Calibration:
    """Each bias was fitted to the uncorrected chain, so it gives up the part that corrections upstream now supply."""
    study, plain = runner.study, runner.for_study(runner.study.calibrated(calibration))
    for name, bias in fit.biases.items():
        if study.upstream_of(name) & {
            stage.name for stage in study.stages if calibration.biases.keys() & stage.outputs
        }:
            corrected = runner.for_study(study.calibrated(calibration))
            bias = bias.less(_run(corrected, experiment, points)[name] - _run(plain, experiment, points)[name])
        calibration = calibration.model_copy(update={"biases": calibration.biases | {name: SavedBias.of(bias)}})
    return calibration
