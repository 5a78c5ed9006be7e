"""A table of creep tests."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.core.errors import InputError, warn
from fusionline.materials.thermal import ZERO_CELSIUS_K
from fusionline.tables.table import Table, folded
from fusionline.tables.unused import require_no_near_miss

MPA_PER_KSI = 6.894757
MOST_TESTS = 100_000
PLAUSIBLE_K = (500, 1400)
# Steels are creep tested from about 400 to 750 °C, which is 673 to 1023 K.
SURELY_CELSIUS_BELOW, SURELY_KELVIN_ABOVE = 620, 800

TEMPERATURE = ("temperature", "temp", "test temperature", "T")
TEMPERATURE_UNITS = ("K", "C", "degC", "")
STRESS = ("stress", "applied stress", "sigma")
TIME = ("rupture_time", "life", "rupture life", "time to rupture", "time", "duration", "tr")
RATE = ("min_creep_rate", "minimum creep rate", "min. creep rate", "creep rate", "rate")
# Words anywhere in a cell.
HAZ = re.compile(r"haz\b|heat.?affected|soft.?zone|\bwez\b|inter.?critical|type.?iv", re.IGNORECASE)
PARENT = re.compile(r"base|parent|^[bp]m$", re.IGNORECASE)
WELDED = re.compile(r"cross.?weld|weldment|weld.?metal|welded joint|all.?weld", re.IGNORECASE)
BROKEN = re.compile(r"\bbroke|ruptur|fractur|\bfail", re.IGNORECASE)
UNBROKEN = re.compile(
    r"unbroken|unfailed|unruptured|(\bno|\bnot|n't|without)\W+(yet\W+)?(br[eo]|fail|ruptur|fractur)|stopped|running"
    r"|run.?out|interrupt|discontinu|on.?going|in progress|continu(es|ing)|suspend|terminat|censor|abort|surviv|intact"
    r"|still (on|in|under)|^(ub|dnf)$",
    re.IGNORECASE,
)
FEWEST_RUN_OUTS = 3
YES_NO = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)
STATUS = dict.fromkeys(("broken", "ruptured", "failed", "b"), True) | dict.fromkeys(
    ("unbroken", "stopped", "running", "runout", "run-out", "interrupted", "discontinued", "ongoing", "ub"), False
)


@dataclass(frozen=True)
class CreepTests:
    temperature_K: FloatArray
    stress_MPa: FloatArray
    time_h: FloatArray
    broken: BoolArray  # an unbroken test would have lasted longer than its time
    rate_per_h: FloatArray  # the minimum creep rate; NaN where not measured
    is_haz: BoolArray

    def __len__(self) -> int:
        return len(self.time_h)

    def __getitem__(self, rows: BoolArray) -> Self:
        return type(self)(*(getattr(self, each.name)[rows] for each in fields(self)))


def read_creep_tests(table: Table, temperature_unit: str | None = None, zone: str | None = None) -> CreepTests:
    """`zone` says what all the tests are of, where the table has no such column."""
    if len(table.frame) > MOST_TESTS:
        raise InputError(f"{table.source}: it has over {MOST_TESTS:,} tests. Keep those of one steel.")
    time, _ = table.quantity(TIME, ("h", "hr", "hrs", "hours", ""))
    stress, stress_unit = table.quantity(STRESS, ("MPa", "N/mm2", "N/mm²", "ksi", ""))
    used = {time, stress, table.quantity(TEMPERATURE, TEMPERATURE_UNITS)[0]}
    rate_per_h = np.full(len(table.frame), np.nan)
    if table.find_quantity(RATE):
        rate, unit = table.quantity(RATE, ("per_h", "1/h", "/h", "h-1", "h^-1", "%/h", "1/s", "/s", "s-1", "per_s"))
        rate_per_h = _positive(table, rate, allow_gaps=True) * (0.01 if "%" in unit else 3600 if "s" in unit else 1)
        used.add(rate)
    tests = CreepTests(
        _temperatures_K(table, temperature_unit),
        _positive(table, stress) * (MPA_PER_KSI if stress_unit == "ksi" else 1),
        _positive(table, time, allow_bounds=True),
        _broken(table, time, used),
        rate_per_h,
        _is_haz(table, zone, used),
    )
    require_no_near_miss(
        table, used, ["broken", "unbroken", "zone", *(() if table.find_quantity(RATE) else ["min_creep_rate_per_h"])]
    )
    return tests


def _positive(table: Table, column: str, allow_gaps: bool = False, allow_bounds: bool = False) -> FloatArray:
    values = table.numbers(column, allow_gaps, allow_bounds)
    if (values <= 0).any():
        raise InputError(f"{table.where(int((values <= 0).argmax()))}: '{column}' must be above zero.")
    return values


def _temperatures_K(table: Table, given_unit: str | None) -> FloatArray:
    column, unit = table.quantity(TEMPERATURE, TEMPERATURE_UNITS)
    values, unit = table.numbers(column), unit[-1:]
    if given_unit is not None and given_unit.upper() not in (unit or "K", unit or "C"):
        raise InputError(f"--temperature-unit must be {unit or 'K or C'} for {table.source}, not '{given_unit}'.")
    unit = unit or (given_unit or "").upper()
    if not unit:
        is_celsius, is_kelvin = values.min() < SURELY_CELSIUS_BELOW, values.max() > SURELY_KELVIN_ABOVE
        if is_celsius == is_kelvin:
            raise InputError(f"{table.source}: '{column}' may be in K or in °C. Give --temperature-unit K or C.")
        unit = "C" if is_celsius else "K"
        warn(f"{table.source}: '{column}' has no unit, and is taken to be in {'°C' if is_celsius else 'K'}.")
    kelvin = values + (ZERO_CELSIUS_K if unit == "C" else 0)
    if (wrong := (kelvin < PLAUSIBLE_K[0]) | (kelvin > PLAUSIBLE_K[1])).any():
        row = int(wrong.argmax())
        raise InputError(f"{table.where(row)}: {values[row]:g} {unit} is no temperature for a creep test of steel.")
    return kelvin


def _decoded(table: Table, column: str, meanings: Mapping[str, bool], empty: bool | None = None) -> BoolArray:
    decoded = []
    for row, cell in enumerate(table.frame[column]):
        meaning = empty if pd.isna(cell) else meanings.get(folded(str(cell).removesuffix(".0")))
        if meaning is None:
            held = "is empty" if pd.isna(cell) else f"holds '{cell}'"
            raise InputError(f"{table.where(row)}: '{column}' {held}. Write one of: {', '.join(meanings)}.")
        decoded.append(meaning)
    return np.array(decoded)


def _texts(table: Table, besides: Collection[str | None]) -> Iterator[tuple[str, list[str]]]:
    """Each column of text, whatever its header, so that a remark is never overlooked."""
    for column in table.frame.select_dtypes(exclude="number").columns.difference(
        list(filter(None, besides)), sort=False
    ):
        yield column, ["" if pd.isna(cell) else str(cell) for cell in table.frame[column]]


def _broken(table: Table, time: str, used: set[str]) -> BoolArray:
    broken = np.ones(len(table.frame), dtype=bool)
    if breaks := table.find("broken", "ruptured", "rupture", "failed", "fractured"):
        broken &= _decoded(table, breaks, YES_NO | STATUS)
    if stops := table.find("unbroken", "censored", "stopped", "runout", "run-out", "interrupted", "running"):
        broken &= ~_decoded(table, stops, YES_NO | {"x": True}, empty=False)
    telling = {column for column in (breaks, stops) if column}
    for column, cells in _texts(table, telling):
        is_unbroken = np.array([bool(UNBROKEN.search(cell)) for cell in cells])
        if folded(column) == "status":
            for row in np.flatnonzero(~is_unbroken).tolist():
                if folded(cells[row]) not in ("", *STATUS) and not BROKEN.search(cells[row]):
                    raise InputError(f"{table.where(row)}: '{column}' holds '{cells[row]}'. Write broken or stopped.")
        if is_unbroken.any() or any(map(BROKEN.search, cells)):
            broken &= ~is_unbroken
            telling.add(column)
    for column in table.frame.columns.difference([*telling, *used], sort=False):
        answers = {folded(str(cell).removesuffix(".0")) for cell in table.frame[column].dropna()}
        if not telling and len(answers) == 2 and answers <= YES_NO.keys():
            raise InputError(
                f"{table.source}: '{column}' may say which tests broke. If it does, call it 'broken' or 'unbroken'. "
                "If not, remove it."
            )
    used |= telling
    for row, bound in table.censored.get(time, {}).items():
        if bound == "<":
            raise InputError(
                f"{table.where(row)}: '{time}' gives only an upper bound. Give the time, or remove the row."
            )
        broken[row] = False
    if broken.all() and not telling:
        _refuse_likely_run_outs(table, time)
    return broken


def _refuse_likely_run_outs(table: Table, time: str) -> None:
    """Tests that are stopped all end at the same hour, whatever words the table has for that."""
    time_h = table.numbers(time, allow_bounds=True)
    if (count := int((time_h == time_h.max()).sum())) >= FEWEST_RUN_OUTS:
        raise InputError(
            f"{table.source}: {count} tests end at exactly {time_h.max():g} h, so they may have been stopped unbroken. "
            f"Write those as >{time_h.max():g}, or add a column 'broken' that says yes or no."
        )


def _is_haz(table: Table, zone: str | None, used: set[str]) -> BoolArray:
    named = table.find("zone", "region")
    for column, cells in _texts(table, ()):
        for row, cell in enumerate(cells):
            if WELDED.search(cell) or (HAZ.search(cell) and (BROKEN.search(cell) or BROKEN.search(column))):
                raise InputError(
                    f"{table.where(row)}: '{cell}' looks like a test of a weld. A card takes tests of parent metal and "
                    "of simulated HAZ. Remove the row."
                )
    telling = {column: cells for column, cells in _texts(table, ()) if column == named or any(map(HAZ.search, cells))}
    if telling and zone:
        raise InputError(f"{table.source}: '{min(telling)}' already gives each test's zone. Leave --zone out.")
    for row, cell in enumerate(table.frame[named] if named else ()):
        if not (HAZ.search(str(cell)) or PARENT.search(str(cell))):
            held = "is empty" if pd.isna(cell) else f"holds '{cell}'"
            raise InputError(f"{table.where(row)}: '{named}' {held}. Write base or haz.")
    used |= telling.keys()
    if telling:
        return np.asarray(np.any([[bool(HAZ.search(cell)) for cell in cells] for cells in telling.values()], axis=0))
    if zone and not (HAZ.search(zone) or PARENT.search(zone)):
        raise InputError(f"--zone is 'base' or 'haz', not '{zone}'.")
    return np.full(len(table.frame), bool(zone and HAZ.search(zone)))
