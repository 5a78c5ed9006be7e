"""A weld stage's arguments, read and checked: the procedure, the steel and the heat treatment."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydantic import Field, model_validator

from fusionline.core.errors import Infeasible, InputError
from fusionline.core.spec import Spec
from fusionline.materials.analysis import Analysis
from fusionline.materials.card import WeldCard
from fusionline.materials.thermal import Thermal
from fusionline.physics.steel.hardness import as_cooled_HV
from fusionline.physics.steel.weldability import OutOfRange, critical_temperatures, is_nine_chrome, preheat_needed_C
from fusionline.physics.weld.hardness import HardnessMap, HeatTreatment, Metals, hardness_map
from fusionline.physics.weld.layers import PlannedBead
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.simulation import Point
from fusionline.physics.weld.weld import Weld
from fusionline.study.solver import Arguments

PARENT_KEYS = {f"{element}_wt_pct": element for element in Analysis.model_fields}
FILLER_KEYS = {f"filler_{key}": element for key, element in PARENT_KEYS.items()}
REFUSED_LOAD = 2.0  # a pass that asks so much more than its process gives is a mistake in the input
NORMALISING_T85_S = 200  # stands for the parent's own cooling, if nothing gives its hardness
NARROWEST_INTERCRITICAL_K = 20


class Options(Spec):
    pwht_C: float | None = Field(default=None, ge=0)
    pwht_h: float | None = Field(default=None, ge=0, le=1000)
    parent_hardness_HV: float | None = Field(default=None, ge=80, le=600)
    refinement: float = Field(default=1, ge=0.5, le=4)
    points_mm: tuple[Point, ...] = Field(default=(), max_length=12)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.pwht_C and self.pwht_h is None) or (self.pwht_h and self.pwht_C is None):
            raise ValueError("a heat treatment needs both pwht_C and pwht_h. Add the other.")
        return self


@dataclass(frozen=True)
class Job:
    card: WeldCard
    procedure: Procedure
    options: Options
    parent: Analysis | None
    filler: Analysis | None
    thermal: Thermal  # the card's, with Ac1 and Ac3 for this analysis

    @classmethod
    def read(cls, arguments: Arguments) -> Self:
        rest = dict(arguments)
        card: WeldCard = rest.pop("material")
        options = Options.checked({key: rest.pop(key) for key in Options.model_fields if key in rest})
        parent = _analysis(rest, PARENT_KEYS, card.steel.parent_wt_pct if card.steel else None)
        filler = _analysis(rest, FILLER_KEYS, card.steel.filler_wt_pct if card.steel else parent)
        job = cls(card, Procedure.from_values(rest), options, parent, filler, _thermal(card, parent))
        job._check()
        return job

    def _check(self) -> None:
        thickness_mm, ac1_C = self.procedure.joint.thickness_mm, self.thermal.ac1_C.value
        for x_mm, y_mm in self.options.points_mm:
            if not (abs(x_mm) <= 200 and 0 <= y_mm <= thickness_mm):
                raise InputError(
                    f"points_mm: [{x_mm:g}, {y_mm:g}] is outside the joint. Give the distance from the "
                    "centre line (up to 200), then the height above the root (0 to thickness_mm)."
                )
        metal = "this steel"
        if self.filler and is_nine_chrome(self.filler) and critical_temperatures(self.filler).ac1_C < ac1_C:
            metal, ac1_C = "the weld metal", critical_temperatures(self.filler).ac1_C  # lowered by its Mn and Ni
        if self.pwht and self.pwht.temperature_C >= ac1_C:
            raise Infeasible(
                f"pwht_C is {self.pwht.temperature_C:g}, and {metal}'s Ac1 is {ac1_C:.0f} °C. That would harden the "
                "joint again, not temper it. Lower pwht_C."
            )
        if self.process_load > REFUSED_LOAD:
            raise Infeasible(f"{self.overload}. Check the process, the heat input and the speed, and their units.")

    @property
    def pwht(self) -> HeatTreatment | None:
        temperature_C, time_h = self.options.pwht_C, self.options.pwht_h
        return HeatTreatment(temperature_C, time_h) if temperature_C and time_h else None

    @cached_property
    def _most_demanding(self) -> PlannedBead:
        return max(self.procedure.planned, key=lambda bead: bead.arc.heaviest_demand.load)

    @property
    def process_load(self) -> float:
        return self._most_demanding.arc.heaviest_demand.load

    @property
    def overload(self) -> str:
        bead = self._most_demanding
        demand, name = bead.arc.heaviest_demand, self.procedure.schedule.name_of(bead.number, bead.role)
        return (
            f"{name} asks for {demand.asked:.3g} {demand.unit}, and {bead.arc.process.name} gives "
            f"{'at least' if demand.is_least else 'at most'} {demand.bound:.3g}"
        )

    def require_parent(self) -> Analysis:
        if self.parent is None:
            raise OutOfRange(f"the card '{self.card.name}' has no analysis. Give C_wt_pct, Mn_wt_pct and the rest")
        return self.parent

    def metals(self) -> Metals:
        parent = self.require_parent()
        parent_HV = self.options.parent_hardness_HV or (self.card.steel and self.card.steel.parent_hardness_HV.value)
        return Metals(parent, self.filler or parent, parent_HV or float(as_cooled_HV(parent, NORMALISING_T85_S)))

    def hardness(self, weld: Weld) -> HardnessMap:
        return hardness_map(weld, self.metals(), self.pwht)

    def preheats_needed_C(self) -> list[float]:
        """By pass. The standard's heat input has the standard's efficiency, whatever the study's is."""
        parent = self.require_parent()
        return [
            preheat_needed_C(
                parent,
                self.filler or parent,
                self.procedure.joint.thickness_mm,
                bead.arc.hydrogen_ml_100g,
                bead.arc.process.efficiency * bead.arc.heat_input_J_mm / 1000,
            )
            for bead in self.procedure.planned
        ]


def _analysis(values: dict[str, Any], keys: dict[str, str], usual: Analysis | None) -> Analysis | None:
    """Takes its keys out of `values`. An element that is not given stays as it is in the usual analysis."""
    given = {element: values.pop(key) for key, element in keys.items() if key in values}
    if not given:
        return usual
    try:
        return Analysis.checked((usual.contents if usual else {}) | given)
    except InputError as error:
        element, _, problem = str(error).partition(":")
        key = next(key for key in keys if keys[key] == element)
        raise InputError(f"{key}:{problem} Contents are in wt%.") from None


def _thermal(card: WeldCard, parent: Analysis | None) -> Thermal:
    """The card's Ac1 and Ac3 move by as much as the formulas say that this analysis differs from the card's."""
    thermal, usual = card.thermal, card.steel.parent_wt_pct if card.steel else None
    if parent is None or parent is usual:
        return thermal
    try:
        ours = critical_temperatures(parent)
    except OutOfRange:
        return thermal
    ac1_C, ac3_C = ours.ac1_C, ours.ac3_C
    if usual:
        ac1_C += thermal.ac1_C.value - critical_temperatures(usual).ac1_C
        ac3_C += thermal.ac3_C.value - critical_temperatures(usual).ac3_C
    moved = {"ac1_C": ac1_C, "ac3_C": max(ac3_C, ac1_C + NARROWEST_INTERCRITICAL_K)}
    figures = {name: getattr(thermal, name).model_copy(update={"value": value}) for name, value in moved.items()}
    return thermal.model_copy(update=figures)
