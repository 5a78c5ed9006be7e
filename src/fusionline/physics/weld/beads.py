"""The shape of each bead, and of the metal once it is laid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fusionline.core.arrays import BoolArray, FloatArray, midpoints
from fusionline.physics.weld.joint import Joint
from fusionline.physics.weld.layers import Layer, PlannedBead, Side, sides_of

SPACING_MM = 0.1
LEAN = 1e-7  # of an upright wall, so that the surface has one height at each x
TOUCHING_MM = 1e-6
FLANK = 0.45  # assumed: the run of a bead's free side, over the bead's width
# Assumed: what an open root's bead leaves on the underside, and the most of its area that this may take.
UNDERBEAD_MM, MOST_IN_UNDERBEAD = 1.0, 0.25


@dataclass(frozen=True, eq=False)
class Metal:
    """The section at one moment: at each x there is metal from `bottom_mm` to `top_mm`."""

    x_mm: FloatArray
    bottom_mm: FloatArray
    top_mm: FloatArray

    def span_at(self, x_mm: FloatArray) -> tuple[FloatArray, FloatArray]:
        return np.interp(x_mm, self.x_mm, self.bottom_mm), np.interp(x_mm, self.x_mm, self.top_mm)

    def holds(self, x_mm: FloatArray, y_mm: FloatArray) -> BoolArray:
        bottom_mm, top_mm = self.span_at(x_mm)
        return (y_mm >= bottom_mm - TOUCHING_MM) & (y_mm <= top_mm + TOUCHING_MM) & (top_mm > bottom_mm + TOUCHING_MM)

    def turned_over(self, thickness_mm: float) -> "Metal":
        return Metal(self.x_mm, thickness_mm - self.top_mm, thickness_mm - self.bottom_mm)

    @cached_property
    def is_symmetric(self) -> bool:
        return all(np.abs(each - each[::-1]).max() < TOUCHING_MM for each in (self.bottom_mm, self.top_mm))


@dataclass(frozen=True, eq=False)
class Bead:
    planned: PlannedBead
    layer: int
    is_second_side: bool
    before: Metal
    after: Metal
    covers: BoolArray  # by x, the surface that it is laid on
    centre_mm: tuple[float, float]
    span_mm: float  # its share of the layer's width

    @property
    def surface_mm(self) -> FloatArray:
        """The surface that its arc meets, as rows of (x, y), without the gap of an open root."""
        before = self.before
        return np.column_stack([before.x_mm, before.bottom_mm if self.is_second_side else before.top_mm])

    @property
    def depth_mm(self) -> FloatArray:
        """By x, of what it adds."""
        return (self.after.top_mm - self.after.bottom_mm) - (self.before.top_mm - self.before.bottom_mm)

    @property
    def on_metal(self) -> BoolArray:
        """By x, where that surface is metal and not the gap of an open root."""
        is_metal = self.before.top_mm > self.before.bottom_mm + TOUCHING_MM
        return np.asarray(is_metal | np.roll(is_metal, 1) | np.roll(is_metal, -1))


def empty_groove(joint: Joint, half_width_mm: float, levels_mm: Sequence[float] = ()) -> Metal:
    """With a corner on the wall at each of the levels."""
    walls = []
    for side in sides_of(joint):
        even_mm = np.arange(side.floor_mm, joint.thickness_mm, SPACING_MM)
        heights_mm = np.union1d(even_mm, [side.floor_mm, *levels_mm, joint.thickness_mm])
        walls.append((side.wall_mm(heights_mm) + LEAN * (1 + heights_mm), heights_mm))
    right_mm = np.unique(np.concatenate([np.arange(0, half_width_mm + 1, SPACING_MM), *(x for x, _ in walls)]))
    x_mm = np.concatenate([-right_mm[:0:-1], right_mm])
    if joint.groove == "none":
        return Metal(x_mm, np.zeros(len(x_mm)), np.full(len(x_mm), joint.thickness_mm))
    top_mm, *second = (np.interp(np.abs(x_mm), *wall) for wall in walls)
    return Metal(x_mm, joint.thickness_mm - second[0] if second else np.zeros(len(x_mm)), top_mm)


def flat_beads(joint: Joint, planned: Sequence[PlannedBead], levels_mm: Sequence[float]) -> Iterator[Bead]:
    """One bead to a layer, from wall to wall. `levels_mm` are the layers' tops."""
    metal = empty_groove(joint, float(joint.wall_mm(joint.thickness_mm)), levels_mm)
    for each, level_mm in zip(planned, levels_mm, strict=True):
        wall_mm = float(joint.wall_mm(level_mm))
        covers = (metal.top_mm <= level_mm + TOUCHING_MM) & (np.abs(metal.x_mm) <= wall_mm + 100 * LEAN)
        after = Metal(metal.x_mm, metal.bottom_mm, np.maximum(metal.top_mm, level_mm))
        middle_mm = (float(metal.span_at(np.zeros(1))[1][0]) + level_mm) / 2
        yield Bead(each, each.number, False, metal, after, covers, (0, middle_mm), 2 * wall_mm)
        metal = after


