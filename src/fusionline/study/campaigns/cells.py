"""What a cell of a laboratory's sheet says."""

import math
import re
from collections.abc import Sequence

from fusionline.core.errors import InputError
from fusionline.search.space import Value, Variable
from fusionline.study.campaigns.columns import is_in_unit
from fusionline.study.campaigns.resaving import is_same_result, plain, resaved, rounded, without_apostrophe
from fusionline.study.ledger import RunMark
from fusionline.tables.cells import parse_number

FAILED = re.compile(r"fail(ed|ure)?|broke(n)?|x", re.IGNORECASE)
SOLVER_FAILED = "solver failed"  # a status that says nothing of the work by hand

_MARKS: dict[str, RunMark] = {"failed": "failed", "fail": "failed", "dropped": "dropped", "drop": "dropped"}
_UNMARKED = {"", "pending", "done", "ok", "screened", "outdated", SOLVER_FAILED}
_YES = {"1", "y", "yes", "true", "j", "ja", "wahr", "oui", "vrai", "si", "sí", "sì", "sim", "tak", "да", "是"}
_NO = {"", "0", "n", "no", "false", "nein", "falsch", "non", "faux", "não", "nee", "nej", "nie", "нет", "否"}
_PASSED = {"ok", "pass", "passed", "none"}
_IN_PARENT = re.compile(r"(in )?(the )?(base|parent) (metal|material)", re.IGNORECASE)


def text_of(cell: object) -> str:
    """A whole number has no decimals, though a gap in its column has made it a float."""
    return f"{cell:.15g}" if isinstance(cell, float) else without_apostrophe(str(cell).strip())


def mark_of(status: str) -> RunMark:
    if status not in _MARKS and status not in _UNMARKED:
        raise InputError(f"the status '{status}' is unknown. Write failed or dropped, or leave it empty.")
    return _MARKS.get(status, "")


def is_place_of_fracture(text: str) -> bool:
    """A test piece that 'failed in base metal' has given a good result."""
    return bool(_IN_PARENT.fullmatch(text))


def says_failed(text: str) -> bool:
    """Of a cell in a column named 'failed'."""
    word = plain(text)
    if word in _YES or FAILED.fullmatch(word):
        return True
    if word in _NO or word in _PASSED:
        return False
    raise InputError(
        f"'{text}' under failed does not say whether the run failed. Write yes or no, and move it to note."
    )


def not_exact(name: str) -> str:
    return f"{name} is only a bound, and would count as an exact value. Empty the cell, and put the bound under note."


def number_of(name: str, cell: object) -> float:
    number = parse_number(float(cell) if isinstance(cell, int | float) else text_of(cell))
    if number and number.bound:
        raise InputError(not_exact(name))
    if number and (not number.unit or is_in_unit(name, number.unit)):
        readings = {each for each in (number.with_point, number.with_comma) if each is not None}
        if len(readings) == 1 and math.isfinite(value := readings.pop()):
            return rounded(value)
    raise InputError(f"{name} is '{cell}'. Give a plain number, or the word failed.")


def setting_of(name: str, variable: Variable, cell: object) -> Value:
    if variable.choices:
        choice = choice_of(cell, variable.choices)
        if choice is None:
            raise InputError(f"{name} must be one of {variable}, not '{text_of(cell)}'.")
        return choice
    value = number_of(name, cell)
    if variable.log and value <= 0:
        raise InputError(f"{name} must be above 0.")
    return value


def choice_of(cell: object, choices: Sequence[Value]) -> Value | None:
    """The choice as it is spelt, or else the only one that a spreadsheet could have turned into this."""
    text = text_of(cell)
    if spelt := [choice for choice in choices if text_of(choice) == text]:
        return spelt[0]
    alike = [choice for choice in choices if plain(text) in resaved(text_of(choice))]
    if not alike and (number := parse_number(text)) and (shown := number.with_point) is not None and not number.bound:
        alike = [choice for choice in choices if isinstance(choice, float) and is_same_result(shown, choice)]
    return alike[0] if len(alike) == 1 else None
