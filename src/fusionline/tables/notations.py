"""Cells whose meaning depends on their column: ditto marks, fractions of an inch and durations."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from fusionline.tables.cells import FRACTION, Cell, Duration, Shown, is_text, parse_number
from fusionline.tables.columns import RawColumn
from fusionline.tables.table import same_unit

_DITTOS = ('"', "〃", "''", "”", "„", "-//-", '-"-')
_VULGAR = {"½": "1/2", "¼": "1/4", "¾": "3/4", "⅛": "1/8", "⅜": "3/8", "⅝": "5/8", "⅞": "7/8"}
_CLOCK_TIME = r"(\d+):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?"
_EITHER = rf"^({FRACTION}|{_CLOCK_TIME})$|[{''.join(_VULGAR)}]"
_AROUND_A_PIPE = re.compile(r"clock|position|orient", re.IGNORECASE)
_SECONDS_IN = {"h": 3600, "min": 60, "s": 1}
HOURS_IN_A_DAY = 24


def with_dittos_filled(column: RawColumn) -> RawColumn:
    if not pc.any(pc.is_in(column.strings, pa.array(_DITTOS))).as_py():
        return column
    cells = [*column.cells]
    for row in range(1, len(cells)):
        if cells[row] in _DITTOS:
            cells[row] = cells[row - 1]
    return replace(column, source=cells)


def as_numbers(column: RawColumn, unit_below: str) -> tuple[RawColumn, str] | None:
    """The column with its fractions or durations worked out, and its unit. None if it holds neither."""
    if not pc.any(pc.match_substring_regex(column.strings, _EITHER)).as_py():
        return None
    unit = unit_below or re.split(r"[\s_(\[,/]+", f" {column.name}".rstrip(")]."))[-1]
    texts = [cell for cell in dict.fromkeys(column.cells) if isinstance(cell, str)]
    if values := _inches(texts, is_in_inches=unit.casefold() in ("in", "inch", "inches", '"')):
        given_unit = unit_below
    else:
        time_unit = next((each for each in _SECONDS_IN if same_unit(each, unit)), "")
        values = {} if _AROUND_A_PIPE.search(column.name) else _durations(texts, time_unit)
        given_unit = unit_below or time_unit or "h"
    if not values:
        return None
    worked_out = replace(column, source=[values.get(cell, cell) for cell in column.cells])
    return (worked_out, given_unit) if worked_out.is_numeric else None


def _inches(texts: list[str], is_in_inches: bool) -> dict[Cell, Cell]:
    """Unless the column is in inches, 2/4 or any other word shows that 1/4 is a date, a count or a name."""
    values: dict[Cell, Cell] = {}
    for text in texts:
        spelt = re.sub(rf"\s*([{''.join(_VULGAR)}])", lambda sign: f" {_VULGAR[sign[1]]}", text).strip()
        match = re.fullmatch(FRACTION, spelt)
        if match and (is_in_inches or match[4] or (int(match[2]) % 2 and int(match[2]) < int(match[3]))):
            value = int(match[1] or 0) + int(match[2]) / int(match[3])
            values[text] = Shown(value, "in") if match[4] and not is_in_inches else value
        elif spelt.endswith(('"', "″")) and (number := parse_number(spelt[:-1])) and number.with_point is not None:
            values[text] = number.with_point if is_in_inches else Shown(number.with_point, "in")
        elif not is_in_inches and (match or is_text(text)):
            return {}
    return values


def _durations(texts: list[str], unit: str) -> dict[Cell, Cell]:
    """In `unit`, or in hours. A time of day stays text, and so does 12:30 where it may be minutes and seconds."""
    times = {text: match for text in texts if (match := re.fullmatch(_CLOCK_TIME, text))}
    if unit != "h" and not all(match[3] for match in times.values()):
        return {}
    is_marked = any(isinstance(text, Duration) or int(match[1]) >= HOURS_IN_A_DAY for text, match in times.items())
    if not (unit or is_marked):
        return {}
    return {
        text: (3600 * int(match[1]) + 60 * int(match[2]) + float((match[3] or "0").replace(",", ".")))
        / _SECONDS_IN[unit or "h"]
        for text, match in times.items()
    }
