"""The one reader behind every verb."""

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from decimal import Decimal
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.errors import InputError, warn
from fusionline.core.files import PathLike, existing_file
from fusionline.core.words import split_unit
from fusionline.tables.arrays import read_arrays
from fusionline.tables.cells import Mark, is_missing
from fusionline.tables.columns import RawColumn
from fusionline.tables.grid import Grid, read_grid
from fusionline.tables.layout import Layout, Uneven, find_layout
from fusionline.tables.notations import as_numbers, with_dittos_filled
from fusionline.tables.table import Table, contradicts


def read_table(
    path: PathLike,
    sheet: str | int | None = None,
    *,
    decimal: Mark | None = None,
    missing: Collection[str] = (),
    encoding: str | None = None,
) -> pd.DataFrame:
    """A CSV, TSV, text or Excel file as people save it, with numbers as numbers.

    `sheet` is a name, or a position from 1 among the visible sheets. `decimal` is "." or ",", for a file that leaves
    it open. `missing` lists further texts that mean "no value". `encoding` is a text file's, such as "cp1250".
    A word in a column of numbers is an `InputError`; whatever is interpreted gives an `InputWarning`.

        welds = fl.read_table("spoiny.csv", encoding="cp1250")
    """
    table = open_table(path, sheet, decimal=decimal, missing=missing, encoding=encoding)
    for name in table.frame.columns:
        table.require_clean(name)
    return table.frame


def open_table(
    source: PathLike | pd.DataFrame,
    sheet: str | int | None = None,
    *,
    decimal: Mark | None = None,
    missing: Collection[str] = (),
    lenient: bool = False,
    encoding: str | None = None,
) -> Table:
    """Like `read_table`, but a doubtful column is an error only for the verb that uses it.

    If `lenient`, a word among numbers is a gap, and of several sheets the largest is read. Both give a note.
    """
    _check_arguments(source, sheet, decimal, encoding)
    missing = [*map(str, missing)] if isinstance(missing, Iterable) and not isinstance(missing, str) else _one(missing)
    if isinstance(source, pd.DataFrame):
        return _of_frame(source, decimal, missing, lenient)
    path = existing_file(source)
    if path.suffix.lower() == ".npz":
        return replace(_of_frame(read_arrays(path), decimal, missing, lenient), source=str(path))
    try:
        grid, layout = _laid_out(path, sheet, lenient, encoding)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from None
    return _interpreted(str(path), grid, layout, decimal, missing, lenient)


def _check_arguments(source: object, sheet: object, decimal: object, encoding: object) -> None:
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise InputError(f"a table is a file's path or a pandas DataFrame, not {type(source).__name__}.")
    if isinstance(sheet, bool) or not isinstance(sheet, str | Integral | None):
        raise InputError(f"sheet is a name or a position from 1, not {sheet!r}.")
    if not isinstance(decimal, str | None) or decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark is '.' or ',', not '{decimal}'.")
    if not isinstance(encoding, str | None):
        raise InputError(f"encoding is a name such as 'cp1250', not {encoding!r}.")


def _one(missing: object) -> list[str]:
    if not isinstance(missing, str | Real | None):
        raise InputError(f"missing is a list of texts or numbers, such as ['broke', -99], not {missing!r}.")
    return [] if missing is None else [str(missing)]


def _numbers_if_all_are(column: pd.Series) -> pd.Series:
    """Pandas keeps numbers as objects after a transpose, or beside a None or an 'n/a'."""
    cells = column.mask(column.map(is_missing)).dropna()
    if len(cells) and all(isinstance(cell, Real | Decimal) and not isinstance(cell, bool) for cell in cells):
        exact = cells.map(lambda cell: cell if isinstance(cell, Integral) else float(cell))
        return exact.reindex(column.index)
    return column


def _of_frame(source: pd.DataFrame, decimal: Mark | None, missing: Collection[str], lenient: bool) -> Table:
    frame, rows = source.rename(columns=str).reset_index(drop=True), range(1, len(source) + 1)
    if frame.columns.has_duplicates:
        raise InputError(
            f"the table has two columns named '{frame.columns[frame.columns.duplicated()][0]}'. Rename one."
        )
    for name in frame.columns[frame.dtypes == np.dtype(object)]:
        frame[name] = _numbers_if_all_are(frame[name])
    table = Table(frame, "the table", rows, row_word="row")
    names = [name for name in frame.columns if missing or (lenient and not pd.api.types.is_numeric_dtype(frame[name]))]
    if names and len(frame):  # these are read as a file's cells are
        cells = [frame[name].astype("string").fillna("").str.strip().tolist() for name in names]
        layout = Layout(names, [""] * len(names), [*cells], [*rows], [])
        table = _interpreted(table.source, Grid([], []), layout, decimal, missing, lenient)
        table = replace(table, frame=frame.assign(**dict(table.frame.items())), row_word="row")  # type: ignore[arg-type]
    return table


