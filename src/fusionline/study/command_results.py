"""Read a number from what a program wrote."""

import json
import math
import re
import statistics
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fusionline.core.errors import InputError, InputWarning
from fusionline.core.files import read_text
from fusionline.study.command_table import Reading

TABLE_ENDINGS = (".csv", ".tsv", ".xlsx")
_TAKE: dict[str, Callable[[list[float]], float]] = {
    "max": max,
    "min": min,
    "max_abs": lambda numbers: max(map(abs, numbers)),
    "mean": statistics.fmean,
    "sum": math.fsum,
}
# Fortran writes 1.5D+03, and drops the letter before three digits: 1.5-103.
_FORTRAN_EXPONENT = re.compile(r"(?<=[\d.])[dD](?=[-+]?\d+$)|(?<=[\d.])(?=[-+]\d{3}$)")


def read_output(name: str, reading: Reading, path: Path) -> float:
    """Raises `InputError` with what is wrong with the file."""
    if not path.is_file():
        raise InputError("the program did not write it")
    if reading.pattern is not None:
        found = re.findall(reading.pattern, _program_text(path), re.MULTILINE)
    elif reading.column is not None or (reading.key is None and path.suffix.lower() in TABLE_ENDINGS):
        found = _column(path, reading.column or name)
    else:
        found = _json_values(path, reading.key or name)
    if not found:
        raise InputError("nothing in it matches")
    if reading.take in ("first", "last"):
        return _number(found[0 if reading.take == "first" else -1])
    return _TAKE[reading.take]([*map(_number, found)])


def _program_text(path: Path) -> str:
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            return read_text(path).replace("\r\n", "\n")
    except InputError:  # a log may hold stray bytes, which must not hide its numbers
        return path.read_text(encoding="locale", errors="replace")


def _column(path: Path, name: str) -> list[Any]:
    from fusionline.tables.reader import open_table  # few workers need pandas

    with warnings.catch_warnings(action="ignore", category=InputWarning):
        table = open_table(path)
    return table.frame[table.column(name)].tolist()


def _json_values(path: Path, key: str) -> list[Any]:
    """`key` may lead into the document, as in 'steps.0.stress'."""
    try:
        value = json.loads(_program_text(path))
    except ValueError as error:
        raise InputError(f"it is not JSON ({error}), and the output has no pattern or column") from None
    try:
        for step in [key] if isinstance(value, dict) and key in value else key.split("."):
            value = value[int(step)] if isinstance(value, list) else value[step]
    except (LookupError, TypeError, ValueError):
        raise InputError(f"it has no key '{key}'") from None
    return value if isinstance(value, list) else [value]


def _number(value: Any) -> float:
    try:
        number = float(_FORTRAN_EXPONENT.sub("e", value.strip()) if isinstance(value, str) else value)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"{value!r:.40} is not a finite number")
    return number
