"""A card from creep tests. What the tests cannot tell is borrowed from another card, and marked as assumed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.materials.card import Card
from fusionline.materials.creep import LarsonMiller, Norton, Zone
from fusionline.materials.creep_tests import CreepTests
from fusionline.materials.rupture_fit import LEAST_TEMPERATURE_SPAN_K, Extrapolation, check_extrapolation, fit_rupture

ZONE_NAMES = {"base": "base metal", "haz": "simulated HAZ"}
FEWEST_RATES = 4
NORTON_TEMPERATURES = 5
ASSUMED_HAZ_LIFE_RATIO = 0.1  # Izuno et al., introduction: as short as a tenth of the base metal's
EXTRAPOLATION_IN_TIME = 3  # the customary limit on extrapolating rupture tests
EXPONENT_RANGE = (1, 30)


@dataclass(frozen=True)
class ZoneFit:
    tests: CreepTests
    curve: LarsonMiller
    extrapolation: Extrapolation | None

    def summary(self) -> dict[str, Any]:
        check = self.extrapolation and {
            name: value for name, value in vars(self.extrapolation).items() if name != "curve"
        }
        counts = {"tests": len(self.tests), "unbroken": int((~self.tests.broken).sum())}
        return (
            counts
            | self.curve.model_dump()
            | {"lower_bound_factor": self.curve.lower_bound_factor, "extrapolation": check}
        )


def fit_card(tests: CreepTests, name: str, like: Card, origin: str) -> tuple[Card, dict[str, ZoneFit]]:
    """The card, and the fit of each zone that was tested. `origin` names the tests in the card."""
    fits = {}
    for zone, own in (("base", tests[~tests.is_haz]), ("haz", tests[tests.is_haz])):
        try:
            if len(own):
                fits[zone] = ZoneFit(own, fit_rupture(own), check_extrapolation(own))
        except InputError as error:
            raise InputError(f"{origin}: {ZONE_NAMES[zone]}: {error}") from None

    data = _borrowed(like.model_dump(exclude_none=True, exclude={"steel"}), like.name)  # another steel's analysis
    data |= {
        "name": name,
        "description": f"Creep fitted to {origin}. The rest is from '{like.name}': check it, above all Ac1 and Ac3.",
    }
    creep = data["creep"]
    for key in ("temperature_K", "stress_MPa"):
        spans = [(getattr(fit.tests, key).min(), getattr(fit.tests, key).max()) for fit in fits.values()]
        if "base" not in fits:
            spans.append((creep[key]["low"], creep[key]["high"]))
        low, high = max(span[0] for span in spans), min(span[1] for span in spans)
        if low > high:
            raise InputError(f"{origin}: the base metal's and the HAZ's {key} have no range in common. Add tests.")
        creep[key] = {"low": low, "high": high, "basis": "derived", "source": "The range that the tests cover"}

    ductility, ductility_source = _monkman_grant(tests, like)
    for zone, fit in fits.items():
        norton = _norton_from_rates(fit.tests) or _norton_from_lives(fit, ductility, ductility_source)
        creep[zone] |= {"rupture": fit.curve.model_dump(), "norton": [row.model_dump() for row in norton]}
    if "base" in fits:
        longest_h = EXTRAPOLATION_IN_TIME * fits["base"].tests.time_h.max()
        creep["longest_life_h"] = {
            "value": longest_h,
            "basis": "derived",
            "source": f"{EXTRAPOLATION_IN_TIME} times the longest test",
        }
    if "haz" not in fits:
        creep["haz"] |= _weakened(Zone.checked(creep["base"]))
    return Card.checked(data, origin), fits


def _borrowed(part: Any, lender: str) -> Any:
    if isinstance(part, dict):
        marks = (
            {"basis": "assumed", "source": f"As for {lender} ({part['basis']}: {part['source']})"}
            if "basis" in part
            else {}
        )
        return {key: _borrowed(value, lender) for key, value in part.items()} | marks
    return [_borrowed(item, lender) for item in part] if isinstance(part, tuple) else part


def _monkman_grant(tests: CreepTests, like: Card) -> tuple[float, str]:
    """Minimum creep rate × rupture time, and where it came from."""
    products = (tests.rate_per_h * tests.time_h)[tests.broken & np.isfinite(tests.rate_per_h)]
    if len(products):
        return float(np.median(products)), f"the median of {len(products)} tests"
    creep = like.creep
    temperature_K, stress_MPa = creep.temperature_K.high, np.sqrt(creep.stress_MPa.low * creep.stress_MPa.high)
    law = creep.base.law(temperature_K, creep.poissons_ratio.value)
    return float(
        law.coefficient * stress_MPa**law.exponent * creep.base.rupture.life_h(temperature_K, stress_MPa)
    ), f"as for {like.name}"


def _temperatures_K(tests: CreepTests) -> FloatArray:
    return np.unique(np.linspace(tests.temperature_K.min(), tests.temperature_K.max(), NORTON_TEMPERATURES))


def _norton_from_rates(tests: CreepTests) -> list[Norton] | None:
    """ln rate = ln A + n ln σ − Q/RT. None unless the rates span the tests' temperatures."""
    rated = tests[np.isfinite(tests.rate_per_h)]
    if len(rated) < FEWEST_RATES:
        return None
    terms = 3 if np.ptp(tests.temperature_K) >= LEAST_TEMPERATURE_SPAN_K else 2
    design = np.column_stack([np.ones(len(rated)), np.log(rated.stress_MPa), 1000 / rated.temperature_K])[:, :terms]
    weights, _, rank, _ = np.linalg.lstsq(design, np.log(rated.rate_per_h))
    if rank < terms or (terms == 3 and np.ptp(rated.temperature_K) < LEAST_TEMPERATURE_SPAN_K):
        return None
    if not EXPONENT_RANGE[0] <= weights[1] <= EXPONENT_RANGE[1]:
        raise InputError(
            f"the creep rates give a stress exponent of {weights[1]:.2g}, which no steel has. Check that column."
        )
    return [
        Norton(
            temperature_K=temperature_K,
            coefficient=np.exp(weights @ np.array([1, 0, 1000 / temperature_K])[:terms]),
            exponent=weights[1],
            basis="fitted",
            source=f"{len(rated)} minimum creep rates",
        )
        for temperature_K in np.unique(_temperatures_K(tests)[[0, -1]])
    ]


