"""Turn a column of cells into numbers or text, with one decimal mark for all of it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.tables.cells import Cell, Cells, Mark, Number, as_strings, as_text, is_missing, parse_number

_ZERO_PADDED = re.compile(r"0\d+$")
_GROUPED_BY_POINTS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_CODE = re.compile(r"[\d.,]+[A-Za-z]|\d{16,}")


@dataclass(frozen=True)
class RawColumn:
    name: str
    source: Cells
    lines: Sequence[int]
    missing: Collection[str]

    @cached_property
    def strings(self) -> pa.ChunkedArray:
        return as_strings(self.source)

    @cached_property
    def cells(self) -> Sequence[Cell]:
        return self.source.to_pylist() if isinstance(self.source, pa.ChunkedArray) else self.source

    def _where(self, cell: Cell) -> str:
        return f"column '{self.name}', line {self.lines[self.cells.index(cell)]}"

    @cached_property
    def _numbers(self) -> dict[Cell, Number | None]:
        """Each distinct cell that is not missing, in order; None for text."""
        distinct = dict.fromkeys(self.cells)
        return {
            cell: self._number(cell) for cell in distinct if not is_missing(cell, True) and cell not in self.missing
        }

    def _number(self, cell: Cell) -> Number | None:
        """Grades and positions such as 316L and 3G are text, unless the header names that letter as its unit."""
        number = parse_number(cell)
        if (
            number
            and isinstance(cell, str)
            and _CODE.fullmatch(cell)
            and not (number.unit and self._is_named_in(number.unit))
        ):
            return None
        return number

    def _is_named_in(self, unit: str) -> bool:
        return bool(re.search(rf"[\W_]{re.escape(unit)}[)\]]?$", self.name))

    def plain_numbers(self, mark: Mark) -> FloatArray | None:
        """The quick way for the usual column: bare numbers, with no padding zeros and no more digits than a float."""
        whole, point = r"(0|[1-9]\d{0,14})", re.escape(mark)
        if not pc.all(self._match(rf"([-+]?({whole}({point}\d*)?|{point}\d+)([eE][-+]?\d+)?)?")).as_py():
            return None
        gaps = pc.is_in(self.strings, pa.array(["", *self.missing]))
        cells = pc.if_else(gaps, None, pc.replace_substring(self.strings, ",", ".") if mark == "," else self.strings)
        values = np.array(pc.cast(cells, pa.float64()).to_numpy())
        return np.where(np.isin(values, self._missing_numbers), np.nan, values)

    def shows_plainly(self, mark: Mark) -> bool:
        """Whether a cell has this mark where no thousands separator could stand."""
        shows = self._match(rf"-?(\d+[{mark}](\d\d?|\d{{4,}})|0[{mark}]\d+)")
        if isinstance(self.source, pa.ChunkedArray):
            return bool(pc.any(shows).as_py())
        return any(isinstance(self.source[row], str) for row in np.flatnonzero(shows.to_numpy()).tolist())

    @cached_property
    def holds_text(self) -> bool:
        """A workbook's own numbers say nothing of the decimal mark that its typist uses."""
        return isinstance(self.source, pa.ChunkedArray) or any(isinstance(cell, str) and cell for cell in self.source)

    def may_group_by_points(self) -> bool:
        """Whether 1.250 stands beside 840. Whoever writes three decimals would write 840.000."""
        if not self.holds_text or not pc.any(self._match(_GROUPED_BY_POINTS.pattern)).as_py() or self.marks:
            return False
        pointed = [cell for cell in self._numbers if isinstance(cell, str) and _GROUPED_BY_POINTS.fullmatch(cell)]
        whole = [float(text) for text in map(as_text, self._numbers) if re.fullmatch(r"[1-9]\d{0,2}", text)]
        if not pointed or not whole:
            return False
        return any(cell.endswith("0") for cell in pointed) or min(whole) > max(100, *map(float, pointed))

    def _match(self, pattern: str) -> pa.ChunkedArray:
        return pc.match_substring_regex(self.strings, f"^{pattern}$")

    @cached_property
    def _missing_numbers(self) -> list[float]:
        """So that -99 also stands for -99.0, and for a workbook's number."""
        return [
            number.with_point for number in map(parse_number, self.missing) if number and number.with_point is not None
        ]

    @cached_property
    def is_numeric(self) -> bool:
        """Mostly numbers. Codes such as 007 are text."""
        counts = Counter(self.cells)
        words = sum(counts[cell] for cell, number in self._numbers.items() if number is None)
        numbers = sum(counts[cell] for cell in self._numbers) - words
        if not numbers:
            return all(map(is_missing, counts))
        cells = [str(cell) for cell in self._numbers]
        codes = all(cell.isdigit() and len(cell) == len(cells[0]) for cell in cells) and any(
            map(_ZERO_PADDED.match, cells)
        )
        return numbers >= words and not codes

    @cached_property
    def marks(self) -> set[Mark]:
        """The decimal marks that some cell proves."""
        numbers = [number for number in self._numbers.values() if number]
        options: tuple[tuple[Mark, Mark], ...] = ((".", ","), (",", "."))
        return {mark for mark, other in options if any(number.value(other) is None for number in numbers)}

    @property
    def unit(self) -> str:
        return next((number.unit for number in self._numbers.values() if number and number.unit), "")

    def numbers(self, mark: Mark | None, strays_as_gaps: bool = False) -> FloatArray:
        """`mark` decides what the column's own cells leave open, such as 1,234."""
        if len(self.marks) == 1:
            (mark,) = self.marks
        values, unit = {}, self.unit
        for cell, number in self._numbers.items():
            if number is None:
                if strays_as_gaps:
                    continue
                raise InputError(
                    f"{self._where(cell)}: '{cell}' is not a number, though most of the column is. Correct or empty "
                    "that cell."
                )
            # 1.2k among bare numbers, or 12 % among fractions, is another scale unless the header says so.
            if number.unit != unit and (number.unit or not (self._is_named_in(unit) or number.with_point == 0)):
                raise InputError(f"{self._where(cell)}: '{cell}' is not in {unit}, as other cells are. Use one unit.")
            readings = {number.with_point, number.with_comma} - {None}
            if len(readings) > 1 and (mark is None or len(self.marks) > 1):
                raise InputError(
                    f"{self._where(cell)}: '{cell}' may mean {number.with_point:g} or {number.with_comma:g}. "
                    "Save the file without thousands separators, or give --decimal."
                )
            values[cell] = number.value(mark) if mark and len(readings) > 1 else readings.pop()
        column = np.array([values.get(cell, np.nan) for cell in self.cells], dtype=float)
        return np.where(np.isin(column, self._missing_numbers), np.nan, column)

    @property
    def strays(self) -> list[Cell]:
        return [cell for cell, number in self._numbers.items() if number is None]

    def loses_words(self, values: object) -> bool:
        """Whether a cell that is not empty became a gap."""
        return isinstance(values, np.ndarray) and bool(
            (np.isnan(values) & pc.not_equal(self.strings, "").to_numpy()).any()
        )

    def text(self) -> list[str | None]:
        gaps = {cell for cell in set(self.cells) - self._numbers.keys() if is_missing(cell) or cell in self.missing}
        return [None if cell in gaps else cell if isinstance(cell, str) else as_text(cell) for cell in self.cells]

    def censored_rows(self) -> dict[int, str]:
        bounds = {cell: number.bound for cell, number in self._numbers.items() if number and number.bound}
        return {row: bounds[cell] for row, cell in enumerate(self.cells) if cell in bounds} if bounds else {}
