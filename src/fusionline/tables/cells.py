"""What one cell holds: nothing, a number as somebody typed it, or text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

import pyarrow as pa


@dataclass(frozen=True)
class Shown:
    """A workbook's number with the signs that its format puts around it, such as 85% or >1000 h."""

    value: float
    unit: str = ""
    bound: str = ""

    def __str__(self) -> str:
        return f"{self.bound}{self.value:.15g}{'' if self.unit == '%' else ' '}{self.unit}".strip()


class Duration(str):
    """Hours, minutes and seconds that a workbook says are a length of time, and no time of day."""


Cell = str | float | Shown  # a float comes from a workbook, and needs no interpreting
Cells: TypeAlias = "Sequence[Cell] | pa.ChunkedArray"  # a column; a large file's stays in Arrow
Mark = Literal[".", ","]

_MISSING = frozenset({"", "na", "n/a", "n.a.", "nan", "null", "-", "--", "–", "—", "?"})
_MISSING_AMONG_NUMBERS = frozenset({"n", "none", "nd", "n.d.", "missing", "."})
_SPREADSHEET_ERROR = re.compile(r"#[A-ZÀ-Ü/0]+[!?]?")
_NUMBER = re.compile(
    r"(?P<bound><=?|>=?|≤|≥)?\s*(?P<sign>[-+−]?)"
    r"(?P<digits>\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)"  # noqa: RUF001
    r"(?P<exponent>[eE][-+]?\d+)?(?P<late_sign>-)?\s*(?P<unit>\D.{0,11})?"
)
FRACTION = r'(?:(\d+)[ -])?(\d+)/(2|4|8|16|32|64)\s*("|″|in\.?|inch(?:es)?)?'  # of an inch
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@\t\r\n])")
_BOUNDS = {"<": "<", "≤": "<", ">": ">", "≥": ">"}
_GROUPED = {
    ".": re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?"),
    ",": re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?"),
}
_UNIT_WORD = (
    r"[kMGmµμunc]?(?:m|s|A|V|W|J|N|Pa|g|Hz|l|L)|h|hrs?|hours?|min|sec|K|[°º]\s?[CF]?|deg\s?[CF]?|C|F|(?:wt|at|vol)?\.?\s?%"
    r"|amps?|amperes?|volts?|watts?|joules?|seconds?|secs|minutes?|degrees?|percent|kelvin|celsius|inches"
    r"|newtons?|microns?|millimet(?:re|er)s?|ppm|px|HV\d*|HRC|HB|psi|ksi|bar|in|inch|ft|rpm|rad|dB|mol|1|-|–"
)
_UNIT = re.compile(
    rf"(?:{_UNIT_WORD})(?:\^?-?\d|[²³])?(?:\s?[/·* ]\s?(?:{_UNIT_WORD})(?:\^?-?\d|[²³])?)*", re.IGNORECASE
)


class Number(NamedTuple):
    """The value under each decimal mark; None where that mark cannot have been meant."""

    with_point: float | None
    with_comma: float | None
    bound: str = ""  # "<" or ">" if the cell gives only that
    unit: str = ""

    def value(self, mark: Mark) -> float | None:
        return self.with_point if mark == "." else self.with_comma


def as_strings(cells: Cells) -> pa.ChunkedArray:
    return cells if isinstance(cells, pa.ChunkedArray) else pa.chunked_array([[*map(str, cells)]], pa.string())


def as_text(cell: Cell) -> str:
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)


def unguarded(text: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running text such as -Z as a formula."""
    return _FORMULA_GUARD.sub("", text).strip() if text.startswith("'") else text


def is_text(cell: Cell) -> bool:
    """Words, as opposed to a number or a gap."""
    return not (is_missing(cell, among_numbers=True) or parse_number(cell) or re.fullmatch(FRACTION, str(cell)))


def filled(row: Sequence[Cell]) -> list[Cell]:
    return [cell for cell in row if cell != ""]


def is_missing(cell: Cell, among_numbers: bool = False) -> bool:
    if not isinstance(cell, str):
        return False
    folded = cell.casefold()
    return (
        folded in _MISSING
        or (among_numbers and folded in _MISSING_AMONG_NUMBERS)
        or (cell[0] == "#" and bool(_SPREADSHEET_ERROR.fullmatch(cell)))
    )


def is_unit(text: str) -> bool:
    return bool(_UNIT.fullmatch(text)) or text[:1] + text[-1:] in ("()", "[]")


@lru_cache(maxsize=4096)
def parse_number(cell: Cell) -> Number | None:
    if isinstance(cell, Shown):
        return Number(cell.value, cell.value, _BOUNDS.get(cell.bound[:1], ""), cell.unit)
    if not isinstance(cell, str):
        return Number(cell, cell)
    match = _NUMBER.fullmatch(cell)
    if not match or (match["unit"] and (match["late_sign"] or match["unit"][0] in "-–" or not is_unit(match["unit"]))):
        return None
    digits = re.sub(r"[^\d.,]", "", match["digits"])

    sign = "-" if match["sign"] in ("-", "−") or match["late_sign"] else ""

    def read(mark: str, other: str) -> float | None:
        if (other in digits and not _GROUPED[mark].fullmatch(digits)) or digits.count(mark) > 1:
            return None
        return float(sign + digits.replace(other, "").replace(mark, ".") + (match["exponent"] or ""))

    number = Number(read(".", ","), read(",", "."), _BOUNDS.get((match["bound"] or " ")[0], ""), match["unit"] or "")
    return None if number.with_point is None and number.with_comma is None else number
