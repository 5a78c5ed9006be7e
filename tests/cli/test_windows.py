"""What differs on Windows. Whatever can be tested elsewhere too, is."""

import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import fusionline as fl

only_windows = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")

PRESS_CTRL_C = """
import pathlib, signal, sys, threading, time, fusionline as fl
from fusionline.study.runner import open_runner

def press():
    while not pathlib.Path("started").exists():
        time.sleep(0.05)
    time.sleep(0.3)
    signal.raise_signal(signal.SIGINT)  # on a thread of its own, as Windows does

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=press, daemon=True).start()
try:
    with open_runner(fl.Study.load("s.toml"), 2) as runner:
        runner.run([{"x": 1}, {"x": 2}])
except KeyboardInterrupt:
    print("stopped")
"""


def command_study(folder, words, files, pattern=r"(\d+)"):
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    stage = f"[[stages]]\nname = 's'\noutputs = ['y']\ncommand = {json.dumps(words)}\nread.y.pattern = '{pattern}'"
    (folder / "study.toml").write_text(stage, encoding="utf-8")
    return folder


def test_brackets_in_a_name_are_no_pattern(write, tmp_path):
    write("plate[2].toml", "[[stages]]\nname = 's'\nfunction = 'f.py:f'\noutputs = ['y']")
    write("plate2.toml", "another study")
    write("f.py", "def f(): return 7")
    words = [sys.executable, "-m", "fusionline", "simulate", "plate[2].toml", "--json"]
    assert json.loads(subprocess.check_output(words, cwd=tmp_path))["outputs"] == {"y": 7}


def test_ctrl_c_does_not_wait_for_a_run(write, tmp_path):
    write("f.py", "import time\ndef f(x):\n open('started', 'w').close(); time.sleep(40); open('ended', 'w').close()")
    write(
        "s.toml", "[variables]\nx = {low = 0, high = 2}\n[[stages]]\nname = 's'\nfunction = 'f.py:f'\noutputs = ['y']"
    )
    assert subprocess.check_output([sys.executable, "-c", PRESS_CTRL_C], cwd=tmp_path).strip() == b"stopped"
    assert not (tmp_path / "ended").exists()


def test_an_unknown_error_is_a_failed_run_and_a_full_disk_is_not(tmp_path):
    words = [sys.executable, "solve.py"]
    command_study(tmp_path, words, {"solve.py": "raise SystemExit('Unknown error at node 4')"})
    assert "Unknown error at node 4" in fl.simulate(tmp_path).problems["s"]
    command_study(tmp_path, words, {"solve.py": "raise SystemExit('There is not enough space on the disk.')"})
    with pytest.raises(fl.InputError, match="the disk is full"):
        fl.simulate(tmp_path)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16"])
def test_a_pattern_with_a_degree_sign_matches(tmp_path, encoding):
    script = f"import sys; sys.stdout.buffer.write('Interpass was 215 °C\\r\\n'.encode('{encoding}'))"
    command_study(tmp_path, [sys.executable, "solve.py"], {"solve.py": script}, r"(\d+) °C$")
    assert fl.simulate(tmp_path).outputs == {"y": 215}


def test_stray_bytes_in_a_log_hide_no_number(tmp_path):
    script = "import sys; sys.stdout.buffer.write(bytes([0, 0x81, 0x9d, 0xff, 0]) + b' y = 215')"
    command_study(tmp_path, [sys.executable, "solve.py"], {"solve.py": script})
    assert fl.simulate(tmp_path).outputs == {"y": 215}


def test_any_column_name_reaches_the_fields_file(write, tmp_path):
    part = write("part.csv", "x_mm,dTdt,pore (µm),ε_pct\n0,5e4,1,2\n1,5e5,3,4\n")
    fl.qualify(fl.new("am-strength", tmp_path / "s"), minimum=1900, part=part, workers=1)
    (fields,) = tmp_path.rglob("*.vtu")
    assert {"pore (µm)", "ε_pct"} <= {array.get("Name") for array in ElementTree.parse(fields).iter("DataArray")}


@pytest.mark.parametrize("path", [r"D:\Solvers\fe.exe", r"C:\Users\fe.exe", r"C:\tools\fe.exe"])
def test_a_windows_path_in_double_quotes_gets_a_hint(write, path):
    with pytest.raises(fl.InputError, match="single quotes"):
        fl.Study.load(write("s.toml", f'[[stages]]\nname = "s"\noutputs = ["y"]\ncommand = ["{path}"]'))


@only_windows
@pytest.mark.parametrize("folder", ["Q&A", "Q & A (old)"])
@pytest.mark.parametrize("word", ["solve", "solve.bat", r".\solve"])
def test_a_batch_file_runs_from_any_folder_with_or_without_its_ending(tmp_path, folder, word):
    files = {"solve.bat": '@if "%~1"=="a b" echo %2\n', "solve": "for another system"}
    assert fl.simulate(command_study(tmp_path / folder, [word, "a b", "12"], files)).outputs == {"y": 12}


@only_windows
def test_a_script_without_its_interpreter_is_refused_on_loading(tmp_path):
    with pytest.raises(fl.InputError, match="Put the program that runs it first"):
        fl.Study.load(command_study(tmp_path, ["solve.py"], {"solve.py": "print(1)"}))


@only_windows
def test_a_file_that_is_open_elsewhere_is_named_with_the_cure(toy_study, command, tmp_path):
    fl.simulate(toy_study)
    command.json("status", toy_study, "--out", tmp_path / "all.csv")
    with (tmp_path / "all.csv").open():  # like Excel, Python does not let an open file be replaced
        result = command("status", toy_study, "--out", tmp_path / "all.csv")
    assert result.exit_code == 2
    assert "all.csv" in result.stderr
    assert "open in Excel" in result.stderr
