"""The columns that a verb did not use. One of them may be a column that matters, under another spelling."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from fusionline.core.errors import InputError, warn
from fusionline.core.words import split_unit
from fusionline.tables.table import Table, folded

NEARLY_THE_SAME = 0.82  # difflib's ratio: one letter in six


def require_no_near_miss(table: Table, used_columns: Collection[str], known_names: Iterable[str]) -> None:
    """Names the unused columns in a note, and refuses one that nearly matches a known name which has no column."""
    known = {folded(name): name for name in known_names}
    unused = [column for column in table.frame.columns if column not in used_columns]
    lacking = {key: name for key, name in known.items() if table.find(name) is None} if unused else {}
    for column in unused:
        if folded(column) not in known and (meant := _nearest(column, lacking)):
            raise InputError(
                f"{table.source}: the column '{column}' is not used, and there is none for '{meant}'. "
                f"If it is that, call it '{meant}', in that unit. If not, give it a name that is less alike."
            )
    if unused:
        warn(f"{table.source}: these columns are not used: {', '.join(unused)}.")


def _nearest(column: str, names: dict[str, str]) -> str | None:
    """A name that is spelt almost the same, or the same but for its unit."""
    if close := get_close_matches(folded(column), names, n=1, cutoff=NEARLY_THE_SAME):
        return names[close[0]]
    words = folded(split_unit(column.partition("(")[0].partition("[")[0].strip())[0])
    return next((name for name in names.values() if split_unit(name)[1] and folded(split_unit(name)[0]) == words), None)
