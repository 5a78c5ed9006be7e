"""Where and when a pass's heat enters the section.

It is a sum of Goldak's double ellipsoids (Metall. Trans. B 15 (1984) 299) that pass through the section together,
and for a consumable electrode the heat that its molten filler brings into the bead.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import erf

from fusionline.core.arrays import FloatArray, midpoints
from fusionline.physics.weld.arc import DIFFUSIVITY_MM2_S, MOLTEN_FILLER_J_MM3, MOST_HEAT_IN_FILLER, Arc
from fusionline.physics.weld.beads import Bead
from fusionline.physics.weld.conduction import Heating
from fusionline.physics.weld.grid import PassGrid
from fusionline.physics.weld.procedure import Procedure

FRONT_SHARE, REAR_SHARE = 0.6, 1.4  # Goldak's fractions. The lengths have the same ratio, so the halves meet smoothly.
CUT_OFF = 1.5  # semi-axes from the centre; 0.02 % of the heat lies beyond, and is scaled back in
STEPS_UNDER_ARC = 30
STEP_GROWTH = 0.1
LONGEST_COOLING_S = 1e5

# Assumed, for a flat layer.
FLAT_FRONT_LENGTH_MM = 3.0
NARROWEST_SOURCE_MM = 2.0  # no narrower than an ordinary arc
# Assumed, for a bead. The first four are semi-axes, in widths of the bead.
REACH = 0.8  # of the arc and the pool, along the surface
SKIN = 0.07  # how deep the pool's flow carries heat into that surface
DIG_WIDTH = 0.3
WARMING_REACH = 2.0
AIM = 2.0  # how far the finger moves towards a wall, over how far the wall draws the heat along the surface
LONGEST_ALONG_ROOT = 0.27  # a root's thin edges lose more of their heat along the weld
TOWARDS_BOTTOM = 0.7  # of the way from the bead's middle
ARC_ENTERS_MM = 2.0  # a narrower gap gets less of the heat
CLOSED_GAP_MM = 1.0  # and the arc cannot be aimed into one narrower than this
SLAG_OVER_STEEL_HEAT = 1.7  # to melt the same mass
DIG_CURRENT_A = 300.0
STRONGEST_FITTED = 1.3  # a stronger arc than was measured digs deeper, but with no more of its heat
USUAL_SPEED_MM_S = 5.0
# In diffusion lengths. These two are a compromise: with more, ordinary GTAW would not fuse, and with less, a slow
# arc would melt far wider than in Rosenthal's 3-D solution.
ALONG_THE_WELD = 0.4
LONGEST_ALONG = 0.18  # in bead widths: however slow the arc, it is no longer than its pool


@dataclass(frozen=True)
class BeadSource:
    """What is fitted to beads on plate, by `python -m benchmarks beads`."""

    front_length: float  # in widths of the bead, at `USUAL_SPEED_MM_S`
    dig_share: float  # of the pool's heat, at `DIG_CURRENT_A`
    dig_depth_mm: float  # at that current


FITTED_SOURCE = BeadSource(front_length=0.17, dig_share=0.67, dig_depth_mm=2.57)


@dataclass(frozen=True)
class Ellipsoids:
    """Side by side, with one size."""

    centres_mm: FloatArray  # rows of (x, y)
    weights: FloatArray
    half_width_mm: float
    depth_mm: float

    def shares(self, grid: PassGrid) -> FloatArray:
        """Integrated exactly over each cell, and scaled to the metal present, so the heat is exact on any grid."""
        across = np.diff(_integral((grid.x_edges_mm - self.centres_mm[:, :1]) / self.half_width_mm))
        down = np.diff(_integral((grid.y_edges_mm - self.centres_mm[:, 1:]) / self.depth_mm))
        heat = (down.T * self.weights) @ across * grid.filled
        return np.asarray(heat / heat.sum())


def pass_heating(procedure: Procedure, bead: Bead, grid: PassGrid, refinement: float, source: BeadSource) -> Heating:
    arc = bead.planned.arc
    deposit = np.maximum(grid.filled - grid.filled_by(bead.before), 0) * grid.cell_areas_mm2
    in_filler = 0.0
    if arc.process.is_consumable and deposit.any():
        in_filler = min(bead.planned.area_mm2 * MOLTEN_FILLER_J_MM3 / arc.net_heat_J_mm, MOST_HEAT_IN_FILLER)
    if procedure.flat_levels_mm:
        share = (1 - in_filler) * _layer_ellipsoid(bead).shares(grid)
        front_mm = FLAT_FRONT_LENGTH_MM
    else:
        in_slag = min(in_filler * arc.process.slag_per_deposit * SLAG_OVER_STEEL_HEAT, (1 - in_filler) / 2)
        in_pool = (1 - in_filler - in_slag) * arc.process.focus * min(arc.shortness, 1) ** 2
        share = in_pool * _arc_shares(procedure, bead, grid, source)
        share += (1 - in_filler - in_pool) * _around(bead).shares(grid)
        front_mm = _front_length_mm(arc, source, is_root=bead.layer == 1 and procedure.joint.groove != "none")
    if in_filler:
        share += in_filler * deposit / deposit.sum()

    time_s, delivered = _passing(front_mm * arc.settings.source_length_factor, arc.speed_mm_s, refinement)
    return Heating(share, time_s, delivered * arc.net_heat_J_mm * grid.share_of_section)


def _arc_shares(procedure: Procedure, bead: Bead, grid: PassGrid, source: BeadSource) -> FloatArray:
    odds = source.dig_share / (1 - source.dig_share) * min(_force(bead.planned.arc), STRONGEST_FITTED) ** 2
    digging = odds / (1 + odds)
    aim_mm = _aim_mm(procedure, bead)
    on_surface = _along_surface(procedure, bead, aim_mm)
    finger = _finger(bead, source, aim_mm, on_surface)
    return (1 - digging) * (on_surface or finger).shares(grid) + digging * finger.shares(grid)


def _aim_mm(procedure: Procedure, bead: Bead) -> tuple[float, float]:
    """The arc burns at the pool's front, where it plays on the bottom of the space that the bead will fill."""
    heights_mm = bead.surface_mm[bead.covers & bead.on_metal, 1]
    if bead.layer == 1:
        heights_mm = heights_mm[2 * procedure.joint.wall_mm(heights_mm) >= CLOSED_GAP_MM]
    x_mm, y_mm = bead.centre_mm
    if not len(heights_mm):
        return x_mm, y_mm
    bottom_mm = heights_mm.max() if bead.is_second_side else heights_mm.min()
    return x_mm, float(y_mm + TOWARDS_BOTTOM * (bottom_mm - y_mm))


