"""Weld a joint pass by pass."""

import math
from collections.abc import Sequence

import numpy as np

from fusionline.core.arrays import BoolArray, FloatArray, IntArray, midpoints
from fusionline.core.threads import one_blas_thread
from fusionline.materials.thermal import Thermal
from fusionline.physics.weld.beads import TOUCHING_MM, Bead
from fusionline.physics.weld.conduction import conduct
from fusionline.physics.weld.grid import PassGrid, pass_grid
from fusionline.physics.weld.joint import Joint
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.properties import enthalpy_table
from fusionline.physics.weld.section import Section
from fusionline.physics.weld.source import FITTED_SOURCE, BeadSource, pass_heating
from fusionline.physics.weld.weld import Cycles, Weld, WeldedPass

T85_FROM_C, T85_TO_C = 800.0, 500.0
BEAD_COARSENING = 0.7  # beads have no corners to resolve, and there are many of them
CONTACT_SPACING_MM, ON_WALL_MM = 0.2, 1e-3
TOE = 0.3  # of a cap bead's depth: where it is thinner, it is running out on its neighbour

Point = tuple[float, float]


@one_blas_thread()
def simulate_weld(
    procedure: Procedure,
    thermal: Thermal,
    *,
    refinement: float = 1,
    points_mm: Sequence[Point] = (),
    cool_to_C: float = T85_TO_C,
    source: BeadSource = FITTED_SOURCE,
) -> Weld:
    """Each pass starts from a uniform preheat or interpass temperature, and runs until all is below `cool_to_C`.

    `refinement` divides the cell size and the time step. Thermal cycles are recorded at `points_mm`.
    """
    table, joint, beads = enthalpy_table(thermal), procedure.joint, procedure.beads
    starts_C = [procedure.start_C(bead.planned.number) for bead in beads]
    above_start_C = max(starts_C) + 50  # nearer than that, cooling takes hours
    floor_C = min(max(cool_to_C, above_start_C), T85_TO_C, thermal.ac1_C.value - 50)
    refinement *= 1 if procedure.flat_levels_mm else BEAD_COARSENING

    grids, peaks_C, cycles = [], [], []
    for bead, start_C in zip(beads, starts_C, strict=True):
        grid = pass_grid(procedure, bead, thermal.ac1_C.value, refinement)
        heating = pass_heating(procedure, bead, grid, refinement, source)
        points = np.array([bead.centre_mm, *points_mm])
        probes, weights = _probes(grid, points)
        history = conduct(grid.cells(), table, heating, start_C, probes.ravel(), floor_C)
        points_C = (history.probes_C.reshape(-1, *probes.shape) * weights).sum(axis=2)
        time_s = heating.time_s[: len(points_C)]
        t85_s = _t85_s(time_s, points_C[:, 0])
        points_C[:, ~bead.after.holds(*points.T)] = np.nan
        grids.append(grid)
        peaks_C.append(history.peak_C)
        cycles.append(Cycles(time_s, points_C[:, 1:], t85_s))

    heated_mm = (_heated_width_mm(grid, peak_C >= floor_C) for grid, peak_C in zip(grids, peaks_C, strict=True))
    width_mm = max(1.1 * float(joint.wall_mm([0, joint.thickness_mm]).max()), *heated_mm)
    section = Section(beads[-1].after, joint.thickness_mm, table, width_mm, floor_C)
    passes: list[WeldedPass] = []
    # From the last back, since only its own pass or a later one can fuse a bead to its surroundings.
    for at in reversed(range(len(beads))):
        footprint = section.footprint(grids[at], peaks_C[at], starts_C[at])
        section.add(footprint)
        contact_mm = _must_melt_mm(joint, beads[at])
        arc_mm = beads[at].centre_mm[0], grids[at].arc_height_mm
        margins_mm = section.margins_mm(contact_mm, arc_mm, _fuses_at_C(procedure, beads[at], thermal))
        passes.insert(
            0,
            WeldedPass(
                beads[at], starts_C[at], cycles[at], footprint, float(margins_mm.min()), contact_mm[margins_mm < 0]
            ),
        )
    return Weld(procedure, thermal, section, tuple(passes))