def laid_beads(joint: Joint, layers_by_side: Sequence[Sequence[Layer]]) -> Iterator[Bead]:
    sides, thickness_mm = sides_of(joint), joint.thickness_mm
    spans_mm = [
        side.cap_span_mm(each[-1][-1].arc, len(each[-1])) for side, each in zip(sides, layers_by_side, strict=True)
    ]
    widest_mm = max(bead.arc.width_mm for layers in layers_by_side for layer in layers for bead in layer)
    metal = empty_groove(joint, max(spans_mm) / 2 + widest_mm)
    layer_number = 0
    for side, layers, cap_span_mm in zip(sides, layers_by_side, spans_mm, strict=True):
        underbead_mm = _underbead_mm(joint, metal.x_mm, layers[0])
        filled_mm2 = -float(np.trapezoid(underbead_mm, metal.x_mm))
        for layer in layers:
            layer_number += 1
            layer_mm2 = sum(bead.area_mm2 for bead in layer)
            filled_mm2 += layer_mm2
            # A narrow groove is soon full, and a layer that lies mostly above it is reinforcement too.
            if layer is layers[-1] or filled_mm2 - side.area_mm2 > layer_mm2 / 2:
                surface_mm = _cap_mm(metal.x_mm, layers[-1], cap_span_mm, filled_mm2 - side.area_mm2) + thickness_mm
            else:
                surface_mm = np.full(len(metal.x_mm), side.level_mm(np.array(filled_mm2)))
            for bead in _layer(side, metal, layer, layer_number, surface_mm, underbead_mm):
                yield bead
                metal = bead.after
            underbead_mm = np.zeros(len(metal.x_mm))


def _underbead_mm(joint: Joint, x_mm: FloatArray, first_layer: Layer) -> FloatArray:
    if not joint.gap_mm or joint.backing or joint.groove == "double-V" or len(first_layer) > 1:
        return np.zeros(len(x_mm))
    width_mm = joint.gap_mm + 1
    height_mm = min(UNDERBEAD_MM, 1.5 * MOST_IN_UNDERBEAD * first_layer[0].area_mm2 / width_mm)
    return np.asarray(height_mm * np.maximum(1 - (2 * x_mm / width_mm) ** 2, 0))


def _cap_mm(x_mm: FloatArray, layer: Layer, span_mm: float, area_mm2: float) -> FloatArray:
    """The reinforcement's height: a parabola for each bead. Beyond the toes it is −∞."""
    half_width_mm = span_mm / 2 if len(layer) == 1 else min(0.8 * span_mm / len(layer), span_mm / 2)
    centres_mm = np.linspace(-1, 1, len(layer)) * (span_mm / 2 - half_width_mm)
    crowns = (1 - ((x_mm[:, None] - centres_mm) / half_width_mm) ** 2).max(axis=1)
    height_mm = max(area_mm2, 0) / np.trapezoid(np.maximum(crowns, 0), x_mm)
    return np.where(crowns >= 0, height_mm * np.maximum(crowns, 0), -np.inf)


def _layer(
    side: Side, metal: Metal, layer: Layer, number: int, surface_mm: FloatArray, underbead_mm: FloatArray
) -> Iterator[Bead]:
    """From the walls inwards, left and right in turn, so that the last bead tempers the middle."""
    x_mm, thickness_mm = metal.x_mm, side.joint.thickness_mm

    def turned(each: Metal) -> Metal:
        return each.turned_over(thickness_mm) if side.is_second else each

    floor = turned(metal)
    is_under = floor.top_mm <= surface_mm + TOUCHING_MM
    depth_mm = np.maximum(surface_mm - floor.top_mm, 0)
    # A trace of depth lets beads without filler share the width too.
    so_far = np.concatenate([[0], np.cumsum(midpoints(depth_mm + 1e-6 * is_under) * np.diff(x_mm))])
    shares = np.array([bead.area_mm2 + 1e-9 for bead in layer])
    shares /= shares.sum()

    left_share, right_share = 0.0, 1.0
    from_left, from_right = np.zeros((2, len(x_mm)))
    laid = np.zeros(len(x_mm))
    for at, (planned, share) in enumerate(zip(layer, shares, strict=True)):
        start = left_share if at % 2 == 0 else right_share - share
        ends_mm = np.interp(np.clip([start, start + share], 1e-9, 1 - 1e-9), so_far / so_far[-1], x_mm)
        flank_mm = FLANK * planned.arc.width_mm
        if at % 2 == 0:
            left_share += share
            from_left = np.maximum(from_left, _step((ends_mm[1] - x_mm) / flank_mm))
        else:
            right_share -= share
            from_right = np.maximum(from_right, _step((x_mm - ends_mm[0]) / flank_mm))
        now = np.minimum(from_left + from_right, 1) if at < len(layer) - 1 else np.ones(len(x_mm))
        after = turned(Metal(x_mm, floor.bottom_mm - underbead_mm, floor.top_mm + now * depth_mm))

        added = (now - laid) * (depth_mm + 1e-6 * is_under)
        middle_mm = floor.top_mm + (now + laid) / 2 * depth_mm
        x_centre, height = (np.trapezoid(added * each, x_mm) / np.trapezoid(added, x_mm) for each in (x_mm, middle_mm))
        centre_mm = (round(float(x_centre), 9), float(thickness_mm - height if side.is_second else height))
        covers = is_under & (now > laid)
        yield Bead(planned, number, side.is_second, metal, after, covers, centre_mm, float(np.ptp(ends_mm)))
        metal, laid = after, now


def _step(position: FloatArray) -> FloatArray:
    """Rises smoothly from 0 at −½ to 1 at ½."""
    return np.asarray((1 + np.sin(np.pi * np.clip(position, -0.5, 0.5))) / 2)