def _front_length_mm(arc: Arc, source: BeadSource, is_root: bool) -> float:
    """A fast pool is long. So in effect is a slow arc, whose heat also runs along the weld, out of the section."""
    width_mm = arc.width_mm / arc.settings.source_width_factor
    pool_mm = source.front_length * width_mm * math.sqrt(arc.speed_mm_s / USUAL_SPEED_MM_S)
    along_mm = min(
        ALONG_THE_WELD * DIFFUSIVITY_MM2_S / arc.speed_mm_s,
        (LONGEST_ALONG_ROOT if is_root else LONGEST_ALONG) * width_mm,
    )
    return math.hypot(pool_mm, along_mm)


def _force(arc: Arc) -> float:
    """How hard the arc digs: 1 at `DIG_CURRENT_A` and the usual voltage."""
    return arc.current_A / DIG_CURRENT_A * arc.shortness


def _around(bead: Bead) -> Ellipsoids:
    """Heat that warms the joint but melts none of it: what slag gives up late, and what a long arc radiates."""
    size_mm = WARMING_REACH * bead.planned.arc.width_mm
    return Ellipsoids(np.array([bead.centre_mm]), np.ones(1), size_mm, size_mm)


def _layer_ellipsoid(bead: Bead) -> Ellipsoids:
    """On top of a flat layer. The bead spans the groove, so by default the arc (or its weave) does too."""
    settings = bead.planned.arc.settings
    half_width_mm = settings.source_half_width_mm or max(NARROWEST_SOURCE_MM, 0.75 * bead.span_mm)
    top_mm = float(bead.after.top_mm.min())
    depth_mm = settings.source_depth_mm or 2 * (top_mm - bead.centre_mm[1])
    return Ellipsoids(
        np.array([[0, top_mm]]),
        np.ones(1),
        half_width_mm * settings.source_width_factor,
        depth_mm * settings.source_depth_factor,
    )


