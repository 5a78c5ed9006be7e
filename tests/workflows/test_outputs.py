"""No verb's output destroys anything, no row loses its place, and no column that matters is overlooked."""

import shutil

import numpy as np
import pandas as pd
import pytest

import fusionline as fl
from fusionline.core.outputs import RECEIPTS


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def runs(tmp_path):
    """Synthetic."""
    current_A = np.linspace(100, 200, 14)
    frame = pd.DataFrame({"current_A": current_A, "depth_mm": 0.02 * current_A - 1.9, "width_mm": 0.05 * current_A})
    frame.to_csv("runs.csv", index=False)
    frame[["current_A"]].to_csv("plan.csv", index=False)
    return frame


@pytest.fixture
def model(runs):
    return fl.emulate("runs.csv", "depth_mm", ignore="width_mm").model


@pytest.mark.parametrize("has_receipts", [True, False], ids=["written now", "written by release 0.1"])
@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_our_own_output_is_replaced_until_somebody_adds_to_it(model, tmp_path, name, has_receipts):
    for write in (lambda: fl.predict(model, "plan.csv", out=name), lambda: fl.inspect("runs.csv", out=name)):
        write()
        if not has_receipts:
            (tmp_path / RECEIPTS).unlink()
        write()
        edited = fl.read_table(name).assign(checked_by_UT="yes")
        edited.to_csv(name, index=False) if name.endswith("csv") else edited.to_excel(name, index=False)
        if not has_receipts:
            (tmp_path / RECEIPTS).unlink()
        with pytest.raises(fl.InputError, match="is not replaced"):
            write()
        assert "checked_by_UT" in fl.read_table(name)
        (tmp_path / name).unlink()


def test_an_edited_cell_or_another_verbs_table_is_kept(model, tmp_path):
    fl.predict(model, "plan.csv", out="out.csv")
    with pytest.raises(fl.InputError, match="holds a table of predict, not a table of inspect"):
        fl.inspect("runs.csv", out="out.csv")
    (tmp_path / "out.csv").write_text((tmp_path / "out.csv").read_text().replace("False", "True", 1))
    with pytest.raises(fl.InputError, match="has been changed since"):
        fl.predict(model, "plan.csv", out="out.csv")


def test_no_output_replaces_a_users_file_or_a_stored_format(model, toy_study, write, tmp_path):
    outline = write("outline.csv", "y_mm,inner_mm,outer_mm\n0,3,3.6\n4,3,3.6\n")
    plan = write("toy-plan.csv", "a\n0.5\n")
    fl.simulate(toy_study)
    creep = {"traced": "soft-zone", "refinement": 0.5}
    attempts = {
        "runs.csv": [
            lambda out: fl.predict(model, "plan.csv", out=out),
            lambda out: fl.simulate_table(toy_study, plan, out=out),
        ],
        "toy.runs.sqlite": [
            lambda out, option=option: fl.creep(outline, **creep, **{option: out})
            for option in ("report", "deck", "vtu")
        ],
        write("notes.html", "<p>mine</p>"): [
            lambda out: fl.creep(outline, **creep, report=out),
            lambda out: fl.inspect("runs.csv", report=out),
        ],
        write("job.inp", "*NODE"): [lambda out: fl.creep(outline, **creep, deck=out)],
        write("study.calibration.json", "{}"): [lambda out: fl.emulate("runs.csv", "depth_mm", out=out)],
    }
    for name, calls in attempts.items():
        before = (tmp_path / name).read_bytes()
        for call in calls:
            with pytest.raises(fl.InputError, match=r"not replaced|must end in"):
                call(name)
        assert (tmp_path / name).read_bytes() == before


def test_a_card_never_replaces_a_study(toy_study):
    tests = pd.DataFrame(
        {"temperature_K": 873, "stress_MPa": [80, 90, 100, 110, 120, 140], "life_h": [9e3, 5e3, 2e3, 1500, 700, 300]}
    )
    with pytest.raises(fl.InputError, match="is not a card"):
        fl.material_fit(tests, out=toy_study, overwrite=True)


def test_a_model_of_another_target_gets_a_file_of_its_own(model):
    second = fl.emulate("runs.csv", "width_mm", ignore="depth_mm")
    assert second.model.name == "runs-width_mm.model.json"
    assert "depth_mm_predicted" in fl.predict(model, "plan.csv")
    assert fl.emulate("runs.csv", "depth_mm", ignore="width_mm").model == model
    with pytest.raises(fl.InputError, match="holds a model of depth_mm"):
        fl.emulate("runs.csv", "width_mm", out=model)


