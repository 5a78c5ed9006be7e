"""What a spreadsheet makes of a cell when it opens a sheet and saves it again."""

import math
import re
from datetime import date, timedelta
from decimal import Decimal

SURE_DIGITS = 4  # nobody corrects a value by rounding it to so many
FORMULA_DIGITS = 6  # a value with so many was computed, not typed

_NUMBER = re.compile(r"[-+]?\d*[.,]?\d+(e[-+]?\d{1,2})?")
_TYPED_DATE = re.compile(r"(\d{1,2})[-/.](\d{1,2})")
_YEAR_FIRST = re.compile(r"\d{4}[-/.](\d{1,2})[-/.](\d{1,2})([ t]00:00(:00)?)?")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/.](\d{1,2})[-/.](\d{2}|\d{4})( 00?:00(:00)?)?")
_MONTHS = ("jan", "feb", "mar|mär|mrz", "apr", "may|mai", "jun", "jul", "aug", "sept?", "oct|okt", "nov", "dec|dez")
_NAMED_MONTH = [re.compile(rf"(\d\d?)[-/. ]+(?:{each})\.?|(?:{each})[-/. ]*(\d\d?)") for each in _MONTHS]
_DAY_ZERO, _SERIAL_DAYS = date(1899, 12, 30), range(40_000, 60_000)  # a workbook's dates from 2009 to 2064


def plain(text: str) -> str:
    """One spelling for all that a spreadsheet takes for the same: '007' and '7.0', or '02-Jan' and '2027-01-02'."""
    text = text.casefold()
    if _NUMBER.fullmatch(text):
        return f"{Decimal(text.replace(',', '.')).normalize():f}"
    if found := _YEAR_FIRST.fullmatch(text) or _YEAR_LAST.fullmatch(text):
        return _date(int(found[1]), int(found[2]))
    for month, pattern in enumerate(_NAMED_MONTH, 1):
        if found := pattern.fullmatch(text):
            return _date(month, int(found[1] or found[2]))
    return text


def resaved(text: str) -> set[str]:
    """The `plain` spellings that this text may come back in."""
    spellings = {spelling := plain(text)}
    if found := _TYPED_DATE.fullmatch(text):
        spellings.add(_date(int(found[1]), int(found[2])))
    if spelling.isdecimal() and len(spelling) >= 12:  # Excel shows these as 1.23457E+11, and keeps 15 digits
        spellings |= {plain(f"{Decimal(spelling):.5e}"), spelling[:15].ljust(len(spelling), "0")}
    if spelling.isdecimal() and len(spelling) == 5 and int(spelling) in _SERIAL_DAYS:
        day = _DAY_ZERO + timedelta(int(spelling))
        spellings.add(_date(day.month, day.day))
    return spellings


def _date(first: int, second: int) -> str:
    """Which is the day and which the month depends on the computer's language."""
    return f"date {min(first, second)} {max(first, second)}"


def without_apostrophe(text: str) -> str:
    """Our own sheets put one before text that a spreadsheet would take for a formula, such as -Z."""
    return re.sub(r"^'(?=[-=+@])", "", text)


def rounded(value: float) -> float:
    """To fewer digits than a spreadsheet keeps, so that a trip through one corrects nothing."""
    return float(f"{value:.12g}")


def is_rounding(shown: float, exact: float) -> bool:
    """Whether a cell with fewer decimals would show `exact` like this. A CSV file is saved as it is shown."""
    return abs(shown - exact) <= 0.5 * 10.0 ** _last_place(shown) * (1 + 1e-9)


def is_same_number(shown: float, exact: float) -> bool:
    """Whether `shown` is `exact`, or differs from it only by a rounding that is too fine to be meant."""
    if shown == exact:
        return True
    return is_rounding(shown, exact) and _digits(shown) >= SURE_DIGITS


def is_same_result(shown: float, exact: float) -> bool:
    is_computed = _digits(exact) >= FORMULA_DIGITS and _digits(shown) > 1
    return is_same_number(shown, exact) or (is_computed and is_rounding(shown, exact))


def _last_place(value: float) -> int:
    """The power of ten of the last digit: 0 for 250, and −2 for 0.25."""
    return min(int(Decimal(repr(value)).normalize().as_tuple().exponent), 0)


def _digits(value: float) -> int:
    return math.floor(math.log10(abs(value))) + 1 - _last_place(value) if value else 0
