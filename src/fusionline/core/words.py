"""Numbers and names as a person reads them."""

import math
import re
from collections.abc import Mapping
from numbers import Integral, Real

_UNITS = {
    "wt_pct": "wt%",
    "pct": "%",
    "mm2": "mm²",
    "mm3": "mm³",
    "kg": "kg",
    "HB": "HB",
    "kJ": "kJ",
    "J_m2": "J/m²",
    "m3": "/m³",
    "K_m": "K/m",
    "m_s": "m/s",
    "kJ_mm": "kJ/mm",
    "kJ_cm": "kJ/cm",
    "kJ_in": "kJ/in",
    "mm_min": "mm/min",
    "cm_min": "cm/min",
    "in_min": "in/min",
    "m_min": "m/min",
    "min_m": "min/m",
    "kg_h": "kg/h",
    "lb_h": "lb/h",
    "ml_100g": "ml/100 g",
    "J_mm": "J/mm",
    "mm_s": "mm/s",
    "K_s": "K/s",
    "mm": "mm",
    "um": "µm",
    "nm": "nm",
    "MPa": "MPa",
    "HV": "HV",
    "deg": "°",
    "h": "h",
    "s": "s",
    "C": "°C",
    "K": "K",
    "A": "A",
    "V": "V",
    "W": "W",
    "J": "J",
}
_ENDS_IN_UNIT = re.compile(rf"(.+?)_({'|'.join(_UNITS)})")


def readable(value: object, digits: int = 4) -> str:
    """A number to a few significant digits, never in powers of ten at everyday sizes."""
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    if isinstance(value, Integral) or 10 ** (digits - 1) <= abs(float(value)) < 1e9:
        return f"{value:,.0f}" if abs(float(value)) >= 1e4 else f"{value:.0f}"
    return f"{value:.{digits}g}"


def split_unit(name: str) -> tuple[str, str]:
    """'heat_input_J_mm' gives ('heat input', 'J/mm')."""
    match = _ENDS_IN_UNIT.fullmatch(name)
    words, unit = (match[1], _UNITS[match[2]]) if match else (name, "")
    words = re.sub(r"^pass(\d)", r"pass \1", words).replace("_", " ")
    words = re.sub(r"\beta\b", "η", words)
    words = re.sub(r"\b(haz|pwht)\b", lambda acronym: acronym[0].upper(), words)
    return words.replace("burn through", "burn-through").replace("as welded", "as-welded").replace("t85", "t8/5"), unit


def label(name: str) -> str:
    words, unit = split_unit(name)
    return f"{words} ({unit})" if unit else words


def not_assessed_lines(reasons: Mapping[str, str]) -> list[str]:
    """A sentence for each reason, with the outputs that share it."""
    names_by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        names_by_reason.setdefault(reason, []).append(name)
    listed = {
        reason: ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"
        for reason, names in names_by_reason.items()
    }
    return [f"Not assessed: {names}. The reason: {reason}." for reason, names in listed.items()]


def with_unit(name: str, value: object, digits: int = 3) -> str:
    return f"{readable(value, digits)} {split_unit(name)[1]}".strip()
