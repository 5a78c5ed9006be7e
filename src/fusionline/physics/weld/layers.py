"""How many beads a groove takes, and which of them share a layer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fusionline.core.arrays import FloatArray, midpoints
from fusionline.core.errors import Infeasible, InputError
from fusionline.physics.weld.arc import Arc
from fusionline.physics.weld.joint import WIDEST_OPEN_GAP_MM, Joint
from fusionline.physics.weld.schedule import MOST_BEADS, Role, Schedule

# Assumed, from shop practice.
CAP_OVERLAP = 0.15  # of a bead's width: how far the cap reaches beyond each edge of the groove
USUAL_REINFORCEMENT_MM, LEAST_REINFORCEMENT_MM, MOST_REINFORCEMENT_MM = 1.3, 0.3, 4.0  # as means over the cap
MOST_STRETCH, TOO_WIDE = 1.25, 10  # of the pitch at a layer's top, and how much a welder minds going beyond it
# A count of beads may correct the deposition by this factor: a stated one for the groove's shrinkage, and an
# assumed one for its error.
STATED_LATITUDE, ASSUMED_LATITUDE = 1.1, 1.4


@dataclass(frozen=True)
class Side:
    """The groove as it is seen from the face that is being welded: heights rise towards that face."""

    joint: Joint
    is_second: bool

    @property
    def floor_mm(self) -> float:
        return self.joint.thickness_mm - self.joint.root_mm if self.is_second else self.joint.root_mm

    def wall_mm(self, height_mm: FloatArray | float) -> FloatArray:
        return self.joint.wall_mm(self.joint.thickness_mm - height_mm if self.is_second else height_mm)

    @cached_property
    def _filled(self) -> tuple[FloatArray, FloatArray]:
        heights_mm = np.linspace(self.floor_mm, self.joint.thickness_mm, 601)
        slices_mm2 = 2 * self.wall_mm(midpoints(heights_mm)) * np.diff(heights_mm)
        return np.concatenate([[0], np.cumsum(slices_mm2)]), heights_mm

    @property
    def area_mm2(self) -> float:
        return float(self._filled[0][-1])

    @property
    def usual_reinforcement_mm(self) -> float:
        """Sheet gets less."""
        return float(np.clip(self.joint.thickness_mm / 6, LEAST_REINFORCEMENT_MM, USUAL_REINFORCEMENT_MM))

    def level_mm(self, area_mm2: FloatArray) -> FloatArray:
        """The height to which so much metal fills it."""
        return np.asarray(np.interp(area_mm2, *self._filled))

    def cap_span_mm(self, arc: Arc, count: int = 1) -> float:
        if self.joint.groove == "none":
            return arc.width_mm * (1 + arc.process.pitch * (count - 1))
        return max(arc.width_mm, 2 * float(self.wall_mm(self.joint.thickness_mm)) + 2 * CAP_OVERLAP * arc.width_mm)

    def needed_mm2(self, cap: Arc, reinforcement_mm: float) -> float:
        return self.area_mm2 + reinforcement_mm * self.cap_span_mm(cap)


@dataclass(frozen=True)
class PlannedBead:
    number: int
    role: Role
    arc: Arc
    area_mm2: float


Layer = Sequence[PlannedBead]


def sides_of(joint: Joint) -> list[Side]:
    return [Side(joint, False), Side(joint, True)] if joint.groove == "double-V" else [Side(joint, False)]


def plan_layers(joint: Joint, schedule: Schedule, count: int | None, layer_count: int | None) -> list[list[Layer]]:
    """The layers of each side, the cap last. Without a `count`, there are as many beads as fill the groove."""
    sides = sides_of(joint)
    if joint.groove == "none":
        return [[[_planned(schedule, number, "cap") for number in range(1, (count or 1) + 1)]]]
    by_side = _filling(sides, schedule) if count is None else _counted(sides, schedule, count)
    return [_in_layers(side, beads, layer_count) for side, beads in zip(sides, by_side, strict=True)]


def _planned(schedule: Schedule, number: int, role: Role) -> PlannedBead:
    arc = schedule.arc(number, role)
    if "speed_mm_s" not in arc.settings.model_fields_set:
        raise InputError(f"{schedule.name_of(number, role)} needs a travel speed. Add speed_mm_s.")
    return PlannedBead(number, role, arc, arc.area_mm2)


def _beads(side: Side, schedule: Schedule, first: int, last: int) -> list[PlannedBead]:
    """The last few are the cap: as many as cover the groove, but never the root."""
    cap = schedule.arc(last, "cap" if last > 1 else "root")
    cap_count = max(1, round((side.cap_span_mm(cap) / cap.width_mm - 1) / cap.process.pitch + 1.25))
    first_of_cap = max(last - cap_count, first) + 1 if last > first else last

    def role(number: int) -> Role:
        return "root" if number == 1 else "cap" if number >= first_of_cap else "fill"

    return [_planned(schedule, number, role(number)) for number in range(first, last + 1)]


def _deposit_mm2(beads: Layer) -> float:
    return sum(bead.area_mm2 for bead in beads)


def _filling(sides: Sequence[Side], schedule: Schedule) -> list[list[PlannedBead]]:
    by_side: list[list[PlannedBead]] = []
    for side in sides:
        by_side.append(_enough(side, schedule, first=sum(map(len, by_side)) + 1))
    return by_side


def _enough(side: Side, schedule: Schedule, first: int) -> list[PlannedBead]:
    """The beads whose cap comes nearest to the usual reinforcement."""
    fewer: list[PlannedBead] = []
    for last in range(first, MOST_BEADS + 1):
        beads = _beads(side, schedule, first, last)
        wanted_mm2 = side.needed_mm2(beads[-1].arc, side.usual_reinforcement_mm) if side.area_mm2 else 0
        excess_mm2 = _deposit_mm2(beads) - wanted_mm2
        if excess_mm2 >= 0:
            return fewer if fewer and wanted_mm2 - _deposit_mm2(fewer) < excess_mm2 else beads
        fewer = beads if _deposit_mm2(beads) >= side.needed_mm2(beads[-1].arc, LEAST_REINFORCEMENT_MM) else []
    raise Infeasible(
        f"the groove needs over {MOST_BEADS} beads, which is the limit. Raise the deposition rate, lower the speed, "
        "or narrow the groove."
    )


def _counted(sides: Sequence[Side], schedule: Schedule, count: int) -> list[list[PlannedBead]]:
    if count < len(sides):
        raise Infeasible("a double-V groove needs a bead on each side. Raise beads.")

    def split_after(last: int) -> list[list[PlannedBead]]:
        spans = [(1, last), (last + 1, count)]
        return [_beads(side, schedule, *span) for side, span in zip(sides, spans, strict=False)]

    def imbalance(by_side: list[list[PlannedBead]]) -> float:
        needed_mm2 = [side.needed_mm2(beads[-1].arc, 1) for side, beads in zip(sides, by_side, strict=True)]
        return float(np.ptp(np.divide([*map(_deposit_mm2, by_side)], needed_mm2)))

    by_side = min(map(split_after, range(1, count) if len(sides) > 1 else [count]), key=imbalance)
    return [_fitted(side, beads, count) for side, beads in zip(sides, by_side, strict=True)]


def _fitted(side: Side, beads: list[PlannedBead], count: int) -> list[PlannedBead]:
    """With the least change of deposition that gives an acceptable cap."""
    deposit_mm2, cap = _deposit_mm2(beads), beads[-1].arc
    least_mm2 = side.needed_mm2(cap, LEAST_REINFORCEMENT_MM) if side.area_mm2 else 0
    most_mm2 = max(side.needed_mm2(cap, MOST_REINFORCEMENT_MM), least_mm2 + beads[-1].area_mm2)
    if least_mm2 <= deposit_mm2 <= most_mm2:
        return beads
    factor = np.clip(deposit_mm2, least_mm2, most_mm2) / deposit_mm2 if deposit_mm2 else math.inf
    latitude = STATED_LATITUDE if cap.is_deposition_stated else ASSUMED_LATITUDE
    if not 1 / latitude <= factor <= latitude:
        needed_mm2 = side.needed_mm2(cap, side.usual_reinforcement_mm)
        fix = f"Give about {math.ceil(count * needed_mm2 / deposit_mm2)} beads" if deposit_mm2 else "Add filler"
        raise Infeasible(
            f"{count} beads {'cannot fill' if factor > 1 else 'overfill'} the groove: they deposit {deposit_mm2:.0f} "
            f'mm² where it takes {needed_mm2:.0f}. {fix}, set beads = "auto", or check the deposition and the speed.'
        )
    return [PlannedBead(each.number, each.role, each.arc, factor * each.area_mm2) for each in beads]


def _in_layers(side: Side, beads: list[PlannedBead], layer_count: int | None) -> list[Layer]:
    cap = [bead for bead in beads if bead.role == "cap"] or beads[-1:]
    below = beads[: -len(cap)]
    if layer_count and not (min(len(below), 2) <= layer_count - 1 <= len(below)):
        raise Infeasible(f"{len(beads)} beads cannot make {layer_count} layers under one cap. Remove layers.")
    return [*_split_evenly(side, below, layer_count and layer_count - 1), cap]


def _split_evenly(side: Side, beads: list[PlannedBead], layer_count: int | None) -> list[Layer]:
    """The split in which each bead's share of its layer's width is nearest to the usual pitch."""
    filled_mm2 = np.cumsum([0, *(bead.area_mm2 for bead in beads)])
    pitches_mm = np.cumsum([0, *(bead.arc.process.pitch * bead.arc.width_mm for bead in beads)])
    levels_mm = side.level_mm(filled_mm2)
    widths_mm = np.maximum(2 * side.wall_mm(levels_mm), 0.1)

    # A shortest path: `misfit[layers, end]` is the least for the beads before `end` in so many layers.
    misfit = np.full((len(beads) + 1, len(beads) + 1), np.inf)
    misfit[0, 0] = 0
    start_of = np.zeros(misfit.shape, dtype=int)
    for end in range(1, len(beads) + 1):
        pitch_mm = pitches_mm[end] - pitches_mm[:end]
        mean_width_mm = (filled_mm2[end] - filled_mm2[:end] + 1e-6) / (
            levels_mm[end] - levels_mm[:end] + 1e-6 / widths_mm[end]
        )
        crowding = np.log(mean_width_mm / pitch_mm) ** 2
        stretching = np.log(np.maximum(widths_mm[end] / pitch_mm / MOST_STRETCH, 1)) ** 2
        options = misfit[:-1, :end] + (end - np.arange(end)) * (crowding + TOO_WIDE * stretching)
        if end > 1 and beads[0].number == 1 and side.joint.gap_mm <= max(beads[0].arc.width_mm, WIDEST_OPEN_GAP_MM):
            options[:, 0] = np.inf  # the root closes the gap by itself
        misfit[1:, end], start_of[1:, end] = options.min(axis=1), options.argmin(axis=1)

    layers: list[Layer] = []
    end = len(beads)
    for layers_left in range(layer_count or int(misfit[:, -1].argmin()), 0, -1):
        start = start_of[layers_left, end]
        layers.insert(0, beads[start:end])
        end = start
    return layers
