"""Both solvers beside CalculiX, each program on all cores, at equal accuracy."""

from itertools import product

import numpy as np

import fusionline as fl
from benchmarks import calculix
from benchmarks.common import TEST, print_table, reference_outlines, timed
from fusionline.physics.creep.deck import deck_text, layer_faces_mm
from fusionline.physics.creep.life import bar_for
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.simulation import simulate_weld

THERMAL = fl.material_show("2.25Cr-1Mo").thermal
LIFE_TOLERANCE, EDGE_TOLERANCE_MM = 0.05, 0.05
SECTION_REFINEMENTS = (0.5, 0.7, 0.85, 1, 1.2)


def _peer_life_h(result, section, depth):
    """One creep step, the fewest possible. Only CalculiX's own time counts."""
    test = result.test.model_copy(update={"refinement": section})
    bar, faces_mm = bar_for(result.outline, result.card, test), layer_faces_mm(test.depth_mm / 2, depth)
    printed, seconds = calculix.run(deck_text(bar, result.card, test, faces_mm, [result.life_h / 2], 1))
    return calculix.creep_life_h(printed, bar, result.card, test, faces_mm), seconds


def _coarsest_that_passes(settings, solve, finest_h):
    """The first setting that is within tolerance, its error in % and its seconds."""
    for setting in settings:
        life_h, seconds = solve(setting)
        if abs(life_h / finest_h - 1) <= LIFE_TOLERANCE:
            return str(setting), 100 * (life_h / finest_h - 1), seconds
    return "none", np.nan, np.nan


def _creep_row(outline):
    """Each program takes the coarsest setting that passes on this outline, even if it passes by luck."""
    finest = fl.creep_life(outline, **TEST, refinement=2)

    def ours(refinement):
        return timed(lambda: fl.creep_life(outline, **TEST, refinement=refinement).life_h, repeats=3)

    ladder = sorted(product(SECTION_REFINEMENTS, (0.6, 1, 1.4)), key=lambda each: each[0] ** 2 * each[1])
    return (
        *_coarsest_that_passes(ladder, lambda setting: _peer_life_h(finest, *setting), finest.life_h),
        *_coarsest_that_passes(SECTION_REFINEMENTS, ours, finest.life_h),
        *_coarsest_that_passes([1], ours, finest.life_h)[1:],
    )


def _creep():
    rows = [(name, *_creep_row(outline)) for name, (outline, _) in reference_outlines().items()]
    sides = (("CalculiX", "error, %", "s"), ("ours", "error, %", "s"), ("our default's error, %", "s"))
    print_table(("outline", *(name for side in sides for name in side)), rows)
    if rows := [row for row in rows if row[1] != "none"]:
        peer_s, our_s, default_s = (sum(row[at] for row in rows) for at in (3, 6, 8))
        print(
            f"Where both pass, CalculiX takes {peer_s / our_s:.0f} times as long; {peer_s / default_s:.0f} times "
            "our default.\n"
        )


def _edges_mm(weld):
    levels_C = (THERMAL.ac3_C.value, THERMAL.ac1_C.value)
    return np.array([[weld.section.extent_mm(level, side) for level in levels_C] for side in (1, -1)])


def _weld(name, values, error_of, meshes, steps, until_s):
    """CalculiX's cheapest setting that is as accurate as our default, or within the tolerance if that is wider.

    It stops as soon as the soft zone has peaked, while we go on to t8/5.
    """
    procedure = Procedure.from_values(values)
    finest = simulate_weld(procedure, THERMAL, refinement=4)
    edges_mm, our_s = timed(lambda: _edges_mm(simulate_weld(Procedure.from_values(values), THERMAL)), repeats=5)
    our_error_mm = error_of(edges_mm - _edges_mm(finest))
    rows = [("fusionline, default", "1", our_error_mm, our_s, 1)]
    for setting in sorted(product(meshes, steps), key=lambda each: each[0] ** 2 * each[1]):
        edges_mm, seconds = calculix.soft_zone_edges_mm(procedure, THERMAL, finest.plate_y_mm, *setting, until_s)
        rows.append(("CalculiX", str(setting), error_of(edges_mm - _edges_mm(finest)), seconds, seconds / our_s))
        if rows[-1][2] <= max(EDGE_TOLERANCE_MM, our_error_mm):
            break
    print_table((name, "refinement", "edge error, mm", "seconds", "over ours"), rows)


def _welds():
    flat = {"heat_input_J_mm": 1600, "source_half_width_mm": 3.5}
    _weld(
        "three flat layers; worst error", flat, lambda errors: np.abs(errors).max(), (0.35, 0.5), (4, 8, 12, 16, 24), 16
    )
    beads = {"thickness_mm": 12, "groove": "V", "groove_angle_deg": 60, "root_gap_mm": 2.5, "root_face_mm": 1.5}
    beads |= {"beads": 6, "process": "SMAW", "current_A": 130, "voltage_V": 23, "speed_mm_s": 2, "preheat_C": 100}
    _weld(
        "six beads; RMS error", beads, lambda errors: np.sqrt((errors**2).mean()), (0.35, 0.5, 0.7), (2, 4, 8, 16), 14
    )


def main():
    _creep()
    _welds()
