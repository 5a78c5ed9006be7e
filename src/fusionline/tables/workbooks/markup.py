"""What a sheet holds beside its values, and how a number format changes what a cell says."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from fusionline.tables.cells import Cell, Shown, is_unit

Place = tuple[int, int]  # row and column, from 0
BUILT_IN = {9: "0%", 10: "0.00%"}  # the other formats that a workbook need not list change no meaning
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|[_*].|\[[^\]]*\]')


@dataclass(frozen=True)
class NumberFormat:
    factor: int = 1
    unit: str = ""
    bound: str = ""
    digits: int = 0  # that zeros pad a code to

    def shown(self, value: float) -> Cell:
        """With all its digits, however few the format shows."""
        if self.digits:
            return f"{value:0{self.digits}.0f}" if value >= 0 and value.is_integer() else value
        return Shown(float(f"{value * self.factor:.15g}"), self.unit, self.bound)


@dataclass(frozen=True)
class Markup:
    formats: dict[Place, NumberFormat] = field(default_factory=dict)
    unsaved: list[Place] = field(default_factory=list)  # formulas that were never calculated
    merged: list[tuple[Place, Place]] = field(default_factory=list)  # first and last cells, where calamine gives none


@lru_cache(maxsize=1024)
def number_format(code: str) -> NumberFormat | None:
    """None for a format that changes only the look of a number."""
    for_positives = code.split(";")[0]
    placeholders = _LITERAL.sub("", for_positives)
    text = _LITERAL.sub(lambda literal: literal[1] or literal[2] or "", for_positives)
    parts = re.fullmatch(r"\s*([<>]=?|[≤≥])?\s*(?:General|[#0?.,]*[#0?](?:E[-+]0+)?)\s*(.*?)\s*", text)
    bound, unit = (parts[1] or "", parts[2]) if parts else ("", "")
    if "%" in placeholders:
        return NumberFormat(100, "%", bound)
    if re.fullmatch("00+", text):
        return NumberFormat(digits=len(text))
    if not (is_unit(unit) and re.search(r"[^\W\d]|%", unit)):
        unit = ""
    return NumberFormat(1, unit, bound) if unit or bound else None


def formats_by_style(format_ids: list[int], codes: dict[int, str]) -> dict[int, NumberFormat]:
    """A cell names a style by its position, and the style names a format."""
    codes = BUILT_IN | codes
    return {style: found for style, key in enumerate(format_ids) if (found := number_format(codes.get(key, "")))}
