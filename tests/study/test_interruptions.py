"""Kills, time limits, full disks and rival commands."""

import json
import multiprocessing
import random
import signal
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psutil
import pytest

import fusionline as fl
from fusionline.study.runner import open_runner
from tests.study.waiting import are_gone, family_ids, family_study, wait_until

KILLS = 20
RUN_POINTS = """
import signal, sys, fusionline as fl
from fusionline.study.runner import open_runner
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it
with open_runner(fl.Study.load(sys.argv[1]), int(sys.argv[2])) as runner:
    runner.run([{"x": 1}, {"x": 2}])
"""


def stored(study):
    with closing(sqlite3.connect(study.with_suffix(".runs.sqlite"))) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        return {*database.execute("SELECT stage, key, outputs, problem FROM runs")}


def calls(study):
    log = study.with_name("calls.txt")
    return log.stat().st_size if log.exists() else 0


def test_a_search_killed_twenty_times_keeps_every_finished_run(toy_study):
    with toy_study.open("a", encoding="utf-8") as file:
        file.write("[search]\ninitial_runs = 30\nmax_runs = 35\n")
    undisturbed = fl.optimize(toy_study, seed=0, workers=1)
    all_runs, all_calls = stored(toy_study), calls(toy_study)
    toy_study.with_suffix(".runs.sqlite").unlink()
    toy_study.with_name("calls.txt").unlink()

    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload(["fusionline.workflows.optimize"])  # so that the time goes on searching
    chance, kept = random.Random(0), set()
    for kills, moment in enumerate(sorted(chance.sample(range(1, all_calls), KILLS)), 1):
        search = context.Process(target=fl.optimize, args=(toy_study,), kwargs={"seed": 0, "workers": 1})
        search.start()
        try:
            wait_until(lambda moment=moment: calls(toy_study) >= moment, 180)  # without fork, it imports afresh
            time.sleep(chance.uniform(0, 0.003))
            assert search.is_alive()
        finally:
            search.kill()
            search.join()
        earlier, kept = kept, stored(toy_study)
        assert earlier <= kept
        assert calls(toy_study) - sum(stage == "form" for stage, *_ in kept) <= kills  # one in flight at each

    assert fl.optimize(toy_study, seed=0, workers=1).best == undisturbed.best
    assert stored(toy_study) == all_runs
    assert calls(toy_study) <= all_calls + KILLS


def test_the_time_limit_ends_the_program_and_its_children(write):
    limit_s = 8 if sys.platform == "win32" else 1  # in which two Pythons must start
    study = family_study(write, f"time_limit_s = {limit_s}")
    assert fl.simulate(study).problems["s"].startswith(f"it was stopped at the time limit of {limit_s} s.")
    assert len(family_ids(study)) == 2
    wait_until(lambda: are_gone(family_ids(study)), 5)


@pytest.mark.parametrize(("workers", "ending"), [(1, "kill"), (2, "kill"), (1, "interrupt"), (2, "interrupt")])
def test_nothing_outlives_a_stopped_command_and_no_failure_is_stored(write, workers, ending):
    if ending == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows sends Ctrl-C to a whole console")
    study = family_study(write)
    with subprocess.Popen([sys.executable, "-c", RUN_POINTS, study, str(workers)]) as parent:
        try:
            wait_until(lambda: len(family_ids(study)) == 2 * workers)
            descendants = [each.pid for each in psutil.Process(parent.pid).children(recursive=True)]
            if ending == "interrupt":
                parent.send_signal(signal.SIGINT)
                parent.wait(10)
        finally:
            parent.kill()
    wait_until(lambda: are_gone(descendants), 5)
    assert stored(study) == set()


def test_two_commands_share_the_work(toy_study):
    study, points = fl.Study.load(toy_study), [{"a": a / 10, "b": 0.5, "c": 0.5, "pause_s": 0.03} for a in range(10)]

    def run(points):
        with open_runner(study, 1) as runner:
            return runner.run(points)

    with ThreadPoolExecutor(2) as threads:
        forwards, backwards = threads.map(run, [points, points[::-1]])
    assert forwards == backwards[::-1]
    assert calls(toy_study) == 10


@pytest.fixture
def small_disk():
    """Within it, no file can grow beyond a size."""
    resource = pytest.importorskip("resource")

    def fusionline(most_bytes, *words):
        start = (
            f"import resource; resource.setrlimit({resource.RLIMIT_FSIZE}, ({most_bytes}, {most_bytes}))\n"
            "from fusionline.cli import main; main()"
        )
        return subprocess.run([sys.executable, "-B", "-c", start, *words], capture_output=True, encoding="utf-8")

    return fusionline


def test_a_store_that_cannot_grow_says_so_and_keeps_its_runs(toy_study, write, small_disk):
    table = write("rows.csv", "a,b,c\n" + "".join(f"{row / 200},0.5,0.5\n" for row in range(60)))
    result = small_disk(44_200, "simulate", toy_study, "--table", table, "--workers", "1")
    assert result.returncode == 2
    assert "the disk is full" in result.stderr
    assert 10 < len(stored(toy_study)) < 60
    assert fl.simulate_table(toy_study, table, workers=1).rows["strength_MPa"].notna().all()
    assert calls(toy_study) == 60 + 1


@pytest.mark.parametrize("kind", ["function", "command"])
def test_a_run_that_fills_the_disk_is_not_stored_as_failed(write, small_disk, kind):
    write("big.py", "import pathlib\ndef f(): return pathlib.Path(__file__).with_name('big').write_bytes(bytes(10**6))")
    how = json.dumps("big.py:f" if kind == "function" else [sys.executable, "-c", "import big; print(big.f())"])
    keys = "" if kind == "function" else 'files = ["big.py"]\nread.y.pattern = "([0-9]+)"'
    study = write("s.toml", f'[[stages]]\nname = "s"\noutputs = ["y"]\n{kind} = {how}\n{keys}')
    result = small_disk(200_000, "simulate", study)
    assert result.returncode == 2
    assert "the disk is full" in result.stderr
    assert fl.simulate(study).outputs == {"y": 10**6}
