import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import fusionline as fl
from fusionline.study.runner import open_runner

POINTS = [{"a": a, "b": 0.0, "c": 0.5} for a in (0.2, 0.4, 1.0)]


def run(path, points=None, workers=1):
    study = fl.Study.load(path)
    with open_runner(study, workers) as runner:
        return runner.run(points or [study.nominal]), dict(runner.computed)


def test_a_failed_run_is_recorded_and_nothing_is_computed_twice(toy_study):
    chains, computed = run(toy_study, POINTS + POINTS)
    assert computed == {"form": 3, "test": 2}
    assert chains[2].problems == {"form": "SystemExit: the mould burst"}
    assert run(toy_study, POINTS + POINTS) == (chains, {})


def test_a_run_that_kills_its_worker_fails_alone(toy_study):
    toy_study.write_text(toy_study.read_text().replace("model.py:form", "model.py:crash"))
    chains, _ = run(toy_study, POINTS, workers=2)
    assert [chain.problems for chain in chains] == [{}, {}, {"form": "its process crashed"}]


def test_editing_a_function_or_its_helper_makes_its_runs_stale(write):
    write("lab_helper.py", "GAIN = 2")
    write("f.py", "from lab_helper import GAIN\ndef f(x): return GAIN * x")
    study = write("s.toml", '[variables]\nx = {low=0, high=2}\n[[stages]]\nname="f"\nfunction="f.py:f"\noutputs=["y"]')
    assert run(study)[0][0].outputs == {"y": 2}
    write("lab_helper.py", "GAIN = 30")
    assert run(study)[0][0].outputs == {"y": 30}
    write("f.py", "def f(x): return -x")
    assert run(study)[0][0].outputs == {"y": -1}


def test_only_the_stages_that_an_edit_touches_run_again(weld_study):
    path = weld_study('"2.25Cr-1Mo"\ntemperature_K', '"own.toml"\ntemperature_K')
    own = Path(shutil.copy(Path(fl.__file__).parent / "materials/cards/2.25Cr-1Mo.toml", path.with_name("own.toml")))
    (first,), computed = run(path)
    assert computed == {"weld": 1, "creep": 1}
    assert run(weld_study("stress_MPa = 100", "stress_MPa = 100.0", "min = 0.3", "min = 0.1"))[1] == {}
    own.write_text(own.read_text(encoding="utf-8").replace("value = 0.34", "value = 0.24"), encoding="utf-8")
    (second,), computed = run(path)
    assert computed == {"creep": 1}
    assert second.outputs["life_h"] != pytest.approx(first.outputs["life_h"], rel=0.02)


def test_a_store_from_a_newer_release_or_another_program_is_left_alone(toy_study):
    store = toy_study.with_name("toy.runs.sqlite")
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(fl.InputError, match="newer fusionline"):
        run(toy_study)
    store.write_text("my notes " * 100)
    with pytest.raises(fl.InputError, match="does not open"):
        run(toy_study)
    assert store.read_text() == "my notes " * 100


def test_a_helper_of_a_package_counts_even_if_its_size_and_time_stay(write, tmp_path):
    (tmp_path / "lab_package").mkdir()
    write("lab_package/__init__.py", "from lab_gain import GAIN")
    write("f.py", "from lab_package import GAIN\ndef f(): return GAIN")
    study = write("s.toml", '[[stages]]\nname="f"\nfunction="f.py:f"\noutputs=["y"]')
    for gain in (2, 3):
        os.utime(write("lab_gain.py", f"GAIN = {gain}"), (1e9, 1e9))
        assert run(study)[0][0].outputs == {"y": gain}


def test_points_and_seconds_are_remembered_and_looking_changes_nothing(toy_study):
    chains, _ = run(toy_study, [POINTS[2], POINTS[0], {"c": 0.5, "b": 0, "a": 1}])
    with open_runner(fl.Study.load(toy_study), 1) as runner:
        known, unknown = runner.run(POINTS[:2], stored_only=True)
        assert runner.points() == [POINTS[2], POINTS[0]]
    assert (known, unknown.outputs, runner.computed) == (chains[1], {}, {})
    assert known.seconds == chains[1].seconds
    assert known.seconds.keys() == {"form", "test"}


def test_given_outputs_stay_and_feed_later_stages(toy_study):
    with open_runner(fl.Study.load(toy_study), 1) as runner:
        (chain,) = runner.run(POINTS[:1], given=[{"size": 0.5}])
    assert chain.outputs == pytest.approx({"size": 0.5, "tilt": 0.09, "cover": 0.2, "strength_MPa": 47.3})
    toy_study.write_text(toy_study.read_text().replace('function = "model.py:form"', "manual = true"))
    with open_runner(fl.Study.load(toy_study), 1) as runner:
        measured, pending = runner.run(POINTS[:2], given=[{"size": 0.25, "tilt": 0}, {}])
    assert (measured.outputs["strength_MPa"], pending.outputs, pending.problems) == (75, {}, {})
    assert runner.computed == {"test": 1}


def test_a_store_without_points_opens(toy_study):
    chains, _ = run(toy_study)
    with closing(sqlite3.connect(toy_study.with_name("toy.runs.sqlite"))) as database:
        database.execute("DROP TABLE points")
    assert run(toy_study) == (chains, {})


def test_runs_of_an_edited_function_or_setting_stay_visible_with_the_reason(toy_study):
    run(toy_study, POINTS[:2])
    before = fl.status(toy_study).runs["strength_MPa"].tolist()
    toy_study.write_text(toy_study.read_text().replace("[limits]", "[stages.settings]\npause_s = 0\n[limits]"))
    assert set(fl.status(toy_study).runs["note"]) == {"stage 'form': pause_s was not given"}
    model = toy_study.with_name("model.py")
    model.write_text(model.read_text().replace("100 - ", "200 - "))
    found = fl.status(toy_study)
    assert (found.counts, found.best, found.runs["strength_MPa"].tolist()) == ({"outdated": 2}, None, before)
    assert found.runs["note"].str.contains("stage 'test': an older solver or card").all()
