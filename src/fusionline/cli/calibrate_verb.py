"""The verb that tunes a study to measurements."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fusionline as fl
from fusionline.cli.console import columns, verb
from fusionline.cli.options import AsJson, Decimal, Seed, Sheet, StudyPath, Workers
from fusionline.core.errors import InputError


def calibrate(
    study: StudyPath,
    table: Annotated[Path, Argument(help="Measurements: a column for each measured output, and for each input.")],
    constant: Annotated[
        list[str] | None,
        Option(metavar="NAME=LOW:HIGH", help="A constant to tune, in place of the study's [calibrate]; repeatable."),
    ] = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    decimal: Decimal = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Tune a study to measurements. Later commands use the result."""
    with verb(as_json) as console:
        ranges = dict(map(_range, constant)) if constant else None
        with console.progress() as progress:
            done = fl.calibrate(
                study, table, ranges, seed=seed, sheet=sheet, decimal=decimal, workers=workers, progress=progress
            )
        posterior = [(name, each["median"], each["low"], each["high"]) for name, each in done.constants.items()]
        errors = [(name, each["before"], done.solver_mae[name], each["after"]) for name, each in done.loo_mae.items()]
        console.answer(
            vars(done),
            done.summary,
            *([columns([("constant", "median", "2.5 %", "97.5 %"), *posterior])] if posterior else []),
            columns([("mean error", "uncalibrated", "solver alone", "with bias, left out"), *errors]),
            *(f"Caution: {each}" for each in done.cautions),
            f"Calibration: {done.calibration}",
            f"Report: {done.report}",
        )


def _range(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.partition("=")
    try:
        low, high = map(float, ends.split(":"))
    except ValueError:
        raise InputError(f"--constant takes NAME=LOW:HIGH, such as arc_efficiency=0.4:0.9, not '{text}'.") from None
    return name.strip(), (low, high)
