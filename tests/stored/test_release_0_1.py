"""What release 0.1 stored opens whole."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import fusionline as fl

STORED = Path(__file__).with_name("0.1")
ANSWERS = json.loads((STORED / "answers.json").read_text(encoding="utf-8"))


@pytest.fixture
def stored(tmp_path):
    return lambda name: Path(shutil.copytree(STORED / name, tmp_path / name))


def test_runs_of_the_older_weld_solver_are_listed_and_exported_as_outdated(stored, command):
    folder = stored("weld")
    found = command.json("status", folder, "--out", folder / "runs.csv")
    assert (found["counts"], found["best"]) == ({"outdated": 5}, None)
    rows = pd.read_csv(folder / "runs.csv")
    for name, values in ANSWERS["weld"].items():
        assert rows[name].tolist() == pytest.approx(values)
    assert rows["note"].str.contains("older solver or card").all()


def test_running_an_outdated_point_again_takes_its_place(stored):
    folder = stored("weld")
    run = fl.simulate(folder, {"pass2_heat_input_J_mm": 1800})
    assert run.outputs["life_h"] == pytest.approx(ANSWERS["weld"]["life_h"][2], rel=0.02)
    assert fl.status(folder).counts == {"done": 1, "outdated": 4}


def test_a_weld_calibration_and_a_fitted_card_give_what_they_gave(stored):
    outputs = fl.simulate(stored("calibrated-weld")).outputs
    assert outputs["cap_width_mm"] == pytest.approx(ANSWERS["calibrated-weld"]["cap_width_mm"], abs=0.03)
    assert outputs["life_h"] == pytest.approx(ANSWERS["calibrated-weld"]["life_h"], rel=0.02)


@pytest.mark.parametrize("lost", ["study.runs.sqlite", "speed"])
def test_a_weld_calibration_that_cannot_be_confirmed_is_refused(stored, lost):
    study = stored("calibrated-weld") / "study.toml"
    if lost == "speed":
        study.write_text(study.read_text().replace("speed_mm_s = 2.5", "speed_mm_s = 1.5"))
    else:
        study.with_name(lost).unlink()
    for _ in range(2):  # the first check's own runs must not vouch for it
        with pytest.raises(fl.InputError, match=r"stale.*synthetic-macrographs\.csv"):
            fl.simulate(study)


def test_a_printed_study_keeps_its_runs_calibration_model_and_hatch(stored):
    folder, answers = stored("printed"), ANSWERS["printed"]
    assert fl.status(folder).counts == answers["counts"]
    assert fl.simulate(folder).outputs["yield_MPa"] == pytest.approx(answers["yield_MPa"])
    settings = pd.DataFrame({"ageing_temperature_C": [512.0], "cooling_rate_K_s": 3e4})
    assert fl.predict(folder / "study.model.json", settings).iloc[0].to_dict() == pytest.approx(answers["predicted"])
    assert len(fl.qualify(folder, folder / "hatch.toml", minimum=1450, workers=1).locations) == answers["locations"]


def test_the_ledger_keeps_its_results_corrections_and_pending_run(stored):
    found, answers = fl.status(stored("lab")), ANSWERS["lab"]
    assert (found.counts, found.best) == (answers["counts"], answers["best"])
    assert found.runs["run_id"].tolist() == answers["run_ids"]


def test_limits_give_the_same_verdicts(stored, monkeypatch):
    monkeypatch.chdir(stored("inspection"))
    found = fl.inspect("synthetic-records.csv", limits="limits.toml", weld="weld", position="position_mm")
    assert found.counts == ANSWERS["inspection"]
