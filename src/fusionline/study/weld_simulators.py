"""The weld and the creep test, as solvers for stages."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import ClassVar

import numpy as np
from pydantic import Field

from fusionline.core.errors import InputError
from fusionline.core.spec import Spec
from fusionline.materials.card import Card
from fusionline.physics.creep.life import CreepResult, CreepTest, creep_life
from fusionline.physics.outline import HazOutline, ShapeFactors, shape_factors
from fusionline.physics.weld.procedure import Procedure, overridden_keys
from fusionline.physics.weld.simulation import T85_TO_C, Point, Weld, simulate_weld
from fusionline.study.on_a_card import OnACard
from fusionline.study.solver import Arguments, Run

SHAPE_FACTORS = tuple(each.name for each in fields(ShapeFactors))


class _WeldOptions(Spec):
    refinement: float = Field(default=1, ge=0.5, le=4)
    points_mm: tuple[Point, ...] = Field(default=(), max_length=12)


class WeldSimulator(OnACard):
    version = "weld 1"
    kind = Card
    accepts = ("material", *_WeldOptions.model_fields, *Procedure.keys())
    requires = ("material",)
    outputs = (
        "fusion_margin_mm",
        "visible_haz_width_mm",
        "cap_width_mm",
        "root_width_mm",
        "t85_s",
        "t85_min_s",
        "t85_max_s",
        *SHAPE_FACTORS,
    )
    artefacts: ClassVar[Mapping[str, Sequence[str]]] = {"soft_zone": SHAPE_FACTORS}

    def check(self, arguments: Arguments) -> None:
        self.read(arguments)

    def ignored(self, arguments: Arguments) -> Sequence[str]:
        return overridden_keys(arguments, len(self.read(arguments)[0].passes))

    def read(self, arguments: Arguments) -> tuple[Procedure, _WeldOptions]:
        rest = {key: value for key, value in arguments.items() if key != "material"}
        options = _WeldOptions.checked({key: rest.pop(key) for key in _WeldOptions.model_fields if key in rest})
        procedure = Procedure.from_values(rest)
        for x_mm, y_mm in options.points_mm:
            if not (0 <= x_mm <= 200 and 0 <= y_mm <= procedure.joint.thickness_mm):
                raise InputError(
                    f"points_mm: [{x_mm:g}, {y_mm:g}] is outside the joint. Give the distance from the "
                    "centre line (0 to 200), then the height above the root (0 to thickness_mm)."
                )
        return procedure, options

    def weld(self, arguments: Arguments, points_mm: Sequence[Point] = (), cool_to_C: float = T85_TO_C) -> Weld:
        procedure, options = self.read(arguments)
        thermal = arguments["material"].thermal
        return simulate_weld(
            procedure, thermal, refinement=options.refinement, points_mm=points_mm, cool_to_C=cool_to_C
        )

    def __call__(self, arguments: Arguments) -> Run:
        weld = self.weld(arguments)
        t85_s, fusion_line_mm = [cycles.t85_s for cycles in weld.cycles], weld.fusion_line_mm
        outputs = {
            "fusion_margin_mm": weld.fusion_margin_mm,
            "visible_haz_width_mm": weld.visible_haz_width_mm,
            "cap_width_mm": 2 * fusion_line_mm[-1],
            "root_width_mm": 2 * fusion_line_mm[0],
            "t85_s": t85_s[-1],
            "t85_min_s": np.min(t85_s),
            "t85_max_s": np.max(t85_s),
        }
        try:
            outline = weld.soft_zone()
        except InputError as error:  # the rest still says why this weld is bad
            return Run(outputs, problem=str(error))
        edges = {name: column.tolist() for name, column in asdict(outline).items()}
        return Run(outputs | asdict(shape_factors(outline)), {"soft_zone": edges})


class CreepSimulator(OnACard):
    version = "creep 1"
    kind = Card
    accepts = ("soft_zone", "material", *CreepTest.model_fields)
    requires = ("soft_zone", "material", "temperature_K", "stress_MPa")
    outputs = ("life_h", "rupture_x_mm", "rupture_y_mm", "rupture_z_mm")
    artefacts: ClassVar[Mapping[str, Sequence[str]]] = {}

    def check(self, arguments: Arguments) -> None:
        test = self.read(arguments)
        arguments["material"].require_in_range(test.temperature_K, test.stress_MPa)

    def read(self, arguments: Arguments) -> CreepTest:
        return CreepTest.checked({key: arguments[key] for key in CreepTest.model_fields if key in arguments})

    def test(self, arguments: Arguments) -> CreepResult:
        outline = HazOutline(**arguments["soft_zone"])
        return creep_life(outline, arguments["material"], **self.read(arguments).model_dump())

    def __call__(self, arguments: Arguments) -> Run:
        result = self.test(arguments)
        return Run({name: getattr(result, name) for name in self.outputs})
