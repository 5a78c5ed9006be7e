"""`calibrate`: tune a study's constants, and fit its bias, to measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.errors import InputError, did_you_mean, warn
from fusionline.core.files import PathLike
from fusionline.core.progress import Progress, silent
from fusionline.report.calibration import cautions, headline, write_calibration_report
from fusionline.search.space import Space
from fusionline.study.calibration.earlier import with_earlier
from fusionline.study.calibration.fit import fit_study
from fusionline.study.calibration.saved import ENDING
from fusionline.study.calibration.table import Experiment, read_experiment
from fusionline.study.file import Constant
from fusionline.study.runner import open_runner
from fusionline.study.study import Study
from fusionline.tables.cells import Mark
from fusionline.tables.reader import open_table

MOST_CONSTANTS = 6
TRIED_AT = np.array([0, 1, 1 / np.pi])  # the last finds a setting that takes only whole numbers

Range = Sequence[float] | Mapping[str, Any]  # (low, high), or as in the study's [calibrate]


@dataclass(frozen=True)
class Calibrated:
    summary: str
    constants: dict[str, dict[str, float]]  # `median`, and `low` and `high` of the 95 % interval
    correlations: dict[str, dict[str, float]]
    loo_mae: dict[str, dict[str, float]]  # by output, `before` and `after`
    solver_mae: dict[str, float]  # at the calibrated constants, without the bias
    scatter_sd: dict[str, float]
    cautions: list[str]
    rows: int
    runs: dict[str, int]
    calibration: Path
    report: Path


def calibrate(
    study: Study | PathLike,
    table: PathLike | pd.DataFrame,
    constants: Mapping[str, Range] | None = None,
    *,
    seed: int = 0,
    sheet: str | None = None,
    decimal: Mark | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Calibrated:
    """Start from the uncalibrated study, and save the result beside it for later commands.

    An earlier calibration's measurements of other outputs are kept, and fitted again together with these.

    `constants` takes the place of the study's [calibrate]. Without either, a simulator may name its usual ones.
    With none at all, or with `constants={}`, the bias alone is fitted.
    """
    study = Study.uncalibrated(study)
    experiment, earlier_priors = with_earlier(study, read_experiment(study, open_table(table, sheet, decimal=decimal)))
    chosen = study.file.calibrate
    if constants is None and not chosen:
        constants = _usual_constants(study, experiment)
    if constants is not None:
        chosen = {name: _constant(name, given) for name, given in constants.items()}
    kept = {
        name: _constant(name, each.model_dump(include={"low", "high", "log"})) for name, each in earlier_priors.items()
    }
    space = _usable(study, experiment, kept | chosen)
    with open_runner(study, workers, progress) as runner:
        findings = fit_study(runner, experiment, space, seed)
    saved = findings.calibration.save(study.beside(ENDING))
    return Calibrated(
        headline(findings),
        findings.intervals,
        findings.correlations,
        findings.loo_mae,
        findings.solver_mae,
        {name: bias.scatter_sd for name, bias in findings.fit.biases.items()},
        cautions(findings),
        experiment.rows,
        findings.runs,
        saved,
        write_calibration_report(study.beside("-calibrate.html"), study, findings),
    )


def _usual_constants(study: Study, experiment: Experiment) -> dict[str, Range]:
    """The solvers' own choice, without whatever the study or the table has a say in."""
    taken = {*study.file.variables, *experiment.given, *(name for stage in study.stages for name in stage.settings)}
    return {
        name: span
        for stage in experiment.stages
        for name, span in stage.solver.usual_constants.items()
        if name not in taken
    }


def _constant(name: str, given: Range) -> Constant:
    if isinstance(given, Sequence) and len(given) == 2:
        given = {"low": given[0], "high": given[1]}
    if not isinstance(given, Mapping):
        raise InputError(f"constant '{name}': give its range as (low, high), not {given!r}.")
    return Constant.checked(given, f"constant '{name}'")


def _usable(study: Study, experiment: Experiment, chosen: Mapping[str, Constant]) -> Space:
    """The constants that can act on the measured outputs, checked across their ranges before any solver starts."""
    ranges = {}
    for name, constant in chosen.items():
        if name in study.file.variables or name in experiment.given:
            place = "a variable of the study" if name in study.file.variables else f"a column of {experiment.table}"
            raise InputError(f"'{name}' is both a constant to calibrate and {place}. Remove one.")
        if name not in study.settable:
            known = [each for each in study.settable if each not in study.file.variables]
            raise InputError(f"constant '{name}': no stage reads this. {did_you_mean(name, known)}")
        if not any(name in stage.solver.accepts for stage in experiment.stages):
            warn(f"'{name}' does not act on what was measured, so it is not calibrated.")
            continue
        try:
            for value in constant.range.from_unit(TRIED_AT).tolist():
                for point in experiment.points:
                    study.checked(study.nominal | point | {name: value})
        except InputError as error:
            raise InputError(f"constant '{name}' cannot vary from {constant.range}: {error}") from None
        ranges[name] = constant.range
    if len(ranges) > MOST_CONSTANTS:
        raise InputError(f"calibrate up to {MOST_CONSTANTS} constants at once, not {len(ranges)}.")
    return Space(ranges)
