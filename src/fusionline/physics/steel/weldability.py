"""Carbon equivalents, critical temperatures, and the preheat of EN 1011-2."""

import math
from dataclasses import dataclass

from fusionline.core.errors import InputError
from fusionline.materials.analysis import Analysis

NINE_CHROME_WT_PCT = (7.0, 13.0)
# Assumed: typical of Grade 91, for which Andrews's formulas fail.
NINE_CHROME_AC3_C, NINE_CHROME_MS_C = 920.0, 390.0


class OutOfRange(InputError):
    """A formula does not hold for this steel or this weld."""


def require_within(formula: str, name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise OutOfRange(f"{name} is {value:.3g}, and {formula} holds from {low:g} to {high:g}")


def is_nine_chrome(steel: Analysis) -> bool:
    """Such a steel turns to martensite at any weld's cooling rate."""
    return NINE_CHROME_WT_PCT[0] <= steel.Cr <= NINE_CHROME_WT_PCT[1]


def ce(steel: Analysis) -> float:
    """The IIW's carbon equivalent."""
    return steel.C + steel.Mn / 6 + (steel.Cr + steel.Mo + steel.V) / 5 + (steel.Ni + steel.Cu) / 15


def cet(steel: Analysis) -> float:
    return steel.C + (steel.Mn + steel.Mo) / 10 + (steel.Cr + steel.Cu) / 20 + steel.Ni / 40


def pcm(steel: Analysis) -> float:
    """Ito and Bessyo's."""
    s = steel
    return s.C + s.Si / 30 + (s.Mn + s.Cu + s.Cr) / 20 + s.Ni / 60 + s.Mo / 15 + s.V / 10 + 5 * s.B


@dataclass(frozen=True)
class CriticalTemperatures:
    ac1_C: float
    ac3_C: float
    ms_C: float


def critical_temperatures(steel: Analysis) -> CriticalTemperatures:
    """Andrews's (1965), with Kung and Rayment's silicon term in Ms. The nine-chrome Ac1 is from memory."""
    s = steel
    if is_nine_chrome(steel):
        austenite_formers = s.Mn + s.Ni
        ac1_C = 854.5 - 43.9 * austenite_formers - 9 * austenite_formers**2
        return CriticalTemperatures(ac1_C, NINE_CHROME_AC3_C, NINE_CHROME_MS_C)
    require_low_alloy(steel, "Andrews's formula")
    ac3_C = 910 - 203 * math.sqrt(s.C) - 15.2 * s.Ni + 44.7 * s.Si + 104 * s.V + 31.5 * s.Mo
    return CriticalTemperatures(
        ac1_C=723 - 10.7 * s.Mn - 16.9 * s.Ni + 29.1 * s.Si + 16.9 * s.Cr,
        ac3_C=ac3_C - 30 * s.Mn - 11 * s.Cr - 20 * s.Cu,
        ms_C=539 - 423 * s.C - 30.4 * s.Mn - 17.7 * s.Ni - 12.1 * s.Cr - 7.5 * s.Mo - 7.5 * s.Si,
    )


def require_low_alloy(steel: Analysis, formula: str) -> None:
    for element, most in {"C": 0.8, "Si": 1.7, "Mn": 2.2, "Cr": 3.5, "Mo": 1.6, "Ni": 4, "V": 0.35}.items():
        require_within(formula, element, getattr(steel, element), 0, most)


def preheat_needed_C(
    parent: Analysis, filler: Analysis, thickness_mm: float, hydrogen_ml_100g: float, net_heat_kJ_mm: float
) -> float:
    """Against hydrogen cracking, by EN 1011-2's method B (annex C.3), and no less than 0.

    A plate thinner, a weld drier or a heat input higher than it covers is taken at that bound, which errs safely.
    """
    method = "EN 1011-2's preheat"
    require_within(method, "Cr", parent.Cr, 0, 1.5)
    require_within(method, "the filler's Cr", filler.Cr, 0, 1.5)
    require_within(method, "C", parent.C, 0.05, 0.32)
    require_within(method, "Mn", parent.Mn, 0.5, 1.9)
    equivalent = cet(parent) if cet(parent) >= cet(filler) + 0.03 else cet(filler) + 0.03
    require_within(method, "CET", equivalent, 0.2, 0.5)
    heat_kJ_mm = min(net_heat_kJ_mm, 4)
    require_within(method, "the net heat input in kJ/mm", heat_kJ_mm, 0.5, 4)
    needed_C = (
        697 * equivalent
        + 160 * math.tanh(max(thickness_mm, 10) / 35)
        + 62 * max(hydrogen_ml_100g, 1) ** 0.35
        + (53 * equivalent - 32) * heat_kJ_mm
        - 328
    )
    return max(needed_C, 0)
