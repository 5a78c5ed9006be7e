import json

import numpy as np
import pandas as pd
import pytest

import fusionline as fl


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def beads(count, seed=0):
    """Synthetic measurements."""
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"current_A": rng.uniform(80, 200, count), "speed_mm_s": rng.uniform(2, 6, count)})
    table["gas"] = rng.choice(["Ar", "Ar-He"], count)
    table["depth_mm"] = (
        table.current_A / 25 / table.speed_mm_s**0.5 + (table.gas == "Ar-He") + rng.normal(0, 0.1, count)
    )
    return table


@pytest.fixture
def study(write):
    write(
        "f.py",
        """
        import math
        def first(a, b, rate, mode):
            return {"u": a + 2 * b, "v": math.log10(rate) * {"on": 1, "off": 0}[mode]}
        def second(u, v):
            return u**2 + v
        """,
    )
    return write(
        "s.toml",
        """
        [variables]
        a = { low = 0, high = 1, tolerance = 0.1 }
        b = { low = 0, high = 1, step = 0.25 }
        rate = { low = 1, high = 1000, log = true }
        mode = { choices = ["on", "off"] }
        [[stages]]
        name = "first"
        function = "f.py:first"
        outputs = ["u", "v"]
        [[stages]]
        name = "second"
        function = "f.py:second"
        outputs = ["y"]
        """,
    )


def test_a_study_is_chained_checked_ranked_and_saved(study, command, open_report):
    done = command.json("emulate", study, "--workers", 1)
    assert all(each["r2"] > 0.999 for each in done["validation"].values())
    assert done["chained"]["y"]["loo_mae"] < done["direct"]["y"]["loo_mae"]
    variances = np.array([1 / 12, 4 * np.var([0, 0.25, 0.5, 0.75, 1]), 0, 0])
    assert [*done["sobol"]["u"]["main"].values()] == pytest.approx(variances / variances.sum(), abs=2e-3)
    assert done["sobol"]["v"]["total"]["rate"] == pytest.approx(0.4, abs=0.01)
    assert done["sobol"]["y"]["within_tolerances"]["total"] == pytest.approx(
        {"a": 1, "b": 0, "rate": 0, "mode": 0}, abs=0.01
    )
    assert "80 runs of an optimal Latin hypercube, and checked on 16" in open_report(done["report"]).inner_text("body")

    rows = fl.predict(done["model"], pd.DataFrame({"a": [0.5], "b": [0.25], "rate": [100], "mode": ["ON"]}))
    assert rows.y_predicted[0] == pytest.approx(3, abs=0.01)


def test_a_table_with_a_category_gives_calibrated_predictions(command, open_report):
    table = beads(150)
    table.assign(no=range(150), name=[f"W{at}" for at in range(150)], rig=3, leak=table.depth_mm).to_excel(
        "t.xlsx", index=False
    )
    done = command.json("emulate", "t.xlsx", "--target", "Depth (mm)", "--ignore", "leak")
    assert done["validation"]["depth_mm"]["r2"] > 0.97
    assert [*done["sobol"]["depth_mm"]["main"]] == ["current_A", "speed_mm_s", "gas"]
    assert [note.split("'")[1] for note in done["notes"]] == ["no", "name", "rig"]
    assert "strongest input is current" in open_report(done["report"]).inner_text("h1")

    new = beads(2000, seed=1)
    new.to_csv("new.csv", index=False)
    rows = pd.read_csv(command.json("predict", done["model"], "new.csv")["table"])
    assert 0.91 < rows.depth_mm.between(rows.depth_mm_low, rows.depth_mm_high).mean() < 0.99


def test_rows_outside_the_training_range_are_marked_and_none_is_lost():
    model = fl.emulate(beads(40), "depth_mm").model
    table = pd.DataFrame({"GAS": ["ar", "Ar", "CO2", "Ar"], "current_A": [120, 400, 120, None], "speed_mm_s": 4})
    rows = fl.predict(model, table)
    assert rows.outside_in.tolist() == ["", "current_A", "gas", "current_A"]
    assert rows.outside_range.tolist() == [False, True, True, True]
    assert rows.depth_mm_predicted.notna().tolist() == [True, True, False, False]
    assert fl.predict(model, table[2:]).depth_mm_predicted.isna().all()


