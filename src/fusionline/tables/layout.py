"""Find the header, the units and the data among titles, notes and totals."""

from bisect import bisect
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fusionline.core.errors import InputError
from fusionline.tables.cells import Cell, Cells, as_strings, as_text, filled, parse_number
from fusionline.tables.footer import footer_rows
from fusionline.tables.grid import SAMPLE_ROWS, Grid
from fusionline.tables.header import find_header, numbering_row, numeric_columns
from fusionline.tables.summaries import summary_rows
from fusionline.tables.workbooks.book import UNSAVED

MOST_NAMED = 6  # of the rows that a note lists


@dataclass(frozen=True)
class Layout:
    names: list[str]
    units: list[str]
    columns: list[Cells]
    lines: list[int]
    notes: list[str]


class Uneven(Exception):
    """The bulk of the file does not fit the layout of its head and tail."""


def find_layout(grid: Grid) -> Layout:
    if not grid.rows:
        raise InputError("it is empty.")
    width = max(map(len, grid.rows))
    rows = [row if len(row) == width else row + [""] * (width - len(row)) for row in grid.rows]
    notes: list[str] = []
    top = [*range(min(len(rows), SAMPLE_ROWS))]
    numbering_at = numbering_row(rows[:SAMPLE_ROWS])
    if numbering_at is not None:
        top.remove(numbering_at)
        notes.append(f"line {grid.lines[numbering_at]} numbers the columns, and is left out")
    header_at, units_at = (None if at is None else top[at] for at in find_header([rows[at] for at in top]))
    header, units = ([""] * width if at is None else [*map(_label, rows[at])] for at in (header_at, units_at))
    notes += _header_notes(rows, grid.lines, header_at)

    start = max(at for at in (header_at, units_at, -1) if at is not None) + 1
    repeated = [rows[at] for at in (header_at, units_at, numbering_at) if at is not None]
    body = [at for at in range(start, len(rows)) if rows[at] not in repeated and not _is_comment(rows[at])]
    if not body:
        raise InputError("it has a header but no rows of data.")
    below_header = [rows[at] for at in body]
    footer = [body[at] for at in footer_rows(below_header, numeric_columns(_sample(below_header)))]
    if footer:
        notes.append(_left_out({grid.lines[at]: _label(filled(rows[at])[0]) for at in footer}, "a note or a signature"))
        body = sorted({*body} - {*footer})
    if grid.separator:
        _check_widths(grid, header_at, body)

    columns, lines = _columns(grid, [rows[at] for at in body], [grid.lines[at] for at in body], repeated)
    kept = [at for at in range(width) if header[at] or pc.any(pc.not_equal(as_strings(columns[at]), "")).as_py()]
    names = _distinct([header[at] or f"column {number}" for number, at in enumerate(kept, 1)], notes)
    units = ["" if units[at] == header[at] else units[at].strip("()[]") for at in kept]  # a name merged over both rows
    layout = _without_summaries(Layout(names, units, [columns[at] for at in kept], lines, notes))
    if not grid.separator:
        _require_saved_values(layout)
    return layout


def _sample(rows: list[list[Cell]]) -> list[list[Cell]]:
    """From the upper half, since `numeric_columns` looks at the later rows of what it is given."""
    return rows[: min(len(rows) // 2 + 1, SAMPLE_ROWS)]


def _header_notes(rows: list[list[Cell]], lines: list[int], header_at: int | None) -> list[str]:
    if header_at is None:
        return ["it has no header, so the columns are numbered"]
    names = filled(rows[header_at])
    if header_at and len(filled(rows[header_at - 1])) >= len(names) > 1:
        return [f"line {lines[header_at]} is taken as the header, and the line above it as a title"]
    if 2 * sum(parse_number(name) is not None for name in names) > len(names):
        return [f"line {lines[header_at]} is taken as the header, though it holds numbers"]
    return []


def _columns(
    grid: Grid, rows: list[list[Cell]], lines: list[int], repeated: list[list[Cell]]
) -> tuple[list[Cells], list[int]]:
    """The rows as columns, with the file's bulk in its place."""
    columns: list[Cells] = list(zip(*rows, strict=True))
    if not (bulk := grid.bulk):
        return columns, lines
    cut = bisect(lines, bulk.lines.start)
    if len(bulk.columns) != len(columns) or not 0 < cut < len(lines) or any(map(bulk.holds, repeated)):
        raise Uneven
    if pc.any(pc.starts_with(bulk.columns[0], "# ")).as_py():
        raise Uneven
    columns = [
        pa.chunked_array([edges[:cut], *middle.chunks, edges[cut:]])
        for edges, middle in zip(columns, bulk.columns, strict=True)
    ]
    return columns, [*lines[:cut], *bulk.lines, *lines[cut:]]


def _without_summaries(layout: Layout) -> Layout:
    summaries, doubted = summary_rows(layout.columns)
    for row, label in doubted.items():
        layout.notes.append(
            f"line {layout.lines[row]} ('{label}') does not sum up other rows, so it counts as a record"
        )
    if not summaries:
        return layout
    if len(summaries) == len(layout.lines):
        raise InputError("it has totals but no rows of data.")
    layout.notes.append(_left_out({layout.lines[row]: label for row, label in summaries.items()}, "a summary"))
    is_record = np.ones(len(layout.lines), dtype=bool)
    is_record[[*summaries]] = False
    columns = [
        cells.filter(is_record) if isinstance(cells, pa.ChunkedArray) else [*compress(cells, is_record)]
        for cells in layout.columns
    ]
    return replace(layout, columns=columns, lines=[*compress(layout.lines, is_record)])


def _left_out(labels: dict[int, str], what: str) -> str:
    named = ", ".join(f"{line} ('{label}')" for line, label in [*labels.items()][:MOST_NAMED])
    if len(labels) == 1:
        return f"line {named} is {what}, and is left out"
    more = f" and {len(labels) - MOST_NAMED:,} more" if len(labels) > MOST_NAMED else ""
    return f"lines {named}{more} are each {what}, and are left out"


def _require_saved_values(layout: Layout) -> None:
    for name, cells in zip(layout.names, layout.columns, strict=True):
        if name == UNSAVED or UNSAVED in cells:
            where = "the header" if name == UNSAVED else f"column '{name}', line {layout.lines[cells.index(UNSAVED)]}"
            raise InputError(
                f"{where}: its formulas have no saved values. Open the workbook in a spreadsheet, recalculate it and "
                "save it."
            )


def _label(cell: Cell) -> str:
    return " ".join(as_text(cell).split())


def _is_comment(row: list[Cell]) -> bool:
    return isinstance(row[0], str) and row[0].startswith("# ") and len(filled(row)) == 1


def _check_widths(grid: Grid, header_at: int | None, body: list[int]) -> None:
    """A stray separator shifts every later value into the wrong column."""
    header = grid.rows[body[0] if header_at is None else header_at]
    for at in body:
        row = grid.rows[at]
        if any(row[len(header) :]) or (grid.separator == " " and len(row) < len(header)):
            raise InputError(
                f"line {grid.lines[at]} has {len(row)} cells, but the first has {len(header)}. "
                f"Look for a missing or extra separator ({grid.separator!r}), such as a decimal comma."
            )


def _distinct(names: list[str], notes: list[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for name in names:
        renamed, copy = name, 1
        while renamed in distinct:
            copy += 1
            renamed = f"{name} ({copy})"
        if copy > 1:
            notes.append(f"the name '{name}' is used again, so that column is called '{renamed}'")
        distinct[renamed] = None
    return list(distinct)
