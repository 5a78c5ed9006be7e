"""No stored result comes from code or data that has since changed, or from another study's."""

import json
import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing

import pytest

import fusionline as fl
from fusionline.study.execution.watch import current_stages
from fusionline.study.runner import open_runner

HEAD = "import os, sys, subprocess, functools, sqlite3\nfrom pathlib import Path\nHERE = Path(__file__).parent\n"
STAGE = 'goal.maximize = "y"\n[variables]\nx = { low = 0, high = 2 }\n[[stages]]\nname = "s"\noutputs = ["y"]\n'


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


def function_study(folder, code):
    put(folder / "model.py", HEAD + code)
    return put(folder / "study.toml", STAGE + 'function = "model.py:f"')


def command_study(folder, words, keys=""):
    return put(folder / "study.toml", f'{STAGE}inputs = ["x"]\ncommand = {json.dumps(words)}\n{keys}')


def run(study, xs=(1,), workers=1):
    """The results, and how many of them had to be computed."""
    with open_runner(fl.Study.load(study), workers) as runner:
        return [chain.outputs.get("y") for chain in runner.run([{"x": x} for x in xs])], runner.computed["s"]


def put_program(folder, answer):
    if sys.platform == "win32":
        return put(folder / "fe_solver.bat", f"@echo {answer}\n")
    path = put(folder / "fe_solver", f"#!/bin/sh\necho {answer}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}{os.pathsep}{os.environ['PATH']}")
    return tmp_path / "bin"


@pytest.mark.parametrize(
    ("file", "text", "code"),
    [
        ("gain.txt", "{}", "def f(x): return int((HERE / 'gain.txt').read_text())"),
        ("gain.txt", "{}", "G = int((HERE / 'gain.txt').read_text())\ndef f(x): return G"),
        ("d/1.txt", "{}", "def f(x): return int((HERE / 'd' / f'{x}.txt').read_text())"),
        ("../gain.txt", "{}", "def f(x): return int((HERE.parent / 'gain.txt').read_text())"),
        ("g.txt", "{}", "g = functools.cache((HERE / 'g.txt').read_text)\ndef f(x): return int(g())"),
        ("g.csv", "g\n{}", "import pandas\ndef f(x): return pandas.read_csv(HERE / 'g.csv').g[0]"),
        ("lib/gain.py", "G = {}", "sys.path.append(str(HERE / 'lib'))\nfrom gain import G\ndef f(x): return G"),
        ("lib/gain.py", "G = {}", "sys.path.append(str(HERE / 'lib'))\ndef f(x):\n import gain\n return gain.G"),
        ("lib/gain.py", "G = {}", "import importlib\ndef f(x): return importlib.import_module('lib.gain').G"),
        ("g.py", "print({})", "def f(x): return int(subprocess.check_output([sys.executable, HERE / 'g.py']))"),
        (
            "g.txt",
            "{}",
            "from concurrent.futures import ThreadPoolExecutor as T\n"
            "def f(x):\n with T() as t: return int(t.submit((HERE / 'g.txt').read_text).result())",
        ),
    ],
)
def test_an_edit_of_what_a_function_reads_counts_and_can_be_undone(tmp_path, file, text, code):
    study = function_study(tmp_path / "s", code)
    for gain, computed in [(3, 1), (3, 0), (5, 1), (5, 0), (3, 0)]:
        os.utime(put(study.parent / file, text.format(gain)), (1e9, 1e9))  # neither size nor time gives it away
        assert run(study) == ([gain], computed)


