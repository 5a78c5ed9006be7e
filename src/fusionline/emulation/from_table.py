"""A table's columns as variables and runs."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.emulation.model import Runs
from fusionline.search.space import Space, Variable
from fusionline.surrogates.fitting import require_within_limits
from fusionline.tables.table import Table

FEWEST_SETTINGS = 4
MOST_CATEGORIES = 50
LOG_SCALE_ABOVE = 100  # the ratio of a positive column's largest value to its smallest
SHORTEST_COUNTER = 12
_COUNTER_NAME = re.compile(r"(\b|_)(id|no|nr|number|index|row|run|sample|specimen|test|weld)\W*$|#", re.IGNORECASE)
STRONG_CORRELATION = 0.8
BLANK = "(blank)"  # an empty cell among text is a category of its own


def table_runs(table: Table, targets: Sequence[str], ignored: Sequence[str]) -> tuple[Space, Runs, list[str]]:
    """The variables, the usable rows, and a note for everything that was left out or needs care."""
    outputs = {name: table.numbers(name, allow_gaps=True) for name in targets}
    candidates = [name for name in table.frame.columns if name not in (*targets, *ignored)]
    try:
        reasons = {name: _why_useless(table, name) for name in candidates}
    except InputError as error:
        raise InputError(f"{error} Or name the column under --ignore or --category.") from None
    names = [name for name in candidates if not reasons[name]]
    if all(reason in (None, "it counts the rows") for reason in reasons.values()) and not names:
        names, reasons = candidates, {}  # a sweep of one setting looks like a counter
    notes = [f"Column '{name}' is left out: {reason}." for name, reason in reasons.items() if reason]
    if not names:
        raise InputError(f"{table.source}: no column is left to predict from. {' '.join(notes)}".strip())

    numbers = {name: table.numbers(name, allow_gaps=True) for name in names if table.holds_numbers(name)}
    gaps = {name: np.isnan(values) for name, values in numbers.items() if np.isnan(values).any()}
    usable = ~np.any([np.isnan([*outputs.values()]).all(axis=0), *gaps.values()], axis=0)
    for name, empty in (gaps | {name: np.isnan(values) for name, values in outputs.items()}).items():
        if empty.any():
            notes.append(
                f"{empty.sum()} of {len(empty)} rows have no '{name}' and are left out; the first is "
                f"{table.row_word} {table.lines[int(empty.argmax())]}."
            )
    if gaps and usable.mean() < 0.5:
        worst = max(gaps, key=lambda name: gaps[name].sum())
        raise InputError(
            f"{table.source}: only {usable.sum()} of {len(usable)} rows are complete; '{worst}' has "
            f"{gaps[worst].sum()} gaps. "
            "Fill them in, remove those rows, or leave such columns out with --ignore."
        )

    variables = {}
    for name in names:
        values = numbers[name][usable] if name in numbers else _categories(table.frame[name][usable])
        if len(set(values)) < 2:
            notes.append(f"Column '{name}' is left out: it does not vary in the usable rows.")
        elif isinstance(values, np.ndarray):
            low, high = float(values.min()), float(values.max())
            variables[name] = Variable(
                low=low, high=high, log=0 < LOG_SCALE_ABOVE * low < high, nominal=float(np.median(values))
            )
        else:
            variables[name] = Variable(
                choices=tuple(sorted(set(values))), nominal=max(sorted(set(values)), key=values.count)
            )
    if not variables:
        raise InputError(f"{table.source}: no column varies in the rows that have a '{targets[0]}'.")
    space = Space(variables)
    runs = Runs(table_points(table, space), outputs)[usable]
    _check_size(table, space, runs)
    return space, runs, notes + _correlated(space, runs.points)


def table_points(table: Table, space: Space) -> FloatArray:
    """The table's rows as points, with NaN for a gap, an unknown category or a value that has no logarithm."""
    columns = []
    for name, variable in space.variables.items():
        column = table.column(name)
        if variable.choices:
            index = {_same_spelling(choice): at for at, choice in enumerate(variable.choices)}
            spellings = zip(table.frame[column], table.with_spelling([column]).frame[column], strict=True)
            found = [index.get(_same_spelling(cell), index.get(_same_spelling(typed))) for cell, typed in spellings]
            columns.append(np.array(found, dtype=float))
        else:
            table.require_same_scale(column, variable.bounds, "the model", "Emulate again from values in per cent")
            values = table.numbers(column, allow_gaps=True)
            columns.append(np.where(values > 0, values, np.nan) if variable.log else values)
    return np.column_stack(columns)


def _same_spelling(cell: object) -> str:
    if pd.isna(cell):
        return BLANK
    return f"{cell:.15g}" if isinstance(cell, float) else " ".join(str(cell).casefold().split())


def _categories(cells: "pd.Series[str]") -> list[str]:
    """'Argon' and 'argon ' are one category, spelt as it first came."""
    spelling: dict[str, str] = {BLANK: BLANK}
    return [spelling.setdefault(_same_spelling(cell), str(cell)) for cell in cells]


def _why_useless(table: Table, name: str) -> str | None:
    cells = table.frame[name]
    if cells.nunique() + (not table.holds_numbers(name) and cells.isna().any()) < 2:
        return "it is empty" if cells.isna().all() else "it does not vary"
    if table.holds_numbers(name):
        values = table.numbers(name, allow_gaps=True)
        is_consecutive = (
            len(values) >= SHORTEST_COUNTER and values[0] % 1 == 0 and (np.diff(np.sort(values)) == 1).all()
        )
        from_the_top = values[0] <= 1 and (np.diff(values) == 1).all()
        return "it counts the rows" if is_consecutive and (from_the_top or _COUNTER_NAME.search(name)) else None
    count = len(set(_categories(cells)))
    if count > MOST_CATEGORIES or count > max(0.5 * len(cells), 3):
        return f"its {count} different texts look like names or notes, not categories"
    return None


def _check_size(table: Table, space: Space, runs: Runs) -> None:
    for name, values in runs.outputs.items():
        settings = len(pd.DataFrame(runs.points[np.isfinite(values)]).drop_duplicates())
        if settings < FEWEST_SETTINGS:
            raise InputError(
                f"{table.source}: '{name}' is known at {settings} different settings, and a model needs "
                f"{FEWEST_SETTINGS}."
            )
        try:
            require_within_limits(settings, sum(len(space.column_names(each)) for each in space.variables))
        except InputError as error:
            raise InputError(f"{table.source}: {error}") from None


def _correlated(space: Space, points: FloatArray) -> list[str]:
    ranges = [at for at, variable in enumerate(space.variables.values()) if not variable.choices]
    if len(ranges) < 2:
        return []
    strength = np.triu(np.abs(np.corrcoef(points[:, ranges].T)), 1)
    if strength.max() < STRONG_CORRELATION:
        return []
    first, second = ([*space.variables][ranges[at]] for at in np.unravel_index(strength.argmax(), strength.shape))
    return [
        f"'{first}' and '{second}' vary together (correlation {strength.max():.2f}). Sobol indices and response "
        "surfaces vary them separately, into combinations that the table does not hold, so read them with care."
    ]