def _interpreted(
    path: str, grid: Grid, layout: Layout, decimal: Mark | None, missing: Collection[str], lenient: bool
) -> Table:
    raw = [
        RawColumn(name, cells, layout.lines, missing) for name, cells in zip(layout.names, layout.columns, strict=True)
    ]
    notes = [*filter(None, [grid.note]), *layout.notes]
    columns, mark = _plain_columns(raw, grid.separator, decimal)

    units, doubts, censored = dict(zip(layout.names, layout.units, strict=True)), {}, {}
    percent, respelt = [], []
    for column in raw:
        if column.name in columns:
            continue
        column = with_dittos_filled(column)
        if worked_out := as_numbers(column, units[column.name]):
            column, units[column.name] = worked_out
        try:
            columns[column.name] = column.numbers(mark, lenient) if column.is_numeric else column.text()
        except InputError as error:
            columns[column.name], doubts[column.name] = column.text(), str(error)
            continue
        if column.is_numeric:
            units[column.name] = units[column.name] or column.unit
            if column.unit == "%":
                percent.append(column.name)
            if worked_out:
                respelt.append(column.name)
            if strays := column.strays:
                notes.append(f"in column '{column.name}', words such as '{strays[0]}' are taken as gaps")
            if rows := column.censored_rows():
                censored[column.name] = rows
                notes.append(
                    f"column '{column.name}' has {len(rows)} values such as '{column.cells[min(rows)]}', read as "
                    "their bound"
                )
    for name, unit in units.items():
        if contradicts(name, unit):
            doubts[name] = (
                f"column '{name}' is named in {split_unit(name)[1]}, but its unit is given as {unit}. Make them agree."
            )
    for note in notes:
        warn(f"{path}: {note}.")
    typed = {
        column.name: column.strings
        for column in raw
        if (grid.separator and mark != ",")
        or column.name in (*censored, *percent, *respelt)
        or column.loses_words(columns[column.name])
    }
    frame = pd.DataFrame({name: _whole_if_possible(columns[name]) for name in layout.names})
    return Table(
        frame, path, layout.lines, units, doubts, censored, typed,
        notes=notes, sheet=grid.sheet, percent=percent, respelt=respelt,
    )  # fmt: skip


def _laid_out(path: Path, sheet: str | int | None, or_largest: bool, encoding: str | None) -> tuple[Grid, Layout]:
    try:
        return (grid := read_grid(path, sheet, True, or_largest, encoding)), find_layout(grid)
    except Uneven:
        return (grid := read_grid(path, sheet, False, or_largest, encoding)), find_layout(grid)


def _plain_columns(
    raw: list[RawColumn], separator: str | None, decimal: Mark | None
) -> tuple[dict[str, Any], Mark | None]:
    """The columns that can be read the quick way, and the file's decimal mark."""
    marks: tuple[Mark, ...] = (",", ".")
    shown = (mark for mark in marks if any(column.shows_plainly(mark) for column in raw))
    likely = decimal or (next(shown, None) if separator == ";" else ".")
    plain = {each.name: values for each in raw if likely and (values := each.plain_numbers(likely)) is not None}
    if decimal:
        return plain, decimal
    typed = [column for column in raw if column.holds_text]
    if separator not in (",", ";") and _may_group_by_points(typed):
        return {}, ("," if any(column.marks == {","} for column in typed if column.is_numeric) else None)
    others = [column for column in raw if column.name not in plain]
    if likely and all(column.marks <= {likely} for column in others if column.is_numeric):
        has_fractions = any((np.nan_to_num(plain[each.name]) % 1).any() for each in typed if each.name in plain)
        return plain, likely if has_fractions else _shared_mark(others, separator)
    return {}, _shared_mark(raw, separator)  # marks in the plain columns may be thousands separators after all


def _may_group_by_points(columns: list[RawColumn]) -> bool:
    """Only where the separator does not tell: tabs, spaces and workbooks are used in every country."""
    if any(column.shows_plainly(".") for column in columns):
        return False
    return any(column.may_group_by_points() for column in columns)


def _shared_mark(columns: list[RawColumn], separator: str | None) -> Mark | None:
    """The file's decimal mark, where its cells or its separator tell."""
    marks = {mark for column in columns if column.is_numeric for mark in column.marks}
    if marks:
        return marks.pop() if len(marks) == 1 else None
    cells = "".join(str(cell) for column in columns if column.is_numeric for cell in set(column.cells))
    # Semicolons come from the countries of the decimal comma, and other separators from the rest.
    usual: Mark = "," if separator == ";" else "."
    return None if ("." if usual == "," else ",") in cells else usual


def _whole_if_possible(values: Any) -> Any:
    is_whole = isinstance(values, np.ndarray) and (np.abs(values) < 2**53).all() and not (values % 1).any()
    return values.astype(np.int64) if is_whole else values