def test_studies_and_the_caller_each_keep_their_own_helper(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(put(tmp_path / "mine" / "steel.py", "G = -1").parent)
    mine, search_path = __import__("steel"), sys.path[:]
    studies = []
    for gain in (3, 40):
        put(tmp_path / str(gain) / "steel.py", f"G = {gain}")
        studies.append(fl.Study.load(function_study(tmp_path / str(gain), "def f(x):\n import steel\n return steel.G")))
    assert [run(study, [x])[0] for x in (1, 2) for study in studies] == [[3], [40], [3], [40]]
    put(tmp_path / "3" / "steel.py", "G = 4")
    assert run(tmp_path / "3") == ([4], 1)
    assert (sys.modules.pop("steel"), sys.path) == (mine, search_path)


def test_meeting_another_file_repeats_nothing_and_workers_report_theirs(tmp_path):
    study = function_study(tmp_path, "def f(x): return int((HERE / f'{x}.txt').read_text())")
    for x in range(3):
        put(tmp_path / f"{x}.txt", str(10 * x))
    assert run(study, [0]) == ([0], 1)
    assert run(study, range(3), workers=2) == ([0, 10, 20], 2)
    put(tmp_path / "2.txt", "7")
    assert run(study, [2]) == ([7], 1)


def test_a_file_that_appears_counts(tmp_path):
    study = function_study(
        tmp_path, "def f(x): return len([*(HERE / 'scans').glob('*')]) + len(open(HERE / 'a').read())"
    )
    put(tmp_path / "scans" / "first", "")
    assert run(study) == ([None], 1)
    put(tmp_path / "a", "")
    assert run(study) == ([1], 1)
    put(tmp_path / "scans" / "second", "")
    assert run(study) == ([2], 1)


@pytest.mark.parametrize(
    "body",
    [
        "log = HERE / 'n.txt'; log.write_text(log.read_text() + '.')",
        "subprocess.run(f'echo {x} > n.txt', shell=True, cwd=HERE); (HERE / 'n.txt').read_text()",
        "db = sqlite3.connect(HERE / 'n.db'); db.execute(f'create table t{x} (a)'); db.close()",
        "import tempfile\n with tempfile.TemporaryDirectory() as d: Path(d, 'a').touch(); Path(d, 'a').read_text()",
    ],
)
def test_what_a_function_makes_itself_repeats_nothing(tmp_path, body):
    put(tmp_path / "n.txt", "")
    study = function_study(tmp_path, f"def f(x):\n {body}\n return x")
    assert run(study, [0, 1]) == ([0, 1], 2)
    assert run(study, [0, 1, 2]) == ([0, 1, 2], 1)


def test_an_edit_shows_in_a_loaded_study_in_its_keys_and_in_status(tmp_path):
    put(tmp_path / "g.txt", "3")
    study = fl.Study.load(function_study(tmp_path, "G = int((HERE / 'g.txt').read_text())\ndef f(x): return G"))
    key = current_stages(study)[0].key({"x": 1})
    assert run(study) == ([3], 1)
    assert current_stages(study)[0].key({"x": 1}) == key
    put(tmp_path / "g.txt", "44")
    assert current_stages(study)[0].key({"x": 1}) != key
    assert fl.status(study).runs["note"].tolist() == ["stage 's': g.txt has changed"]
    assert run(study) == ([44], 1)


def test_an_edit_during_a_command_stops_it_and_stores_no_mixture(tmp_path):
    put(tmp_path / "g.txt", "3")
    study = function_study(tmp_path, "def f(x): return int((HERE / 'g.txt').read_text())")
    with open_runner(fl.Study.load(study), 1) as runner:
        runner.run([{"x": 1}])
        put(tmp_path / "g.txt", "44")
        with pytest.raises(fl.InputError, match=r"g\.txt has changed"):
            runner.run([{"x": 2}])
    put(tmp_path / "g.txt", "3")
    assert run(study, [1, 2]) == ([3, 3], 1)


def test_a_copy_of_a_study_keeps_its_runs_and_watches_its_own_files(tmp_path):
    put(tmp_path / "a" / "g.txt", "3")
    run(function_study(tmp_path / "a", "def f(x): return int((HERE / 'g.txt').read_text())"))
    copy = shutil.copytree(tmp_path / "a", tmp_path / "b")
    assert run(copy) == ([3], 0)
    put(copy / "g.txt", "5")
    assert (run(copy), run(tmp_path / "a")) == (([5], 1), ([3], 0))


@pytest.mark.parametrize("how", ["name", "full path", "launcher", "function"])
def test_a_replaced_program_counts(tmp_path, on_path, how):
    program = put_program(on_path, 3)
    launcher = ["cmd", "/c"] if sys.platform == "win32" else ["sh", "-c"]
    words = {"full path": [str(program)], "launcher": [*launcher, "fe_solver"]}.get(how, ["fe_solver"])
    study = command_study(tmp_path / "s", words, r"read.y.pattern = '(\d+)'")
    if how == "function":
        function_study(study.parent, "def f(x): return int(subprocess.check_output('fe_solver job', shell=True))")
    for answer, computed in [(3, 1), (3, 0), (5, 1), (3, 0)]:
        put_program(on_path, answer)
        assert run(study) == ([answer], computed)


def test_a_command_watches_files_by_their_full_path_but_not_its_log(tmp_path):
    mesh, data, log = (put(tmp_path / "far away" / name, "1") for name in ("mesh.inp", "data.txt", "history.txt"))
    module = put(tmp_path / "lib" / "gain.py", "G = 1")
    put(tmp_path / "s" / "deck.inp", f"*INCLUDE, INPUT={mesh}\n")
    put(
        tmp_path / "s" / "solve.py",
        f"import sys; sys.path.append({str(module.parent)!r}); import gain; open(sys.argv[2], 'a').write('.')\n"
        "mesh = open('deck.inp').read().partition('=')[2].strip()\n"
        "print(gain.G * int(open(mesh).read()) * int(open(sys.argv[1]).read()))",
    )
    keys = "templates = ['deck.inp']\nread.y.pattern = '([0-9]+)'"
    study = command_study(tmp_path / "s", [sys.executable, "solve.py", str(data), str(log)], keys)
    assert (run(study), run(study)) == (([1], 1), ([1], 0))
    for path, text, expected in [(mesh, "2", 2), (data, "3", 6), (module, "G = 10", 60)]:
        put(path, text)
        assert run(study) == ([expected], 1)


@pytest.mark.parametrize("kind", ["function", "command"])
def test_runs_that_nobody_watched_are_used_until_a_named_file_is_newer(tmp_path, on_path, kind):
    if kind == "function":
        file = put(tmp_path / "g.txt", "3")
        study = function_study(tmp_path, "def f(x): return int((HERE / 'g.txt').read_text())")
    else:
        file = put_program(on_path, 3)
        study = command_study(tmp_path, ["fe_solver"], r"read.y.pattern = '(\d+)'")
    run(study)
    with closing(sqlite3.connect(tmp_path / "study.runs.sqlite")) as database:
        database.execute("DROP TABLE files")  # which leaves the store as release 0.1 wrote it
    assert run(study) == ([3], 0)
    os.utime(put(file, file.read_text().replace("3", "5")), (time.time() + 5,) * 2)
    assert fl.status(study).counts == {"outdated": 1}
    assert (run(study), run(study)) == (([5], 1), ([5], 0))
