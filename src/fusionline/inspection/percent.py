"""A cell shown as 85% is 85. Limits that take it for 0.85 are refused, since they could pass anything."""

import ast

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.core.formula import Formula
from fusionline.inspection.columns import measure
from fusionline.tables.cells import parse_number
from fusionline.tables.table import Table


def in_percent(bound: float | str) -> float | None:
    """40 for '40%'; None for a bound of any other form."""
    number = parse_number(bound)
    if number is None or number.unit != "%" or number.bound:
        return None
    return number.with_comma if number.with_point is None else number.with_point


def require_bound_scale(bound: float | str, limit: FloatArray, table: Table, column: str) -> None:
    """`limit` is the bound's value for each record."""
    if (percent := in_percent(bound)) is not None:
        _require_percent(table, column, percent)
        return
    formula = Formula(str(bound))
    factors = [name for name in formula.names if table.column(name) in table.percent]
    is_converted = not {100, 0.01}.isdisjoint(_constants(formula.tree))
    if factors and not is_converted and not _is_percent(table, column):
        raise InputError(
            f"{table.source}: '{factors[0]}' is in per cent, so 10% is read as 10, but the limit '{bound}' on {column} "
            f"seems to expect a fraction. Write {factors[0]} / 100 in it."
        )
    if not factors:
        table.require_same_scale(column, limit, "its limit", 'Write the limit in per cent, as in "40%"')


def require_condition_scale(condition: str, table: Table) -> None:
    formula = Formula(condition)
    comparisons = [node for node in ast.walk(formula.tree) if isinstance(node, ast.Compare)]
    for name in formula.names:
        column = table.column(name)
        for comparison in comparisons if column in table.percent else ():
            if _reads(formula, comparison, name):
                table.require_same_scale(column, _constants(comparison), f"'{condition}'", "Compare in per cent")


def _reads(formula: Formula, part: ast.expr, name: str) -> bool:
    """Evaluating a bare name looks it up, whether or not it stood in backquotes."""
    nodes = list(ast.walk(part))
    functions = [node.func for node in nodes if isinstance(node, ast.Call)]
    itself = {each: each for each in formula.names}
    return any(formula(itself, node) == name for node in nodes if isinstance(node, ast.Name) and node not in functions)


def _require_percent(table: Table, column: str, percent: float) -> None:
    if column in table.percent:
        return
    largest = np.nanmax(np.abs(table.numbers(column, allow_gaps=True, allow_bounds=True)), initial=0)
    # Porosity of 0.4 under a limit of 2% is usual, if the name says per cent. Under a limit of 40% it is a fraction.
    if 0 < largest <= 1 and (not _is_percent(table, column) or percent > 20 * largest):
        raise InputError(
            f"{table.source}: the limit on '{column}' is {percent:g}%, but the column seems to hold fractions, such as "
            f"{largest:g}. Show it in per cent, or write the limit as a plain number on the column's own scale."
        )


def _is_percent(table: Table, column: str) -> bool:
    return column in table.percent or "%" in column or measure(table, column).unit in ("%", "wt%")


def _constants(tree: ast.AST) -> list[float]:
    values = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return [value for value in values if isinstance(value, int | float)]
