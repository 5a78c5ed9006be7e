"""Find a quantity's column in a laboratory's sheet, under any spelling of its unit."""

import re

from fusionline.core.errors import InputError
from fusionline.core.words import split_unit
from fusionline.tables.cells import is_unit
from fusionline.tables.table import Table, contradicts, folded, same_unit

# Other spellings of a unit, without letter case or punctuation. A hardness may state its load, as in HV10.
_EQUIVALENTS = {
    "MPa": r"nmm\^?-?[2²]|mnm\^?-?[2²]",
    "HV": r"hv\d+",
    "HB": r"hb[ws]?\d*",
    "J/mm": r"kjm",
    "kJ/mm": r"mjm",
    "K/s": r"(deg)?cs",
    "µm": r"um|microns?",
    "%": r"pct|percent",
    "wt%": r"%|wtpct|mass%",
    "mm²": r"mm\^?2",
    "mm³": r"mm\^?3",
    "°": r"deg(rees?)?",
}


def is_in_unit(name: str, unit: str) -> bool:
    """Whether this is the unit that the name ends in."""
    named = split_unit(name)[1]
    if not named:
        return False
    return same_unit(named, unit) or bool(named in _EQUIVALENTS and re.fullmatch(_EQUIVALENTS[named], folded(unit)))


def find_column(table: Table, name: str) -> str | None:
    """'strength_MPa' may also be headed 'Strength (N/mm²)', or 'Strength' with that unit below."""
    if found := table.find(name):
        return found
    quantity = folded(split_unit(name)[0])
    matches = []
    for column in table.frame.columns:
        if folded(column).startswith(quantity):
            unit = folded(column).removeprefix(quantity) or table.units.get(column, "")
            if unit and is_in_unit(name, unit):
                matches.append(column)
    if len(matches) > 1:
        raise InputError(f"{table.source}: '{matches[0]}' and '{matches[1]}' may both be {name}. Rename one.")
    return matches[0] if matches else None


def require_readable(table: Table, column: str, name: str) -> None:
    """The table's doubts count, but not of an equivalent unit, nor of a stray word: its row gives a better message."""
    unit = table.units.get(column, "")
    if contradicts(name, unit) and not is_in_unit(name, unit):
        raise InputError(
            f"{table.source}: column '{column}' must be in {split_unit(name)[1]}, but its unit is given as {unit}. "
            "Make them agree."
        )
    if unit.startswith(("(", "[")) and not is_unit(unit[1:-1]):  # a remark, such as (run-out)
        raise InputError(f"{table.source}: column '{column}' has '{unit}' after its numbers. Move that to note.")
    if not (contradicts(column, unit) and is_in_unit(name, unit)) and "is not a number" not in table.doubts.get(
        column, ""
    ):
        table.require_clean(column)
