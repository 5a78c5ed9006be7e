"""A joint, and every pass that is welded in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator

from fusionline.core.arrays import midpoints
from fusionline.core.errors import Infeasible, InputError
from fusionline.core.spec import Spec
from fusionline.physics.weld.arc import THINNEST_LAYER_MM
from fusionline.physics.weld.beads import Bead, flat_beads, laid_beads
from fusionline.physics.weld.joint import Joint
from fusionline.physics.weld.layers import Layer, PlannedBead, plan_layers
from fusionline.physics.weld.schedule import MOST_BEADS, PASS_KEYS, PREFIXES, Role, Schedule, is_pass_key

MOST_LAYERS, USUAL_LAYERS = 30, 3
AMBIENT_C, FLAT_LAYERS_PREHEAT_C = 20.0, 200.0  # the second is the first paper's


class Sequencing(Spec):
    """How the groove is filled, and how warm it is kept."""

    beads: int | Literal["auto"] | None = None
    layers: int | None = Field(default=None, ge=1, le=MOST_LAYERS)
    preheat_C: float | None = Field(default=None, ge=-20, le=400)
    interpass_C: float | None = Field(default=None, ge=-20, le=400)

    @field_validator("beads", mode="plain")
    @classmethod
    def _check(cls, beads: object) -> object:
        if str(beads).casefold() == "auto":
            return "auto"
        if isinstance(beads, bool) or beads not in range(1, MOST_BEADS + 1):
            raise ValueError(f'give "auto" or a count from 1 to {MOST_BEADS}, not {beads!r}.')
        return int(beads)  # type: ignore[call-overload]


@dataclass(frozen=True)
class Procedure:
    joint: Joint
    sequencing: Sequencing
    schedule: Schedule
    layers_by_side: list[list[Layer]]
    flat_levels_mm: list[float] | None  # the layers' tops, if each layer is one flat bead

    @staticmethod
    def keys() -> list[str]:
        """Every key that `from_values` reads."""
        of_passes = [prefix + key for prefix in PREFIXES for key in PASS_KEYS]
        return [*Joint.model_fields, *Sequencing.model_fields, *of_passes]

    @classmethod
    def from_values(cls, values: Mapping[str, Any]) -> Self:
        """Read flat keys: `speed_mm_s` holds for all passes, `cap_speed_mm_s` for the cap, and `pass2_speed_mm_s`."""
        rest = dict(values)
        schedule = Schedule({key: rest.pop(key) for key in values if is_pass_key(key)})
        sequencing = Sequencing.checked({key: rest.pop(key) for key in Sequencing.model_fields if key in rest})
        joint = Joint.checked(rest)
        filler_keys = schedule.keys_for("wire_feed_m_min", "deposition_kg_h")
        is_shop_groove = joint.groove != "square" and schedule.is_only_an_arc
        implies_beads = joint.groove in ("none", "double-V") or schedule.has_roles or filler_keys or is_shop_groove
        if sequencing.beads or (implies_beads and not sequencing.layers):
            return cls(joint, sequencing, schedule, _bead_layers(joint, sequencing, schedule), None)
        if filler_keys or joint.groove in ("none", "double-V"):
            needs = filler_keys[0] if filler_keys else f'groove = "{joint.groove}"'
            raise InputError(f'{needs} needs beads, but layers alone gives flat layers. Write beads = "auto" for it.')
        return cls(joint, sequencing, schedule, *_flat_layers(joint, sequencing.layers or USUAL_LAYERS, schedule))

    @property
    def planned(self) -> list[PlannedBead]:
        return [bead for layers in self.layers_by_side for layer in layers for bead in layer]

    @cached_property
    def beads(self) -> tuple[Bead, ...]:
        if self.flat_levels_mm:
            return tuple(flat_beads(self.joint, self.planned, self.flat_levels_mm))
        return tuple(laid_beads(self.joint, self.layers_by_side))

    def start_C(self, number: int) -> float:
        preheat_C, interpass_C = self.sequencing.preheat_C, self.sequencing.interpass_C
        if number > 1 and interpass_C is not None:
            return interpass_C
        if preheat_C is not None:
            return preheat_C
        return FLAT_LAYERS_PREHEAT_C if self.flat_levels_mm else AMBIENT_C

    def used_keys(self) -> set[str]:
        """The keys of passes that some pass is left to use. Where beads are not counted, any role may come up."""
        passes = [(bead.number, bead.role) for bead in self.planned]
        if not (self.flat_levels_mm or isinstance(self.sequencing.beads, int) or self.joint.groove == "none"):
            passes += [(MOST_BEADS, "fill"), (MOST_BEADS, "cap")]
        return {key for number, role in passes for key, _ in self.schedule.given(number, role).values()}


def _bead_layers(joint: Joint, sequencing: Sequencing, schedule: Schedule) -> list[list[Layer]]:
    if keys := schedule.keys_for("layer_mm"):
        raise InputError(f"{keys[0]} is for flat layers. With beads, the deposition sets a layer's height. Remove it.")
    if sequencing.layers and joint.groove in ("none", "double-V"):
        raise InputError(f'layers does not go with groove = "{joint.groove}". Remove it.')
    count = sequencing.beads if isinstance(sequencing.beads, int) else None
    if count and (key := schedule.key_beyond(count)):
        raise InputError(f"{key} is given, but beads is {count}. Remove it, or raise beads.")
    by_side = plan_layers(joint, schedule, count, sequencing.layers)
    count = sum(len(layer) for layers in by_side for layer in layers)
    if key := schedule.key_beyond(count):
        raise Infeasible(f"{key} is given, but the last pass is number {count}. Remove it, or give a count of beads.")
    return by_side


def _flat_layers(joint: Joint, count: int, schedule: Schedule) -> tuple[list[list[Layer]], list[float]]:
    if key := schedule.key_beyond(count):
        raise InputError(f"{key} is given, but layers is {count}. Remove it, or raise layers.")
    roles: list[Role] = ["root" if at == 0 else "cap" if at == count - 1 else "fill" for at in range(count)]
    arcs = [schedule.arc(number, role) for number, role in enumerate(roles, 1)]
    levels_mm = _layer_levels_mm(joint, [arc.settings.layer_mm for arc in arcs])
    layers: list[Layer] = []
    for at, (role, arc) in enumerate(zip(roles, arcs, strict=True)):
        heights_mm = np.linspace(levels_mm[at], levels_mm[at + 1], 21)
        area_mm2 = 2 * float(joint.wall_mm(midpoints(heights_mm)) @ np.diff(heights_mm))
        layers.append([PlannedBead(at + 1, role, arc, area_mm2)])
    return [layers], levels_mm[1:]


def _layer_levels_mm(joint: Joint, layers_mm: list[float | None]) -> list[float]:
    """Heights of the layers' faces. Layers without a stated thickness share what is left."""
    stated_mm = sum(layer for layer in layers_mm if layer is not None)
    left_mm, unstated = joint.thickness_mm - stated_mm, layers_mm.count(None)
    if not unstated and abs(left_mm) > 0.01:
        raise InputError(
            f"the layers (layer_mm) add up to {stated_mm:g} mm, but thickness_mm is {joint.thickness_mm:g}. "
            "Leave the last layer out, and it takes what is left."
        )
    if unstated and left_mm < unstated * THINNEST_LAYER_MM - 1e-9:
        raise InputError(
            f"the layers are thicker than the plate: those stated (layer_mm) add up to {stated_mm:g} mm, "
            f"{unstated} more need {THINNEST_LAYER_MM} mm each, and thickness_mm is {joint.thickness_mm:g}. "
            "Use thinner or fewer layers."
        )
    tops_mm = np.cumsum([left_mm / unstated if layer is None else layer for layer in layers_mm])
    return [0.0, *tops_mm[:-1].tolist(), joint.thickness_mm]