def _fuses_at_C(procedure: Procedure, bead: Bead, thermal: Thermal) -> float:
    """Level layers of beads have square corners that real, crowned ones do not, so partial melting fuses those."""
    is_on_beads = bead.layer > 1 and not procedure.flat_levels_mm
    return (thermal.solidus_C if is_on_beads else thermal.liquidus_C).value


def _heated_width_mm(grid: PassGrid, is_hot: BoolArray) -> float:
    hot_columns = np.flatnonzero(is_hot.any(axis=0))
    if not len(hot_columns):
        return 1
    edges_mm = grid.x_edges_mm[max(hot_columns[0] - 2, 0) : hot_columns[-1] + 3]
    return float(np.abs(edges_mm).max())


def _must_melt_mm(joint: Joint, bead: Bead) -> FloatArray:
    """Points on what the bead lies on, inside the groove. A cap's toe, where melting ends, is not among them."""
    x_mm, y_mm = bead.surface_mm.T
    beyond_wall_mm = np.abs(x_mm) - joint.wall_mm(y_mm)
    is_touched = bead.covers & bead.on_metal
    must_melt = (
        is_touched
        & (beyond_wall_mm <= ON_WALL_MM)
        & (y_mm >= -TOUCHING_MM)
        & (y_mm <= joint.thickness_mm + TOUCHING_MM)
    )
    if bead.planned.role == "cap":
        must_melt &= (beyond_wall_mm >= -ON_WALL_MM) | (bead.depth_mm >= TOE * bead.depth_mm.max())
    if joint.groove == "none" or not must_melt.any():
        from_centre_mm = np.abs(x_mm - bead.centre_mm[0])
        must_melt = is_touched & (from_centre_mm <= max(bead.span_mm / 4, from_centre_mm[is_touched].min()))
    points_mm = bead.surface_mm[must_melt]
    steps = np.cumsum(np.hypot(*np.diff(points_mm, axis=0, prepend=points_mm[:1]).T)) // CONTACT_SPACING_MM
    is_kept = np.diff(steps, prepend=-1) > 0
    is_kept[-1] = True
    return np.asarray(points_mm[is_kept])


def _probes(grid: PassGrid, points_mm: FloatArray) -> tuple[IntArray, FloatArray]:
    """For each point, the four cells around it and their bilinear weights, leaving out empty cells."""

    def neighbours(position_mm: FloatArray, edges_mm: FloatArray) -> tuple[IntArray, FloatArray]:
        position = np.interp(position_mm, midpoints(edges_mm), np.arange(len(edges_mm) - 1))
        first = np.minimum(position.astype(int), len(edges_mm) - 3)
        return np.column_stack([first, first + 1]), np.column_stack([first + 1 - position, position - first])

    x_mm = np.abs(points_mm[:, 0]) if grid.share_of_section < 1 else points_mm[:, 0]
    columns, across = neighbours(x_mm, grid.x_edges_mm)
    rows, down = neighbours(points_mm[:, 1], grid.y_edges_mm)
    cells = (rows[:, :, None] * grid.filled.shape[1] + columns[:, None, :]).reshape(-1, 4)
    weights = ((down[:, :, None] * across[:, None, :]).reshape(-1, 4) + 1e-9) * grid.filled.ravel()[cells]
    return cells, weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)


def _t85_s(time_s: FloatArray, temperature_C: FloatArray) -> float:
    cooling = slice(int(temperature_C.argmax()), None)
    if temperature_C.max() < T85_FROM_C:
        return math.nan
    coolest_so_far = np.minimum.accumulate(temperature_C[cooling])
    start_s, end_s = np.interp([-T85_FROM_C, -T85_TO_C], -coolest_so_far, time_s[cooling])
    return float(end_s - start_s)
