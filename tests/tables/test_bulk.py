"""A large file is split by Arrow, and must read as the plain reader reads it."""

import warnings

import numpy as np
import pandas as pd
import pytest

from fusionline.core.errors import InputError
from fusionline.tables import bulk, grid
from fusionline.tables.reader import open_table
from fusionline.tables.writer import write_table

ODDITIES = ["", "{0}{0}", "id{0}amps{0}note", "# a remark", "W1{0}n/a{0}x", 'W2{0}<5{0}"a{0} ""b"""', "W3{0}1{0}x{0}y"]


@pytest.mark.parametrize(
    "oddity", [None, *ODDITIES, 'W4{0}2{0}"two\nlines"', "W5{0}3", "Subtotal{0}9{0}", "W6{0}4{0}'-Z", 'W7{0}5{0}"']
)
@pytest.mark.parametrize(("separator", "mark", "ending"), [(",", ".", "\n"), (";", ",", "\r\n")])
def test_the_bulk_reads_like_the_rest(tmp_path, monkeypatch, oddity, separator, mark, ending):
    amps = np.random.default_rng(0).normal(100, 5, 2100)
    lines = [separator.join([f"W{at}", f" {each:.2f}".replace(".", mark), "ok"]) for at, each in enumerate(amps)]
    lines[1000:1000] = [] if oddity is None else [oddity.format(separator)]
    path = tmp_path / "log.csv"
    header = separator.join(["id", "amps", "note"])
    path.write_text(ending.join(["Shift log", header, *lines, f"Total{separator}9"]), newline="")

    def outcome():
        with warnings.catch_warnings(record=True) as notes:
            warnings.simplefilter("always")
            try:
                table = open_table(path)
            except InputError as error:
                return str(error)
        return table.frame.to_json(), list(table.lines), table.censored, [str(note.message) for note in notes]

    assert oddity is not None or grid.read_grid(path, None, in_bulk=True).bulk
    quick = outcome()
    monkeypatch.setattr(bulk, "EDGE_LINES", 10**6)
    assert quick == outcome()


def test_written_cells_come_back(tmp_path):
    frame = pd.DataFrame({"a, b": [0.1, 1e-30, np.nan], "ok": [True, False, True], "note": ['5" bar', "a\nb", "=µ"]})
    written = pd.read_csv(write_table(frame, tmp_path / "out.csv"))
    pd.testing.assert_frame_equal(written, frame.assign(note=['5" bar', "a\nb", "'=µ"]))
