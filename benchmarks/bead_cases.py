"""Measured beads on plate, the weld stage's settings for each, and the fit of the bead's source to them."""

from dataclasses import astuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from scipy.interpolate import RBFInterpolator
from scipy.optimize import least_squares
from scipy.stats import qmc

import fusionline as fl
from benchmarks.common import PUBLIC_DATA, on_all_cores
from fusionline.physics.weld import arc
from fusionline.physics.weld.arc import STEEL_KG_MM3, WIDTH_OVER_ROSENTHAL
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.simulation import simulate_weld
from fusionline.physics.weld.source import FITTED_SOURCE, BeadSource

SIZES = ("width_mm", "penetration_mm", "melted_parent_mm2")
UNSTATED_THICKNESS_MM = 10
NOT_FOR_FITTING = "Yanala 2026"  # its beads would take 60 % of the arc's power
# The width over Rosenthal's, then the fields of `BeadSource`.
SHIPPED = np.array([WIDTH_OVER_ROSENTHAL, *astuple(FITTED_SOURCE)])
LOWEST, HIGHEST = np.array([1.05, 0.08, 0.15, 1.5]), np.array([1.45, 0.35, 0.75, 8])
SMALLEST = 0.1  # added to a size, so that none has no logarithm


def measured_beads():
    """The rows that nobody doubts and that give a size."""
    beads = pd.read_csv(PUBLIC_DATA / "beads" / "beads.csv").query("doubt.isna() and source != @NOT_FOR_FITTING")
    deposit_mm2 = beads.deposition_kg_h / 3600 / STEEL_KG_MM3 / beads.speed_mm_s
    by_dilution_mm2 = deposit_mm2 * beads.dilution_pct / (100 - beads.dilution_pct)
    beads["melted_parent_mm2"] = beads.fused_plate_mm2.fillna(by_dilution_mm2)
    return beads.dropna(subset=SIZES, how="all").reset_index(drop=True)


def settings_of(bead):
    power_W = bead.power_W if pd.notna(bead.power_W) else bead.current_A * bead.voltage_V
    current_A = bead.current_A if pd.notna(bead.current_A) else power_W / bead.voltage_V
    is_flux_cored = bead.process.startswith("FCAW") and "metal-cored" not in str(bead.wire)
    settings = {
        "groove": "none",
        "thickness_mm": bead.thickness_mm if pd.notna(bead.thickness_mm) else UNSTATED_THICKNESS_MM,
        "preheat_C": bead.preheat_C if pd.notna(bead.preheat_C) else 20,
        "process": "FCAW" if is_flux_cored else "GMAW",
        "current_A": current_A,
        "voltage_V": power_W / current_A,
        "speed_mm_s": bead.speed_mm_s,
    }
    if pd.notna(bead.deposition_kg_h):
        return settings | {"deposition_kg_h": bead.deposition_kg_h}
    if pd.notna(bead.wire_mm) and pd.notna(bead.wire_feed_m_min):
        return settings | {"wire_mm": bead.wire_mm, "wire_feed_m_min": bead.wire_feed_m_min}
    return settings


def simulated_sizes(beads, constants=SHIPPED):
    """A row for each bead: its `SIZES`, and then the width that melted on the plate's face."""
    thermal, rows = fl.material_show("S355").thermal, []
    with patch.object(arc, "WIDTH_OVER_ROSENTHAL", constants[0]):
        for bead in beads.itertuples():
            weld = simulate_weld(Procedure.from_values(settings_of(bead)), thermal, source=BeadSource(*constants[1:]))
            rows.append((weld.cap_width_mm, weld.penetration_mm, weld.melted_parent_mm2, 2 * weld.fusion_line_mm()[-1]))
    return np.array(rows)


def _constants_at(unit):
    return LOWEST * (HIGHEST / LOWEST) ** unit


def _log_sizes(unit):
    return np.log(simulated_sizes(measured_beads(), _constants_at(unit)) + SMALLEST)


def response_surface():
    """Every bead's log sizes as a smooth function of the constants, since steps in the grid would trap a fit."""
    design = qmc.Sobol(len(SHIPPED), rng=0).random(128)
    return RBFInterpolator(design, np.array(on_all_cores(_log_sizes, design)), kernel="cubic", degree=2, smoothing=0.1)


def fitted_constants(surface, beads, is_used):
    """By the ratios of the sizes, with the studies weighted more evenly than their numbers of beads.

    The plate must also melt as wide as the bead is, or its toes would be cold.
    """
    measured = np.log(beads[[*SIZES, "width_mm"]].to_numpy() + SMALLEST)
    weights = beads.groupby("source").source.transform("size").to_numpy()[:, None] ** -0.25 * [2, 1, 1, 1]

    def misfits(unit):
        return (weights * (surface(unit[None])[0] - measured))[np.isfinite(measured) & is_used[:, None]]

    return _constants_at(
        least_squares(misfits, np.full(len(SHIPPED), 0.5), bounds=(0, 1), loss="soft_l1", f_scale=0.1).x
    )


def errors_pct(beads, simulated):
    return 100 * (simulated[:, : len(SIZES)] / beads[list(SIZES)] - 1)
