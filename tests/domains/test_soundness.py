"""No verb recommends an unsound weld, and what cannot be assessed never passes."""

import json

import pytest

import fusionline as fl

WIRE = {"process": "GMAW", "speed_mm_s": 5, "beads": "auto", "preheat_C": 20}
FLAT = {"process": "GMAW", "speed_mm_s": 5, "layers": 4, "preheat_C": 20}
NARROWEST_HAZ = """
[variables]
heat_input_J_mm = { low = 400, high = 2600 }
[goal]
minimize = "visible_haz_width_mm"
[search]
max_runs = 14
"""


def test_a_layer_too_wide_for_one_bead_is_the_headline(joint):
    study = joint(thickness_mm=25, layers=9, process="SMAW", speed_mm_s=2, heat_input_J_mm=1500)
    assert fl.simulate(study).summary.startswith("One bead cannot fill a 31 mm layer")
    assert 'beads = "auto"' in fl.simulate(study).summary
    assert fl.simulate(study, {"beads": "auto"}).faults == []


@pytest.mark.parametrize(
    ("settings", "fault", "limit"),
    [
        ({"thickness_mm": 3, "heat_input_J_mm": 1500}, "burns through", "burn_through_margin_mm"),
        ({"heat_input_J_mm": 2600, "backing": False}, "burns through", "burn_through_margin_mm"),
        (
            {"thickness_mm": 30, "process": "SMAW", "heat_input_J_mm": 2600, "backing": True},
            "13 kW, and SMAW",
            "process_load",
        ),
        ({"current_A": 300, "voltage_V": 19, "backing": True}, "19 V at 300 A", "process_load"),
        ({"heat_input_J_mm": 1000, "root_gap_mm": 0, "root_face_mm": 7}, "does not melt", "fusion_margin_mm"),
    ],
)
def test_an_unsound_weld_says_so_without_limits(joint, settings, fault, limit):
    run = fl.simulate(joint(**WIRE | settings))
    assert fault in run.summary
    assert limit in [each.split()[0] for each in run.broken_limits]
    assert "Do not weld to this" in run.report.read_text(encoding="utf-8")


def test_an_absurd_arc_is_refused(weld_study, command):
    result = command("simulate", weld_study(), "--set", "process=SMAW", "--set", "speed_mm_s=30")
    assert result.exit_code == 2
    assert "48 kW" in result.stderr


def test_a_search_leaves_room_to_fuse_unless_the_user_says_otherwise(joint):
    best = fl.optimize(joint(NARROWEST_HAZ, **FLAT), workers=1).best
    assert best["fusion_margin_mm"] >= 0.5
    assert fl.status(joint(NARROWEST_HAZ, **FLAT)).best["heat_input_J_mm"] == best["heat_input_J_mm"]
    own = fl.optimize(joint(NARROWEST_HAZ + "[limits]\nfusion_margin_mm = { min = -9 }", **FLAT), workers=1)
    assert own.best["fusion_margin_mm"] < 0
    assert "does not melt the whole groove" in " ".join(own.cautions)


def test_a_search_recommends_nothing_where_nothing_is_sound_and_says_why(joint):
    found = fl.optimize(joint(NARROWEST_HAZ, **FLAT | {"thickness_mm": 40, "layers": 8}), max_runs=6, workers=1)
    assert found.best is None
    assert "beads" in found.cautions[0]


def test_nobody_is_asked_to_weld_an_unsound_run(joint):
    rows = fl.suggest(joint(NARROWEST_HAZ, **FLAT), 3, workers=1)
    assert len(rows) == 3
    assert (rows["fusion_margin_mm"] >= 0.5).all()
    assert rows["visible_haz_width_mm"].isna().all()


def test_a_table_of_runs_passes_no_unsound_row(joint, write):
    table = write("rows.csv", "heat_input_J_mm\n500\n2000\n")
    rows = fl.simulate_table(joint(NARROWEST_HAZ, **FLAT), table, workers=1).rows
    assert rows["within_limits"].tolist() == [False, True]
    assert "does not melt" in rows["problem"][0]


def test_a_count_of_beads_that_fills_nowhere_is_refused_at_once(joint):
    with pytest.raises(fl.InputError, match="cannot fill the groove"):
        fl.optimize(joint(NARROWEST_HAZ, **WIRE | {"thickness_mm": 40, "beads": 3}))


def test_the_interpass_follows_the_preheat(joint):
    study = joint(**WIRE, heat_input_J_mm=1200)
    assert fl.simulate(study).outputs == fl.simulate(study, {"interpass_C": 20}).outputs
    assert "only a maximum" in fl.simulate(study, {"interpass_C": 200}).cautions[-1]


def test_what_is_not_assessed_has_a_reason_and_meets_no_limit(joint, command):
    settings = WIRE | {"material": "Grade91", "heat_input_J_mm": 1200, "pwht_C": 760, "pwht_h": 2}
    run = command.json("simulate", joint(**settings))
    assert "Cr is 8.75" in run["not_assessed"]["preheat_needed_C"]
    assert "preheat_needed_C" not in run
    assert 200 < run["haz_hardness_HV"] < 270 < 400 < run["as_welded_haz_hardness_HV"]

    result = command("simulate", joint("[limits]\npreheat_margin_C = { min = 0 }", **settings), "--json")
    assert result.exit_code == 1
    assert "preheat_margin_C is not assessed" in json.loads(result.stdout)["problems"]["weld"]


