"""Every measurement here is synthetic."""

import json
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

import fusionline as fl
from fusionline.domains.welding.view import view_weld
from fusionline.study.runner import open_runner

STUDY = """
[variables]
time_h = { low = 0, high = 10, levels = 11 }

[[stages]]
name = "grow"
function = "grow.py:grow"
outputs = ["size_nm"]
settings = { start_nm = 10 }

[[stages]]
name = "test"
function = "pull.py:pull"
outputs = ["yield_MPa"]

[calibrate]
rate = { low = 0.5, high = 5, log = true }

[limits]
size_nm = { max = 25 }

[goal]
maximize = "yield_MPa"
"""


@pytest.fixture
def study(write):
    write("grow.py", "def grow(time_h, start_nm, rate=1):\n    return start_nm + rate * time_h")
    write("pull.py", "def pull(size_nm, gain=10):\n    return 500 + gain * size_nm")
    return write("study.toml", STUDY)


@pytest.fixture
def sizes(write):
    """The true rate is 2."""
    return write(
        "sizes.csv",
        "Time (h);size_nm\n1;12,1\n1;11,9\n2;14,1\n3;15,9\n4;18,0\n5;\n",
    )


def outputs(study, **values):
    with open_runner(fl.Study.load(study), workers=1) as runner:
        return runner.run([values])[0].outputs


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_later_commands_use_the_result(study, sizes, command):
    loaded_earlier = fl.Study.load(study)
    done = command.json("calibrate", study, sizes, "--workers", 1)
    rate = done["constants"]["rate"]
    assert rate["low"] < 2 < rate["high"] < 1.2 * rate["low"]
    assert done["loo_mae"]["size_nm"]["before"] == pytest.approx(2.2)
    assert done["loo_mae"]["size_nm"]["after"] < 0.2
    assert (done["rows"], done["runs"]["test"], done["cautions"]) == (5, 0, [])

    run = fl.simulate(loaded_earlier, {"time_h": 3})
    assert run.outputs["size_nm"] == pytest.approx(16, abs=0.1)
    assert run.outputs["yield_MPa"] == 500 + 10 * run.outputs["size_nm"]
    assert "calibrated to 5 rows of sizes.csv" in run.report.read_text(encoding="utf-8")
    assert fl.optimize(study, workers=1).best["time_h"] == 7  # without calibration, 10 is within the limit

    calibration = fl.Study.load(study).calibration
    assert (calibration.outputs, calibration.rows) == (("size_nm",), 5)
    assert np.median([draw["rate"] for draw in calibration.draws(3000)]) == pytest.approx(rate["median"], rel=0.002)
    model_sd, scatter_sd = calibration.error("size_nm", {"time_h": np.array([2.0, 5, 10])})
    assert model_sd[0] < model_sd[1] < model_sd[2]
    assert scatter_sd == pytest.approx(done["scatter_sd"]["size_nm"])
    assert command.json("calibrate", study, sizes, "--workers", 1) == done


def test_the_bias_alone_is_added_and_never_stored(study, sizes):
    done = fl.calibrate(study, sizes, {}, workers=1)
    assert done.constants == {}
    assert outputs(study, time_h=3)["size_nm"] == pytest.approx(16, abs=0.2)
    with closing(sqlite3.connect(study.with_suffix(".runs.sqlite"))) as store:
        runs = store.execute("SELECT inputs, outputs FROM runs WHERE stage = 'grow'").fetchall()
    assert all(json.loads(made)["size_nm"] == 10 + json.loads(given)["time_h"] for given, made in runs)


def test_a_bias_upstream_is_not_counted_twice(study):
    time_h = np.arange(1.0, 9)
    size_nm = 14 + 2 * time_h
    table = pd.DataFrame({"time_h": time_h, "size_nm": size_nm, "yield_MPa": 500 + 10 * size_nm})
    table.loc[2, "size_nm"] = table.loc[5, "yield_MPa"] = np.nan
    fl.calibrate(study, table, {}, workers=1)
    assert outputs(study, time_h=4.5) == pytest.approx({"size_nm": 23, "yield_MPa": 730}, rel=0.003)


def test_a_setting_may_be_a_column(study):
    table = pd.DataFrame({"time_h": [2, 4, 6, 8], "start_nm": [5, 20, 15, 10], "size_nm": [9.1, 27.9, 27, 26.1]})
    assert fl.calibrate(study, table, workers=1).constants["rate"]["median"] == pytest.approx(2, abs=0.05)
    assert outputs(study, time_h=8)["size_nm"] == pytest.approx(26, abs=0.2)


def test_cautions(study, sizes):
    (caution, *_) = fl.calibrate(study, sizes, {"rate": (0.5, 1.9)}, workers=1).cautions
    assert "rate presses against its upper bound" in caution
    with pytest.warns(fl.InputWarning, match="'gain' does not act"):
        fl.calibrate(study, sizes, {"gain": (5, 20)}, workers=1)
    done = fl.calibrate(study, pd.DataFrame({"time_h": 0, "size_nm": [10.1, 9.9, 10.2]}), workers=1)
    assert "say little about rate" in done.cautions[0]
    assert "one setting only" in done.cautions[1]
    assert np.isnan(done.loo_mae["size_nm"]["after"])


def test_only_a_change_to_a_calibrated_stage_makes_it_stale(study, sizes):
    fl.calibrate(study, sizes, workers=1)
    corrected = outputs(study, time_h=3)["size_nm"]
    for old, new in (("high = 10", "high = 20"), ("max = 25", "max = 30"), ("maximize", "minimize")):
        edit(study, old, new)
    edit(study.with_name("pull.py"), "500", "400")
    assert outputs(study, time_h=3)["size_nm"] == corrected
    for path, old, new in ((study, "start_nm = 10", "start_nm = 11"), (study.with_name("grow.py"), "+", "-")):
        edit(path, old, new)
        with pytest.raises(fl.InputError, match=r"stale.*stage 'grow'.*size_nm.*went from.*again to sizes\.csv"):
            fl.simulate(study)
        edit(path, new, old)
    assert fl.Study.load(study).calibration


