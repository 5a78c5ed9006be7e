"""What each arc process can deliver.

The efficiencies are EN 1011-1's, read second hand. The rest is assumed: typical of one electrode on steel, and wide
enough for any ordinary procedure. The voltage lines of SMAW, GMAW and FCAW are those of IEC 60974-1, from memory.
"""

import math
from dataclasses import dataclass
from typing import Literal

ProcessName = Literal["GTAW", "SMAW", "GMAW", "FCAW", "SAW"]


@dataclass(frozen=True)
class Process:
    name: str
    efficiency: float
    current_A: tuple[float, float]
    most_power_kW: float
    most_speed_mm_s: float
    most_deposition_kg_h: float
    most_A_per_wire_mm: float
    volts_at_no_current: float
    volts_per_amp: float
    kg_h_per_amp: float  # at 250 A, where a procedure gives no feed or deposition rate
    hydrogen_ml_100g: float  # of a low-hydrogen consumable that is stored well
    is_consumable: bool = True
    recovery: float = 1  # the share of a solid wire's section that ends in the bead; a cored wire is partly flux
    slag_per_deposit: float = 0  # by mass
    pitch: float = 0.6  # between neighbouring beads in a layer, over their width
    wire_heating: float = 0  # a thin wire is heated by its own current, so each amp melts more by this power of it
    focus: float = 1  # the share of the arc's heat that reaches the pool, beside that of a bare wire's arc

    def usual_voltage_V(self, current_A: float) -> float:
        return self.volts_at_no_current + self.volts_per_amp * current_A

    def usual_deposition_kg_h(self, current_A: float) -> float:
        return float(self.kg_h_per_amp * current_A * (current_A / 250) ** self.wire_heating)

    def current_for_A(self, power_W: float) -> float:
        """The current that gives this power at the usual voltage."""
        root = math.sqrt(self.volts_at_no_current**2 + 4 * self.volts_per_amp * power_W)
        return (root - self.volts_at_no_current) / (2 * self.volts_per_amp)


# First lines: the name, the efficiency, the range of amps, and the most kW, mm/s, kg/h and amps for each mm of wire.
PROCESSES = {
    "GTAW": Process("GTAW", 0.6, (5, 400), 7, 12, 4, math.inf,
                    volts_at_no_current=9, volts_per_amp=0.015, kg_h_per_amp=0.004, hydrogen_ml_100g=3,
                    is_consumable=False, pitch=0.75),
    "SMAW": Process("SMAW", 0.8, (25, 350), 10, 10, 5, 65,
                    volts_at_no_current=20, volts_per_amp=0.04, kg_h_per_amp=0.009, hydrogen_ml_100g=5,
                    slag_per_deposit=0.35, focus=0.85),
    "GMAW": Process("GMAW", 0.8, (30, 500), 18, 30, 11, 380,
                    volts_at_no_current=14, volts_per_amp=0.05, kg_h_per_amp=0.014, hydrogen_ml_100g=5,
                    recovery=0.95, wire_heating=0.45),
    "FCAW": Process("FCAW", 0.8, (60, 600), 22, 25, 14, 350,
                    volts_at_no_current=14, volts_per_amp=0.05, kg_h_per_amp=0.016, hydrogen_ml_100g=10,
                    recovery=0.75, wire_heating=0.45, slag_per_deposit=0.3, pitch=0.54),
    "SAW": Process("SAW", 1.0, (150, 1400), 60, 30, 25, 300,
                   volts_at_no_current=20, volts_per_amp=0.02, kg_h_per_amp=0.013, hydrogen_ml_100g=10,
                   slag_per_deposit=0.35),
}  # fmt: skip

# As shops write them, with the numbers of ISO 4063.
OTHER_NAMES = {
    "GTAW": ("TIG", "WIG", "141", "142"),
    "SMAW": ("MMA", "MMAW", "STICK", "111"),
    "GMAW": ("MIG", "MAG", "MIG/MAG", "GMAW-S", "GMAW-P", "MCAW", "131", "135", "138"),
    "FCAW": ("FCAW-G", "FCAW-S", "114", "136"),
    "SAW": ("UP", "121"),
}


def process_name(written: object) -> object:
    """The name that `PROCESSES` uses, or else what was written."""
    text = str(written).strip().upper().removesuffix(".0")
    return next((name for name, others in OTHER_NAMES.items() if text in (name, *others)), written)
