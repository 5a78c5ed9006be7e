"""A file's cells, as rows, before anything is known about headers or types."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from fusionline.core.encoding import decode
from fusionline.core.errors import InputError
from fusionline.tables.bulk import Bulk, split_off_bulk
from fusionline.tables.cells import Cell, parse_number, unguarded
from fusionline.tables.quotes import require_closed_quotes, unwrapped_lines, with_dittos_quoted
from fusionline.tables.workbooks.book import Rows, Workbook, open_workbook

WORKBOOK_ENDINGS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
LARGEST_FILE_MB = 500  # for a workbook, unpacked
MOST_ROWS, MOST_COLUMNS = 2_000_000, 2000
SAMPLE_ROWS = 200
SEPARATORS = (
    "\t",
    ";",
    "|",
    ",",
    " ",
)  # a tie goes to the earlier: commas and spaces also occur inside cells


@dataclass(frozen=True)
class Grid:
    """The rows that are not empty, and the line that each starts on."""

    rows: list[list[Cell]]
    lines: list[int]
    separator: str | None = None
    note: str | None = None
    sheet: str | None = None  # if it was taken from among several
    bulk: Bulk | None = None  # further rows, from the middle of the file


def read_grid(
    path: Path, sheet: str | int | None, in_bulk: bool, or_largest: bool = False, encoding: str | None = None
) -> Grid:
    if (size_MB := unpacked_MB(path)) > LARGEST_FILE_MB:
        raise InputError(f"it holds {size_MB:,.0f} MB, and the limit is {LARGEST_FILE_MB} MB. Split it.")
    if path.suffix.lower() in WORKBOOK_ENDINGS:
        with open_workbook(path) as workbook:
            return _read_workbook(workbook, sheet, or_largest)
    if sheet is not None:
        raise InputError("only a workbook has sheets. Leave --sheet out.")
    text, note = decode(path.read_bytes(), encoding)
    try:
        return replace(_read_delimited(text, in_bulk), note=note)
    except csv.Error as error:
        raise InputError(f"it cannot be read as a table: {error}.") from None


def unpacked_MB(path: Path) -> float:
    if not zipfile.is_zipfile(path):
        return path.stat().st_size / 1e6
    with zipfile.ZipFile(path) as archive:
        return sum(member.file_size for member in archive.infolist()) / 1e6


def _collect(rows: Iterable[tuple[int, list[Cell]]]) -> tuple[list[list[Cell]], list[int]]:
    kept, lines = [], []
    for line, row in rows:
        if row.count("") < len(row):
            kept.append(row)
            lines.append(line)
        _require_within_limits(len(kept), len(row))
    return kept, lines


def _require_within_limits(rows: int, columns: int) -> None:
    if rows > MOST_ROWS + SAMPLE_ROWS or columns > MOST_COLUMNS:
        raise InputError(f"it has over {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns. Split it.")


def _read_workbook(workbook: Workbook, sheet: str | int | None, or_largest: bool) -> Grid:
    def read(name: str) -> Grid:
        return Grid(*_collect(sorted(workbook.as_shown(name).items())))

    if sheet is not None:
        return read(workbook.sheet_name(sheet))
    sheets = {name: workbook.values(name) for name in workbook.visible}
    with_numbers = [name for name, rows in sheets.items() if _rows_with_numbers(rows) > 1]
    filled = with_numbers or [name for name, rows in sheets.items() if rows] or workbook.visible[:1]
    if len(filled) > 1:
        sizes = ", ".join(f"'{name}' ({len(sheets[name]):,} rows)" for name in filled)
        if not or_largest:
            raise InputError(f"several sheets hold data: {sizes}. Choose one with --sheet.")
        name = max(filled, key=lambda name: len(sheets[name]))
        note = f"only the largest sheet, '{name}', was read. For another of {sizes}, give --sheet"
        return replace(read(name), note=note, sheet=name)
    if not filled:
        return Grid([], [])
    return replace(read(filled[0]), note=None if filled[0] == workbook.visible[0] else f"read the sheet '{filled[0]}'")


def _rows_with_numbers(rows: Rows) -> int:
    return sum(any(map(parse_number, row)) for row in islice(rows.values(), SAMPLE_ROWS))


def _split(text: str, separator: str) -> Iterator[tuple[int, list[Cell]]]:
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
    has_apostrophes = "'" in text
    for row in reader:
        yield line, [unguarded(cell.strip()) for cell in row] if has_apostrophes else [cell.strip() for cell in row]
        line = reader.line_num + 1


def _read_delimited(text: str, in_bulk: bool) -> Grid:
    text = text.rstrip("\x1a")  # DOS's end of file
    text = unwrapped_lines(text)
    if declared := re.match(r'"?sep=(.)"?(?=\r|\n)', text):  # Excel's way to name the separator
        separator, text = declared[1], text[declared.end() :]
    else:
        sample = text[:500_000]
        separator = max(SEPARATORS, key=lambda each: _fit(with_dittos_quoted(sample, each), each))
    text = with_dittos_quoted(text, separator)
    require_closed_quotes(text, separator)
    text, bulk = (split_off_bulk(text, separator) if in_bulk else None) or (text, None)
    rows, lines = _collect(_split(text, separator))
    if bulk:
        _require_within_limits(len(rows) + len(bulk.lines), len(bulk.columns))
        lines = [line + len(bulk.lines) if line >= bulk.lines.start else line for line in lines]
    width = Counter(map(len, rows[:SAMPLE_ROWS])).most_common(1)[0][0] if rows else 0
    for at, row in enumerate(rows):  # a whole line wrapped in quotes
        if (
            len(row) == 1 < width
            and '"' in str(row[0])
            and len(inner := next(_split(str(row[0]), separator))[1]) == width
        ):
            rows[at] = inner
    return Grid(rows, lines, separator, bulk=bulk)


def _fit(sample: str, separator: str) -> float:
    """Higher the more lines split alike, and the more of their cells are numbers."""
    try:
        rows = [row for _, row in islice(_split(sample, separator), SAMPLE_ROWS) if any(row)]
    except csv.Error:
        return 0
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.3  # one column: better than a separator that only a few lines hold
    width, count = max(widths.items(), key=lambda item: (item[1], item[0]))
    alike = [row for row in rows if len(row) == width]
    if separator == "," and len(rows[0]) == 1 and all(parse_number(",".join(map(str, row))) for row in alike):
        return 0  # commas that split numbers but no header are decimal commas
    numbers = sum(parse_number(cell) is not None for row in alike for cell in row) / (count * width)
    score = (count + sum(widths.values())) / (2 * len(rows)) * (1 + 3 * numbers)
    return 0.6 * score * bool(numbers) if separator == " " else score
