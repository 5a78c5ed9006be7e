"""A table that a verb takes columns from, by name as people spell it."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.words import split_unit
from fusionline.tables.cells import is_unit

LARGEST_FRACTION = 1.5  # a ratio such as a strength mismatch may pass 1
_DECIMAL = r"^(-?\d+(\.\d+([eE][-+]\d+)?)?)?$"
_RIVALS = (("c", "k", "f"), ("h", "s", "min", "ms"), *((unit, f"k{unit}", f"m{unit}") for unit in "avwj"))
_SYMBOLS = {
    "amp": "a",
    "ampere": "a",
    "volt": "v",
    "watt": "w",
    "joule": "j",
    "hr": "h",
    "hour": "h",
    "sec": "s",
    "second": "s",
    "minute": "min",
    "kelvin": "k",
    "celsiu": "c",
    "millimetre": "mm",
    "millimeter": "mm",
    "pct": "%",
    "percent": "%",
}


def folded(name: str) -> str:
    """Without letter case, spacing or punctuation, so that 'Stress (MPa)' is 'stress_MPa'."""
    return re.sub(r"[\s_.?:()\[\]/,°º]", "", name.casefold())


def same_unit(first: str, second: str) -> bool:
    plain = [_SYMBOLS.get(folded(unit).removesuffix("s"), folded(unit).removeprefix("deg")) for unit in (first, second)]
    return plain[0] == plain[1]


def contradicts(name: str, unit: str) -> bool:
    """Whether a name ends in another unit. One letter may be no unit, as in 'plate_A', so it needs a close rival."""
    named = split_unit(name)[1]
    if not named or not unit.strip("-–") or same_unit(named, unit) or (named, unit) == ("wt%", "%"):
        return False
    if len(folded(named)) > 1:
        return True
    return any(same_unit(unit, rival) for family in _RIVALS if folded(named) in family for rival in family)


def _name_and_unit(column: str, name: str) -> tuple[str, str]:
    """Split 'Stress (MPa)' or 'stress_MPa'. Only a known unit is split off without brackets: 'T_Time' is not 'T'."""
    if bracketed := re.fullmatch(r"(.+?)\s*[(\[](.*)[)\]]", column):
        return bracketed[1], bracketed[2]
    for gap in re.finditer(r"[\s_,/]+", column):
        head, unit = column[: gap.start()], column[gap.end() :]
        if folded(head) == folded(name) and (is_unit(unit) or is_unit(unit.removeprefix("per_"))):
            return head, unit
    return column, ""


def _sizes(values: ArrayLike) -> FloatArray:
    """Without zeros and gaps, which are the same on any scale."""
    sizes: FloatArray = np.abs(np.asarray(values, dtype=float)).ravel()
    return sizes[sizes > 0]


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    source: str
    lines: Sequence[int]
    units: Mapping[str, str] = field(default_factory=dict)
    doubts: Mapping[str, str] = field(default_factory=dict)  # why a column of numbers was left as text
    censored: Mapping[str, Mapping[int, str]] = field(default_factory=dict)  # the sign, in rows such as <5
    typed: Mapping[str, pa.ChunkedArray] = field(default_factory=dict)  # a text file's cells, as they stand in it
    row_word: str = "line"
    notes: Sequence[str] = ()  # what had to be interpreted
    sheet: str | None = None  # if it was taken from among several
    percent: Collection[str] = ()  # the columns whose cells were shown as per cent: 85% is 85
    respelt: Collection[str] = ()  # the columns whose numbers were written as 1/8 or 32:30

    def where(self, row: int) -> str:
        return f"{self.source}: {self.row_word} {self.lines[row]}"

    @cached_property
    def _by_folded_name(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for column in self.frame.columns:
            for key in {folded(column), folded(column + self.units.get(column, ""))}:
                columns.setdefault(key, []).append(column)
        return columns

    def find(self, *names: str) -> str | None:
        """The column that has the first of these names, counting a unit in the row below it."""
        for name in names:
            if name in self.frame.columns:
                return name
            matches = self._by_folded_name.get(folded(name), [])
            if len(matches) > 1:
                raise InputError(f"{self.source}: '{matches[0]}' and '{matches[1]}' may both be {name}. Rename one.")
            if matches:
                return matches[0]
        return None

    def column(self, *names: str) -> str:
        if (found := self.find(*names)) is None:
            raise InputError(
                f"{self.source}: there is no column '{names[0]}'. {did_you_mean(names[0], self.frame.columns)}"
            )
        return found

    def find_quantity(self, names: Sequence[str]) -> tuple[str, str] | None:
        """The column with the first of these names, and its unit: from its name, the row below, or its cells."""
        for name in names:
            found = []
            for column in self.frame.columns:
                head, unit = _name_and_unit(column, name)
                if folded(head) == folded(name):
                    found.append((column, unit or self.units.get(column, "")))
            if len(found) > 1:
                raise InputError(f"{self.source}: '{found[0][0]}' and '{found[1][0]}' may both be {name}. Keep one.")
            if found:
                return found[0]
        return None

    def quantity(self, names: Sequence[str], units: Sequence[str]) -> tuple[str, str]:
        """A column that must be there, and which of `units` it is in. An empty one allows it to have none."""
        wanted = f"{names[0]}_{units[0]}"
        if (found := self.find_quantity(names)) is None:
            raise InputError(
                f"{self.source}: there is no column '{wanted}'. It has: {', '.join(self.frame.columns[:20])}."
            )
        column, written = found
        for unit in units:
            if folded(unit) == folded(written):
                return column, unit
        problem = f"is in {written}" if written else "has no unit"
        raise InputError(f"{self.source}: '{column}' {problem}. Give it as '{wanted}'.")

    def with_columns(self, results: pd.DataFrame) -> pd.DataFrame:
        """The user's columns, and then these. One whose name is taken is marked as new."""
        names = list(self.frame.columns)
        for name in results.columns:
            while name in names:
                name += " (new)"
            names.append(name)
        return pd.concat([self.frame, results], axis=1).set_axis(names, axis=1)

    def with_spelling(self, columns: Iterable[str]) -> Self:
        """With 1/8 or 32:30 as text again in these columns, for when that is the name of a choice."""
        texts = {
            name: self.typed[name].to_pandas().where(self.frame[name].notna())
            for name in columns
            if name in self.respelt
        }
        return replace(self, frame=self.frame.assign(**texts)) if texts else self

    def with_text(self, columns: Sequence[str]) -> Self:
        frame = self.with_spelling(columns).frame.copy() if columns else self.frame
        for name in columns:
            frame[name] = frame[name].map(
                lambda cell: f"{cell:.15g}" if isinstance(cell, float) else str(cell), na_action="ignore"
            )
        return replace(
            self, frame=frame, doubts={name: why for name, why in self.doubts.items() if name not in columns}
        )

    def as_typed(self, rows: pd.DataFrame, in_workbook: bool) -> pd.DataFrame:
        """`rows` with the user's own spelling back, such as 12E3, 1.10 or <5. A workbook keeps plain numbers."""
        spelt = {
            name: pd.arrays.ArrowExtensionArray(cells)
            for name, cells in self.typed.items()
            if not (in_workbook and pc.all(pc.match_substring_regex(cells, _DECIMAL)).as_py())
        }
        return pd.DataFrame({name: spelt.get(name, rows[name]) for name in rows.columns})

    def require_clean(self, column: str) -> None:
        if column in self.doubts:
            raise InputError(f"{self.source}: {self.doubts[column]}")

    def require_same_scale(self, column: str, expected: ArrayLike, whose: str, fix: str) -> None:
        """Refuses a column of per cent where `expected`, such as a limit or the ends of a range, are plainly fractions.

        That is so if they are small enough, and the column's usual value is nearer to a hundred times their size.
        """
        if column not in self.percent:
            return
        sizes, values = _sizes(expected), _sizes(pd.to_numeric(self.frame[column], errors="coerce"))
        if len(sizes) and len(values) and sizes.max() <= LARGEST_FRACTION and np.median(values) > 10 * sizes.max():
            usual = float(np.quantile(values, 0.5, method="nearest"))
            raise InputError(
                f"{self.source}: '{column}' is in per cent, so {usual:g}% is read as {usual:g}, but {whose} seems to "
                f"expect fractions, such as {sizes.max():g}. {fix}, or give the column as plain numbers without %."
            )

    def holds_numbers(self, column: str) -> bool:
        self.require_clean(column)
        return pd.api.types.is_numeric_dtype(self.frame[column])

    def numbers(self, column: str, allow_gaps: bool = False, allow_bounds: bool = False) -> FloatArray:
        """With `allow_bounds`, '>1000' is 1000, and the caller must look in `censored`."""
        self.require_clean(column)
        if not allow_bounds and (bounds := self.censored.get(column)):
            raise InputError(f"{self.where(min(bounds))}: '{column}' holds only a bound. Give the value, or none.")
        cells = self.frame[column]
        values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        wrong = ~np.isfinite(values) & (cells.notna().to_numpy() | (not allow_gaps))
        if wrong.any():
            row = int(wrong.argmax())
            held = "is empty" if pd.isna(cells.iloc[row]) else f"holds '{cells.iloc[row]}'"
            raise InputError(f"{self.where(row)}: '{column}' {held}, where a number is needed.")
        return values
