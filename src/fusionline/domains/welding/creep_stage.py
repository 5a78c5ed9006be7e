"""A cross-weld creep test, as a solver for a stage."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from fusionline.materials.card import Card
from fusionline.physics.creep.life import CreepResult, CreepTest, creep_life
from fusionline.physics.outline import HazOutline
from fusionline.study.on_a_card import OnACard
from fusionline.study.solver import Arguments, Run


@dataclass(frozen=True)
class WeakerSide:
    side: int  # 1 for the right, −1 for the left
    result: CreepResult


def outlines_of(soft_zone: Arguments) -> dict[int, HazOutline]:
    """By side. A symmetric weld has only the right."""
    sides = {1: soft_zone, -1: soft_zone["left"]} if "left" in soft_zone else {1: soft_zone}
    return {side: HazOutline(edges["y_mm"], edges["inner_mm"], edges["outer_mm"]) for side, edges in sides.items()}


class CreepSimulator(OnACard):
    version = "creep 2"
    kind = Card
    sections = ("creep",)
    accepts = ("soft_zone", "material", *CreepTest.model_fields)
    requires = ("soft_zone", "material", "temperature_K", "stress_MPa")
    outputs = ("life_h", "rupture_x_mm", "rupture_y_mm", "rupture_z_mm")
    artefacts: ClassVar[Mapping[str, Sequence[str]]] = {}

    def check(self, arguments: Arguments) -> None:
        test = self._read(arguments)
        arguments["material"].require_in_range(test.temperature_K, test.stress_MPa)

    def _read(self, arguments: Arguments) -> CreepTest:
        return CreepTest.checked({key: arguments[key] for key in CreepTest.model_fields if key in arguments})

    def test(self, arguments: Arguments) -> WeakerSide:
        test = self._read(arguments).model_dump()
        sides = (
            WeakerSide(side, creep_life(outline, arguments["material"], **test))
            for side, outline in outlines_of(arguments["soft_zone"]).items()
        )
        return min(sides, key=lambda each: each.result.life_h)

    def __call__(self, arguments: Arguments) -> Run:
        weaker = self.test(arguments)
        outputs = {name: getattr(weaker.result, name) for name in self.outputs}
        return Run(outputs | {"rupture_x_mm": weaker.side * weaker.result.rupture_x_mm})
