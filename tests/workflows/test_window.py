import json

import numpy as np
import pandas as pd
import pytest

import fusionline as fl

MODEL = """
def f(x, y, z=0, gas="Ar"):
    assert x + y < LIMIT, "it bursts"
    return {"radius": ((x - 4) ** 2 + (y - 5) ** 2) ** 0.5, "sum": x + y + z + 5 * (gas == "He")}
"""


@pytest.fixture
def study(write):
    def study_(limits, x="", more="", bursts_at=99, top=""):
        write("model.py", MODEL.replace("LIMIT", str(bursts_at)))
        variables = f"x = {{ low = 0, high = 10{x} }}\ny = {{ low = 0, high = 10 }}\n{more}"
        stage = 'name = "f"\nfunction = "model.py:f"\noutputs = ["radius", "sum"]'
        return write("study.toml", f"{top}\n[variables]\n{variables}\n[[stages]]\n{stage}\n[limits]\n{limits}")

    return study_


def test_a_disc_is_found_with_its_centre_and_its_sides(study, command, open_report):
    found = command.json("window", study("radius = { max = 3 }"), "--workers", 1)
    assert found["share_within_limits"] == pytest.approx(np.pi * 9 / 100, abs=0.02)
    assert found["recommended"] == pytest.approx({"x": 4, "y": 5}, abs=0.2)
    assert found["bounds"]["x"] == pytest.approx(
        {"low": 1, "high": 7, "low_limit": "radius", "high_limit": "radius"}, abs=0.25
    )
    cells = pd.read_csv(found["table"])
    assert np.hypot(cells.x - 4, cells.y - 5)[cells.within_limits].max() <= 3.01
    assert "deepest inside" in open_report(found["report"]).inner_text("h1")


def test_the_tolerances_of_all_variables_shrink_it(study):
    path = study(
        "sum = { max = 10 }", ", tolerance = 1", "z = { low = 0, high = 20, nominal = 10, tolerance_pct = 10 }"
    )
    found = fl.window(path, set={"z": 2}, workers=1)
    inside = found.cells[found.cells.within_limits]
    assert (inside.x + inside.y).max() == pytest.approx(10 - 2 - 1 - 0.2, abs=0.17)
    assert found.bounds["x"]["low_limit"] is None
    assert found.recommended["z"] == 2


def test_runs_that_fail_and_constraints_bound_it_too(study):
    found = fl.window(study("radius = { max = 99 }", bursts_at=12, top='constraints = ["x >= 2"]'), workers=1)
    inside = found.cells[found.cells.within_limits]
    assert inside.x.min() >= 2
    assert 11 < (inside.x + inside.y).max() < 12.3
    assert (found.bounds["x"]["low_limit"], found.bounds["x"]["high_limit"]) == ("constraints", "no result")
    assert "it bursts" in found.cautions[0]


def test_a_choice_may_be_an_axis(study, open_report):
    found = fl.window(study("sum = { max = 9 }", more='gas = { choices = ["Ar", "He"] }'), "x", "gas", workers=1)
    assert found.recommended["gas"] == "Ar"
    assert found.share_within_limits == pytest.approx(0.2, abs=0.02)
    open_report(found.report)


def test_no_window_is_no_answer(study, command):
    result = command("window", study("sum = { min = 30 }"), "--json", "--workers", 1)
    found = json.loads(result.stdout)
    assert (result.exit_code, found["share_within_limits"], found["recommended"]) == (1, 0, None)
    assert "sum at least 30" in found["summary"]


def test_a_laboratorys_window_comes_from_its_records(tmp_path):
    path = fl.new("lab", tmp_path)
    with pytest.raises(fl.InputError, match="entered by hand"):
        fl.window(path)
    rows = fl.suggest(path, 16)
    fl.record(path, rows.assign(strength_MPa=500, hardness_HV=450 - 0.8 * rows.preheat_C))  # synthetic
    found = fl.window(path, "preheat_C", "speed_mm_s")
    assert found.bounds["preheat_C"]["low"] == pytest.approx(130, abs=10)


@pytest.mark.parametrize(
    ("words", "limits", "message"),
    [
        ((), "", r"needs [limits]"),
        (("--x", "X"), "sum = { max = 9 }", "Did you mean 'x'"),
        (("--x", "x", "--y", "x"), "sum = { max = 9 }", "Choose two"),
        (("--set", "y=1"), "sum = { max = 9 }", "needs two variables"),
        (("--runs", 3), "sum = { max = 9 }", "between 20"),
    ],
)
def test_bad_input(study, command, words, limits, message):
    result = command("window", study(limits), *words)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize(("goal", "best"), [("", 7), ("worst_case = true", 6), ("worst_case = false", 6.33)])
def test_a_goal_may_be_a_variable(study, goal, best):
    path = study(f'radius = {{ max = 3 }}\n[goal]\nmaximize = "x"\n{goal}', ", tolerance = 1" if goal else "")
    found = fl.optimize(path, max_runs=50, workers=1)
    assert best - 0.15 < found.best["x"] < best + 0.02
    assert fl.status(path).best["x"] == found.best["x"]
