"""The solvers against closed forms, reference cases, their own finest setting and CalculiX."""

from functools import partial
from itertools import count, islice

import numpy as np

import fusionline as fl
from benchmarks import calculix, creep_cases, heat_cases
from benchmarks.common import TEST, on_all_cores, print_table, reference_outlines
from benchmarks.random_welds import random_procedure
from fusionline.physics.traced import soft_zone_of_macrograph
from fusionline.physics.weld.simulation import simulate_weld

# The thickness range, how many welds, and the creep refinement to compare with. A thick one takes minutes at 2.
GROUPS = (((5, 18), 20, 2), ((20, 50), 6, 1.3))
THERMAL = fl.material_show("2.25Cr-1Mo").thermal


def _closed_forms():
    def worst(pair):
        ours, exact = (np.atleast_1d(each).ravel() for each in pair)
        at = np.abs(ours / exact - 1).argmax()
        return f"{ours[at]:.5g}", f"{exact[at]:.5g}"

    rows = [
        ("NAFEMS T3, °C", *worst((heat_cases.nafems_t3_C(), 36.60))),
        ("Rosenthal's thin plate, peak, °C", *worst(heat_cases.thin_plate_peaks_C())),
        ("Rosenthal's thin plate, t8/5, s", *worst(heat_cases.thin_plate_t85_s())),
        ("EN 1011-2, its own properties, t8/5, s", *worst(heat_cases.en_1011_t85_s(own_properties=False))),
        ("EN 1011-2, the card's properties, t8/5, s", *worst(heat_cases.en_1011_t85_s(own_properties=True))),
        ("Order of convergence", *worst((heat_cases.order_of_convergence(), 2))),
        ("Energy imbalance", f"{max(heat_cases.energy_imbalances(random_procedure(0), THERMAL)):.0e}", "0"),
        ("Uniform bar, h", *worst(creep_cases.uniform_bar_lives_h())),
        ("Relaxation, 400 steps, MPa", *worst(creep_cases.relaxation_MPa(400))),
        ("Thick cylinder, hoop stress, MPa", *worst(creep_cases.thick_cylinder_MPa(4))),
    ]
    print_table(("case (its worst point)", "ours", "expected"), rows)
    print("Card over EN 1011-2:", np.divide(*heat_cases.en_1011_t85_s(own_properties=True)).round(2), "\n")


def _fused_seeds(thinnest_mm, thickest_mm):
    for seed in count():
        procedure = random_procedure(seed)
        if (
            thinnest_mm <= procedure.joint.thickness_mm <= thickest_mm
            and simulate_weld(procedure, THERMAL).fusion_margin_mm >= 0
        ):
            yield seed


def _lives(seed, refinement):
    procedure = random_procedure(seed)
    joint, weld = procedure.joint, simulate_weld(procedure, THERMAL)
    name, outline = f"{joint.thickness_mm:.0f} mm {joint.groove}, {len(weld.passes)} layers", weld.soft_zone()
    default_h, finest_h = (fl.creep_life(outline, **TEST, refinement=each).life_h for each in (1, refinement))
    fine_weld = simulate_weld(procedure, THERMAL, refinement=2).soft_zone()
    edge_mm = np.abs([outline.inner_mm - fine_weld.inner_mm, outline.outer_mm - fine_weld.outer_mm]).max()
    visible = fl.HazOutline(outline.y_mm, weld.fusion_line_mm(), outline.outer_mm)
    start_C = weld.passes[-1].start_C
    estimated_h = fl.creep_life(soft_zone_of_macrograph(visible, THERMAL, start_C), **TEST).life_h
    errors = (default_h / finest_h, fl.creep_life(fine_weld, **TEST).life_h / default_h, estimated_h / default_h)
    return name, finest_h, edge_mm, *(round(100 * (each - 1), 1) for each in errors)


def main():
    _closed_forms()
    rows = []
    for name, (outline, life_h) in reference_outlines().items():
        default, finest = (fl.creep_life(outline, **TEST, refinement=each) for each in (1, 2))
        rows.append((name, life_h, default.life_h, finest.life_h, calculix.life_of_exported_deck_h(default)))
    print_table(("outline", "reference, h", "default, h", "finest, h", "our deck in CalculiX, h"), rows)
    header = ("weld", "finer life, h", "edge error, mm", "default creep, %", "finer weld, %", "macrograph, %")
    for thickness_mm, welds, refinement in GROUPS:
        seeds = list(islice(_fused_seeds(*thickness_mm), welds))
        print(f"Against a creep refinement of {refinement}:\n")
        print_table(header, on_all_cores(partial(_lives, refinement=refinement), seeds))