def test_replicates_cannot_flatter_a_model_and_a_poor_one_says_so_first(open_report):
    rng, settings = np.random.default_rng(0), beads(30)
    table = pd.concat([settings.assign(depth_mm=rng.normal(size=30))] * 4)
    done = fl.emulate(table.assign(depth_mm=table.depth_mm + rng.normal(0, 0.01, 120)), "depth_mm")
    assert done.validation["depth_mm"]["r2"] < 0.2
    assert done.validation["depth_mm"]["loo_mae"] > 0.4
    assert open_report(done.report).inner_text("h1").startswith("Do not rely on this model")


def test_an_output_that_spans_decades_keeps_positive_intervals():
    rng = np.random.default_rng(0)
    stress = rng.uniform(50, 200, 60)
    done = fl.emulate(pd.DataFrame({"stress": stress, "life": 1e16 * stress**-6 * rng.lognormal(0, 0.2, 60)}), "life")
    row = fl.predict(done.model, pd.DataFrame({"stress": [190]})).iloc[0]
    assert 0 < row.life_low < 1e16 * 190.0**-6 < row.life_high < 3 * row.life_low


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.rename(columns={"depth_mm": "dept_mm"}), "no column 'depth_mm'. Did you mean 'dept_mm'"),
        (lambda table: table.head(3), "3 different settings"),
        (lambda table: table.assign(depth_mm=table.gas), "holds 'Ar.*a number is needed"),
        (lambda table: table.assign(extra=table.current_A.where(table.index < 5)), "'extra' has 35 gaps"),
        (lambda table: table[["depth_mm"]], "no column"),
        (lambda table: beads(20_000), "up to 15,000 distinct rows"),
    ],
)
def test_tables_that_give_no_model_name_the_cause(change, message):
    with pytest.raises(fl.InputError, match=message):
        fl.emulate(change(beads(40)), "depth_mm")


def test_a_damaged_or_newer_model_file_is_refused():
    path = fl.emulate(beads(20), "depth_mm").model
    text = path.read_text()
    saved = json.loads(text)
    shorter = saved | {"links": [saved["links"][0] | {"response": [1.0]}]}
    for content, message in (
        (text[:200], "not a whole model file"),
        (json.dumps(saved | {"format_version": 99}), "Upgrade fusionline"),
        (json.dumps(shorter), "do not match in size"),
    ):
        path.write_text(content)
        with pytest.raises(fl.InputError, match=message):
            fl.predict(path, beads(2))


def test_predict_keeps_the_users_own_spelling_and_refuses_other_units(write, tmp_path):
    rows = "".join(f"{speed},{grade},{speed**0.5}\n" for speed in range(100, 114) for grade in ("304", "316", "316L"))
    model = fl.emulate(write("t.csv", "speed,grade,y\nmm/s,-,mm\n" + rows), "y", categories=["grade"]).model
    typed = "lot,rev,speed,grade,offset\n12E3,1.10,105,316,-2.50\n"
    assert not fl.predict(model, write("p.csv", typed), out="out.csv").outside_range[0]
    assert (tmp_path / "out.csv").read_text().splitlines()[1].startswith("12E3,1.10,105,316,-2.50,")
    with pytest.raises(fl.InputError, match="is in cm/min, and the model is in mm/s"):
        fl.predict(model, write("p.csv", "speed,grade\ncm/min,-\n105,316\n"))
    with pytest.raises(fl.InputError, match=r"must end in \.json"):
        fl.emulate("t.csv", "y", out="out.csv")


def test_a_setting_in_whole_steps_is_no_row_counter():
    current = np.random.default_rng(0).permutation(15) + 100
    table = pd.DataFrame(
        {"Sample ID": range(201, 216), "current": current, "speed": np.arange(15) % 2, "y": current**2}
    )
    assert [*fl.emulate(table, "y").sobol["y"]["main"]] == ["current", "speed"]
