"""Which rows are records, and what their cells say."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import fusionline as fl
from fusionline.tables.reader import open_table
from fusionline.tables.writer import write_table

pytestmark = pytest.mark.filterwarnings("ignore::fusionline.InputWarning")

HEADER = "seam,volts,bead_mm"
ROWS = ["S1,21,6.5", "S2,24,7.5", "S3,27,9.4", "S4,22,6.1", "S5,25,8.2", "S6,31,9.9"]


@pytest.fixture
def read(write):
    return lambda *lines, **options: fl.read_table(write("t.csv", "\n".join(lines) + "\n"), **options)


@pytest.mark.parametrize(
    "lines",
    [
        [*ROWS[:3], "Sub-total,72,23.4", *ROWS[3:], "Sub-total,78,24.2", "Grand Total,150,47.6"],
        [*ROWS[:3], "Line 1 total,72,23.4", *ROWS[3:], "Line 2 total,78,24.2"],
        [*ROWS[:3], "Mean,24,7.8", "Max,27,9.4", *ROWS[3:], "Mean,26,8.1", "Max,31,9.9"],
        ["Average (n=6),25,7.93", *ROWS],
        [*ROWS, "Yhteensä,150,47.6"],
        [*ROWS, ",150,47.6"],
        [*ROWS, "Keskiarvo,25,7.93"],
        [*ROWS[:3], "Yhteensä,72,23.4", *ROWS[3:], "Yhteensä,78,24.2"],
        [*ROWS, "Max,31,9.9"],
        ["1,2,3", *ROWS],
        ["(1),(2),(3)", *ROWS[:3], HEADER, "(1),(2),(3)", *ROWS[3:]],
        [*ROWS, "Total,150,47.6", "Checked by:,_______,", "Date,2026-03-01,", "Foreman,.........,"],
    ],
)
def test_only_records_are_kept(read, lines):
    pd.testing.assert_frame_equal(read(HEADER, *lines), read(HEADER, *ROWS))


@pytest.mark.parametrize(
    "lines",
    [
        ["welder,pores", "Ida,2", "Uwe,5", "Max,5", "Ida,1", "Max,9"],
        ["welder,pores", "Ida,2", "Uwe,5", "Max,9"],
        ["fit,gap", "good,1", "poor,3", "average,2", "good,1", "average,5", "poor,4", "good,1", "average,7"],
        ["kind,ml", "diffusible,4", "total,6", "diffusible,3", "total,8"],
        ["run,a,b", "R1,1,10", "R2,3,10", "R3,1,30", "R4,3,30", "centre,2,20"],
        ["seam,gap,remark", "S1,1,", "S2,9,not in the subtotal", "S3,2,"],
        ["a,b,c", "1,2,3", "4,5,6", "5,7,9"],
        ["status,gap", "Approved,1", "Rejected,2", "Approved,"],
        [HEADER, *ROWS, "repair,30,9.1", "S7,,"],
    ],
)
def test_records_that_look_like_something_else_stay(read, lines):
    assert len(read(*lines)) == len(lines) - 1


def test_a_mean_that_is_none_is_kept_and_named(read):
    with pytest.warns(fl.InputWarning, match=r"line 5 \('Mean'\) does not sum up other rows"):
        assert len(read(HEADER, *ROWS[:3], "Mean,40,1", *ROWS[3:])) == 7


@pytest.mark.parametrize("title", [[], ["Cap traverse"]])
@pytest.mark.parametrize("header", ["line,-4,0,4", "line,4,0,1.5", ",-4,0,4"])
def test_a_header_of_numbers(read, title, header):
    table = read(*title, header, "L1,210,305,220", "L2,215,298,207", "L3,201,311,214")
    assert (table.columns[1:].tolist(), len(table)) == (header.split(",")[1:], 3)


def test_a_word_in_the_first_record_does_not_make_it_the_header(read):
    with pytest.raises(fl.InputError, match="column 'bead_mm', line 2: 'burnt' is not a number"):
        read("seam,gas,bead_mm", "S1,CO2,burnt", "S2,Ar,7", "S3,CO2,8", "S4,Ar,9")


def test_points_beside_whole_numbers_may_group_thousands(read):
    lines = ["load\tcycles", "90\t2.300", "140\t615", "70\t18.750"]
    with pytest.raises(fl.InputError, match=r"'2.300' may mean 2.3 or 2300.*--decimal"):
        read(*lines)
    assert read(*lines, decimal=",").cycles.tolist() == [2300, 615, 18750]
    assert read("load\tgap", "90\t2.300", "140\t6.000").gap.tolist() == [2.3, 6]
    assert read("load\tgap", "90.5\t2.300", "140\t6").gap.tolist() == [2.3, 6]


@pytest.mark.parametrize("ditto", ['"', '""""', "〃"])
def test_a_ditto_mark_is_the_cell_above(read, ditto):
    table = read("seam,gas,volts", "S1,CO2,21", f"S2,{ditto},22", f"S3,{ditto},{ditto}", "S4,Ar,24")
    assert table.to_numpy().tolist() == [["S1", "CO2", 21], ["S2", "CO2", 22], ["S3", "CO2", 22], ["S4", "Ar", 24]]


