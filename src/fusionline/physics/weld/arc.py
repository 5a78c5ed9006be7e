"""One pass as a procedure states it, and the bead that follows: its area, its width, and whether it can be run."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from pydantic import Field, field_validator

from fusionline.core.errors import InputError
from fusionline.core.spec import Spec
from fusionline.physics.weld.processes import PROCESSES, Process, ProcessName, process_name

THINNEST_LAYER_MM = 0.5
HEAT_INPUT_RANGE_J_MM = (50.0, 20_000.0)
STEEL_KG_MM3 = 7.85e-6
VOLTAGE_LATITUDE = 1.45  # assumed: an arc burns within this factor of its process's usual voltage
# Assumed: typical of steel from cold to melting. They only size the bead; heat flows by the card.
CONDUCTIVITY_W_MMK, DIFFUSIVITY_MM2_S, MELTING_RISE_K = 0.03, 6.0, 1480.0
MOLTEN_FILLER_J_MM3 = 11.0  # from cold to about 1700 °C
MOST_HEAT_IN_FILLER = 0.7  # of the net heat input; the rest must melt the joint
LEAST_OF_USUAL_FILLER = 0.35  # assumed: a current melts its electrode at least so fast
HAND_FED_BEAD = 0.3  # assumed: the most that a welder adds to a GTAW pool, in its width squared
WIDTH_OVER_ROSENTHAL = 1.26  # fitted to beads on plate: `python -m benchmarks beads`


class PassSettings(Spec):
    """What a user may say of a pass."""

    process: ProcessName = "GTAW"
    current_A: float | None = Field(default=None, gt=0)
    voltage_V: float | None = Field(default=None, gt=0)
    speed_mm_s: float = Field(default=1.5, ge=0.3, le=30)
    heat_input_J_mm: float | None = Field(default=None, gt=0)
    wire_mm: float | None = Field(default=None, ge=0.5, le=8)
    wire_feed_m_min: float | None = Field(default=None, ge=0, le=30)
    deposition_kg_h: float | None = Field(default=None, ge=0, le=50)
    hydrogen_ml_100g: float | None = Field(default=None, gt=0, le=20)
    layer_mm: float | None = Field(default=None, ge=THINNEST_LAYER_MM)
    heat_input_factor: float = Field(default=1, gt=0)
    arc_efficiency: float | None = Field(default=None, ge=0.1, le=1)
    arc_efficiency_factor: float = Field(default=1, ge=0.3, le=1.7)
    source_half_width_mm: float | None = Field(default=None, ge=1, le=70)
    source_depth_mm: float | None = Field(default=None, ge=0.5, le=50)
    source_width_factor: float = Field(default=1, ge=0.3, le=4)
    source_depth_factor: float = Field(default=1, ge=0.1, le=4)
    source_length_factor: float = Field(default=1, ge=0.1, le=4)

    _known_process = field_validator("process", mode="before")(process_name)


@dataclass(frozen=True)
class Demand:
    """Something that a pass asks of its process, and the most or the least that the process gives."""

    asked: float
    bound: float
    unit: str
    is_least: bool = False
    usual: float | None = None  # if it has one, the load is 0 there

    @property
    def load(self) -> float:
        """Above 1, the process cannot deliver it."""
        if self.usual:
            return math.log(self.asked / self.usual) / math.log(self.bound / self.usual)
        return self.bound / self.asked if self.is_least else self.asked / self.bound


@dataclass(frozen=True)
class Arc:
    settings: PassSettings
    current_A: float
    voltage_V: float

    @classmethod
    def of(cls, settings: PassSettings, name: str) -> Self:
        """Where only a heat input is given, current and voltage are the process's usual ones for it."""
        process = PROCESSES[settings.process]
        match settings.heat_input_J_mm, settings.current_A, settings.voltage_V:
            case None, float(current_A), float(voltage_V):
                pass
            case float(heat_input_J_mm), None, None:
                current_A = process.current_for_A(heat_input_J_mm * settings.speed_mm_s)
                voltage_V = heat_input_J_mm * settings.speed_mm_s / current_A
            case _:
                raise InputError(f"{name} needs either heat_input_J_mm, or current_A and voltage_V.")
        if settings.wire_feed_m_min is not None and settings.deposition_kg_h is not None:
            raise InputError(f"{name} has both wire_feed_m_min and deposition_kg_h. Remove one.")
        if settings.wire_feed_m_min and not settings.wire_mm:
            raise InputError(f"{name} has wire_feed_m_min, but no wire_mm. Add it.")
        arc = cls(settings, current_A, voltage_V)
        if process.is_consumable and not arc.deposition_kg_h:
            raise InputError(f"{name} deposits nothing, but {process.name} melts its electrode. Give its feed.")
        lowest, highest = HEAT_INPUT_RANGE_J_MM
        if not lowest <= round(arc.stated_heat_J_mm, 6) <= highest:
            raise InputError(
                f"{name} has a heat input of {arc.stated_heat_J_mm:g} J/mm, outside {lowest:g} to {highest:g}. "
                "Check heat_input_J_mm, or current_A, voltage_V and speed_mm_s, and their units."
            )
        return arc

    @property
    def process(self) -> Process:
        return PROCESSES[self.settings.process]

    @property
    def speed_mm_s(self) -> float:
        return self.settings.speed_mm_s

    @property
    def stated_heat_J_mm(self) -> float:
        return self.current_A * self.voltage_V / self.speed_mm_s

    @property
    def heat_input_J_mm(self) -> float:
        return self.stated_heat_J_mm * self.settings.heat_input_factor

    @property
    def efficiency(self) -> float:
        return (self.settings.arc_efficiency or self.process.efficiency) * self.settings.arc_efficiency_factor

    @property
    def net_heat_J_mm(self) -> float:
        return self.efficiency * self.heat_input_J_mm

    @property
    def shortness(self) -> float:
        """The process's usual voltage at this current, over the arc's. A long arc is below 1."""
        return self.process.usual_voltage_V(self.current_A) / self.voltage_V

    @property
    def hydrogen_ml_100g(self) -> float:
        return self.settings.hydrogen_ml_100g or self.process.hydrogen_ml_100g

    @property
    def is_deposition_stated(self) -> bool:
        return self.settings.deposition_kg_h is not None or self.settings.wire_feed_m_min is not None

    @property
    def deposition_kg_h(self) -> float:
        settings = self.settings
        if settings.deposition_kg_h is not None:
            return settings.deposition_kg_h
        if settings.wire_feed_m_min is None:
            usual_kg_h = self.process.usual_deposition_kg_h(self.current_A)
            filled_pool_kg_h = HAND_FED_BEAD * self.width_mm**2 * self.speed_mm_s * 3600 * STEEL_KG_MM3
            return usual_kg_h if self.process.is_consumable else min(usual_kg_h, filled_pool_kg_h)
        fed_mm3_h = math.pi / 4 * (settings.wire_mm or 0) ** 2 * settings.wire_feed_m_min * 60_000
        return fed_mm3_h * STEEL_KG_MM3 * self.process.recovery

    @property
    def area_mm2(self) -> float:
        return self.deposition_kg_h / STEEL_KG_MM3 / 3600 / self.speed_mm_s

    @cached_property
    def width_mm(self) -> float:
        """Of a bead on a plate. A drift in heat input leaves it alone: the welder lays the same beads."""
        if self.settings.source_half_width_mm:
            width_mm = 2 * self.settings.source_half_width_mm
        else:
            net_power_W = self.process.efficiency * self.current_A * self.voltage_V
            width_mm = WIDTH_OVER_ROSENTHAL * rosenthal_width_mm(net_power_W, self.speed_mm_s)
        return width_mm * self.settings.source_width_factor

    @cached_property
    def heaviest_demand(self) -> Demand:
        """What the pass comes nearest to asking too much of."""
        process, wire_mm = self.process, self.settings.wire_mm
        least_A, most_A = process.current_A
        usual_V = process.usual_voltage_V(self.current_A)
        demands = [
            Demand(self.heat_input_J_mm * self.speed_mm_s / 1000, process.most_power_kW, "kW"),
            Demand(self.current_A, most_A, "A"),
            Demand(self.current_A, least_A, "A", is_least=True),
            Demand(self.voltage_V, usual_V * VOLTAGE_LATITUDE, f"V at {self.current_A:.0f} A", usual=usual_V),
            Demand(
                self.voltage_V, usual_V / VOLTAGE_LATITUDE, f"V at {self.current_A:.0f} A", is_least=True, usual=usual_V
            ),
            Demand(self.speed_mm_s, process.most_speed_mm_s, "mm/s"),
        ]
        if wire_mm:
            demands.append(Demand(self.current_A, process.most_A_per_wire_mm * wire_mm, f"A on {wire_mm:g} mm wire"))
        if self.is_deposition_stated:
            meltable_kg_h = MOST_HEAT_IN_FILLER * self.net_heat_J_mm / MOLTEN_FILLER_J_MM3 * self.speed_mm_s
            meltable_kg_h *= 3600 * STEEL_KG_MM3
            most_kg_h = min(process.most_deposition_kg_h, meltable_kg_h)
            demands.append(Demand(self.deposition_kg_h, most_kg_h, "kg/h of filler at this power"))
        if self.is_deposition_stated and process.is_consumable:
            least_kg_h = LEAST_OF_USUAL_FILLER * process.usual_deposition_kg_h(self.current_A)
            demands.append(Demand(self.deposition_kg_h, least_kg_h, "kg/h of filler at this current", is_least=True))
        return max(demands, key=lambda demand: demand.load)


def rosenthal_width_mm(net_power_W: float, speed_mm_s: float) -> float:
    """The melted width behind a point source on a thick plate: a blend of its slow and its fast limit, good to 1 %."""
    slow_mm = net_power_W / (math.pi * CONDUCTIVITY_W_MMK * MELTING_RISE_K)
    fast_mm = math.sqrt(8 * slow_mm * DIFFUSIVITY_MM2_S / (math.e * speed_mm_s))
    return float((slow_mm**-1.73 + fast_mm**-1.73) ** (-1 / 1.73))