def test_a_model_of_a_study_that_has_changed_is_refused(toy_study, tmp_path):
    model, plan = (
        fl.emulate(toy_study, "tilt", runs=12, workers=1).model,
        pd.DataFrame({"a": [0.5], "b": 0.5, "c": 0.5}),
    )
    toy_study.write_text("# a remark\n" + toy_study.read_text().replace("min = 0.45", "min = 0.3"))
    before = fl.predict(model, plan)
    code = toy_study.with_name("model.py")
    code.write_text(code.read_text().replace("c - 0.2", "c - 0.9"))
    with pytest.raises(fl.InputError, match=r"model\.py has changed in toy\.toml.*emulate again"):
        fl.predict(model, plan)
    (tmp_path / "kept").mkdir()
    assert fl.predict(shutil.copy(model, "kept"), plan).equals(before)


def test_a_model_that_was_not_to_be_relied_on_says_so_in_every_row():
    rng = np.random.default_rng(0)
    noise = pd.DataFrame({"x": rng.random(30), "y": rng.normal(size=30)})
    done = fl.emulate(noise, "y")
    with pytest.warns(fl.InputWarning, match="do not rely"):
        rows = fl.predict(done.model, noise[["x"]])
    assert rows["caution"].str.contains(done.cautions[0], regex=False).all()


def test_an_amount_is_never_predicted_below_zero_but_a_margin_may_be(runs):
    plan = pd.DataFrame({"current_A": [80.0, 150]})
    rows = fl.predict(fl.emulate("runs.csv", "depth_mm", ignore="width_mm").model, plan)
    assert rows.loc[0, ["depth_mm_predicted", "depth_mm_low", "outside_in"]].tolist() == [0, 0, "current_A, depth_mm"]
    margins = runs[["current_A"]].assign(margin_mm=runs.depth_mm)
    assert fl.predict(fl.emulate(margins, "margin_mm").model, plan).margin_mm_predicted[0] < 0


def test_results_keep_a_dataframes_index(model, toy_study, tmp_path):
    plan = pd.DataFrame({"current_A": [190.0, 110, 150], "a": [0.9, 0.5, 0.7]}, index=[7, 3, 5]).sort_index()
    assert (plan.assign(depth=fl.predict(model, plan).depth_mm_predicted).depth.round(1) == [0.3, 1.1, 1.9]).all()
    assert fl.simulate_table(toy_study, plan[["a"]], workers=1).rows["cover"].equals(plan["a"].rename("cover"))
    part = pd.DataFrame({"cooling_rate_K_s": [1e4, 1e5]}, index=["top", "foot"])
    assert fl.qualify(fl.new("am-strength", "am"), part, minimum=1400).locations.index.equals(part.index)


def test_a_study_of_one_variable_is_checked_on_runs_of_its_own(write):
    write("f.py", "def f(x): return x ** 2")
    study = write("s.toml", '[variables]\nx = {low=0, high=2}\n[[stages]]\nname="f"\nfunction="f.py:f"\noutputs=["y"]')
    done = fl.emulate(study, workers=1)
    assert done.cautions == []
    assert done.validation["y"]["r2"] > 0.999


def test_a_column_that_nearly_matches_is_refused_and_any_other_is_named():
    study = fl.new("am-strength", "am")
    coupons = pd.DataFrame({"aging_temperature_C": [510, 520, 530], "yield_MPa": [1500, 1600, 1650]})
    for call in (fl.calibrate, fl.simulate_table):
        with pytest.raises(fl.InputError, match=r"'aging_temperature_C' is not used.*'ageing_temperature_C'"):
            call(study, coupons.assign(Ti_wt_pct=0.6))
    with pytest.raises(fl.InputError, match=r"'ageing time \(min\)' is not used.*'ageing_time_h'"):
        fl.simulate_table(study, pd.DataFrame({"Ti_wt_pct": [0.6], "ageing time (min)": 120}))
    with pytest.raises(fl.InputError, match=r"'key hole s' is not used.*'keyhole'"):
        fl.qualify(study, pd.DataFrame({"cooling_rate_K_s": [1e4], "key hole s": "yes"}), minimum=1400)
    with pytest.warns(fl.InputWarning, match="not used: batch"):
        fl.simulate_table(study, pd.DataFrame({"Ti_wt_pct": [0.6], "batch": "A"}))


