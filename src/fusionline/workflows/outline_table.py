"""A traced outline's table: a row for each height, or a row for each point."""

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.physics.outline import HazOutline
from fusionline.physics.traced import outline_between
from fusionline.tables.table import Table, folded
from fusionline.tables.unused import require_no_near_miss

MOST_POINTS = 200_000
MILLIMETRES = ("mm", "")
LABEL = ("edge", "line", "side", "label")
FUSION_LINE = ("fusion_line", "fusion")
INNER, OUTER = ("inner", "ac3", *FUSION_LINE), ("outer", "ac1", "haz_edge", "outer_haz_edge", "haz")


def read_outline(table: Table, is_macrograph: bool) -> HazOutline:
    if len(table.frame) > MOST_POINTS:
        raise InputError(f"{table.source}: it has over {MOST_POINTS:,} points. Thin them out.")
    heights = table.quantity(("y", "height"), MILLIMETRES)[0]
    y_mm = table.numbers(heights)
    if across := table.find_quantity(("x",)):
        names, edges = _by_label(table, y_mm)
        require_no_near_miss(table, [heights, across[0], table.column(*LABEL)], ())
    else:
        names = [table.quantity(each, MILLIMETRES)[0] for each in (INNER, OUTER)]
        require_no_near_miss(table, [heights, *names], ())
        edges = [np.column_stack([table.numbers(name, allow_gaps=True), y_mm]) for name in names]
    if not is_macrograph and any("fusion" in folded(name) for name in names):
        raise InputError(
            f"{table.source}: it holds a fusion line, which is no edge of the soft zone. Use --traced macrograph."
        )
    if is_macrograph and any("ac3" in folded(name) for name in names):
        raise InputError(
            f"{table.source}: it holds Ac3, which a macrograph's HAZ does not start at. Use --traced soft-zone."
        )
    try:
        return outline_between(*edges)
    except InputError as error:
        raise InputError(f"{table.source}: {error}") from None


def _by_label(table: Table, y_mm: FloatArray) -> tuple[list[str], list[FloatArray]]:
    points = np.column_stack([table.numbers(table.quantity(("x",), MILLIMETRES)[0]), y_mm])
    column = table.find(*LABEL)
    if column is None:
        raise InputError(f"{table.source}: add a column 'edge' that says 'inner' or 'outer' for each point.")
    labels = [folded(str(cell)) for cell in table.frame[column]]
    is_inner, is_outer = (np.isin(labels, [*map(folded, names)]) for names in (INNER, OUTER))
    if not (is_inner | is_outer).all():
        raise InputError(f"{table.where(int((is_inner | is_outer).argmin()))}: '{column}' must say 'inner' or 'outer'.")
    return [*set(labels)], [points[is_inner], points[is_outer]]
