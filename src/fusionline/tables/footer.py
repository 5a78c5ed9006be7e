"""Notes and signatures below the last record."""

import re
from collections.abc import Sequence

from fusionline.tables.cells import Cell, filled, is_text, parse_number
from fusionline.tables.summaries import LABEL

Row = list[Cell]
MOST_SIGN_OFF_ROWS = 15
_SIGN_OFF = re.compile(
    r"((qa|qc|welding|ndt|client|customer|third party) )?"
    r"(inspect(or|ed)|approv(ed|al|er)|check(ed|er)|sign(ed|ature)|prepared|review(ed|er)|witness(ed)?|verified|tested"
    r"|examine[dr]|supervisor|engineer|manager|technician|operator|name|date|stamp"
    r"|prüfer|geprüft|freigegeben|unterschrift|datum|podpis|подпись|firma|签字)\b[^\d]*(:.*)?",
    re.IGNORECASE,
)
_LINE_TO_SIGN_ON = re.compile(r"_{3,}|\.{5,}|…{2,}")


def footer_rows(rows: Sequence[Row], numeric: Sequence[int]) -> list[int]:
    """Of the `rows` below the header. Totals among them are left for `summary_rows`."""
    end = _sign_off(rows, numeric)
    found = [*range(end, len(rows))]
    for at in range(end - 1, 0, -1):
        if _is_note(rows[at], rows[0]):
            found.append(at)
        elif not LABEL.fullmatch(str(filled(rows[at])[0])):
            break
    return sorted(found)


def _is_note(row: Row, first_row: Row) -> bool:
    first, *others = filled(row)
    return not others and len(filled(first_row)) > 1 and is_text(first) and not re.fullmatch(r"\S*\w\S*", str(first))


def _sign_off(rows: Sequence[Row], numeric: Sequence[int]) -> int:
    """Where the block of signatures starts; past the last row if there is none."""
    start, first_record = len(rows), filled(rows[0])
    usual_labels = {filled(row)[0] for row in rows[: max(len(rows) // 2, 1)][:200]}
    for at in range(len(rows) - 1, max(0, len(rows) - MOST_SIGN_OFF_ROWS), -1):
        row = rows[at]
        label = filled(row)[0]
        has_numbers = any(parse_number(row[column]) for column in numeric)
        has_words = any(is_text(row[column]) for column in numeric)
        if label in usual_labels or (has_numbers and not has_words) or len(first_record) < 2:
            break
        is_like_a_name = bool(re.fullmatch(r"[^\s:]*\d[^\s:]*( \d+)?|\w+ \d+", str(label)))
        has_line = any(_LINE_TO_SIGN_ON.search(str(cell)) for cell in row)
        if _SIGN_OFF.fullmatch(str(label)) or (has_line and not (is_like_a_name or has_numbers)):
            start = at
        elif has_numbers or is_like_a_name or not numeric:
            break
    return start
