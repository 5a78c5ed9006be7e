import numpy as np
import pytest

import fusionline as fl
from benchmarks import hardness_cases as cases
from fusionline.domains.welding.job import Job
from fusionline.materials.analysis import Analysis
from fusionline.physics.steel import hardness, weldability
from fusionline.physics.weld.simulation import simulate_weld

STEEL = {"C": 0.18, "Si": 0.4, "Mn": 1.4}
GRADE_91 = {"C": 0.1, "Mn": 0.45, "Cr": 9, "Mo": 1, "V": 0.2}
BEAD = {
    "groove": "none",
    "thickness_mm": 25,
    "process": "GMAW",
    "heat_input_J_mm": 1000,
    "speed_mm_s": 6,
    "preheat_C": 20,
}


def welded(points_mm=(), **values):
    job = Job.read({"material": fl.material_show("S355")} | values)
    weld = simulate_weld(job.procedure, job.thermal, points_mm=points_mm)
    return weld, job.hardness(weld)


def test_yuriokas_worked_values():
    assert fl.haz_hardness(STEEL, t85_s=[5, 10, 30]) == pytest.approx([369, 305, 235], abs=0.5)
    assert fl.haz_hardness({"c_wt_pct": 0.18, "SI": 0.4, "Mn_wt_pct": 1.4}, 10) == fl.haz_hardness(STEEL, 10)
    assert fl.haz_hardness(STEEL | {"B": 0.001}, 10) > 340
    assert fl.haz_hardness(GRADE_91, 200) == fl.haz_hardness(GRADE_91, 2) == pytest.approx(434, abs=1)


@pytest.mark.parametrize(
    "steel",
    [STEEL, GRADE_91, {"C": 0.12, "Mn": 0.45, "Cr": 2.25, "Mo": 1}, {"C": 0.1, "Mn": 0.5, "Cr": 1.25, "Mo": 0.5}],
)
def test_tempering_only_softens(steel):
    by_temperature = fl.tempered_hardness(steel, np.arange(20, 700, 10), time_h=1)
    assert by_temperature[0] == hardness.martensite_HV(Analysis.of(steel))
    assert (np.diff(by_temperature) <= 0).all()
    assert fl.tempered_hardness(steel, 680, time_h=10) < fl.tempered_hardness(steel, 680, time_h=1)


def test_two_holds_temper_as_their_sum():
    once = hardness.tempered_further_K(0, 600, 3)
    assert hardness.tempered_further_K(hardness.tempered_further_K(0, 600, 1), 600, 2) == pytest.approx(once)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: fl.haz_hardness({"Mn": 1.4}, 10), "C: this key is missing"),
        (lambda: fl.haz_hardness(STEEL | {"B": 5}, 10), "B: it should be less"),
        (lambda: fl.haz_hardness(STEEL | {"Cr": 18, "Ni": 8}, 10), "Cr is 18"),
        (lambda: fl.haz_hardness(STEEL, 0), "t85_s must be a number above 0"),
        (lambda: fl.tempered_hardness(STEEL, 873, 1), "above this steel's Ac1"),
    ],
)
def test_what_the_formulas_cannot_answer_is_refused(call, message):
    with pytest.raises(fl.InputError, match=message):
        call()


def test_en_1011s_worked_preheat_and_the_equivalents():
    steel, filler = Analysis(C=0.2, Mn=1.5), Analysis(C=0.08, Mn=1.2)
    assert weldability.preheat_needed_C(steel, filler, 20, 2, 1.5) == pytest.approx(57.4, abs=0.1)
    assert weldability.preheat_needed_C(steel, steel, 20, 2, 1.5) > 75  # the weld metal then governs
    assert (weldability.ce(steel), weldability.cet(steel), weldability.pcm(steel)) == pytest.approx((0.45, 0.35, 0.275))


@pytest.mark.parametrize("name", ["S355", "Grade91"])
def test_a_cards_critical_temperatures_are_those_of_its_analysis(name):
    card = fl.material_show(name)
    found = weldability.critical_temperatures(card.steel.parent_wt_pct)
    assert (card.thermal.ac1_C.value, card.thermal.ac3_C.value) == pytest.approx((found.ac1_C, found.ac3_C), abs=1)


def test_one_beads_peak_is_yuriokas_and_lies_on_the_fusion_line():
    weld, found = welded(**BEAD)
    peak_HV = found.as_welded_HV[found.is_haz].max()
    assert peak_HV == pytest.approx(fl.haz_hardness(STEEL, weld.passes[0].cycles.t85_s))
    assert weld.section.peak_C[found.is_haz & (found.as_welded_HV > peak_HV - 1)].min() > 1250
    assert set(found.as_welded_HV[weld.section.is_metal & ~found.is_haz & ~found.is_weld_metal]) == {165}


def test_pwht_brings_the_peak_down_to_tempered_martensite():
    _, found = welded(**BEAD, pwht_C=600, pwht_h=2)
    assert found.final_HV[found.is_haz].max() == pytest.approx(fl.tempered_hardness(STEEL, 600, 2), abs=0.5)


def test_a_later_bead_tempers_as_its_whole_cycle_would():
    """The map holds each point at its peak for a share of t8/5. Here the cycle is summed step by step."""
    values = BEAD | {"beads": 2, "C_wt_pct": 0.3}
    weld, found = welded(**values)
    first_C, second_C = np.zeros((2, *found.is_haz.shape))
    for peak_C, each in zip((first_C, second_C), weld.passes, strict=True):
        peak_C[each.footprint.window] = weld.section.temperature_C(each.footprint.potential_W_mm)
    row, column = np.argwhere(found.is_haz & (first_C > 1300) & (np.abs(second_C - 660) < 15))[0]
    cycle = welded([(weld.section.x_mm[column], weld.section.y_mm[row])], **values)[0].passes[1].cycles
    tempering_K = 0
    for temperature_C, step_s in zip(cycle.points_C[1:, 0], np.diff(cycle.time_s), strict=True):
        tempering_K = hardness.tempered_further_K(tempering_K, temperature_C, step_s / 3600)
    expected_HV = hardness.tempered_HV(Analysis.of(STEEL | {"C": 0.3}), tempering_K)
    assert found.as_welded_HV[row, column] == pytest.approx(expected_HV, abs=8)
    assert expected_HV < found.as_welded_HV[found.is_haz].max() - 150


def test_against_measurements_with_grades_held_out(public_data):
    assert cases.rmse(cases.as_cooled()) <= 35
    assert cases.rmse(cases.tempered().query("temperature_C >= 500")) <= 25
    assert cases.rmse(cases.weld_metals("Wolst")) <= 30
    assert cases.rmse(cases.nine_chrome_weld_metals()) <= 30


def test_the_shipped_constants_are_what_the_fits_give(public_data):
    assert cases.tempering_fit() == pytest.approx(hardness.TEMPERING_FIT, abs=1e-4)
    assert cases.nine_chrome_fit(cases.weld_metals("PantK")) == pytest.approx(hardness.NINE_CHROME_FIT, abs=0.02)
    assert cases.nine_chrome_over_yurioka_HV() == pytest.approx(hardness.NINE_CHROME_OVER_YURIOKA_HV, abs=0.5)
