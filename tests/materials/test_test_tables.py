"""Run-outs and HAZ tests are found under any header and in ordinary wording. The tests are synthetic."""

import pandas as pd
import pytest

import fusionline as fl
from fusionline.materials.creep_tests import read_creep_tests
from fusionline.tables.reader import open_table

TESTS = pd.DataFrame(
    {"temperature_K": 873, "stress_MPa": [60, 80, 100, 120], "rupture_time_h": [30_000, 9000, 2000, 600]}
)


def read(**columns):
    return read_creep_tests(open_table(TESTS.assign(**columns)))


@pytest.mark.parametrize(
    "words", ["stopped", "Still running", "run out", "not yet broken", "did not fail", "test interrupted at 30 kh"]
)
@pytest.mark.parametrize("others", [None, "ruptured", "ductile, 40 % RA"])
def test_a_remark_marks_a_run_out(words, others):
    assert read(remarks=[words, others, others, others]).broken.tolist() == [False, True, True, True]


@pytest.mark.parametrize("words", ["HAZ", "Simulated FGHAZ", "heat-affected zone (Gleeble)"])
def test_a_column_of_any_name_marks_the_haz(words):
    assert read(material=["Base metal", words, "as received", words]).is_haz.tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"rupture_time_h": [30_000, 30_000, 30_000, 600], "Bemerkung": ["läuft"] * 3 + [None]},
            "3 tests end at exactly",
        ),
        ({"finished": ["no", "yes", "yes", "yes"]}, "'finished' may say which tests broke"),
        ({"specimen": ["cross-weld"] * 4}, "looks like a test of a weld"),
        ({"fracture location": ["HAZ", "parent", "HAZ", "HAZ"]}, "looks like a test of a weld"),
        ({"status": ["?!", "broken", "broken", "broken"]}, "Write broken or stopped"),
        ({"zones": ["A", "B", "A", "B"]}, "'zones' is not used"),
    ],
)
def test_what_may_be_a_run_out_or_a_weld_is_refused(columns, message):
    with pytest.raises(fl.InputError, match=message):
        read(**columns)


def test_other_columns_are_named():
    with pytest.warns(fl.InputWarning, match="not used: cast"):
        read(cast=["A", "B", "A", "B"])
