"""Number formats and uncalculated formulas in an .xlsx or .xlsm file (ECMA-376, part 1, section 18).

openpyxl gives them too, but takes several times as long as all the rest, and for every workbook.
"""

import io
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from fusionline.tables.workbooks.markup import Markup, NumberFormat, Place, formats_by_style


def read_markup(path: Path, sheet: str) -> Markup:
    with ZipFile(path) as archive:
        book = fromstring(read_part(archive, "xl/workbook.xml"))
        entry = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == sheet)
        link = next(value for key, value in entry.items() if key.endswith("}id"))
        cells = linked_part(archive, "xl/_rels/workbook.xml.rels", link)
        formats = _formats(read_part(archive, "xl/styles.xml"))
    markup = Markup()
    if not formats and b"f>" not in cells:  # no formula ends, so most sheets need no second pass
        return markup
    results: dict[Place, str] = {}
    for place, cell in _cells(cells):
        if found := formats.get(int(cell.get("s", 0))):
            markup.formats[place] = found
        if len(cell) and cell[0].tag.endswith("}f"):
            results[place] = cell.findtext("{*}v") or ("text" if cell.get("t") in ("str", "inlineStr") else "")
    # Some programs save 0 for every formula, and ask the spreadsheet to calculate when it opens the file.
    is_deferred = any(each.get("fullCalcOnLoad") in ("1", "true") for each in book.iterfind("{*}calcPr"))
    has_stand_ins = is_deferred and set(results.values()) == {"0"}
    markup.unsaved.extend(place for place, result in results.items() if has_stand_ins or not result)
    return markup


def read_part(archive: ZipFile, name: str) -> bytes:
    """In any letter case, and empty if it is not there."""
    members = {each.replace("\\", "/").casefold(): each for each in archive.namelist()}
    return archive.read(members[name.casefold()]) if name.casefold() in members else b""


def linked_part(archive: ZipFile, links: str, link: str) -> bytes:
    target = next(each.attrib["Target"] for each in fromstring(read_part(archive, links)) if each.get("Id") == link)
    return read_part(archive, "xl/" + target.removeprefix("/").removeprefix("xl/"))


def _formats(styles: bytes) -> dict[int, NumberFormat]:
    root = fromstring(styles or "<none/>")
    codes = {int(each.attrib["numFmtId"]): each.attrib["formatCode"] for each in root.iterfind("{*}numFmts/{*}numFmt")}
    return formats_by_style([int(each.get("numFmtId", 0)) for each in root.iterfind("{*}cellXfs/{*}xf")], codes)


def _cells(sheet: bytes) -> Iterator[tuple[Place, Element]]:
    """A row or a cell without an address follows the one before it."""
    row = -1
    columns: dict[str, int] = {}
    for _, element in iterparse(io.BytesIO(sheet)):
        if not element.tag.endswith("}row"):
            continue
        row = int(element.get("r", row + 2)) - 1
        column = -1
        for cell in element:
            letters = cell.get("r", "").rstrip("0123456789")
            if letters not in columns:
                columns[letters] = _column_number(letters)
            column = columns[letters] if letters else column + 1
            yield (row, column), cell
        element.clear()


def _column_number(letters: str) -> int:
    """A is 0, and AA is 26."""
    return (
        sum(int(26**power) * (ord(letter) - ord("A") + 1) for power, letter in enumerate(reversed(letters.upper()))) - 1
    )
