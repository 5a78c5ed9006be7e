"""The long middle of a large text file, split by Arrow. The file's head and tail tell its layout."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from fusionline.tables.cells import Cell, as_strings, unguarded

EDGE_LINES = 500


@dataclass(frozen=True)
class Bulk:
    """Rows that follow line `EDGE_LINES`, one to a line."""

    columns: list[pa.ChunkedArray]

    @property
    def lines(self) -> range:
        return range(EDGE_LINES + 1, EDGE_LINES + 1 + len(self.columns[0]))

    def holds(self, row: list[Cell]) -> bool:
        same = [pc.equal(column, cell).to_numpy() for column, cell in zip(self.columns, row, strict=True)]
        return bool(np.all(same, axis=0).any())


def split_off_bulk(text: str, separator: str) -> tuple[str, Bulk] | None:
    """The text without its middle, and the middle. None if that is short, or anything but even rows."""
    if separator == " " or text.count("\n") < 4 * EDGE_LINES:
        return None
    start, end = -1, len(text)
    for _ in range(EDGE_LINES):
        start, end = text.index("\n", start + 1), text.rindex("\n", 0, end)
    head, middle, tail = text[: start + 1], text[start + 1 : end + 1].encode(), text[end + 1 :]
    if head.count('"') % 2 or tail.count('"') % 2 or head.count("\r") != head.count("\r\n"):
        return None
    width = middle[: middle.index(b"\n")].count(separator.encode()) + 1
    try:
        table = csv.read_csv(
            pa.BufferReader(middle),
            csv.ReadOptions(autogenerate_column_names=True),
            csv.ParseOptions(delimiter=separator, newlines_in_values=b'"' in middle),
            csv.ConvertOptions(column_types={f"f{at}": pa.string() for at in range(width)}),
        )
    except pa.ArrowInvalid:
        return None
    bulk = Bulk([_trimmed(column, may_be_guarded=b"'" in middle) for column in table.columns])
    is_even = table.num_rows == middle.count(b"\n") and not bulk.holds([""] * table.num_columns)
    return (head + tail, bulk) if is_even and f'{separator} "'.encode() not in middle else None


def _trimmed(column: pa.ChunkedArray, may_be_guarded: bool) -> pa.ChunkedArray:
    column = pc.utf8_trim_whitespace(column)
    if may_be_guarded and pc.any(pc.starts_with(column, "'")).as_py():
        return as_strings([*map(unguarded, column.to_pylist())])
    return column
