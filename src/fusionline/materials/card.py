"""The card of a steel that is welded, and may creep."""

from fusionline.core.errors import InputError
from fusionline.materials.analysis import Steel
from fusionline.materials.base import BaseCard
from fusionline.materials.creep import Creep
from fusionline.materials.thermal import Thermal

DEFAULT_MATERIAL = "2.25Cr-1Mo"


class WeldCard(BaseCard):
    purpose = "welding"

    thermal: Thermal
    steel: Steel | None = None

    @property
    def scope(self) -> str:
        return "welds and their hardness; no creep" if self.steel else "welds; no creep"


class Card(WeldCard):
    purpose = "welding and creep"

    creep: Creep

    @property
    def scope(self) -> str:
        return f"creep at {self.creep.temperature_K} K and {self.creep.stress_MPa} MPa"

    def require_in_range(self, temperature_K: float, stress_MPa: float) -> None:
        """Refuse a creep test outside the card's range: extrapolated lives can be 50 times too long."""
        for key, value, valid, slack in (
            ("temperature_K", temperature_K, self.creep.temperature_K, 0.2),  # 600 °C is written 873 or 873.15 K
            ("stress_MPa", stress_MPa, self.creep.stress_MPa, 1e-9),
        ):
            if not valid.low - slack <= value <= valid.high + slack:
                raise InputError(
                    f"{key} is {value:g}, and the card '{self.name}' holds only from {valid}. "
                    "Stay inside that range, or use a card fitted to tests that cover it."
                )
        longest = self.creep.longest_life_h
        if longest and self.creep.base.rupture.life_h(temperature_K, stress_MPa) > 1.001 * longest.value:
            raise InputError(
                f"at {stress_MPa:g} MPa and {temperature_K:g} K the base metal would outlast {longest.value:,.0f} h, "
                f"and the card '{self.name}' holds only up to that life. Raise the stress or the temperature."
            )

    def stress_range_MPa(self, temperature_K: float) -> tuple[float, float]:
        valid, longest = self.creep.stress_MPa, self.creep.longest_life_h
        lowest = float(self.creep.base.rupture.stress_MPa(temperature_K, longest.value)) if longest else 0
        return min(max(valid.low, lowest), valid.high), valid.high
