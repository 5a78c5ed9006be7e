"""Peak temperatures of all passes on one fine grid, and the lines and zones read from them."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from contourpy import contour_generator
from scipy.ndimage import map_coordinates

from fusionline.core.arrays import BoolArray, FloatArray, IntArray, midpoints
from fusionline.core.errors import InputError
from fusionline.physics.weld.beads import Metal
from fusionline.physics.weld.conduction import EnthalpyTable
from fusionline.physics.weld.grid import PassGrid

SPACING_MM = 0.1
FEWEST_ROWS, MOST_COLUMNS = 100, 600  # through the plate, and on each side
LARGEST_MARGIN_MM = 5.0  # unmelted metal is sought no further off

Window = tuple[slice, slice]


@dataclass(frozen=True)
class Footprint:
    """One pass's peaks, in the part of the section where they matter. They are 0 where there was no metal."""

    window: Window
    potential_W_mm: FloatArray


class Section:
    """The highest temperature that each point has reached in the passes added so far.

    It is held as Kirchhoff's potential, which has no kink where the conductivity jumps.
    """

    def __init__(
        self, metal: Metal, thickness_mm: float, table: EnthalpyTable, width_mm: float, floor_C: float
    ) -> None:
        self.floor_C, self._table = floor_C, table
        columns = min(round(width_mm / SPACING_MM), MOST_COLUMNS)
        rows = max(round(thickness_mm / SPACING_MM), FEWEST_ROWS)
        row_mm = thickness_mm / rows
        rows_below = math.floor(-metal.bottom_mm.min() / row_mm + 1e-6)
        rows_above = math.floor((metal.top_mm.max() - thickness_mm) / row_mm + 1e-6)
        self.x_mm: FloatArray = np.asarray(np.arange(-columns, columns + 1) * (width_mm / columns), dtype=float)
        self.y_mm: FloatArray = np.asarray(row_mm * np.arange(-rows_below, rows + rows_above + 1), dtype=float)
        self.plate_rows = slice(rows_below, rows_below + rows + 1)
        self.is_metal = metal.holds(self.x_mm, self.y_mm[:, None])
        self._potential = np.zeros(self.is_metal.shape)

    @property
    def point_area_mm2(self) -> float:
        return float((self.x_mm[1] - self.x_mm[0]) * (self.y_mm[1] - self.y_mm[0]))

    @cached_property
    def peak_C(self) -> FloatArray:
        """By (row, column), once all passes are added. NaN below `floor_C`, where they stopped before the peak."""
        peak_C = self.temperature_C(self._potential)
        return np.where(peak_C >= self.floor_C, peak_C, np.nan)

    def temperature_C(self, potential_W_mm: FloatArray) -> FloatArray:
        return np.asarray(np.interp(potential_W_mm, self._table.potential_W_mm, self._table.temperature_C))

    def potential_W_mm(self, temperature_C: FloatArray | float) -> FloatArray:
        return np.asarray(np.interp(temperature_C, self._table.temperature_C, self._table.potential_W_mm))

    def reached(self, temperature_C: float) -> BoolArray:
        return np.asarray(self._potential >= self.potential_W_mm(temperature_C))

    def footprint(self, grid: PassGrid, peak_C: FloatArray, start_C: float) -> Footprint:
        is_hot = (peak_C >= self.floor_C) & (grid.filled > 0)
        if not is_hot.any():
            return Footprint(np.s_[0:0, 0:0], np.zeros((0, 0)))
        rows, y_cells = _around(np.flatnonzero(is_hot.any(axis=1)), grid.y_edges_mm)
        columns, x_cells = _around(np.flatnonzero(is_hot.any(axis=0)), grid.x_edges_mm)
        is_half = grid.share_of_section < 1
        window = self.window((-columns[1], columns[1]) if is_half else columns, rows)
        x_mm, y_mm = self.x_mm[window[1]], self.y_mm[window[0]]
        down = _linear_weights(y_mm, midpoints(grid.y_edges_mm)[y_cells])
        across = _linear_weights(np.abs(x_mm) if is_half else x_mm, midpoints(grid.x_edges_mm)[x_cells]).T

        # The inverse of the peak's rise is nearly linear in distance (Adams, 1958), so
        # interpolating it places an isotherm much more finely than a cell.
        start, filled = self.potential_W_mm(start_C), grid.filled[y_cells, x_cells]
        inverse = 1 / np.maximum(self.potential_W_mm(peak_C[y_cells, x_cells]) - start, 1e-3)
        potential = start + (down @ filled @ across) / (down @ (filled * inverse) @ across + 1e-30)
        return Footprint(window, potential * grid.metal.holds(x_mm, y_mm[:, None]))

    def window(self, x_span_mm: tuple[float, float], y_span_mm: tuple[float, float]) -> Window:
        rows, columns = (
            slice(int(np.searchsorted(along, low - 1e-9)), int(np.searchsorted(along, high + 1e-9)))
            for along, (low, high) in ((self.y_mm, y_span_mm), (self.x_mm, x_span_mm))
        )
        return rows, columns

    def add(self, footprint: Footprint) -> None:
        np.maximum(self._potential[footprint.window], footprint.potential_W_mm, out=self._potential[footprint.window])

    def isotherm(self, temperature_C: float, window: Window = np.s_[:, :]) -> list[FloatArray]:
        """The lines on which the peak was `temperature_C`, each as rows of (x, y)."""
        potential = np.ma.array(self._potential[window], mask=~self.is_metal[window])
        generator = contour_generator(self.x_mm[window[1]], self.y_mm[window[0]], potential)
        return cast(list[FloatArray], generator.lines(float(self.potential_W_mm(temperature_C))))

    def extent_mm(self, temperature_C: float, side: int = 1) -> FloatArray:
        """In each row of the plate, how far `temperature_C` reached to the right (1) or the left (−1), or 0."""
        level, centre = self.potential_W_mm(temperature_C), len(self.x_mm) // 2
        potential, x_mm = self._potential[self.plate_rows, centre::side], self.x_mm[centre:]
        hot = potential >= level
        if hot[:, -1].any():
            raise InputError("the HAZ reaches the model's edge. Lower the heat input for so thin a plate.")
        rows = np.flatnonzero(hot.any(axis=1))
        last = len(x_mm) - 1 - hot[rows, ::-1].argmax(axis=1)
        inside, outside = potential[rows, last], potential[rows, last + 1]
        extent = np.zeros(len(potential))
        extent[rows] = x_mm[last] + x_mm[1] * (inside - level) / (inside - outside)
        return extent

    def margins_mm(self, points_mm: FloatArray, arc_mm: tuple[float, float], melting_C: float) -> FloatArray:
        """The distance from each point to unmelted metal; for one that did not melt, minus that to melted metal."""
        every_mm = np.vstack([points_mm, arc_mm])
        low, high = every_mm.min(axis=0) - LARGEST_MARGIN_MM, every_mm.max(axis=0) + LARGEST_MARGIN_MM
        window = self.window((low[0], high[0]), (low[1], high[1]))
        x, y = points_mm.T
        rows_mm, columns_mm = self.y_mm[window[0]], self.x_mm[window[1]]
        places = [np.interp(y, rows_mm, np.arange(len(rows_mm))), np.interp(x, columns_mm, np.arange(len(columns_mm)))]
        potential = map_coordinates(self._potential[window], places, order=1)
        metal = map_coordinates(self.is_metal[window].astype(float), places, order=1)
        is_melted = potential >= metal * self.potential_W_mm(melting_C)
        # A pool that has shrunk to nothing is a point under the arc.
        furthest_mm = np.where(is_melted, LARGEST_MARGIN_MM, np.hypot(*(points_mm - arc_mm).T))
        distances_mm = [furthest_mm, *(_distance_mm(x, y, line) for line in self.isotherm(melting_C, window))]
        return np.asarray(np.where(is_melted, 1, -1) * np.min(distances_mm, axis=0))


def _around(hot: IntArray, edges_mm: FloatArray) -> tuple[tuple[float, float], slice]:
    """The span of the hot cells and their neighbours, and the cells needed to interpolate in it."""
    first, last = hot[[0, -1]]
    span_mm = edges_mm[max(first - 1, 0)], edges_mm[min(last + 2, len(edges_mm) - 1)]
    return span_mm, slice(max(first - 2, 0), last + 3)


def _linear_weights(at: FloatArray, centres: FloatArray) -> FloatArray:
    position = np.interp(at, centres, np.arange(len(centres)))
    return np.asarray(np.maximum(1 - np.abs(position[:, None] - np.arange(len(centres))), 0))


def _distance_mm(x: FloatArray, y: FloatArray, line: FloatArray) -> FloatArray:
    """From each point to a polyline."""
    run, rise = np.diff(line, axis=0).T
    dx, dy = x[:, None] - line[:-1, 0], y[:, None] - line[:-1, 1]
    along = np.clip((dx * run + dy * rise) / (run**2 + rise**2 + 1e-30), 0, 1)
    return np.asarray(np.sqrt(((dx - along * run) ** 2 + (dy - along * rise) ** 2).min(axis=1)))
