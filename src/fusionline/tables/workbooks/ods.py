"""Percentages, merged cells and uncalculated formulas in an OpenDocument spreadsheet."""

import io
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from fusionline.tables.workbooks.markup import Markup, NumberFormat

TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def read_markup(path: Path, sheet: str) -> Markup:
    with ZipFile(path) as archive:
        content = archive.read("content.xml")
    markup = Markup()
    if not any(sign in content for sign in (b"percentage", b"rows-spanned", b":formula=")):
        return markup
    for rows, columns, cell in _cells(content, sheet):
        kind = cell.get(f"{OFFICE}value-type")
        if kind == "percentage":
            markup.formats.update(dict.fromkeys(product(rows, columns), NumberFormat(100, "%")))
        if cell.get(f"{TABLE}formula") and kind is None and not len(cell):
            markup.unsaved.append((rows[0], columns[0]))
        if (height := int(cell.get(f"{TABLE}number-rows-spanned", 1))) > 1:
            markup.merged.extend(((rows[0], column), (rows[0] + height - 1, column)) for column in columns)
    return markup


def _cells(content: bytes, sheet: str) -> Iterator[tuple[range, range, Element]]:
    """One element stands for a run of equal rows or cells."""
    current, rows = None, range(0)
    for event, element in iterparse(io.BytesIO(content), ("start", "end")):
        if event == "start" and element.tag == f"{TABLE}table":
            current, rows = element.get(f"{TABLE}name"), range(0)
        elif event == "end" and element.tag == f"{TABLE}table-row":
            rows = range(rows.stop, rows.stop + int(element.get(f"{TABLE}number-rows-repeated", 1)))
            columns = range(0)
            for cell in element if current == sheet else ():
                columns = range(columns.stop, columns.stop + int(cell.get(f"{TABLE}number-columns-repeated", 1)))
                yield rows, columns, cell
            element.clear()