def test_an_edit_that_changes_no_result_keeps_the_calibration(study, sizes):
    fl.calibrate(study, sizes, workers=1)
    corrected = outputs(study, time_h=3)["size_nm"]
    edit(study.with_name("grow.py"), "return", "# grows in a straight line\n    return")
    study.with_suffix(".runs.sqlite").unlink()
    assert outputs(study, time_h=3)["size_nm"] == corrected


def test_a_stale_calibration_hides_no_run(study, sizes):
    fl.calibrate(study, sizes, workers=1)
    size_nm = fl.simulate(study, {"time_h": 9}).outputs["size_nm"]
    edit(study, "start_nm = 10", "start_nm = 11")
    with pytest.warns(fl.InputWarning, match="stale"):
        found = fl.status(study)
    assert found.best is None
    assert found.counts.keys() == {"outdated"}
    assert found.runs.set_index("time_h").loc[9, "size_nm"] == size_nm


def test_a_damaged_file_is_refused_and_can_be_replaced(study, sizes):
    path = fl.calibrate(study, sizes, workers=1).calibration
    saved = json.loads(path.read_text())
    for text, message in (
        ("{", "not a calibration"),
        (json.dumps(saved | {"format_version": 99}), "Upgrade"),
        (json.dumps(saved | {"posterior": {}}), "draws of each constant"),
        (json.dumps(saved | {"inputs": {}}), "do not match the inputs"),
    ):
        path.write_text(text)
        with pytest.raises(fl.InputError, match=message):
            fl.Study.load(study)
    fl.calibrate(study, sizes, workers=1)
    assert json.loads(path.read_text()) == saved


GOOD = "time_h,size_nm\n1,12\n2,14\n3,16\n"


@pytest.mark.parametrize(
    ("table", "constant", "message"),
    [
        ("time_h,width\n1,2\n2,3\n3,4\n", "rate=1:3", "no column is named after an output"),
        ("time_h,size_nm\n1,12\n2,14\n", "rate=1:3", "needs 3 measurements or more, and has 2"),
        (GOOD + ",18\n", "rate=1:3", "line 5: 'time_h' is empty"),
        (GOOD + "4,broke\n", "rate=1:3", "broke"),
        (GOOD + "4,>18\n", "rate=1:3", "holds only a bound"),
        (GOOD.replace("\n", "\nh,um\n", 1), "rate=1:3", "'size_nm' is in um"),
        ("time_h,size_nm\n" + "".join(f"{at},12\n" for at in range(101)), "rate=1:3", "the limit is 100"),
        ("time_h,rate,size_nm\n1,2,12\n2,2,14\n3,2,16\n", "rate=1:3", "both a constant to calibrate and a column"),
        (GOOD, "rat=1:3", "Did you mean 'rate'?"),
        (GOOD, "time_h=1:3", "a variable of the study"),
        (GOOD, "rate=3:1", "Swap them"),
        (GOOD, "rate=3", "NAME=LOW:HIGH"),
    ],
    ids=lambda value: value[-24:],
)
def test_bad_input(study, write, command, table, constant, message):
    result = command("calibrate", study, write("bad.csv", table), "--constant", constant)
    assert result.exit_code == 2
    assert message in result.stderr
    assert not study.with_suffix(".calibration.json").exists()


def test_macrographs_give_the_arc_efficiency(weld_study, card, open_report):
    path = weld_study('material = "2.25Cr-1Mo"  #', 'material = "own.toml"  #')
    path.with_name("own.toml").write_text(card.to_toml(), encoding="utf-8")
    study, widths = fl.Study.load(path), ["cap_width_mm", "visible_haz_width_mm"]
    table = pd.DataFrame({"pass3_heat_input_J_mm": [1200, 1600, 2000, 2000]})
    with open_runner(study, workers=1) as runner:
        chains = runner.run(
            [study.nominal | row | {"arc_efficiency": 0.72} for row in table.to_dict("records")], ["weld"]
        )
    table[widths] = np.random.default_rng(0).normal([[chain.outputs[n] for n in widths] for chain in chains], 0.1)
    with pytest.warns(fl.InputWarning, match="at nominal: pass1_layer_mm = 2.6"):
        done = fl.calibrate(study, table, {"arc_efficiency": (0.4, 0.9)}, workers=1)
        for constant, message in (
            ({"preheat_C": (-50, 200)}, "equal to -20"),
            ({"arc_efficiency": (0.5, 1.2)}, "equal to 1"),
        ):
            with pytest.raises(fl.InputError, match=f"cannot vary.*{message}"):
                fl.calibrate(study, table, constant)
    found = done.constants["arc_efficiency"]
    assert 0.66 < found["low"] < 0.72 < found["high"] < 0.78
    assert all(each["after"] < each["before"] / 2 for each in done.loo_mae.values())
    assert open_report(done.report).locator(".plot").count() == 5

    study = fl.Study.load(study)
    with open_runner(study, workers=1) as runner:
        (chain,) = runner.run([study.nominal], ["weld"])
    assert view_weld(study, chain).weld.procedure.planned[0].arc.efficiency == found["median"]
    edit(path.with_name("own.toml"), f"value = {card.thermal.ac1_C.value}", "value = 750.0")
    with pytest.raises(fl.InputError, match="stale"):
        fl.Study.load(path)
