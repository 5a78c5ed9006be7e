"""Find the header and the units among the titles at the top of a table."""

import re
from collections.abc import Sequence

import numpy as np

from fusionline.tables.cells import Cell, as_text, filled, is_text, is_unit, parse_number

Row = list[Cell]
FEWEST_NUMBERED = 3


def numeric_columns(rows: Sequence[Row]) -> list[int]:
    lower = rows[len(rows) // 2 :]
    return [
        at for at in range(len(rows[0]))
        if sum(parse_number(row[at]) is not None for row in lower) > sum(is_text(row[at]) for row in lower) / 2
    ]  # fmt: skip


def numbering_row(rows: Sequence[Row]) -> int | None:
    """Where a form numbers its columns 1, 2, 3 below their names. It takes more than those numbers to tell."""
    for at, row in enumerate(rows[1:-1], 1):
        texts = [as_text(cell) for cell in filled(row)]
        if len(texts) < FEWEST_NUMBERED or [text.strip("().") for text in texts] != _counting(len(texts)):
            continue
        columns, below = [column for column, cell in enumerate(row) if cell != ""], rows[at + 1 : at + 4]
        if not any(map(is_text, rows[at - 1])) or any(map(parse_number, rows[at - 1])):
            continue
        is_above_words = any(all(is_text(each[column]) for each in below) for column in columns)
        count_restarts = [as_text(each[columns[0]]) for each in below] == _counting(3)
        if texts[0] == "(1)" or is_above_words or count_restarts:
            return at
    return None


def _counting(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def find_header(rows: Sequence[Row]) -> tuple[int | None, int | None]:
    """The header is the last row of words above the columns of numbers, unless that row holds units."""
    numeric = numeric_columns(rows)
    fills = [len(filled(row)) for row in rows]
    typical = sorted(fills)[len(fills) * 3 // 4]

    def is_data(at: int) -> bool:
        numbers = sum(parse_number(rows[at][column]) is not None for column in numeric)
        words = sum(is_text(rows[at][column]) for column in numeric)
        return numbers > words and 2 * fills[at] > typical and (at > 0 or not words)

    if not numeric:
        return next(at for at, fill in enumerate(fills) if fill >= typical), None
    # Above the first full row there may be short ones that hold numbers, such as 'Order, 1234'.
    first_full = fills.index(max(fills[: len(rows) // 2 + 1]))
    start = first_full if all(is_text(rows[first_full][column]) for column in numeric) else 0
    first_data = next(filter(is_data, range(start, len(rows))), len(rows))
    worded = [at for at in range(first_data) if any(is_text(rows[at][column]) for column in numeric)]
    if first_data < len(rows) and all(fills[at] < fills[first_data] - 1 for at in worded):
        is_named = any(all(is_text(rows[at][column]) for column in numeric) for at in worded)
        if not is_named and _heads_with_numbers(rows[first_data], rows[first_data + 1 :], numeric):
            return first_data, None
    if not worded:
        return None, None

    def holds_units(at: int) -> bool:
        if at - 1 not in worded:
            return False
        cells = [cell for cell, above in zip(rows[at], rows[at - 1], strict=True) if cell not in ("", above)]
        return (
            fills[at - 1] >= fills[at]
            and any(rows[at][column] != "" and parse_number(rows[at][column]) is None for column in numeric)
            and 2 * sum(is_unit(str(cell)) for cell in cells) > len(cells)
        )

    def words(at: int) -> int:
        return sum(parse_number(cell) is None for cell in filled(rows[at]))

    def is_record(at: int) -> bool:
        return at > worded[0] and _resembles(rows[at], rows[first_data:], numeric)

    header_at = max((at for at in worded if not (holds_units(at) or is_record(at))), key=lambda at: (words(at), at))
    has_units = header_at + 1 < first_data and holds_units(header_at + 1) and not is_record(header_at + 1)
    return header_at, header_at + 1 if has_units else None


def _shape(cell: Cell) -> str:
    """W1 and W23 have one shape."""
    return re.sub(r"\d+", "0", as_text(cell))


def _resembles(row: Row, below: Sequence[Row], numeric: Sequence[int]) -> bool:
    """Whether most of a row's labels are like the records', though it has a word where they have numbers."""
    records = [each for each in below if any(parse_number(each[column]) for column in numeric)]
    labels = [column for column, cell in enumerate(row) if column not in numeric and is_text(cell)]
    alike = [column for column in labels if any(_shape(each[column]) == _shape(row[column]) for each in records)]
    return bool(alike) and 2 * len(alike) >= len(labels)


def _heads_with_numbers(row: Row, below: Sequence[Row], numeric: Sequence[int]) -> bool:
    """As in a hardness traverse: 'weld, -3, 0, 3' above 'W1, 205, 282, 203'."""
    labels = [column for column in range(len(row)) if column not in numeric and any(each[column] for each in below)]
    if len(below) < 2:
        return False
    if any(is_text(row[column]) for column in numeric):
        return True
    if not labels or _resembles(row, below, numeric):
        return False
    shapes = [_shape(each[labels[0]]) for each in below]
    if (
        is_text(row[labels[0]])
        and "0" not in _shape(row[labels[0]])
        and 4 * sum("0" in each for each in shapes) >= 3 * len(shapes)
    ):
        return True
    return _steps_evenly(row, numeric) and not any(_steps_evenly(each, numeric) for each in below)


def _steps_evenly(row: Row, numeric: Sequence[int]) -> bool:
    numbers = filter(None, (parse_number(row[column]) for column in numeric))
    steps = np.diff([number.with_point or number.with_comma or 0 for number in numbers])
    return len(steps) > 1 and bool(steps[0] != 0 and np.allclose(steps, steps[0]))
