import json
import os
import signal
import subprocess
import sys
import time

import pytest

import fusionline as fl
from fusionline.study.runner import open_runner
from fusionline.study.tolerance_check import check_tolerances

SMALL_WELD_SEARCH = (
    "levels = 7",
    "levels = 3",
    "[goal]",
    "[search]\ninitial_runs = 24\nbatch = 4\nmax_runs = 24\n[goal]",
)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_search_finds_the_best_point_within_the_limit(toy_study, method):
    found = fl.optimize(toy_study, method=method, workers=1)
    assert [found.best[name] for name in "abc"] == [0.5, 0.7, 0.2]
    assert found.best["strength_MPa"] == pytest.approx(99)
    assert found.initial_best["strength_MPa"] < 99
    assert found.runs["test"] < found.runs["form"] < 250


def test_the_seed_alone_decides_the_answer(toy_study):
    first = fl.optimize(toy_study, seed=1, workers=1)
    toy_study.with_name("toy.runs.sqlite").unlink()
    other = fl.optimize(toy_study, seed=0, workers=1)
    again = fl.optimize(toy_study, seed=1, workers=2)
    assert again.trials.equals(first.trials)
    assert again.runs == first.runs
    assert not other.trials.equals(first.trials)


def test_one_stage_with_continuous_and_categorical_variables_and_failures(write, open_report):
    write(
        "f.py",
        """
        def f(x, gas):
            assert x < 90, "too hot"
            return {"<b>cost</b>": (x - 20) ** 2 / 100 - 3 * (gas == "</script>"), "fume": x}
        """,
    )
    study = write(
        "s.toml",
        """
        title = "<img src=x onerror=alert(1)>"
        [variables]
        x = { low = 0, high = 100 }
        gas = { choices = ["Ar", "</script>"] }
        [[stages]]
        name = "f"
        function = "f.py:f"
        outputs = ["<b>cost</b>", "fume"]
        [limits]
        fume = { max = 60 }
        [goal]
        minimize = "<b>cost</b>"
        [search]
        batch = 3
        max_runs = 30
        """,
    )
    found = fl.optimize(study, workers=1)
    assert (found.best["x"], found.best["gas"]) == (pytest.approx(20, abs=1), "</script>")
    assert found.failures["f"][0] == "AssertionError: too hot"
    page = open_report(found.report)
    assert "<b>cost</b>" in page.inner_text("h1")
    assert "<b>cost</b>" in page.text_content(".plot .ytitle")
    assert page.locator("img, b").count() == 0


def test_an_impossible_limit_gives_no_recommendation(toy_study, command):
    toy_study.write_text(toy_study.read_text().replace("min = 0.45", "min = 2"))
    result = command("optimize", toy_study, "--json", "--workers", 1)
    assert result.exit_code == 1
    assert json.loads(result.stdout)["best"] is None


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_and_a_second_call_carry_on(toy_study):
    toy_study.write_text(toy_study.read_text().replace("[limits]", "[stages.settings]\npause_s = 0.02\n[limits]"))
    words, calls = (
        [sys.executable, "-m", "fusionline", "optimize", toy_study, "--json"],
        toy_study.with_name("calls.txt"),
    )
    process = subprocess.Popen(
        [*words, "--workers", "2"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background shell ignores it
    )  # fmt: skip
    while process.poll() is None and not (calls.exists() and calls.stat().st_size > 20):
        time.sleep(0.01)
    os.killpg(process.pid, signal.SIGINT)
    _, errors = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "Traceback" not in errors

    resumed = json.loads(subprocess.run(words, capture_output=True, check=True).stdout)
    assert calls.stat().st_size <= resumed["runs"]["form"] + 4  # those in flight
    toy_study.with_name("toy.runs.sqlite").unlink()
    uninterrupted = fl.optimize(toy_study, workers=1)
    assert (resumed["best"], resumed["runs"]) == (uninterrupted.best, uninterrupted.runs)


def test_the_weld_search_recommends_a_fused_weld_and_reports_it(weld_study, command, open_report):
    study = fl.Study.load(weld_study(*SMALL_WELD_SEARCH))
    found = command.json("optimize", study.path)
    best, initial = found["best"], found["initial_best"]
    assert best["fusion_margin_mm"] >= 0.3

    def holds(run):
        with open_runner(study, 1) as runner:
            return not check_tolerances(runner, {name: run[name] for name in study.file.variables}).breaches

    assert holds(best)
    assert best["life_h"] >= initial["life_h"] or not holds(initial)
    assert found["runs"]["creep"] <= 24 < found["runs"]["weld"]

    page = open_report(found["report"])
    assert f"{best['life_h']:.0f} h" in page.inner_text("h1")
    assert page.locator(".plot").first.bounding_box()["y"] < 800
    text = page.text_content("body")
    for words in (
        "not design lives",
        "Post-weld heat treatment is assumed",
        "10 % less",
        "10 % more",
        "Table 5",
        "Table 6",
        "Table 7",
        "Tandem",
        "Direct Gaussian process",
        "Direct linear",
        "Pareto front",
        "fusion line",
        "averaging_radius_mm",
    ):
        assert words in text
