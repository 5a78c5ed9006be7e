"""The hardness of a weld's section, pass by pass and after post-weld heat treatment (PWHT)."""

from dataclasses import dataclass

import numpy as np

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.materials.analysis import Analysis
from fusionline.physics.steel.hardness import as_cooled_HV, tempered_further_K, tempered_HV
from fusionline.physics.steel.weldability import OutOfRange
from fusionline.physics.weld.weld import Weld, WeldedPass

# Derived from a line source's cycle: near Ac1 it tempers as much as a hold at its peak for this share of t8/5.
HOLD_OVER_T85 = 0.4
# Grains just above Ac3 are assumed to be 6 ASTM numbers finer than at the fusion line, and coarse from this peak on.
# By the 2^(0.29 G) in Li's bainite kinetics (1998), they then transform as if they cooled this much more slowly.
COARSE_FROM_C = 1300.0
FINE_GRAIN_SLOWING = 2 ** (0.29 * 6)
TEMPERINGS_K = np.linspace(0, 1300, 261)


@dataclass(frozen=True)
class Metals:
    parent: Analysis
    filler: Analysis
    parent_HV: float


@dataclass(frozen=True)
class HeatTreatment:
    temperature_C: float
    time_h: float


@dataclass(frozen=True)
class HardnessMap:
    """By (row, column) of the weld's section; NaN outside the metal."""

    as_welded_HV: FloatArray
    final_HV: FloatArray  # after any PWHT
    is_haz: BoolArray
    is_weld_metal: BoolArray


def hardness_map(weld: Weld, metals: Metals, pwht: HeatTreatment | None) -> HardnessMap:
    """Each point has the hardness of its last cooling from austenite, or that of tempered martensite if it is lower."""
    state = _State(weld, metals)
    for number, each in enumerate(weld.passes, 1):
        if np.isnan(each.cycles.t85_s):
            raise OutOfRange(f"pass {number} is too cold to have a cooling time t8/5")
        state.add(each)
    is_metal = weld.section.is_metal
    as_welded_HV = final_HV = np.where(is_metal, state.hardness_HV(np.s_[:, :]), np.nan)
    if pwht:
        is_changed = state.has_transformed
        state.tempering_K[is_changed] = tempered_further_K(
            state.tempering_K[is_changed], pwht.temperature_C, pwht.time_h
        )
        final_HV = np.where(is_metal, state.hardness_HV(np.s_[:, :]), np.nan)
    is_weld_metal = is_metal & state.is_filler
    return HardnessMap(as_welded_HV, final_HV, is_metal & state.has_transformed & ~is_weld_metal, is_weld_metal)


class _State:
    def __init__(self, weld: Weld, metals: Metals) -> None:
        self._weld, self._metals = weld, metals
        self._tempered_HV = [tempered_HV(steel, TEMPERINGS_K) for steel in (metals.parent, metals.filler)]
        self.is_filler = ~weld.is_parent
        self.has_transformed = self.is_filler.copy()
        self.tempering_K = np.zeros(self.is_filler.shape)
        self._cooled_HV = np.full(self.is_filler.shape, metals.parent_HV)
        # Filler that its own arc leaves cold has cooled at least as fast as any bead.
        self._cooled_HV[self.is_filler] = as_cooled_HV(metals.filler, min(each.cycles.t85_s for each in weld.passes))

    def hardness_HV(self, where: tuple[slice, slice] | tuple[np.ndarray, ...]) -> FloatArray:
        as_parent, as_filler = (np.interp(self.tempering_K[where], TEMPERINGS_K, each) for each in self._tempered_HV)
        tempered = np.minimum(self._cooled_HV[where], np.where(self.is_filler[where], as_filler, as_parent))
        return np.where(self.has_transformed[where], tempered, self._metals.parent_HV)

    def add(self, welded: WeldedPass) -> None:
        thermal, window, t85_s = self._weld.thermal, welded.footprint.window, welded.cycles.t85_s
        ac1_C, ac3_C = thermal.ac1_C.value, thermal.ac3_C.value
        peak_C = self._weld.section.temperature_C(welded.footprint.potential_W_mm)

        def points(chosen: BoolArray) -> tuple[np.ndarray, ...]:
            return tuple(at + part.start for at, part in zip(np.nonzero(chosen), window, strict=True))

        is_tempered = self.has_transformed[window] & (peak_C >= self._weld.section.floor_C) & (peak_C < ac3_C)
        at = points(is_tempered)
        hold_h = HOLD_OVER_T85 * t85_s / 3600
        self.tempering_K[at] = tempered_further_K(self.tempering_K[at], np.minimum(peak_C[is_tempered], ac1_C), hold_h)

        at, hot_C = points(peak_C > ac1_C), peak_C[peak_C > ac1_C]
        before_HV = self.hardness_HV(at)
        self.is_filler[at] |= hot_C >= thermal.liquidus_C.value
        levels_C = np.linspace(ac3_C, COARSE_FROM_C, 8)
        effective_s = t85_s * np.geomspace(FINE_GRAIN_SLOWING, 1, len(levels_C))
        as_parent, as_filler = (
            np.interp(hot_C, levels_C, as_cooled_HV(steel, effective_s))
            for steel in (self._metals.parent, self._metals.filler)
        )
        austenite = np.interp(hot_C, [ac1_C, ac3_C], [0, 1])
        self._cooled_HV[at] = (1 - austenite) * before_HV + austenite * np.where(
            self.is_filler[at], as_filler, as_parent
        )
        self.tempering_K[at] = 0
        self.has_transformed[at] = True