def _norton_from_lives(fit: ZoneFit, ductility: float, ductility_source: str) -> list[Norton]:
    """At each temperature, the power law nearest to ductility / life, over stresses that give tested lives."""
    tests, rows = fit.tests, []
    for temperature_K in _temperatures_K(tests):
        stress_MPa = fit.curve.stress_MPa(temperature_K, np.geomspace(tests.time_h.min(), tests.time_h.max()))
        log_stress, log_rate = np.log(stress_MPa), np.log(ductility / fit.curve.life_h(temperature_K, stress_MPa))
        exponent = np.clip(np.polyfit(log_stress, log_rate, 1)[0], *EXPONENT_RANGE)
        rows.append(
            Norton(
                temperature_K=temperature_K,
                coefficient=np.exp(np.mean(log_rate - exponent * log_stress)),
                exponent=exponent,
                basis="derived",
                source=f"From the rupture curve, with creep rate × life = {ductility:.2g} ({ductility_source})",
            )
        )
    return rows


def _weakened(base: Zone) -> dict[str, Any]:
    marks = {
        "basis": "assumed",
        "source": f"No HAZ was tested: {ASSUMED_HAZ_LIFE_RATIO:g} of the base metal's life, and creep faster to match",
    }
    return {
        "rupture": base.rupture.model_dump()
        | marks
        | {"constant": base.rupture.constant - np.log10(ASSUMED_HAZ_LIFE_RATIO)},
        "norton": [
            row.model_dump() | marks | {"coefficient": row.coefficient / ASSUMED_HAZ_LIFE_RATIO} for row in base.norton
        ],
    }
