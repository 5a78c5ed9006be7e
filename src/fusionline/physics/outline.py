"""The outline of the HAZ's soft zone, which joins the weld to the creep model, and its shape factors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError

THICKNESS_RANGE_MM = (1.0, 60.0)
NARROWEST_MM = 0.02
FURTHEST_MM, WIDEST_MM = 500.0, 60.0
SHORTEST_JUMP_MM, FLATTEST_SLOPE, FOLD_HEIGHT_MM = 0.25, 2.0, 0.5
SHAPE_SAMPLES = 100  # the paper's m


@dataclass(frozen=True, init=False, eq=False)
class HazOutline:
    """The soft zone's two edges, as distances from the weld centre line at heights through the plate.

    The points may come in any order and spacing. Heights are kept from the lowest one.
    """

    y_mm: FloatArray
    inner_mm: FloatArray
    outer_mm: FloatArray

    def __init__(self, y_mm: ArrayLike, inner_mm: ArrayLike, outer_mm: ArrayLike) -> None:
        columns = [np.asarray(column, dtype=float) for column in (y_mm, inner_mm, outer_mm)]
        if any(column.ndim != 1 or column.shape != columns[0].shape for column in columns):
            raise InputError("an outline needs y_mm, inner_mm and outer_mm as lists of equal length.")
        for edge in columns[1:]:
            refuse_doubling_back(columns[0], edge)
        y, inner, outer = np.unique(np.column_stack(columns), axis=0).T.copy()
        _check(y, inner, outer)
        for name, column in (("y_mm", y - y[0]), ("inner_mm", inner), ("outer_mm", outer)):
            column.flags.writeable = False
            object.__setattr__(self, name, column)

    @property
    def thickness_mm(self) -> float:
        return float(self.y_mm[-1])

    def edges_at(self, y_mm: FloatArray) -> tuple[FloatArray, FloatArray]:
        return np.interp(y_mm, self.y_mm, self.inner_mm), np.interp(y_mm, self.y_mm, self.outer_mm)


def _check(y: FloatArray, inner: FloatArray, outer: FloatArray) -> None:
    if len(y) < 2 or not np.isfinite([y, inner, outer]).all():
        raise InputError("an outline needs two or more points, each with finite y_mm, inner_mm and outer_mm.")
    thinnest, thickest = THICKNESS_RANGE_MM
    if not thinnest - 1e-9 <= y[-1] - y[0] <= thickest + 1e-9:
        raise InputError(
            f"the outline spans {y[-1] - y[0]:g} mm of thickness, outside {thinnest:g} to {thickest:g} mm. "
            "Trace it from face to face, in millimetres."
        )
    for wrong, problem in (
        (np.diff(y, append=np.inf) == 0, "folds back: an edge has two positions"),
        (inner <= 0, "reaches the weld centre line, so the two sides' soft zones join"),
        (outer < inner, "has its outer edge inside its inner edge"),
        (outer > FURTHEST_MM, f"lies over {FURTHEST_MM:g} mm from the weld centre line"),
        (outer - inner > WIDEST_MM, f"is over {WIDEST_MM:g} mm wide"),
        (outer - inner < NARROWEST_MM, f"pinches off to under {NARROWEST_MM} mm"),
    ):
        if wrong.any():
            raise InputError(f"the soft zone {problem} at y = {y[wrong][0]:.3g} mm.")
    refuse_folds(y, inner)
    refuse_folds(y, outer)


def refuse_doubling_back(y_mm: FloatArray, x_mm: FloatArray) -> None:
    """Points that make a shorter path as given than sorted by height were given in order, along a fold."""
    if len(y_mm) < 3 or not np.isfinite([y_mm, x_mm]).all():
        return
    rising_mm = y_mm if y_mm[-1] > y_mm[0] else -y_mm
    setback_mm, order = np.maximum.accumulate(rising_mm) - rising_mm, np.argsort(rising_mm, kind="stable")
    given_mm, sorted_mm = (np.hypot(np.diff(y_mm[rows]), np.diff(x_mm[rows])).sum() for rows in (slice(None), order))
    if setback_mm.max() > SHORTEST_JUMP_MM and given_mm < sorted_mm:
        raise _folded_near(y_mm[setback_mm.argmax()])


def _folded_near(y_mm: float) -> InputError:
    return InputError(
        f"an edge folds back near y = {y_mm:.3g} mm. The creep model needs each edge to have one position at each "
        "height."
    )


def refuse_folds(y_mm: FloatArray, x_mm: FloatArray) -> None:
    """Sorted by height, the points of an edge that folds back jump to and fro between its branches."""
    run = np.diff(x_mm)
    jumps = np.flatnonzero(np.abs(run) > np.maximum(SHORTEST_JUMP_MM, FLATTEST_SLOPE * np.diff(y_mm)))
    turns = (run[jumps[1:]] * run[jumps[:-1]] < 0) & (np.diff(y_mm[jumps]) < FOLD_HEIGHT_MM)
    if (zigzag := turns[1:] & turns[:-1]).any():
        raise _folded_near(y_mm[jumps[zigzag.argmax() + 1]])


@dataclass(frozen=True)
class ShapeFactors:
    """The paper's seven shape factors, in its order."""

    soft_zone_max_angle: float  # 0 where an edge lies at 45° to the load, 1 where it is upright
    soft_zone_inclination_mm: float
    soft_zone_width_sd_mm: float
    soft_zone_surface_width_mm: float
    soft_zone_length_mm: float
    soft_zone_max_width_mm: float
    soft_zone_mean_width_mm: float


def shape_factors(outline: HazOutline) -> ShapeFactors:
    y, step = np.linspace(0, outline.thickness_mm, SHAPE_SAMPLES, retstep=True)
    edges = np.array(outline.edges_at(y))
    width, middle, run = edges[1] - edges[0], edges.mean(axis=0), np.diff(edges)
    angle_to_load = np.arctan2(step, np.abs(run))
    lengths = np.hypot(step, run).sum(axis=1)
    return ShapeFactors(
        soft_zone_max_angle=float(np.abs(np.sin(2 * (np.pi / 4 - angle_to_load))).max()),
        soft_zone_inclination_mm=float(abs(middle[-1] - middle[0])),
        soft_zone_width_sd_mm=float(width.std()),
        soft_zone_surface_width_mm=float(max(width[0], width[-1])),
        soft_zone_length_mm=float(np.sqrt(np.mean(lengths**2))),
        soft_zone_max_width_mm=float(width.max()),
        soft_zone_mean_width_mm=float(width.mean()),
    )
