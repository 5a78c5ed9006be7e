import os
import warnings

import pytest

import fusionline as fl
from fusionline.core.encoding import VARIABLE

FOREIGN = [("cp1250", "napięcie łuku"), ("cp1251", "Скорость"), ("gbk", "熔深")]


@pytest.fixture
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # where `inspect` writes

    def saved_(name, encoding, rows=6):
        lines = [f"no;{name}", *(f"{row};{20 + row % 4}" for row in range(rows))]
        (path := tmp_path / "t.csv").write_bytes("\r\n".join(lines).encode(encoding))
        return path

    return saved_


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_is_no_guess_whatever_the_variable_says(saved, monkeypatch, encoding):
    monkeypatch.setenv(VARIABLE, "cp1251")
    with warnings.catch_warnings(action="error"):
        assert fl.read_table(saved("gap − µm", encoding)).columns[1] == "gap − µm"


@pytest.mark.parametrize("rows", [3, 400])
@pytest.mark.parametrize("name", ["T (°C)", "Ø mm", "Größe", "mm²", "señal", "½ – “x”"])
def test_western_text_is_read_and_the_guess_is_named(saved, name, rows):
    with pytest.warns(fl.InputWarning, match="guessed to be Windows-1252.*--encoding"):
        assert fl.read_table(saved(name, "cp1252", rows)).columns[1] == name


@pytest.mark.parametrize(("encoding", "name"), FOREIGN)
def test_a_stated_encoding(saved, command, encoding, name):
    path = saved(name, encoding)
    with warnings.catch_warnings(action="error"):
        assert fl.read_table(path, encoding=encoding).columns[1] == name
    assert command.json("inspect", path, "--encoding", encoding)["columns"] == [name]
    assert not os.environ.get(VARIABLE)


@pytest.mark.parametrize(("stated", "message"), [("utf-8", "not text in utf-8"), ("polish", "not an encoding")])
def test_a_wrong_encoding_is_named(saved, stated, message):
    with pytest.raises(fl.InputError, match=f"t.csv: .*{message}"):
        fl.read_table(saved("łuk", "cp1250"), encoding=stated)
