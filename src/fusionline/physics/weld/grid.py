"""One pass's grid: fine around its arc and coarse far away, so a pass costs the same in any plate.

The metal's surface cuts through the cells, so the results follow the inputs smoothly.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from fusionline.core.arrays import FloatArray, midpoints, spaced_by_size
from fusionline.physics.weld.beads import Bead, Metal
from fusionline.physics.weld.conduction import Cells
from fusionline.physics.weld.joint import Joint
from fusionline.physics.weld.procedure import Procedure

HALF_PLATE_WIDTH_MM = 1000.0  # no pass's heat gets this far while it matters
HEAT_TO_AC1_J_MM3_K = 5.5e-3  # only sizes the grid
STRIPS = 6  # in a column, to measure how much of each cell is metal
SLIVER = 0.02  # a cell with less metal than this is empty


@dataclass(frozen=True)
class PassGrid:
    joint: Joint
    metal: Metal
    x_edges_mm: FloatArray
    y_edges_mm: FloatArray
    arc_height_mm: float

    @property
    def share_of_section(self) -> float:
        """A symmetric pass is solved on one half."""
        return 0.5 if self.x_edges_mm[0] == 0 else 1

    @property
    def cell_areas_mm2(self) -> FloatArray:
        return np.outer(np.diff(self.y_edges_mm), np.diff(self.x_edges_mm))

    @cached_property
    def filled(self) -> FloatArray:
        return self.filled_by(self.metal)

    def filled_by(self, metal: Metal) -> FloatArray:
        """The share of each cell that is metal, by (row, column)."""
        filled = self._heights(*metal.span_at(self._strips_mm.ravel())).reshape(-1, *self._strips_mm.shape).mean(axis=1)
        return np.where(filled > SLIVER, filled, 0)

    @cached_property
    def _strips_mm(self) -> FloatArray:
        return np.asarray(self.x_edges_mm[:-1] + np.outer((np.arange(STRIPS) + 0.5) / STRIPS, np.diff(self.x_edges_mm)))

    def _heights(self, bottom_mm: FloatArray, top_mm: FloatArray) -> FloatArray:
        """The share of each row that lies between a bottom and a top."""
        below, above = self.y_edges_mm[:-1, None], self.y_edges_mm[1:, None]
        return np.asarray(np.maximum(np.minimum(top_mm, above) - np.maximum(bottom_mm, below), 0) / (above - below))

    def cells(self) -> Cells:
        x_mm, y_mm, filled = self.x_edges_mm, self.y_edges_mm, self.filled
        widths_mm, heights_mm = np.diff(x_mm), np.diff(y_mm)[:, None]
        bottom_mm, top_mm = self.metal.span_at(self._strips_mm)
        inner_mm = y_mm[1:-1, None, None]
        open_across = self._heights(*self.metal.span_at(x_mm[1:-1]))
        open_upwards = ((bottom_mm < inner_mm) & (inner_mm < top_mm)).mean(axis=1)
        # A face conducts no more than twice its cell's share of metal, or a sliver would need very short time steps.
        open_across = np.minimum(open_across, 2 * np.minimum(filled[:, :-1], filled[:, 1:]))
        open_upwards = np.minimum(open_upwards, 2 * np.minimum(filled[:-1], filled[1:]))

        x_conductance, y_conductance = np.zeros((2, *filled.shape))
        x_conductance[:, :-1] = open_across * heights_mm / np.diff(midpoints(x_mm))
        y_conductance[:-1] = open_upwards * widths_mm / np.diff(midpoints(y_mm))[:, None]

        # The surface in a cell closes the polygon of its open faces.
        sideways = np.pad(open_across, ((0, 0), (1, 1)), mode="edge")
        upwards = np.pad(open_upwards, ((1, 1), (0, 0)))
        exposed_mm = np.hypot(np.diff(sideways, axis=1) * heights_mm, np.diff(upwards, axis=0) * widths_mm)
        exposed_mm *= np.minimum(2 * filled, 1)

        # In a pipe, each row is a ring.
        ring, face = (
            self.joint.radius_mm(y)[:, None] / self.joint.radius_mm(self.arc_height_mm)
            for y in (midpoints(y_mm), y_mm[1:])
        )
        return Cells(filled * self.cell_areas_mm2 * ring, x_conductance * ring, y_conductance * face, exposed_mm * ring)


def reach_mm(joint: Joint, net_heat_J_mm: float, rise_K: float) -> float:
    """Roughly how far from the arc the metal warms by `rise_K`: the larger of Rosenthal's two limits."""
    heated_mm2 = net_heat_J_mm / (HEAT_TO_AC1_J_MM3_K * max(rise_K, 100))
    thin = heated_mm2 / (math.sqrt(2 * math.pi * math.e) * joint.thickness_mm)
    thick = math.sqrt(2 * heated_mm2 / (math.pi * math.e))
    return max(thin, thick)


