"""Number formats in an .xls file."""

import io
from pathlib import Path

import xlrd

from fusionline.tables.workbooks.markup import Markup, formats_by_style


def read_markup(path: Path, sheet: str) -> Markup:
    markup = Markup()
    try:
        with xlrd.open_workbook(
            path, formatting_info=True, on_demand=True, logfile=io.StringIO(), ignore_workbook_corruption=True
        ) as book:
            codes = {key: each.format_str or "" for key, each in book.format_map.items()}
            formats = formats_by_style([0 if each.is_style else each.format_key for each in book.xf_list], codes)
            if not formats:
                return markup
            cells = book.sheet_by_name(sheet)
    except (xlrd.XLRDError, xlrd.compdoc.CompDocError) as error:
        raise ValueError(error) from None
    for row in range(cells.nrows):
        for column in range(cells.ncols):
            if found := formats.get(cells.cell_xf_index(row, column)):
                markup.formats[row, column] = found
    return markup
