"""What a table of measurements tells a study: where they were made, and of what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError, warn
from fusionline.search.space import Variable
from fusionline.study.stage import Stage
from fusionline.study.study import Study
from fusionline.study.table_points import input_columns, require_study_scale, table_points
from fusionline.surrogates.calibration_evidence import Measurements
from fusionline.tables.table import Table, contradicts
from fusionline.tables.unused import require_no_near_miss

FEWEST_MEASUREMENTS = 3
MOST_ROWS, MOST_SETTINGS = 2000, 100  # each setting is simulated across the constants, and left out in turn


@dataclass(frozen=True)
class Experiment:
    table: str
    rows: int  # that hold a measurement
    stages: tuple[Stage, ...]  # that must run to give the measured outputs
    inputs: dict[str, Variable]  # their variables, and the settings that the table gives
    given: tuple[str, ...]  # the inputs that have a column
    points: list[dict[str, Any]]  # distinct values of the inputs
    places: list[str]  # where each point first stands in the table
    measured: dict[str, Measurements]  # by output, in the order of the stages
    tables: dict[str, str]  # by output, where it was measured


def read_experiment(study: Study, table: Table) -> Experiment:
    if len(table.frame) > MOST_ROWS:
        raise InputError(f"{table.source}: it has {len(table.frame):,} rows, and the limit is {MOST_ROWS:,}.")
    outputs = [name for stage in study.stages for name in stage.outputs]
    results, columns = {name: column for name in outputs if (column := table.find(name))}, input_columns(study, table)
    if not results:
        raise InputError(f"{table.source}: no column is named after an output. The study gives: {', '.join(outputs)}.")
    require_no_near_miss(table, [*results.values(), *columns.values()], [*study.settable, *outputs])
    for name, column in (columns | results).items():
        if contradicts(name, unit := table.units.get(column, "")):
            raise InputError(f"{table.source}: '{column}' is in {unit}. Convert it to the unit in '{name}'.")
    require_study_scale(study, table, results)
    values = {name: _measurements(table, column) for name, column in results.items()}
    rows = np.flatnonzero(np.isfinite([*values.values()]).any(axis=0))

    stages = tuple(stage for stage in study.stages if stage.name in study.stages_for(results))
    variables = {name: each for name, each in study.file.variables.items() if any(name in s.inputs for s in stages)}
    settings = [
        name for name in columns if name not in study.file.variables and any(name in s.solver.accepts for s in stages)
    ]
    if missing := [f"{name} = {each.nominal_value}" for name, each in variables.items() if name not in columns]:
        warn(f"{table.source}: variables without a column are taken at nominal: {', '.join(missing)}.")
    names, every = (*variables, *settings), table_points(study, table, columns, {})
    distinct: dict[tuple[Any, ...], int] = {}
    setting_of = np.array([distinct.setdefault(tuple(every[row][n] for n in names), len(distinct)) for row in rows])
    if len(distinct) > MOST_SETTINGS:
        raise InputError(
            f"{table.source}: it has {len(distinct)} distinct settings, and the limit is {MOST_SETTINGS}. "
            "Use a sample of the rows."
        )
    points = [dict(zip(names, key, strict=True)) for key in distinct]
    spans = {name: span for name in settings if (span := _span(name, points, stages))}
    return Experiment(
        Path(table.source).name,
        len(rows),
        stages,
        variables | spans,
        tuple(name for name in names if name in columns),
        points,
        [table.where(row) for row in rows[np.unique(setting_of, return_index=True)[1]]],
        {
            name: Measurements(setting_of[np.isfinite(each[rows])], each[np.isfinite(each)])
            for name, each in values.items()
        },
        dict.fromkeys(values, Path(table.source).name),
    )


def _measurements(table: Table, column: str) -> FloatArray:
    values = table.numbers(column, allow_gaps=True)
    if (count := np.isfinite(values).sum()) < FEWEST_MEASUREMENTS:
        raise InputError(
            f"{table.source}: '{column}' needs {FEWEST_MEASUREMENTS} measurements or more, and has {count}. "
            "Add some, or remove the column."
        )
    return values


def _span(name: str, points: Sequence[Mapping[str, Any]], stages: Sequence[Stage]) -> Variable | None:
    """A setting as an input of the bias, if the table and the study give it several values. The study's is nominal."""
    stated = [stage.settings[name] for stage in stages if name in stage.settings]
    values = [*dict.fromkeys([*stated, *(point[name] for point in points)])]
    if len(values) == 1:
        return None
    if all(isinstance(value, Real) for value in values):
        return Variable(low=min(values), high=max(values), nominal=stated[0] if stated else None)
    return Variable(choices=tuple(values))