def pass_grid(procedure: Procedure, bead: Bead, ac1_C: float, refinement: float) -> PassGrid:
    joint, arc = procedure.joint, bead.planned.arc
    reach = reach_mm(joint, arc.net_heat_J_mm, ac1_C - procedure.start_C(bead.planned.number))
    cell_mm = min(0.13 * math.sqrt(reach), joint.thickness_mm / 6) / refinement
    growth = 0.25 / refinement
    x_centre_mm, y_centre_mm = bead.centre_mm
    # An edge on a flat layer's wall and on its top leaves a square groove with whole cells.
    if procedure.flat_levels_mm:
        wall_mm = bead.span_mm / 2
        arc_height_mm = procedure.flat_levels_mm[bead.layer - 1]
        fine_x_mm = math.hypot(reach, wall_mm) + 0.3 * reach
        fine_y_mm = 1.2 * max(reach, arc.settings.source_depth_mm or 2 * (arc_height_mm - y_centre_mm))
        levels_mm = np.unique([0, arc_height_mm, joint.thickness_mm])
    else:
        wall_mm = 0
        arc_height_mm = y_centre_mm
        fine_x_mm = 1.1 * math.hypot(reach, bead.span_mm / 2)
        fine_y_mm = 1.1 * reach
        levels_mm = np.array([0, joint.thickness_mm])

    # Where heat spreads far in a thin plate, the field is smooth along x.
    x_cell_mm = max(cell_mm, 0.04 * reach / refinement)
    bead_cells = round(wall_mm / x_cell_mm)
    x = np.concatenate([[wall_mm if bead_cells else 0], fine_x_mm + np.geomspace(0.01, HALF_PLATE_WIDTH_MM, 150)])
    plate_edges = spaced_by_size(x, x_cell_mm + growth * np.maximum(x - fine_x_mm, 0))
    x_edges = np.concatenate([np.linspace(0, wall_mm, bead_cells, endpoint=False), plate_edges])
    if not (bead.before.is_symmetric and bead.after.is_symmetric):
        x_edges = x_centre_mm + np.concatenate([-x_edges[:0:-1], x_edges])

    def row_heights_mm(y: FloatArray) -> FloatArray:
        return np.asarray(cell_mm + growth * np.maximum(np.abs(y - arc_height_mm) - fine_y_mm, 0))

    between = (np.linspace(bottom, top, 100) for bottom, top in pairwise(levels_mm))
    y_edges = np.unique(np.concatenate([spaced_by_size(y, row_heights_mm(y)) for y in between]))
    below_mm, above_mm = np.diff(y_edges)[[0, -1]]
    rows_below = math.ceil(-bead.after.bottom_mm.min() / below_mm - SLIVER)
    rows_above = math.ceil((bead.after.top_mm.max() - joint.thickness_mm) / above_mm - SLIVER)
    y_edges = np.concatenate(
        [below_mm * np.arange(-rows_below, 0), y_edges, joint.thickness_mm + above_mm * np.arange(1, rows_above + 1)]
    )
    return PassGrid(joint, bead.after, x_edges, y_edges, arc_height_mm)
