"""The weld templates, used as their first lines say."""

from itertools import product

import pandas as pd
import pytest

import fusionline as fl
from fusionline.domains.welding.creep_stage import outlines_of
from fusionline.study.runner import open_runner


def test_the_pipe_weld_has_a_life_on_its_weaker_side_and_a_procedure_on_one_page(tmp_path, open_report):
    study = fl.Study.load(fl.new("pipe-weld", tmp_path))
    run = fl.simulate(study)
    assert (run.faults, run.broken_limits, run.cautions) == ([], [], [])
    assert 18 <= run.outputs["bead_count"] <= 26
    with open_runner(study, 1) as runner:
        (chain,) = runner.run([study.nominal])
    outlines = outlines_of(chain.artefacts["soft_zone"])
    lives_h = {side: fl.creep_life(each, temperature_K=873, stress_MPa=100).life_h for side, each in outlines.items()}
    assert lives_h[1] != lives_h[-1]
    assert run.outputs["life_h"] == pytest.approx(min(lives_h.values()))
    assert run.outputs["rupture_x_mm"] * min(lives_h, key=lives_h.get) > 0

    page = open_report(run.report)
    sheet = page.locator(".sheet")
    for words in ("GTAW", "SMAW", "128 to 142", "114 to 146", "715 °C for 2 h", "10 % less", "no backing"):
        assert words in sheet.inner_text()
    assert "Across the root" in page.inner_text("body")
    assert sheet.bounding_box()["height"] * 0.66 < 1000  # as printed, in the pixels of an A4 or Letter page


def test_the_fastest_plate_weld_meets_every_limit_at_every_corner_of_its_tolerances(tmp_path, open_report):
    study = fl.Study.load(fl.new("plate-weld", tmp_path))
    found = fl.optimize(study)
    best = found.best
    assert best["speed_cm_min"] >= 40
    corners = pd.DataFrame(
        [
            (best["heat_input_kJ_mm"] * heat, best["preheat_C"] + warmth)
            for heat, warmth in product((0.9, 1.1), (-10, 10))
        ],
        columns=["heat_input_kJ_mm", "preheat_C"],
    )
    assert fl.simulate_table(study, corners, {"speed_cm_min": best["speed_cm_min"]}).rows["within_limits"].all()
    text = open_report(found.report).text_content("body")
    assert "Preliminary welding procedure" in text
    assert "the paper" not in text


def test_the_plate_welds_window_is_bounded_by_cracking_and_by_toughness(tmp_path, command, open_report):
    found = command.json("window", fl.new("plate-weld", tmp_path))
    assert 0.1 < found["share_within_limits"] < 0.6
    assert found["bounds"]["preheat_C"]["low_limit"] in ("preheat_margin_C", "haz_hardness_HV")
    assert found["outputs"]["preheat_margin_C"] > 10
    assert "t85_max_s" in set(pd.read_csv(found["table"])["broken"])
    assert "Preliminary welding procedure" in open_report(found["report"]).text_content("body")


def test_macrographs_tune_the_sources_size_so_that_the_picture_agrees(weld_study, write):
    """The measurements are invented, and far from what the uncalibrated solver gives."""
    table = write("macrographs.csv", "pass3_heat_input_J_mm,cap_width_mm\n1200,9.2\n1600,10.7\n2000,12.1\n2000,12.3\n")
    with pytest.warns(fl.InputWarning, match="at nominal"):
        efficiency_alone = fl.calibrate(weld_study(), table, {"arc_efficiency": (0.4, 0.5)}, workers=1)
        assert efficiency_alone.solver_mae["cap_width_mm"] > 2
        assert "the solver itself is out by" in efficiency_alone.summary
        biased = fl.simulate(weld_study())
        assert any("cap_width_mm includes a calibrated bias" in each for each in biased.cautions)
        assert "cap as calibrated" in biased.report.read_text(encoding="utf-8")

        assert fl.calibrate(weld_study(), table).solver_mae["cap_width_mm"] < 0.3
    assert not any("bias" in each for each in fl.simulate(weld_study()).cautions)
