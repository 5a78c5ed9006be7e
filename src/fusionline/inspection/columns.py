"""Which of a table's columns are measurements, and what the others are."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.words import split_unit
from fusionline.tables.table import Table

IDENTIFIER, OUTCOME = "an identifier", "an outcome"
MOST_COLUMNS = 200
FEWEST_VALUES = 3
_IDENTIFIER = re.compile(
    r"^(id|serial|index|idx|unnamed)\b|\b(id|no|nr|num|serial|index|idx|code|batch|lot|s n)$|number$|#"
    r"|^(weld|sample|specimen|record|row|joint|part|block|run|heat|welder|operator|machine|shift)$"
)
_COUNTED = re.compile(r"pore|crack|defect|flaw|spatter|inclusion|pass|indication|ferrite|hardness|grain")
_DATE_NAME = re.compile(r"\b(date|datetime|timestamp|datum)\b")
_DATE = re.compile(r"\d{1,4}[-/.]\w{1,3}[-/.]\d{1,4}|\d\d?:\d\d")
_OUTCOME = re.compile(r"label|class|outcome|verdict|result|target|y")
OWN_RESULTS = re.compile(r"(score|flagged)(_.+)?|lof|(density_)?cluster|p_value|indication")
GOOD_WORDS = {
    "good",
    "ok",
    "pass",
    "passed",
    "accept",
    "accepted",
    "sound",
    "normal",
    "none",
    "io",
    "no",
    "n",
    "false",
    "0",
}
_ASKS_IF_GOOD = re.compile(r"\b(ok|good|pass(ed)?|accept(ed|able)?|sound|conform\w*)\b")


class Measure(NamedTuple):
    name: str
    unit: str

    def say(self, *values: float) -> str:
        """With enough digits to tell a value from its range."""
        numbers = " to ".join(
            dict.fromkeys(np.format_float_positional(each, 5, fractional=False, trim="-") for each in values)
        )
        return f"{numbers} {self.unit}".strip()


def _words(name: str) -> str:
    """'PageNo' and 'page_no.' are 'page no'."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold()))


def is_named_like_identifier(name: str) -> bool:
    return bool(_IDENTIFIER.search(_words(name)) and not _COUNTED.search(_words(name)))


def choose(
    table: Table, only: Sequence[str], roles: Mapping[str, str], reference: Table | None
) -> tuple[list[str], dict[str, str]]:
    """The columns to score, and why each of the others is set aside. `roles` are the reasons that the user gave.

    A reference decides, if there is one, so that a record's score does not depend on its batch.
    """
    for name in only:
        if name in roles or not table.holds_numbers(name):
            raise InputError(f"{table.source}: '{name}' cannot be scored: it is {roles.get(name, 'text')}.")

    def why_aside(name: str) -> str | None:
        if name in roles or only:
            return roles.get(name, None if name in only else "not among --columns")
        if reference is None:
            return _why_aside(table, name, may_be_constant=len(table.frame) < 2 * FEWEST_VALUES - 1)
        theirs = reference.find(name)
        return _why_aside(reference, theirs, may_be_constant=True) if theirs else "not in the reference"

    aside = {name: why for name in table.frame.columns if (why := why_aside(name))}
    used = [name for name in table.frame.columns if name not in aside]
    if not used:  # then these must have been measurements after all
        guesses = [name for name, why in aside.items() if why in (OUTCOME, IDENTIFIER) and table.holds_numbers(name)]
        used = sorted(guesses, key=lambda name: aside[name] != OUTCOME)[:1]
    if not used:
        reasons = "; ".join(f"'{name}' is {why}" for name, why in [*aside.items()][:10])
        raise InputError(f"{table.source}: no column of measurements is left to score: {reasons}.")
    if len(used) > MOST_COLUMNS:
        raise InputError(
            f"{table.source}: it has {len(used)} columns of numbers, and the limit is {MOST_COLUMNS}. Choose some "
            "with --columns, or give --grid if it is a scan."
        )
    return used, {name: why for name, why in aside.items() if name not in used}


