"""A table's rows as checked points of a study."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fusionline.core.errors import InputError
from fusionline.study.study import Study
from fusionline.tables.table import Table


def input_columns(study: Study, table: Table) -> dict[str, str]:
    """The table's column for each variable or setting that has one."""
    return {name: column for name in study.settable if (column := table.find(name))}


def require_study_scale(study: Study, table: Table, columns: Mapping[str, str]) -> None:
    """Refuses a column of per cent for a variable, setting or output that the study gives as a fraction."""
    for name, column in columns.items():
        stated = [stage.settings.get(name) for stage in study.stages]
        if variable := study.file.variables.get(name):
            stated += variable.choices or variable.bounds
        if limit := study.limits.get(name):
            stated += [limit.min, limit.max]
        numbers = [each for each in stated if isinstance(each, int | float)]
        table.require_same_scale(column, numbers, "the study", f"Give {name} in per cent there")


def with_choices_spelt(study: Study, table: Table, columns: Mapping[str, str]) -> Table:
    """A choice such as an electrode's "1/8" is a name, and no number."""
    named = [name for name, each in study.file.variables.items() if any(isinstance(c, str) for c in each.choices or ())]
    return table.with_spelling(columns[name] for name in named if name in columns)


def table_points(
    study: Study, table: Table, columns: Mapping[str, str], changes: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """One point for each row: the nominal values, then `changes`, then the row's own cells."""
    for name, column in columns.items():
        if not (name in study.file.variables and study.file.variables[name].choices):
            table.require_clean(column)
    require_study_scale(study, table, columns)
    table = with_choices_spelt(study, table, columns)
    points = []
    for row, cells in enumerate(table.frame[list(columns.values())].to_numpy(dtype=object)):
        given = dict(zip(columns, cells, strict=True))
        try:
            if empty := [name for name, cell in given.items() if pd.isna(cell)]:
                raise InputError(f"'{columns[empty[0]]}' is empty. Fill it in, or remove the row.")
            points.append(study.checked({**study.nominal, **changes, **given}))
        except InputError as error:
            raise InputError(f"{table.where(row)}: {error}") from None
    return points
