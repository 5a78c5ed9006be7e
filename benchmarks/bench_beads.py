"""Beads on plate and cooling times against measurements, and whether ordinary procedures fuse."""

import numpy as np
import pandas as pd

import fusionline as fl
from benchmarks import bead_cases as cases
from benchmarks.common import PUBLIC_DATA, on_all_cores, print_table
from benchmarks.ordinary_welds import FILLS, ordinary_procedure
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.simulation import simulate_weld

THERMAL = fl.material_show("S355").thermal
ORDINARY_SEEDS = range(1000, 1040)  # the layout's constants were settled on seeds below 30


def _beads_on_plate():
    beads, surface, by_study = cases.measured_beads(), cases.response_surface(), []
    for study, held in beads.groupby("source"):
        constants = cases.fitted_constants(surface, beads, (beads.source != study).to_numpy())
        by_study.append(cases.errors_pct(held, cases.simulated_sizes(held, constants)))
    errors_pct = pd.concat(by_study).loc[beads.index]
    constants = cases.fitted_constants(surface, beads, np.ones(len(beads), dtype=bool))
    rows = [(study, len(each), *each.median()) for study, each in errors_pct.groupby(beads.source)]
    print_table(("study left out: median error, %", "beads", *cases.SIZES), rows)
    rows = [(name, errors_pct[name].count(), errors_pct[name].abs().median()) for name in cases.SIZES]
    on_macrograph = errors_pct.melted_parent_mm2[beads.fused_plate_mm2.notna()]
    rows.append(("the same, where the area itself was measured", len(on_macrograph), on_macrograph.abs().median()))
    print_table(("size", "beads", "median absolute error, %"), rows)
    print(f"Fitted to all: {constants.round(2).tolist()}. Shipped: {cases.SHIPPED.tolist()}\n")


def _t85_s(values):
    return simulate_weld(Procedure.from_values(values | {"groove": "none"}), THERMAL).passes[0].cycles.t85_s


def _en_1011():
    """The standard's formula for a thick or a thin plate, whichever is longer."""
    rows = []
    for thickness_mm, net_kJ_mm, preheat_C in (
        (8, 0.8, 20),
        (12, 1.2, 20),
        (25, 1, 20),
        (25, 2, 150),
        (50, 1.5, 100),
        (50, 3, 200),
    ):
        thick_s = (6700 - 5 * preheat_C) * net_kJ_mm * (1 / (500 - preheat_C) - 1 / (800 - preheat_C))
        thin_s = (4300 - 4.3 * preheat_C) * 1e5 * (net_kJ_mm / thickness_mm) ** 2
        thin_s *= (500 - preheat_C) ** -2.0 - (800 - preheat_C) ** -2.0
        values = {"process": "GMAW", "speed_mm_s": 5, "heat_input_kJ_mm": net_kJ_mm / 0.8}
        ours_s = _t85_s(values | {"thickness_mm": thickness_mm, "preheat_C": preheat_C})
        rows.append((thickness_mm, net_kJ_mm, preheat_C, ours_s, max(thick_s, thin_s), ours_s / max(thick_s, thin_s)))
    print_table(("plate, mm", "net kJ/mm", "preheat, °C", "our t8/5, s", "EN 1011-2, s", "ratio"), rows)


def _tg8():
    """The slot's size is not known, so it is taken as a bead on the 30 mm plate."""
    rows = []
    for record in pd.read_csv(PUBLIC_DATA / "beads" / "tg8_cooling.csv").dropna(subset="t85_s").itertuples():
        values = {name: getattr(record, name) for name in ("current_A", "voltage_V", "speed_mm_s")}
        values |= {"process": "GTAW", "thickness_mm": 30, "preheat_C": record.start_C}
        rows.append((record.peak_C, record.t85_s, _t85_s(values), _t85_s(values | {"arc_efficiency": 0.7})))
    print_table(("TG8's peak, °C", "measured t8/5, s", "ours, s", "at its own efficiency of 0.7, s"), rows)


def _ordinary(process):
    procedures = [Procedure.from_values(ordinary_procedure(seed, process)) for seed in ORDINARY_SEEDS]
    margins_mm = np.array([simulate_weld(each, THERMAL).fusion_margin_mm for each in procedures])
    areas_mm2 = [each.planned[-1].area_mm2 for each in procedures]
    counts = [len(each.planned) for each in procedures]
    spans = (f"{min(each):.0f} to {max(each):.0f}" for each in (areas_mm2, counts))
    return process, f"{(margins_mm >= 0).sum()} of {len(procedures)}", np.median(margins_mm), *spans


def main():
    header = ("ordinary procedures", "fused", "median margin, mm", "a bead's area, mm²", "beads")
    print_table(header, on_all_cores(_ordinary, FILLS))
    _en_1011()
    if PUBLIC_DATA.is_dir():
        _tg8()
        _beads_on_plate()
