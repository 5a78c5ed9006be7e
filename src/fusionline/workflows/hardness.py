"""The hardness of a steel from its analysis."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.materials.analysis import Analysis
from fusionline.physics.steel.hardness import as_cooled_HV, tempered_further_K, tempered_HV
from fusionline.physics.steel.weldability import critical_temperatures

AC1_UNCERTAINTY_K = 25  # the formula's, so that an ordinary heat treatment is not refused


def haz_hardness(steel: Mapping[str, float], t85_s: ArrayLike) -> float | FloatArray:
    """Vickers hardness beside the fusion line, as welded.

    `steel` gives each element in wt%, and `t85_s` is the time to cool from 800 to 500 °C, in seconds.

    >>> round(haz_hardness({"C": 0.18, "Si": 0.4, "Mn": 1.4}, t85_s=10))
    305
    """
    return _plain(as_cooled_HV(Analysis.of(steel), _positive("t85_s", t85_s)))


def tempered_hardness(steel: Mapping[str, float], temperature_C: ArrayLike, time_h: ArrayLike) -> float | FloatArray:
    """Vickers hardness of the steel's martensite, after `time_h` hours at `temperature_C`, which is below Ac1.

    >>> round(tempered_hardness({"C": 0.18, "Si": 0.4, "Mn": 1.4}, temperature_C=600, time_h=1))
    235
    """
    analysis, held_C = Analysis.of(steel), _positive("temperature_C", temperature_C)
    ac1_C = critical_temperatures(analysis).ac1_C
    if held_C.max() > ac1_C + AC1_UNCERTAINTY_K:
        raise InputError(f"{held_C.max():g} °C is above this steel's Ac1, about {ac1_C:.0f} °C, so it does not temper.")
    return _plain(tempered_HV(analysis, tempered_further_K(0, held_C, _positive("time_h", time_h))))


def _positive(name: str, given: ArrayLike) -> FloatArray:
    values = np.asarray(given)
    if values.dtype.kind not in "iuf" or not (np.isfinite(values) & (values > 0)).all():
        raise InputError(f"{name} must be a number above 0, not {given!r}.")
    return values.astype(float)


def _plain(values: FloatArray) -> float | FloatArray:
    return values if values.ndim else float(values)
