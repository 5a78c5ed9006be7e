"""A workbook's sheets, and their cells."""

import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from fusionline.core.errors import InputError, did_you_mean
from fusionline.tables.cells import Cell, Duration, unguarded
from fusionline.tables.workbooks import ods, xls, xlsb, xlsx
from fusionline.tables.workbooks.markup import Markup, Place

Rows = dict[int, list[Cell]]  # those that are not empty, by their number from 1
UNSAVED = "#UNCALCULATED"  # stands for a formula without a value, until it is known whether its row is a record
_MARKUP = {".xls": xls.read_markup, ".xlsb": xlsb.read_markup, ".ods": ods.read_markup}
_ISO_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")  # as OpenDocument writes one


class Workbook:
    def __init__(self, path: Path, book: CalamineWorkbook) -> None:
        self.visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        self._path = path
        self._book = book
        self._values: dict[str, Rows] = {}
        self._merged: dict[str, list[tuple[Place, Place]]] = {}

    def sheet_name(self, sheet: str | int) -> str:
        """A position counts the tabs that the user sees. A hidden sheet is found by its name."""
        by_position = {str(at): name for at, name in enumerate(self.visible, 1)}
        by_key = by_position | {name.strip().casefold(): name for name in self._book.sheet_names}
        if (key := str(sheet).strip().casefold()) not in by_key:
            raise InputError(f"it has no sheet '{sheet}'. {did_you_mean(str(sheet), self.visible)}")
        return by_key[key]

    def values(self, name: str) -> Rows:
        if name not in self._values:
            knows_merges = self._path.suffix.lower() != ".ods"
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=knows_merges)
            rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
            cells = ((line, [*map(_cell, row)]) for line, row in rows)
            self._values[name] = {line: row for line, row in cells if row.count("") < len(row)}
            self._merged[name] = sheet.merged_cell_ranges if knows_merges else []
        return self._values[name]

    def as_shown(self, name: str) -> Rows:
        rows, markup = self.values(name), self._markup(name)
        del self._values[name]  # they are changed in place
        for (row, column), number_format in markup.formats.items():
            if isinstance(value := _at(rows, row, column), float):
                rows[row + 1][column] = number_format.shown(value)
        for row, column in markup.unsaved:
            cells = rows.setdefault(row + 1, [])
            cells += [""] * (column + 1 - len(cells))
            cells[column] = UNSAVED
        # Only downwards, and into rows with cells of their own: forms merge to make a title wide or a record tall.
        for (top, column), (bottom, _) in (*self._merged[name], *markup.merged):
            for row in range(top + 1, bottom + 1):
                if column < len(rows.get(row + 1, ())):
                    rows[row + 1][column] = _at(rows, top, column)
        return rows

    def _markup(self, name: str) -> Markup:
        try:
            return _MARKUP.get(self._path.suffix.lower(), xlsx.read_markup)(self._path, name)
        except (ValueError, LookupError, StopIteration, ParseError, BadZipFile, struct.error) as error:
            raise InputError(f"its cell formats cannot be read ({error}). Save it again as .xlsx.") from None


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    try:
        with CalamineWorkbook.from_path(path) as book:
            yield Workbook(path, book)
    except CalamineError as error:
        raise InputError(f"it cannot be read as a workbook: {error}.") from None


def _at(rows: Rows, row: int, column: int) -> Cell:
    cells = rows.get(row + 1, [])
    return cells[column] if column < len(cells) else ""


def _cell(value: object) -> Cell:
    if isinstance(value, float):
        return value
    if isinstance(value, int) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value).total_seconds(), 3), 60)
        sign = "-" if value < timedelta(0) else ""
        return Duration(f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000"))
    text = str(value).strip()
    if text.startswith("PT") and (parts := _ISO_DURATION.fullmatch(text)):
        return Duration(":".join(parts.groups()))
    return unguarded(text)
