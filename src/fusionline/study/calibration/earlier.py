"""A second calibration keeps the first one's measurements of every output that it does not measure itself."""

import warnings
from dataclasses import replace
from typing import Any

import pandas as pd

from fusionline.core.errors import InputError, InputWarning, warn
from fusionline.search.space import Variable
from fusionline.study.calibration.saved import ENDING, Calibration
from fusionline.study.calibration.table import Experiment, read_experiment
from fusionline.study.study import Study
from fusionline.tables.reader import open_table


def with_earlier(study: Study, experiment: Experiment) -> tuple[Experiment, dict[str, Variable]]:
    """The joint experiment, and the constants that were tuned to the measurements that it keeps."""
    try:
        earlier = Calibration.load(study.beside(ENDING))
    except (InputError, OSError):  # there is none, or it is damaged and nothing in it can be kept
        return experiment, {}
    for name in earlier.measured.keys() & experiment.measured.keys():
        if earlier.measured[name].table != experiment.table:
            warn(
                f"{name} is now calibrated to {experiment.table} alone. To use {earlier.measured[name].table} too, "
                "join the tables."
            )
    given = {name for stage in study.stages for name in stage.outputs}
    kept = [name for name in earlier.outputs if name not in experiment.measured and name in given]
    if not kept:
        return experiment, {}
    if not earlier.measured:
        raise InputError(
            f"{study.beside(ENDING)} calibrates {', '.join(kept)} to {earlier.table}, and would be replaced. Put those "
            "measurements in this table too, or delete that file."
        )
    rows = [
        {**experiment.points[at], name: value}
        for name, each in experiment.measured.items()
        for at, value in zip(each.settings, each.values, strict=True)
    ]
    for name in kept:
        saved = earlier.measured[name]
        rows += [{**earlier.points[at], name: value} for at, value in zip(saved.points, saved.values, strict=True)]
    tables = {name: earlier.measured[name].table for name in kept} | experiment.tables
    with warnings.catch_warnings(action="ignore", category=InputWarning):  # each table's were given when it was read
        joint = read_experiment(study, open_table(_filled_in(study, rows, set(tables))))
    return replace(joint, table=" and ".join(dict.fromkeys(tables.values())), tables=tables), earlier.priors


def _filled_in(study: Study, rows: list[dict[str, Any]], outputs: set[str]) -> pd.DataFrame:
    """An input that only one of the tables gives was at the study's own value in the other."""
    own = {name: value for stage in study.stages for name, value in stage.settings.items()} | study.nominal
    inputs = dict.fromkeys(name for row in rows for name in row if name not in outputs)
    for name in inputs:
        if name not in own and any(name not in row for row in rows):
            raise InputError(f"only one of the calibration's tables gives '{name}'. State it in the study as well.")
    return pd.DataFrame([{name: own.get(name) for name in inputs} | row for row in rows])
