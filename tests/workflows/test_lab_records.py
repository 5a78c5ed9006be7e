"""Recorded runs keep their meaning. All results here are synthetic."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import fusionline as fl

pytestmark = pytest.mark.filterwarnings("ignore::fusionline.InputWarning")
STUDY = """
[variables]
amps_A = { low = 50, high = 150 }
preheat_C = { low = 20, high = 200 }
side = { choices = ["+X", "-X"] }
[[stages]]
name = "test"
manual = true
outputs = ["uts_MPa", "peak_HV"]
[limits]
peak_HV = { max = 380 }
[goal]
maximize = "uts_MPa"
"""
HEADER = "run_id,amps_A,preheat_C,side,uts_MPa,peak_HV,status,note"


@pytest.fixture
def study(write):
    return write("study.toml", STUDY)


@pytest.fixture
def enter(study, write):
    return lambda *rows, header=HEADER: fl.record(study, write("sheet.csv", "\n".join([header, *rows])))


def listed(study, *columns):
    return fl.status(study).runs[[*columns]].fillna(0).to_numpy().tolist()


def edit(study, old, new):
    study.write_text(study.read_text().replace(old, new))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("W1,90,50,+X,510,310,,", "W1,95,50,+X,510,310,,"),
        ("W1,90,50,+X,510,310,ok,", "W1,90,50,+X,515,310,,"),
        ("W1,90,50,+X,510,310,ok,", "W1,90,50,+X,510,310,failed,"),
        ("W1,90,50,+X,failed,,,", "W1,90,50,+X,510,310,ok,"),
        ("W1,90,50,+X,510,310,dropped,", "W1,90,50,+X,510,310,ok,"),
        ("W1,90,50,+X,510,310,,porous", "W1,90,50,+X,510,310,,sound after all"),
    ],
)
def test_an_old_sheet_undoes_nothing(study, enter, old, new):
    enter(old)
    assert enter(new).unchanged == 0
    corrected = fl.status(study).runs
    assert enter(old).unchanged == 1
    pd.testing.assert_frame_equal(fl.status(study).runs, corrected)


def test_a_correction_made_with_release_0_1_outlasts_its_old_sheet(tmp_path):
    study = shutil.copytree(Path(__file__).parents[1] / "stored" / "0.1" / "lab", tmp_path / "lab")
    runs = fl.status(study).runs
    old = runs.replace({"strength_MPa": {565: 560}})
    assert not old.equals(runs) and fl.record(study, old).unchanged == 4
    pd.testing.assert_frame_equal(fl.status(study).runs, runs)


def test_going_back_takes_ok_and_then_a_reason(study, enter):
    for row in ("90,50,+X,510,310,,", "95,50,+X,510,310,,", "90,50,+X,510,310,ok,"):
        enter(f"W1,{row}")
    assert listed(study, "amps_A") == [[90]]
    for status in ("failed", "ok"):
        enter(f"W1,90,50,+X,510,310,{status},")
    assert listed(study, "status") == [["failed"]]
    enter("W1,90,50,+X,510,310,ok,it was the grip")
    assert listed(study, "status") == [["done"]]


@pytest.mark.parametrize(
    "second",
    ["90,50,-X,failed,,", "95,50,+X,480,310,", "95,50,+X,480,330,ok", "95,50,+X,,,", "90,50,+X,480,330,"],
)
def test_a_name_that_is_used_again_is_refused(study, enter, second):
    enter("4,90,50,+X,510,310,,")
    with pytest.raises(fl.InputError, match="'4' already stands for a run with"):
        enter(f"4,{second},")
    assert listed(study, "amps_A", "uts_MPa", "status") == [[90, 510, "done"]]


def test_our_own_name_on_another_piece_is_refused(study):
    rows = fl.suggest(study, 1).assign(uts_MPa=500, peak_HV=300)
    fl.record(study, rows)
    with pytest.raises(fl.InputError, match="already stands"):
        fl.record(study, rows.assign(amps_A=51, uts_MPa=400, peak_HV=320))


@pytest.mark.parametrize(
    ("typed", "resaved"),
    [
        ("007", "7"),
        ("7", "7.0"),
        ("2.10", "2.1"),
        ("12E3", "1.20E+04"),
        ("3-4", "04-Mar"),
        ("3-4", "03.04.2026"),
        ("3/4", "2026-03-04 00:00:00"),
        ("202603040001", "2.02603E+11"),
    ],
)
def test_a_name_that_a_spreadsheet_has_changed_is_the_same_run(study, enter, typed, resaved):
    enter(f"{typed},90,50,+X,510,,,")
    enter(f"{resaved},90,50,+X,510,310,,")
    assert listed(study, "run_id", "peak_HV") == [[typed.capitalize(), 310]]


def test_names_that_only_look_alike_stay_apart(study, enter):
    enter("1.1,90,50,+X,510,310,,")
    with pytest.raises(fl.InputError, match="put a letter"):
        enter("1.10,90,50,+X,520,315,,")
    enter("1.1,90,50,+X,510,310,,", "1.10,90,50,+X,520,315,,")
    assert enter("1.1,90,50,+X,520,315,,", "1.1,90,50,+X,510,310,,").unchanged == 2
    assert listed(study, "run_id", "uts_MPa") == [["1.1", 510], ["1.10", 520]]


@pytest.mark.parametrize("name", ["W1", ""])
@pytest.mark.parametrize("shown", ["83.33333333,50,+X,512.3456789", "83.3,50,+X,512"])
def test_numbers_saved_as_they_are_shown_change_nothing(enter, name, shown):
    enter(f"{name},83.3333333333333,50,+X,512.345678901,310,,")
    assert enter(f"{name},{shown},310,,").unchanged == 1


def test_a_replicate_with_rounded_settings_still_counts_against_its_run(study, enter):
    enter(",83.3333333333333,50,+X,600,310,,")
    enter(",83.33333,50,+X,590,400,,")
    assert fl.status(study).best is None


def test_a_replicate_above_its_run_corrects_nothing(study, enter):
    enter("W1,90,50,+X,510,390,,")
    assert enter("W1,90,50,+X,520,300,,", "W1,90,50,+X,510,390,,").corrected == 0
    assert listed(study, "peak_HV") == [[390], [300]]
    with pytest.raises(fl.InputError, match="several replicates"):
        enter("W1,90,50,+X,515,,,")


@pytest.mark.parametrize("bad", ["700,395", "failed,"])
def test_every_replicate_must_pass(study, enter, bad):
    enter(f",90,50,+X,{bad},,", ",90,50,+X,700,350,,", ",90,50,+X,700,352,,", ",120,90,+X,550,300,,")
    found = fl.status(study)
    assert found.best["uts_MPa"] == 550
    assert ("peak 395 HV must be at most 380" in found.summary) == ("395" in bad)


@pytest.mark.parametrize("bad", ["500,385", "failed,"])
def test_a_window_leaves_out_a_setting_where_one_replicate_does_not_pass(study, enter, bad):
    settings = [(amps, preheat) for amps in range(50, 151, 25) for preheat in range(20, 201, 45)]
    enter(*(f",{amps},{preheat},+X,500,{340 + copy},," for amps, preheat in settings for copy in range(4)))
    enter(f",100,110,+X,{bad},,")
    found = fl.window(study, "amps_A", "preheat_C")
    assert 0.5 < found.share_within_limits < 0.97
    assert abs(found.recommended["amps_A"] - 100) > 12 or abs(found.recommended["preheat_C"] - 110) > 22


@pytest.mark.parametrize("count", [41, 601])
def test_a_lucky_reading_is_not_the_best_run(study, count):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"amps_A": np.linspace(50, 150, count), "preheat_C": 100, "side": "+X", "peak_HV": 300})
    rows["uts_MPa"] = 400 + rows["amps_A"] + rng.normal(0, 12, len(rows))
    rows.loc[count // 2, "uts_MPa"] = 590
    fl.record(study, rows)
    found = fl.status(study)
    assert found.best["amps_A"] >= 140 and found.expected["uts_MPa"] == pytest.approx(550, abs=12)
    assert "590 MPa was probably lucky" in found.summary


THREE = (",90,30,+X,420,395,,", ",90,180,+X,690,310,,", ",130,180,-X,570,310,,")


def test_removing_a_variable_pools_nothing(study, enter):
    enter(*THREE)
    edit(study, "preheat_C = { low = 20, high = 200 }", "")
    found = fl.status(study, out=study.with_name("all.csv"))
    assert (found.best, found.counts) == (None, {"outdated": 3}) and "differ in it" in found.summary
    assert found.runs["preheat_C"].tolist() == [30, 180, 180]
    assert enter(*THREE).unchanged == fl.record(study, found.table).unchanged == 3
    fl.record(study, found.runs[:1].assign(status="dropped"))
    assert fl.status(study).best["uts_MPa"] == 690


@pytest.mark.parametrize(
    ("old", "new", "mend"),
    [
        ("uts_MPa", "rm_MPa", lambda runs: runs.assign(rm_MPa=runs["uts_MPa"])),
        ("preheat_C", "start_C", lambda runs: runs.assign(start_C=runs["preheat_C"], preheat_C=None)),
        ("preheat_C", "start_C", lambda runs: runs.assign(start_C=runs["preheat_C"])),
        ("+X", "top", lambda runs: runs.replace("+X", "top")),
    ],
)
def test_renaming_hides_nothing_and_the_table_mends_it(study, enter, old, new, mend):
    enter(*THREE)
    edit(study, old, new)
    found = fl.status(study, out=study.with_name("all.xlsx"))
    assert old in found.summary and sorted(found.runs["uts_MPa"]) == [420, 570, 690]
    assert fl.record(study, found.table).unchanged == 3
    fl.record(study, mend(found.runs))
    assert enter(*THREE).unchanged == 3
    mended = fl.status(study)
    assert mended.counts == {"done": 3} and 690 in mended.best.values() and old not in mended.summary


@pytest.mark.parametrize(
    "lines",
    [
        ("amps_A,preheat_C,side,uts_MPa,peak_HV", "A,°C,,N/mm²,HV5", "90,50,-X,510,310"),
        ("Amps (A),Preheat (°C),Side,UTS (N/mm2),Peak HV0.5", "90,50,'-X,510,310"),
        ("amps_A,preheat_C,side,uts_MPa,peak_HV,failed", "90,50,-x,510 N/mm²,310 HV10,Nein"),
        ("amps_A,preheat_C,side,uts_MPa,peak_HV,failed", "90,50,-X,510,310,in the parent metal"),
    ],
)
def test_other_ways_to_write_the_same_run(study, enter, lines):
    enter(*lines[1:], header=lines[0])
    assert fl.status(study).best == {"amps_A": 90, "preheat_C": 50, "side": "-X", "uts_MPa": 510, "peak_HV": 310}


@pytest.mark.parametrize(
    ("columns", "cells", "message"),
    [
        ("uts_MPa,peak_HV", ">900,310", "only a bound"),
        ("uts_MPa,peak_HV", "failed,≥400", "only a bound"),
        ("uts_MPa,peak_HV", "900 (unbroken),310", "unbroken"),
        ("uts_MPa,peak_HV", "74 ksi,310", "ksi"),
        ("uts (ksi),peak_HV", "74,310", "uts_MPa"),
        ("uts_MPa,peek_HV", "510,400", "peak_HV"),
        ("uts_MPa,peak_HV,statuss", "510,310,failed", "status"),
        ("uts_MPa,peak_HV,failed", "510,310,perhaps", "yes or no"),
    ],
)
def test_what_may_be_misread_is_refused(study, enter, columns, cells, message):
    with pytest.raises(fl.InputError, match=message):
        enter(f"90,50,+X,{cells}", header=f"amps_A,preheat_C,side,{columns}")
    assert fl.status(study).counts == {}


def test_unused_columns_are_named(enter):
    with pytest.warns(fl.InputWarning, match="not used: welder"):
        enter("W1,90,50,+X,510,310,,,night shift", header=f"{HEADER},welder")


CHAIN = """
variables.x = { low = 0, high = 1 }
stages = [
    { name = "test", manual = true, outputs = ["y"] },
    { name = "after", function = "m.py:after", outputs = ["z"] },
]
goal.maximize = "z"
"""


def test_status_answers_while_suggest_is_computing(write):
    write("m.py", "def after(y): return 2 * y")
    study, answers = write("chain.toml", CHAIN), []
    fl.record(study, pd.DataFrame({"x": [0.2, 0.7], "y": [1, 2]}))

    def ask_meanwhile(label, done, total):
        if label == "after" and done == 1:
            asking = threading.Thread(target=lambda: answers.append(fl.status(study).counts), daemon=True)
            asking.start()
            asking.join(60)
            assert answers == [{"done": 1, "pending": 1}]

    fl.suggest(study, 1, workers=1, progress=ask_meanwhile)
    assert answers and fl.status(study).best["z"] == 4


def test_a_solvers_failure_is_not_recorded_as_the_test_pieces(write):
    write("m.py", "def after(y): return 1 / y")
    study = write("chain.toml", CHAIN)
    fl.record(study, pd.DataFrame({"x": [0.2], "y": [0]}))
    found = fl.status(study)
    assert found.counts == {"failed": 1} and fl.record(study, found.runs).unchanged == 1