def _along_surface(procedure: Procedure, bead: Bead, aim_mm: tuple[float, float]) -> Ellipsoids | None:
    """The pool's flow takes heat to whatever it lies on: the floor, a wall, or the bead beside it."""
    width_mm, joint = bead.planned.arc.width_mm, procedure.joint
    points_mm = midpoints(bead.surface_mm)
    lengths_mm = np.hypot(*np.diff(bead.surface_mm, axis=0).T) * (bead.on_metal[1:] & bead.on_metal[:-1])
    distances = ((points_mm - aim_mm) ** 2).sum(axis=1) / (REACH * width_mm) ** 2
    weights = lengths_mm * np.exp(-3 * distances)
    if bead.layer == 1:
        is_wall = (points_mm[:, 1] > 0) & (points_mm[:, 1] < joint.thickness_mm)
        weights[is_wall] *= np.minimum(2 * joint.wall_mm(points_mm[is_wall, 1]) / ARC_ENTERS_MM, 1)
    if not weights.any():
        return None

    # Ellipsoids much closer together than their size are as good as a continuous line of them.
    skin_mm = SKIN * width_mm
    kept = weights > 1e-4 * weights.max()
    group = np.unique(np.cumsum(lengths_mm[kept]) // (skin_mm / 2), return_inverse=True)[1]
    totals = np.bincount(group, weights[kept]).astype(float)
    centres_mm = np.column_stack([np.bincount(group, weights[kept] * each) / totals for each in points_mm[kept].T])
    return Ellipsoids(centres_mm, totals, skin_mm, skin_mm)


def _finger(bead: Bead, source: BeadSource, aim_mm: tuple[float, float], on_surface: Ellipsoids | None) -> Ellipsoids:
    """A strong arc's pressure and its drops dig under the bead. Beside a wall, the welder aims it at the corner."""
    arc = bead.planned.arc
    depth_mm = arc.settings.source_depth_mm or source.dig_depth_mm * _force(arc)
    depth_mm *= arc.settings.source_depth_factor
    x_mm, y_mm = aim_mm
    if on_surface:
        x_mm += AIM * (np.average(on_surface.centres_mm[:, 0], weights=on_surface.weights) - x_mm)
    downwards = 1 if bead.is_second_side else -1
    centre_mm = np.array([[x_mm, y_mm + downwards * depth_mm / 2]])
    return Ellipsoids(centre_mm, np.ones(1), DIG_WIDTH * arc.width_mm, depth_mm)


def _passing(front_mm: float, speed_mm_s: float, refinement: float) -> tuple[FloatArray, FloatArray]:
    """Times, and the share of the heat that has arrived by each."""
    rear_mm = front_mm * REAR_SHARE / FRONT_SHARE
    time_s = _times_s(CUT_OFF * (front_mm + rear_mm) / speed_mm_s, refinement)
    behind_mm = time_s * speed_mm_s - CUT_OFF * front_mm
    passed = FRONT_SHARE * _integral(np.clip(behind_mm / front_mm, -CUT_OFF, 0))
    passed += REAR_SHARE * _integral(np.clip(behind_mm / rear_mm, 0, CUT_OFF))
    return time_s, (passed - passed[0]) / (passed[-1] - passed[0])


def _integral(semi_axes: FloatArray) -> FloatArray:
    """Proportional to the integral of exp(−3 s²) from 0."""
    return np.asarray(erf(math.sqrt(3) * semi_axes))


def _times_s(under_arc_s: float, refinement: float) -> FloatArray:
    """Equal steps under the arc, then steps that grow as the cooling slows."""
    heating_s = np.linspace(0, under_arc_s, round(STEPS_UNDER_ARC * refinement) + 1)
    growth = STEP_GROWTH / refinement
    count = math.ceil(math.log1p(growth * LONGEST_COOLING_S / heating_s[1]) / math.log1p(growth))
    cooling_s = under_arc_s + np.cumsum(heating_s[1] * (1 + growth) ** np.arange(1, count + 1))
    return np.concatenate([heating_s, cooling_s])
