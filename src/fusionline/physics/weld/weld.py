"""A finished weld, and what a macrograph would measure on it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.core.errors import InputError
from fusionline.materials.thermal import Thermal
from fusionline.physics.outline import HazOutline
from fusionline.physics.weld.beads import Bead
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.section import Footprint, Section

SIDES = (1, -1)  # right and left
FLATTEST_EDGE = 4.0  # run over rise; a flatter piece of the soft zone's edge, or a fold, is filled in to this slope


@dataclass(frozen=True)
class Cycles:
    """Temperatures during one pass, from the moment that the arc's front arrives."""

    time_s: FloatArray
    points_C: FloatArray  # (time, point); NaN for a point in the groove that is not yet filled
    t85_s: float  # in the middle of the new bead; NaN if it never reached 800 °C


@dataclass(frozen=True)
class WeldedPass:
    bead: Bead
    start_C: float
    cycles: Cycles
    footprint: Footprint
    fusion_margin_mm: float
    unfused_mm: FloatArray  # rows of (x, y) on what it lies on


@dataclass(frozen=True)
class Weld:
    procedure: Procedure
    thermal: Thermal
    section: Section
    passes: tuple[WeldedPass, ...]

    @property
    def fusion_margin_mm(self) -> float:
        return min(each.fusion_margin_mm for each in self.passes)

    @property
    def plate_y_mm(self) -> FloatArray:
        """The heights of the section's rows from face to face."""
        return self.section.y_mm[self.section.plate_rows]

    @property
    def sides(self) -> tuple[int, ...]:
        """Those that differ."""
        return SIDES[:1] if all(each.bead.after.is_symmetric for each in self.passes) else SIDES

    def fusion_line_mm(self, side: int = 1) -> FloatArray:
        """Its distance from the centre line in each row of the plate; 0 where nothing melted."""
        return self.section.extent_mm(self.thermal.liquidus_C.value, side)

    @cached_property
    def _melted_widths_mm(self) -> FloatArray:
        return self.fusion_line_mm(1) + self.fusion_line_mm(-1)

    @cached_property
    def is_parent(self) -> BoolArray:
        """The points of the section that were plate before welding."""
        return self.passes[0].bead.before.holds(self.section.x_mm, self.section.y_mm[:, None])

    @cached_property
    def is_melted(self) -> BoolArray:
        return self.section.reached(self.thermal.liquidus_C.value)

    @property
    def cap_width_mm(self) -> float:
        """From toe to toe, on the face that was welded first."""
        metal = self.passes[-1].bead.after
        proud_mm = metal.x_mm[metal.top_mm > self.procedure.joint.thickness_mm]
        return max(float(self._melted_widths_mm[-1]), float(np.ptp(proud_mm)) if len(proud_mm) else 0)

    @property
    def root_width_mm(self) -> float:
        """What melted on the underside; in a double-V, before the joint was turned over."""
        if self.procedure.joint.groove != "double-V":
            return float(self._melted_widths_mm[0])
        section, widest_mm = self.section, 0.0
        melting = section.potential_W_mm(self.thermal.liquidus_C.value)
        for each in self.passes:
            potential = each.footprint.potential_W_mm
            if potential.size and not each.bead.is_second_side:
                x_mm, y_mm = section.x_mm[each.footprint.window[1]], section.y_mm[each.footprint.window[0]]
                lowest = (potential > 0).argmax(axis=0)
                is_underside = y_mm[lowest] < each.bead.after.span_at(x_mm)[0] + 1.5 * (
                    section.y_mm[1] - section.y_mm[0]
                )
                open_mm = x_mm[is_underside & (potential[lowest, np.arange(len(x_mm))] >= melting)]
                widest_mm = max(widest_mm, float(np.ptp(open_mm)) if len(open_mm) else 0)
        return widest_mm

    @property
    def penetration_mm(self) -> float:
        """How deep the weld is fused below the top face."""
        lines = self.section.isotherm(self.thermal.liquidus_C.value)
        thickness_mm = self.procedure.joint.thickness_mm
        melted_rows = np.flatnonzero(self.is_melted[self.section.plate_rows].any(axis=1))
        if not lines or not len(melted_rows):
            return 0.0
        # Where two sides do not meet, it is the first side's.
        breaks = np.flatnonzero(np.diff(melted_rows) > 1)
        deepest_mm = self.plate_y_mm[melted_rows[breaks[-1] + 1 if len(breaks) else 0]]
        row_mm = self.plate_y_mm[1]
        tips_mm = [y for line in lines for y in line[:, 1] if deepest_mm - row_mm <= y <= deepest_mm]
        return float(thickness_mm - max(min(tips_mm, default=deepest_mm), 0))

    @property
    def melted_parent_mm2(self) -> float:
        counts = (self.is_melted & self.is_parent)[self.section.plate_rows].sum(axis=1)
        return float(np.trapezoid(counts)) * self.section.point_area_mm2

    @property
    def reinforcement_mm(self) -> float:
        return float(self.passes[-1].bead.after.top_mm.max()) - self.procedure.joint.thickness_mm

    @property
    def visible_haz_width_mm(self) -> float:
        """From the fusion line to Ac1, as a macrograph shows it, averaged over the weld's depth and both sides."""
        joint, widths_mm = self.procedure.joint, []
        for side in self.sides:
            weld_edge_mm = np.maximum(self.fusion_line_mm(side), joint.wall_mm(self.plate_y_mm))
            width_mm = np.maximum(self.section.extent_mm(self.thermal.ac1_C.value, side) - weld_edge_mm, 0)
            widths_mm.append(width_mm[-1] if joint.groove == "none" else width_mm.mean())
        return float(np.mean(widths_mm))

    def soft_zone(self, side: int = 1) -> HazOutline:
        """The band that peaked between Ac1 and Ac3. Refused unless it runs from face to face."""
        if self.procedure.joint.groove == "none":
            raise InputError("a bead on a plate has no soft zone from face to face.")
        y_mm, levels_C = self.plate_y_mm, (self.thermal.ac3_C.value, self.thermal.ac1_C.value)
        inner_mm, outer_mm = (self.section.extent_mm(level, side) for level in levels_C)
        if inner_mm.all():
            inner_mm, outer_mm = _filled_in(y_mm, inner_mm), _filled_in(y_mm, outer_mm)
        return HazOutline(y_mm, inner_mm, outer_mm)


def _filled_in(y_mm: FloatArray, x_mm: FloatArray) -> FloatArray:
    """The nearest edge, no further in, that is nowhere flatter than `FLATTEST_EDGE`."""
    slope_mm = FLATTEST_EDGE * y_mm
    from_below = np.maximum.accumulate(x_mm + slope_mm) - slope_mm
    from_above = np.maximum.accumulate((x_mm - slope_mm)[::-1])[::-1] + slope_mm
    return np.asarray(np.maximum(from_below, from_above))