def test_quoted_separators_and_line_breaks_are_no_ditto_marks(read):
    table = read("seam,volts,note", 'S1,21,"', 'ground flush"', 'S2,22,","', "S3,23,ok")
    assert table.note.tolist() == ["ground flush", ",", "ok"]


@pytest.mark.parametrize("separator", ["\t", ";", ","])
def test_lines_wrapped_in_quotes(read, separator):
    wrapped = [f'"{line.replace(",", separator)}"' for line in (HEADER, *ROWS)]
    pd.testing.assert_frame_equal(read(*wrapped), read(HEADER, *ROWS))


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("cap_in", ["3/32", "0", "1-1/4", "2/32", "1½"], [0.09375, 0, 1.25, 0.0625, 1.5]),
        ("plate", ["3/8", "1/2", "3/4"], [0.375, 0.5, 0.75]),
        ("plate", ['3/8"', '1"', "3/4 in"], [0.375, 1, 0.75]),
        ("page", ["1/2", "2/2", "1/2"], ["1/2", "2/2", "1/2"]),
        ("gas", ["75/25", "98/2", "92/8"], ["75/25", "98/2", "92/8"]),
        ("start", ["08:15:00", "09:00:00", "13:45:10"], ["08:15:00", "09:00:00", "13:45:10"]),
        ("hold_h", ["2:30", "12", "100:15"], [2.5, 12, 100.25]),
    ],
)
def test_fractions_and_durations(read, name, cells, expected):
    lines = [f"S{at},{cell},{at}.5" for at, cell in enumerate(cells)]
    assert read(f"seam,{name},x", *lines)[name].tolist() == expected


def test_our_own_text_file_comes_back_whole(tmp_path):
    frame = pd.DataFrame({"=axis": ["-Z", "+X", "@home", "'tis"], "x": [-1.5, 2, 3, 4]})
    pd.testing.assert_frame_equal(fl.read_table(write_table(frame, tmp_path / "out.csv")), frame)


def test_numbers_held_as_objects_are_numbers():
    given = {"a": [1, 2, 3], "b": [Decimal("1.5"), None, "n/a"], "code": ["1", "2", "3"], "beads": [1, "auto", 3]}
    frame = pd.DataFrame(given, dtype=object)
    table = open_table(frame)
    assert [table.holds_numbers(name) for name in given] == [True, True, False, False]
    np.testing.assert_array_equal(table.numbers("b", allow_gaps=True), [1.5, np.nan, np.nan])
    assert frame.a.dtype == object


@pytest.mark.parametrize("wrong", [{"sheet": 1.5}, {"decimal": 1}, {"missing": object()}, {"encoding": 1250}])
def test_wrong_types_of_option_are_named(read, wrong):
    with pytest.raises(fl.InputError, match=next(iter(wrong))):
        read(HEADER, *ROWS, **wrong)


@pytest.mark.parametrize("source", [None, 3, [[1, 2]], {"a": [1]}, b"t.csv"])
def test_what_is_no_table_is_refused(source):
    with pytest.raises(fl.InputError, match="a file's path or a pandas DataFrame"):
        fl.read_table(source)
