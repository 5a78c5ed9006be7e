"""Vickers hardness as cooled from austenite, and after tempering."""

import math

import numpy as np
from numpy.typing import ArrayLike

from fusionline.core.arrays import FloatArray
from fusionline.materials.analysis import Analysis
from fusionline.materials.thermal import ZERO_CELSIUS_K
from fusionline.physics.steel.weldability import is_nine_chrome, require_low_alloy

HOLLOMON_JAFFE = 18.0  # with the time in hours

# Fitted by `python -m benchmarks hardness`: ln HV of tempered martensite, term by term of `tempering_terms`.
TEMPERING_FIT = (
    *(5.3783, 0.7517, 0.0725, 0.0788, 0.0065, 0.1512, 0.1533, 0.3611),
    *(-0.4841, -0.3490, 0.0139, 0.0172, 0.0050, 0.0931, 0.1318, 0.3883),
    *(-0.0778, 0.0012),
)
MILDEST_FITTED_K = 405.0  # for an hour; anything milder is taken to do nothing
FROM_FIT_TO_MAYNIER_CR = (1.1, 1.8)  # the fit has seen no more chromium than the first

# Fitted by the same command to Grade 91 weld metals.
NINE_CHROME_OVER_YURIOKA_HV = 52.0
NINE_CHROME_FIT = (238.0, -0.53)  # HV after an hour at `NINE_CHROME_PIVOT_K`, and its change for each kelvin
NINE_CHROME_PIVOT_K = 1050.0
# Assumed: it keeps its hardness up to the first, and meets the fitted line at the second.
NINE_CHROME_SOFTENS_K = (773.0, 1000.0)


def martensite_HV(steel: Analysis) -> float:
    """Yurioka's (1987)."""
    hardness_HV = 884 * steel.C * (1 - 0.3 * steel.C**2) + 294
    return hardness_HV + NINE_CHROME_OVER_YURIOKA_HV if is_nine_chrome(steel) else hardness_HV


def as_cooled_HV(steel: Analysis, t85_s: ArrayLike) -> FloatArray:
    """Beside the fusion line, where the grains are coarsest (Yurioka, Okumura, Kasuya and Cotton, 1987)."""
    if is_nine_chrome(steel):
        return np.full(np.shape(t85_s), martensite_HV(steel))
    require_low_alloy(steel, "Yurioka's formula")
    s = steel
    carbon = s.C if s.C <= 0.3 else s.C / 6 + 0.25
    # From memory: boron hardens up to 4 ppm, as far as nitrogen leaves it free.
    boron = np.interp(s.B, [1e-4, 4e-4], [0, 0.09]) * max(1 - s.N / 0.02, 0)
    chromium = s.Cr * (1 - 0.16 * math.sqrt(s.Cr))
    ce1 = carbon + s.Si / 24 + s.Mn / 6 + s.Cu / 15 + s.Ni / 12 + chromium / 8 + s.Mo / 4 + boron
    ce2 = s.C + s.Si / 24 + s.Mn / 5 + s.Cu / 10 + s.Ni / 18 + s.Cr / 5 + s.Mo / 2.5 + s.V / 5 + s.Nb / 3
    ce3 = carbon + s.Mn / 3.6 + s.Cu / 20 + s.Ni / 9 + s.Cr / 5 + s.Mo / 4
    log_all_martensite_s = 10.6 * ce1 - 4.8
    log_no_martensite_s = max(6.2 * ce3 + 0.74, log_all_martensite_s + 0.5)
    x = 4 * (np.log(t85_s) - log_all_martensite_s) / (log_no_martensite_s - log_all_martensite_s) - 2
    hardest, bainite = martensite_HV(steel), 145 + 130 * math.tanh(2.65 * ce2 - 0.69)
    return np.asarray((hardest + bainite) / 2 - (hardest - bainite) * np.arctan(x) / 2.2)


def tempered_further_K(so_far_K: ArrayLike, temperature_C: ArrayLike, time_h: ArrayLike) -> FloatArray:
    """Tempering is counted as the temperature that does as much in one hour: Hollomon and Jaffe's parameter over C.

    What has been done so far, 0 at first, is turned into a time at the new temperature, and the hold is added.
    """
    temperature_K = np.add(temperature_C, ZERO_CELSIUS_K)
    log_earlier_h = math.log(10) * HOLLOMON_JAFFE * (np.divide(so_far_K, temperature_K) - 1)
    decades = np.logaddexp(log_earlier_h, np.log(time_h)) / math.log(10)
    return np.asarray(temperature_K * (1 + decades / HOLLOMON_JAFFE))


def tempered_HV(steel: Analysis, tempering_K: ArrayLike) -> FloatArray:
    """Of martensite, after tempering as `tempered_further_K` counts it. Tempering never hardens."""
    tempering_K = np.asarray(tempering_K, dtype=float)
    if is_nine_chrome(steel):
        on_line_HV = np.polyval(
            NINE_CHROME_FIT[::-1], np.maximum(tempering_K, NINE_CHROME_SOFTENS_K[1]) - NINE_CHROME_PIVOT_K
        )
        softened = np.interp(tempering_K, NINE_CHROME_SOFTENS_K, [0, 1])
        return np.asarray(martensite_HV(steel) * (1 - softened) + on_line_HV * softened)
    require_low_alloy(steel, "the tempering formula")
    fitted_K = np.maximum(tempering_K, MILDEST_FITTED_K)
    fitted_HV = np.exp(tempering_terms(steel, fitted_K) @ TEMPERING_FIT)
    by_maynier = np.interp(steel.Cr, FROM_FIT_TO_MAYNIER_CR, [0, 1])
    hardness_HV = (1 - by_maynier) * fitted_HV + by_maynier * _maynier_HV(steel, fitted_K)
    return np.where(tempering_K < MILDEST_FITTED_K, martensite_HV(steel), np.minimum(hardness_HV, martensite_HV(steel)))


def tempering_terms(steel: Analysis, tempering_K: FloatArray) -> FloatArray:
    """Along the last axis: the elements, each again times the tempering, and the tempering's square and cube."""
    s, tempering = steel, ((HOLLOMON_JAFFE * tempering_K - 14_000) / 5000)[..., None]
    elements = np.array([1, s.C, s.Mn, s.Si, s.Ni, math.sqrt(s.Cr), math.sqrt(s.Mo), s.V])
    return np.concatenate([elements * tempering**0, elements * tempering, tempering**2, tempering**3], axis=-1)


def _maynier_HV(steel: Analysis, tempering_K: FloatArray) -> FloatArray:
    """Maynier's tempered martensite (1978), which suits chromium-molybdenum steels from 500 °C."""
    s = steel
    base = -74 - 434 * s.C - 368 * s.Si + 15 * s.Mn + 37 * s.Ni + 17 * s.Cr - 335 * s.Mo - 2235 * s.V
    slope = 260 + 616 * s.C + 321 * s.Si - 21 * s.Mn - 35 * s.Ni - 11 * s.Cr + 352 * s.Mo + 2345 * s.V
    return base + slope * 1000 / tempering_K
