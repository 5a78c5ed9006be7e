"""Number formats in an .xlsb file ([MS-XLSB], section 2.1.4)."""

import struct
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZipFile

from fusionline.tables.workbooks.markup import Markup, NumberFormat, formats_by_style
from fusionline.tables.workbooks.xlsx import linked_part, read_part

ROW, FORMAT, STYLE, SHEET, CELL_STYLES = 0, 44, 47, 156, 617  # kinds of record
NUMBERS = (2, 5, 9)  # a short number, a full one, and a formula's


def read_markup(path: Path, sheet: str) -> Markup:
    markup = Markup()
    with ZipFile(path) as archive:
        formats = _formats(read_part(archive, "xl/styles.bin"))
        if not formats:
            return markup
        link = _link(read_part(archive, "xl/workbook.bin"), sheet)
        cells = linked_part(archive, "xl/_rels/workbook.bin.rels", link)
    row = 0
    for kind, body in _records(cells):
        if kind == ROW:
            row = int.from_bytes(body[:4], "little")
        elif kind in NUMBERS and (found := formats.get(int.from_bytes(body[4:7], "little"))):
            markup.formats[row, int.from_bytes(body[:4], "little")] = found
    return markup


def _link(book: bytes, sheet: str) -> str:
    links = {}
    for kind, body in _records(book):
        if kind == SHEET:
            link, end = _text(body, 8)
            links[_text(body, end)[0]] = link
    return links[sheet]


def _formats(styles: bytes) -> dict[int, NumberFormat]:
    codes: dict[int, str] = {}
    format_ids: list[int] = []
    for kind, body in _records(styles):
        if kind == FORMAT:
            codes[struct.unpack_from("<H", body)[0]] = _text(body, 2)[0]
        elif kind == CELL_STYLES:
            format_ids.clear()  # those before were named styles, which no cell points to
        elif kind == STYLE:
            format_ids.append(struct.unpack_from("<H", body, 2)[0])
    return formats_by_style(format_ids, codes)


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(data):
        kind, at = _number(data, at)
        size, at = _number(data, at)
        yield kind, data[at : at + size]
        at += size


def _number(data: bytes, at: int) -> tuple[int, int]:
    """Seven bits to a byte, lowest first, and where it ends. The eighth bit says that more follow."""
    value = 0
    for count, byte in enumerate(data[at : at + 4]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise ValueError("a record is cut short")


def _text(body: bytes, at: int) -> tuple[str, int]:
    end = at + 4 + 2 * int.from_bytes(body[at : at + 4], "little")
    return body[at + 4 : end].decode("utf-16-le"), end