def test_a_weld_needs_no_soft_zone_if_no_stage_reads_it(joint):
    run = fl.simulate(joint(**WIRE, groove="none", groove_angle_deg=None, root_gap_mm=None, heat_input_J_mm=1000))
    assert run.problems == {}
    assert (run.outputs["bead_count"], run.outputs["root_width_mm"]) == (1, 0)
    assert 1 < run.outputs["penetration_mm"] < 4


def test_the_certificate_sets_hardness_preheat_and_ac1(joint):
    study = joint(**WIRE | {"thickness_mm": 20, "heat_input_J_mm": 1875, "hydrogen_ml_100g": 2})
    usual, rich = fl.simulate(study), fl.simulate(study, {"C_wt_pct": 0.2, "Mn_wt_pct": 1.5})
    assert rich.outputs["preheat_needed_C"] == pytest.approx(57.4, abs=0.1)
    assert "too cold for EN 1011-2" in rich.cautions[0]
    assert rich.outputs["haz_hardness_HV"] > usual.outputs["haz_hardness_HV"] + 20
    assert rich.outputs["Ac1_C"] == pytest.approx(usual.outputs["Ac1_C"] - 1.07)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("pwht_C=600", "needs both pwht_C and pwht_h"),
        ("C_wt_pct=18", "C_wt_pct: it should be less than or equal to 2"),
        ("amps=200", "The usual ones are: thickness_mm"),
        ("curent_A=200", "Did you mean 'current_A'"),
    ],
)
def test_bad_settings_get_a_short_message(joint, command, change, message):
    result = command("simulate", joint(**WIRE, heat_input_J_mm=1200), "--set", change)
    assert result.exit_code == 2
    assert message in result.stderr
    assert len(result.stderr) < 350


def test_pwht_above_ac1_is_refused(joint):
    with pytest.raises(fl.InputError, match="Ac1 is 720"):
        fl.simulate(joint(**WIRE, heat_input_J_mm=1200, pwht_C=760, pwht_h=2))


def test_a_name_of_the_users_own_is_left_to_them(write):
    write("own.py", "def hardness(t85_s): return 1000 / t85_s")
    own = '{ name = "own", function = "own.py:hardness", outputs = ["haz_hardness_HV"] }'
    weld = '{ name = "weld", simulator = "weld", settings = { material = "S355", heat_input_J_mm = 1600 } }'
    study = write("study.toml", f"stages = [{own}, {weld}]")
    outputs = fl.simulate(study).outputs
    assert outputs["haz_hardness_HV"] == 1000 / outputs["t85_s"]


@pytest.mark.parametrize(
    ("settings", "caution"),
    [
        ({"heat_input_J_mm": 1200}, "too cold for EN 1011-2"),
        ({"heat_input_J_mm": 600}, "Hydrogen cracking is not assessed"),
        ({"heat_input_J_mm": 1200, "material": "P91"}, "No PWHT is given"),
        ({"heat_input_J_mm": 1200, "Cr_wt_pct": 2.25}, "and the filler 0 %"),
    ],
)
def test_a_risk_of_cracking_stands_on_the_welders_page(joint, settings, caution):
    page = fl.simulate(joint(**WIRE | settings | {"preheat_C": None})).report.read_text(encoding="utf-8")
    assert caution in page.partition('class="sheet"')[2].partition("</section>")[0]


def test_a_tolerance_that_moves_no_heat_leaves_the_room_to_fuse(joint):
    def least_margin_mm(variable):
        study = joint(
            f"[variables]\n{variable} = {{ low = 100, high = 200, tolerance = 9 }}",
            **FLAT | {"preheat_C": None},
            **others,
        )
        return fl.Study.load(study).limits_to_recommend["fusion_margin_mm"].min

    others = {"heat_input_J_mm": 1500}
    assert least_margin_mm("preheat_C") == 0.5
    others = {"voltage_V": 20}
    assert least_margin_mm("current_A") == 0.2


def test_amps_and_volts_alone_give_beads_and_a_sheet_gets_one(joint):
    arc = {"process": "GMAW", "current_A": 220, "voltage_V": 26, "speed_cm_min": 35}
    assert fl.simulate(joint(**arc)).outputs["bead_count"] > 3
    sheet = {"thickness_mm": 2, "groove": "square", "groove_angle_deg": None, "root_gap_mm": 1, "process": "GMAW"}
    sheet |= {"current_A": 100, "voltage_V": 18, "speed_cm_min": 50, "wire_mm": 0.8, "wire_feed_m_min": 6}
    assert fl.simulate(joint(**sheet)).outputs["bead_count"] == 1
    with pytest.raises(fl.InputError, match="kg/h of filler at this current"):
        fl.simulate(joint(**arc, wire_mm=1.2, wire_feed_m_min=0.8))


def test_grade_91s_pwht_must_stay_below_its_weld_metals_ac1(joint):
    with pytest.raises(fl.InputError, match="the weld metal's Ac1 is 7"):
        fl.simulate(joint(**WIRE, material="Grade91", heat_input_J_mm=1200, pwht_C=780, pwht_h=2, filler_Ni_wt_pct=1))