def test_a_second_calibration_keeps_the_first_ones_other_output(write):
    write("m.py", "def f(x, gain=1): return {'depth': gain * x, 'width': 2 * x}")
    study = write(
        "s.toml",
        '[variables]\nx = {low=1, high=9}\n[[stages]]\nname="f"\nfunction="m.py:f"\noutputs=["depth", "width"]',
    )
    fl.calibrate(study, write("depths.csv", "x,depth\n2,3.02\n4,5.97\n6,9.01\n8,12\n"), {"gain": (0.5, 3)}, workers=1)
    fl.calibrate(study, write("widths.csv", "x,width\n1,3.01\n3,7\n7,14.98\n9,19\n"), workers=1)
    assert fl.simulate(study).outputs == pytest.approx({"depth": 7.5, "width": 11}, abs=0.1)
    with pytest.warns(fl.InputWarning, match="width is now calibrated to more.csv alone"):
        fl.calibrate(study, write("more.csv", "x,width\n1,4\n5,12.02\n9,20\n"), workers=1)
    assert fl.simulate(study).outputs == pytest.approx({"depth": 7.5, "width": 12}, abs=0.1)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fl.simulate(5), "'study' cannot be 5"),
        (lambda: fl.simulate(fl.new("am-strength", "am"), ["Ti_wt_pct"]), "'set' cannot be"),
        (lambda: fl.new("lab", None), "'folder' cannot be None"),
        (lambda: fl.qualify(fl.new("am-strength", "am"), minimum="1400"), "'minimum' cannot be '1400'"),
        (lambda: fl.suggest(fl.new("lab", "lab"), "3"), "'n' cannot be '3'"),
        (lambda: fl.creep_life([1, 2], temperature_K=873, stress_MPa=100), "'outline' cannot be"),
    ],
)
def test_a_wrong_type_of_argument_is_named(call, message):
    with pytest.raises(fl.InputError, match=message):
        call()


@pytest.mark.parametrize("verb", [fl.status, fl.suggest])
def test_a_sheet_replaces_only_a_spent_sheet(runs, tmp_path, verb):
    study = fl.new("lab", "lab")
    with pytest.raises(fl.InputError, match="is not replaced"):
        verb(study, out="runs.csv")
    rows = fl.suggest(study, out="sheet.xlsx")
    verb(study, out="sheet.xlsx")
    with pd.ExcelWriter("sheet.xlsx") as workbook:
        rows.to_excel(workbook, index=False)
        pd.DataFrame().to_excel(workbook, sheet_name="macrographs")
    before = (tmp_path / "sheet.xlsx").read_bytes()
    with pytest.raises(fl.InputError, match="is not replaced"):
        verb(study, out="sheet.xlsx")
    assert (tmp_path / "sheet.xlsx").read_bytes() == before


def test_a_computed_studys_runs_do_not_replace_a_users_table(runs, toy_study):
    fl.status(toy_study, out="status.csv")
    fl.status(toy_study, out="status.csv")
    with pytest.raises(fl.InputError, match="is not a table of runs"):
        fl.status(toy_study, out="runs.csv")


def test_a_bound_is_not_learned_as_a_value(runs):
    runs.assign(depth_mm=[*runs.depth_mm[:-1], ">2"]).to_csv("bounded.csv", index=False)
    with pytest.raises(fl.InputError, match="holds only a bound"):
        fl.emulate("bounded.csv", "depth_mm")


def test_an_edited_data_file_outdates_a_model_and_a_calibration(write):
    write("f.py", "from pathlib import Path\ndef f(x): return x * float(Path(__file__).with_name('k.txt').read_text())")
    write("k.txt", "2")
    study = write("s.toml", '[variables]\nx = {low=0, high=2}\n[[stages]]\nname="f"\nfunction="f.py:f"\noutputs=["y"]')
    measured = pd.DataFrame({"x": [0.2, 0.8, 1.3, 1.9], "y": [0.5, 1.8, 2.7, 4.0]})
    fl.calibrate(study, measured, workers=1)
    model = fl.emulate(study, workers=1).model
    before = fl.predict(model, measured[["x"]])
    write("k.txt", "30")
    with pytest.raises(fl.InputError, match=r"k\.txt has changed"):
        fl.predict(model, measured[["x"]])
    with pytest.raises(fl.InputError, match=r"(?i)calibrate again"):
        fl.simulate(study)
    write("k.txt", "2")
    assert fl.predict(model, measured[["x"]]).equals(before)
