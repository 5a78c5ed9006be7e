"""A workbook gives what it shows, as its CSV file does."""

import re
import struct
from zipfile import ZipFile

import pandas as pd
import pytest
import xlsxwriter
import xlwt

import fusionline as fl
from fusionline.tables.reader import open_table
from fusionline.tables.writer import write_table

pytestmark = pytest.mark.filterwarnings("ignore::fusionline.InputWarning")


def zipped(path, parts):
    with ZipFile(path, "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def one_column(path, name, values, code):
    """Below a title, and beside a column of names."""
    if path.suffix == ".xls":
        book = xlwt.Workbook()
        sheet, style = book.add_sheet("Data"), xlwt.easyxf(num_format_str=code)
    else:
        book = xlsxwriter.Workbook(path)
        sheet, style = book.add_worksheet("Data"), book.add_format({"num_format": code})
    sheet.write(0, 1, "Survey")
    sheet.write(2, 1, "pipe")
    sheet.write(2, 2, name)
    for row, value in enumerate(values, 3):
        sheet.write(row, 1, f"P{row}")
        sheet.write(row, 2, value, style)
    book.save(str(path)) if path.suffix == ".xls" else book.close()
    return path


@pytest.mark.parametrize("ending", [".xlsx", ".xls"])
@pytest.mark.parametrize(
    ("name", "values", "code", "shown", "expected"),
    [
        ("loss", [0.07, 0.575], "0.0%", ["7.0%", "57.5%"], [7, 57.5]),
        ("Cr_wt_pct", [0.0225, 0.01234], "0.000%;[Red]-0.000%", ["2.250%", "1.234%"], [2.25, 1.234]),
        ("loss", [7, 57.5], '0.0"%"', ["7.0%", "57.5%"], [7, 57.5]),
        ("gap", [1.5, 2], '0.0 "mm"', ["1.5 mm", "2.0 mm"], [1.5, 2]),
        ("life_h", [900, 1000], '">"0', [">900", ">1000"], [900, 1000]),
        ("life_h", [0.25, 2.0625], "[h]:mm", ["6:00", "49:30"], [6, 49.5]),
        ("life", [0.25, 2.0625], "[h]:mm:ss", ["6:00:00", "49:30:00"], [6, 49.5]),
        ("arc_s", [90 / 86400, 45 / 86400], "h:mm:ss", ["0:01:30", "0:00:45"], [90, 45]),
        ("tag", [7, 31], "000", ["007", "031"], ["007", "031"]),
        ("cap_in", [0.125, 1.5], "# ?/?", ["1/8", "1 1/2"], [0.125, 1.5]),
        ("load_N", [1250000, 840], "#,##0", ['"1,250,000"', "840"], [1250000, 840]),
    ],
)
def test_a_formatted_cell_reads_like_its_csv(tmp_path, write, ending, name, values, code, shown, expected):
    book = open_table(one_column(tmp_path / f"t{ending}", name, values, code))
    text = open_table(write("t.csv", f"pipe,{name}\nP3,{shown[0]}\nP4,{shown[1]}\n"))
    assert book.frame[name].tolist() == expected
    pd.testing.assert_frame_equal(book.frame, text.frame)
    assert (book.units, book.censored, book.percent, book.doubts) == (text.units, text.censored, text.percent, {})


@pytest.mark.parametrize("ending", [".csv", ".xlsx"])
def test_per_cent_stays_per_cent_in_our_output(tmp_path, ending):
    table = open_table(one_column(tmp_path / "t.xlsx", "loss", [-0.07, 0.575], "0%"))
    again = open_table(write_table(table.frame, tmp_path / f"out{ending}", table))
    assert (again.frame.loss.tolist(), again.percent) == ([-7, 57.5], ["loss"])


def test_clock_positions_are_no_durations(tmp_path):
    path = one_column(tmp_path / "t.xlsx", "orientation", [4.5 / 24, 12.5 / 24], "[h]:mm")
    assert fl.read_table(path).orientation.tolist() == ["4:30:00", "12:30:00"]


@pytest.mark.parametrize("typed", ["1,250", "1.250"])
def test_a_workbooks_numbers_do_not_settle_a_typed_thousands_mark(tmp_path, typed):
    path = write_table(pd.DataFrame({"gap": [0.5, 1.5, 2.5], "life_h": [typed, 840, 910]}), tmp_path / "t.xlsx")
    with pytest.raises(fl.InputError, match="may mean"):
        fl.read_table(path)


def test_merged_cells_fill_their_rows_but_make_no_new_ones(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range("A1:C1", "Root gaps")
        sheet.merge_range("A2:A3", "joint")
        sheet.write_row("B2", ["wall", "gap"])
        sheet.write_row("B3", ["%", "mm"])
        sheet.merge_range("A4:A5", "J1")
        sheet.merge_range("B4:B5", 0.9, book.add_format({"num_format": "0%"}))
        sheet.write_column("C4", [2, 3])
        for cells, value in (("A6:A7", "J2"), ("B6:B7", "80%"), ("C6:C7", 4)):
            sheet.merge_range(cells, value)
    table = open_table(path)
    assert table.frame.to_dict("list") == {"joint": ["J1", "J1", "J2"], "wall": [90, 90, 80], "gap": [2, 3, 4]}
    assert table.units == {"joint": "", "wall": "%", "gap": "mm"}


def test_positions_count_the_visible_sheets(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "t.xlsx") as book:
        for name in ("lists", "north", "south"):
            book.add_worksheet(name).write_column("A1", [name, 1, 2])
        book.worksheets()[1].activate()
        book.worksheets()[0].hide()
    assert [fl.read_table(path, sheet).columns[0] for sheet in (1, "2", "Lists")] == ["north", "south", "lists"]


def with_formulas(path, cells, value):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        for row, values in enumerate([["bead", "amps", "kW"], ["B1", 100, 2], ["B2", 150, 3], ["Total", 250, 5]]):
            sheet.write_row(row, 0, values)
        for cell in cells:
            sheet.write_formula(cell, "=B2/50", None, value)
    return path


@pytest.mark.parametrize("saved", ["<v>0</v>", "<v/>", ""])
def test_formulas_need_saved_values(tmp_path, saved):
    with ZipFile(with_formulas(tmp_path / "zeros.xlsx", ["C2", "C3"], 0)) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    parts = {name: re.sub("(?<=</f>)<v>0</v>", saved, text) for name, text in parts.items()}
    with pytest.raises(fl.InputError, match="column 'kW', line 2: its formulas have no saved values"):
        fl.read_table(zipped(tmp_path / "t.xlsx", parts))


@pytest.mark.parametrize(("cell", "value"), [("C2", 2), ("C4", 0)])
def test_saved_formulas_and_those_of_a_total_are_no_fault(tmp_path, cell, value):
    assert fl.read_table(with_formulas(tmp_path / "t.xlsx", [cell], value)).kW.tolist() == [2, 3]


def test_an_opendocument_sheet(tmp_path):
    def cell(kind, value, more=""):
        held = {"string": "", "time": f'office:time-value="{value}"'}.get(kind, f'office:value="{value}"')
        return f'<table:table-cell office:value-type="{kind}" {held} {more}><text:p>{value}</text:p></table:table-cell>'

    rows = [
        "".join(cell("string", name) for name in ("joint", "loss", "spare", "life_h")),
        cell("string", "J1", 'table:number-rows-spanned="2"')
        + cell("percentage", 0.35, 'table:number-columns-repeated="2"')
        + cell("time", "PT49H30M00S"),
        "<table:covered-table-cell/>" + cell("percentage", 0.6) + cell("percentage", 0.1) + cell("time", "PT06H00M00S"),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    content = (
        f'<office:document-content {spaces}><office:body><office:spreadsheet><table:table table:name="Data">'
        + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
        + "</table:table></office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    path = zipped(tmp_path / "t.ods", {"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": content})
    assert fl.read_table(path).to_numpy().tolist() == [["J1", 35, 35, 49.5], ["J1", 60, 10, 6]]


def test_a_binary_workbook(tmp_path):
    def record(kind, body=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body

    def text(words):
        return struct.pack("<I", len(words)) + words.encode("utf-16-le")

    def row(number, kind, style, value):
        return record(0, struct.pack("<I", number) + bytes(21)) + record(kind, struct.pack("<II", 0, style) + value)

    styles = [record(47, struct.pack("<HH", 0, key) + bytes(12)) for key in (0, 9)]
    cells = row(0, 6, 0, text("loss")) + row(1, 5, 1, struct.pack("<d", 0.35)) + row(2, 5, 1, struct.pack("<d", 0.6))
    parts = {
        "xl/workbook.bin": record(156, bytes(8) + text("rId1") + text("Data")) + record(144) + record(132),
        "xl/_rels/workbook.bin.rels": '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin"/></Relationships>',  # noqa: E501
        "xl/styles.bin": styles[1] + record(617, struct.pack("<I", 2)) + b"".join(styles) + record(618),
        "xl/worksheets/sheet1.bin": record(148, struct.pack("<4I", 0, 2, 0, 0))
        + record(145)
        + cells
        + record(146)
        + record(130),
    }
    parts["_rels/.rels"] = (
        '<Relationships><Relationship Id="rId1" Target="xl/workbook.bin" '
        'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>'
    )
    assert fl.read_table(zipped(tmp_path / "t.xlsb", parts)).loss.tolist() == [35, 60]