def _why_aside(table: Table, name: str, may_be_constant: bool) -> str | None:
    cells, words = table.frame[name].dropna(), _words(name)
    if name in table.doubts:
        return f"doubtful ({table.doubts[name].partition(': ')[2] or table.doubts[name]})"
    if {"score", "flagged", "lof"} <= {*table.frame.columns} and OWN_RESULTS.fullmatch(name):
        return "an earlier result"
    if len(cells) < (1 if may_be_constant else FEWEST_VALUES):
        return "nearly empty" if len(cells) else "empty"
    distinct, is_number = cells.nunique(), table.holds_numbers(name) and not pd.api.types.is_bool_dtype(cells)
    if distinct == 1 and not (may_be_constant and is_number):
        return "constant"
    if _DATE_NAME.search(words) or (not is_number and all(_DATE.search(str(cell)) for cell in cells[:50])):
        return "a date or a time"
    if not is_number:
        return IDENTIFIER if distinct > 0.9 * len(cells) or (distinct > 3 and _IDENTIFIER.search(words)) else "text"
    if _OUTCOME.fullmatch(words) and distinct <= 2:
        return OUTCOME
    if not (cells % 1).any() and not measure(table, name).unit:
        counts_rows = distinct == len(table.frame) > 9 and cells.max() - cells.min() == distinct - 1
        if counts_rows or is_named_like_identifier(name):
            return IDENTIFIER
    return None


def measure(table: Table, name: str) -> Measure:
    if bracketed := re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]]{1,12})[)\]]", name):
        return Measure(*bracketed.groups())
    words, unit = split_unit(name)
    return Measure(words, unit) if unit else Measure(name, table.units.get(name, ""))


def numbers(table: Table, names: Sequence[str]) -> FloatArray:
    return np.column_stack([table.numbers(name, allow_gaps=True, allow_bounds=True) for name in names])


def texts(table: Table, name: str) -> pd.Series:
    """To compare, in any letter case. Gaps stay gaps."""
    return table.with_text([name]).frame[name].astype("string").str.strip().str.casefold()


def positions(table: Table, name: str) -> tuple[FloatArray, bool]:
    """And whether they are clock positions, such as 4:30, which are given in hours."""
    if table.holds_numbers(name):
        return table.numbers(name, allow_gaps=True, allow_bounds=True), False
    clock = texts(table, name).str.extract(r"^(\d\d?):(\d\d)").astype(float)
    if (unread := clock[0].isna() & table.frame[name].notna()).any():
        row = int(unread.to_numpy().argmax())
        raise InputError(
            f"{table.where(row)}: '{table.frame[name][row]}' is not a position. Give a number, or a clock position "
            "such as 4:30."
        )
    return (clock[0] + clock[1] / 60).to_numpy(), True


def outcomes(table: Table, name: str, good: Sequence[str]) -> tuple[BoolArray, BoolArray, list[str]]:
    """Which rows have a known outcome, which are bad, and the words that were taken as bad."""
    labels = texts(table, name)
    found = sorted(labels.dropna().unique())
    sound = {str(word).casefold() for word in good}
    if unknown := sound.difference(found):
        raise InputError(
            f"{table.source}: '{name}' never holds '{min(unknown)}'. {did_you_mean(min(unknown), found[:20])}"
        )
    if not sound:
        sound = (
            GOOD_WORDS - {"no", "n", "false", "0"} | {"yes", "y", "true", "1"}
            if _ASKS_IF_GOOD.search(_words(name))
            else GOOD_WORDS
        )
    if sound.isdisjoint(found):
        raise InputError(
            f"{table.source}: say with --good which value of '{name}' is a sound weld: {', '.join(found[:10])}."
        )
    known = labels.notna().to_numpy()
    return known, known & ~labels.isin(sound).to_numpy(), [word for word in found if word not in sound]
