"""A table whose rows are a study's only choices."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.inspection.columns import is_named_like_identifier
from fusionline.search.space import MOST_VARIABLES, Space, Variable
from fusionline.study.file import StudyFile
from fusionline.tables.reader import open_table
from fusionline.tables.table import folded

MOST_CANDIDATES, MOST_CHOICES = 200_000, 30


@dataclass(frozen=True, eq=False)
class Candidates:
    points: FloatArray
    labels: pd.DataFrame  # the columns that are no variables, such as a name


def read_candidates(file: StudyFile, folder: Path) -> tuple[StudyFile, Candidates | None]:
    """The file with the table's columns as its variables. A column that is named after an output is never read."""
    if file.candidates is None:
        return file, None
    if file.variables:
        raise InputError("give either [variables] or candidates.")
    table = open_table(folder / file.candidates)
    table = table.with_spelling(table.frame.columns)  # an electrode's "1/8" is a choice, and no number
    if len(table.frame) > MOST_CANDIDATES:
        raise InputError(f"{table.source}: it has {len(table.frame):,} rows, and the limit is {MOST_CANDIDATES:,}.")
    outputs = {folded(name) for stage in file.stages for name in stage.outputs or ()}
    read = {name for stage in file.stages for name in stage.inputs or table.frame.columns}
    frame, variables = table.frame[[name for name in table.frame.columns if folded(name) not in outputs]].copy(), {}
    for name in frame.columns.intersection([*read], sort=False):
        distinct = frame[name].dropna().unique()
        counts_rows = len(distinct) == len(frame) and (is_named_like_identifier(name) or name == "column 1")
        if len(distinct) < 2 or counts_rows:
            continue
        if table.holds_numbers(name):
            values = table.numbers(name)
            variables[name] = Variable(low=values.min(), high=values.max(), nominal=float(values[0]))
        elif len(distinct) <= MOST_CHOICES and (
            len(distinct) < len(frame) or frame.shape[1] == 1 or frame.drop(columns=name).duplicated().any()
        ):
            if (empty := frame[name].isna().to_numpy()).any():
                raise InputError(f"{table.where(int(empty.argmax()))}: '{name}' is empty. Fill it in.")
            variables[name] = Variable(choices=tuple(distinct))
    if not 1 <= len(variables) <= MOST_VARIABLES:
        raise InputError(f"{table.source}: it needs 1 to {MOST_VARIABLES} columns that vary, not {len(variables)}.")
    frame, space = frame.drop_duplicates([*variables], ignore_index=True), Space(variables)
    points = np.array(
        [space.point(dict(zip(variables, row, strict=True))) for row in frame[[*variables]].to_numpy(object)]
    )
    return file.model_copy(update={"variables": variables}), Candidates(points, frame.drop(columns=[*variables]))
