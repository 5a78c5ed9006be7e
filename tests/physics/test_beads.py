"""Several beads in a layer: how they are counted and laid, and what they melt."""

import numpy as np
import pytest
from scipy.optimize import brentq

import fusionline as fl
from benchmarks import bead_cases
from benchmarks.ordinary_welds import FILLS, ordinary_procedure
from fusionline.physics.weld import arc
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.simulation import simulate_weld

VEE = {"thickness_mm": 25, "groove": "V", "groove_angle_deg": 60, "root_gap_mm": 3, "root_face_mm": 1.5}
STICK = {"process": "SMAW", "current_A": 130, "voltage_V": 23, "speed_mm_s": 2, "beads": "auto"}
TIG_ROOT = {"root_process": "GTAW", "root_current_A": 110, "root_voltage_V": 11, "root_speed_mm_s": 1.2}


@pytest.fixture(scope="module")
def weld():
    thermal = fl.material_show("S355").thermal
    return lambda values, **options: simulate_weld(Procedure.from_values(values), thermal, **options)


def area_mm2(metal):
    return np.trapezoid(metal.top_mm - metal.bottom_mm, metal.x_mm)


def test_a_beads_area_is_the_wire_that_is_fed():
    wire = {"process": "GMAW", "heat_input_J_mm": 1200, "speed_cm_min": 30, "wire_mm": 1.2, "wire_feed_m_min": 8}
    (bead,) = Procedure.from_values(wire | {"groove": "none"}).beads
    assert area_mm2(bead.after) - area_mm2(bead.before) == pytest.approx(0.95 * np.pi * 0.36 * 800 / 30, rel=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_each_bead_adds_its_own_area_and_together_they_fill_the_groove(seed):
    procedure = Procedure.from_values(ordinary_procedure(seed))
    added_mm2 = [area_mm2(bead.after) - area_mm2(bead.before) for bead in procedure.beads]
    assert sum(added_mm2) == pytest.approx(sum(bead.area_mm2 for bead in procedure.planned), rel=0.005)
    assert added_mm2 == pytest.approx([bead.area_mm2 for bead in procedure.planned], rel=0.2)
    finished = procedure.beads[-1].after
    assert finished.top_mm.min() >= procedure.joint.thickness_mm - 1e-6
    assert finished.bottom_mm.max() <= 1e-6
    assert 0.3 < finished.top_mm.max() - procedure.joint.thickness_mm < 5


def test_a_25_mm_vee_takes_about_twenty_stick_beads_in_widening_layers():
    procedure = Procedure.from_values(VEE | STICK | TIG_ROOT)
    (layers,) = procedure.layers_by_side
    sizes = [len(layer) for layer in layers]
    assert 18 <= sum(sizes) <= 26
    assert sizes[0] == 1
    assert sizes[:-1] == sorted(sizes[:-1])
    assert [bead.role for bead in procedure.planned] == [
        "root",
        *["fill"] * (sum(sizes) - 1 - sizes[-1]),
        *["cap"] * sizes[-1],
    ]


def test_a_count_of_beads_and_of_layers_is_kept():
    procedure = Procedure.from_values(VEE | STICK | {"beads": 18, "layers": 9})
    assert (len(procedure.beads), procedure.beads[-1].layer) == (18, 9)


def test_units_and_other_names_give_the_same_passes():
    metric = VEE | {
        "process": "GMAW",
        "heat_input_J_mm": 1000,
        "speed_mm_s": 5.08,
        "wire_mm": 1.143,
        "wire_feed_m_min": 7.62,
    }
    imperial = VEE | {
        "process": "mag",
        "heat_input_kJ_in": 25.4,
        "speed_in_min": 12,
        "wire_in": 0.045,
        "wire_feed_in_min": 300,
    }
    ours, theirs = (
        [(bead.area_mm2, bead.arc.net_heat_J_mm) for bead in Procedure.from_values(each).planned]
        for each in (metric, imperial)
    )
    assert np.array(ours) == pytest.approx(np.array(theirs))


def test_the_cap_falls_back_on_the_fill_and_another_process_gets_no_wire_of_its_neighbour():
    fill = {f"fill_{key}": value for key, value in STICK.items() if key != "beads"}
    assert Procedure.from_values(VEE | fill | TIG_ROOT | {"cap_current_A": 120}).planned[-1].arc.process.name == "SMAW"
    wire = {"process": "GMAW", "current_A": 250, "voltage_V": 27, "speed_mm_s": 5, "wire_mm": 1.2, "wire_feed_m_min": 8}
    assert Procedure.from_values(VEE | wire | TIG_ROOT).planned[0].area_mm2 < 20


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"beads": 6}, r"6 beads cannot fill the groove.*about 2\d beads"),
        ({"beads": 60}, "60 beads overfill"),
        ({"beads": 151}, "1 to 150"),
        ({"beads": "many"}, '"auto" or a count'),
        ({"deposition_kg_h": 0.05}, "over 150 beads"),
        ({"deposition_kg_h": 0}, "deposits nothing"),
        ({"wire_feed_m_min": 5}, "no wire_mm"),
        ({"wire_feed_m_min": 5, "wire_mm": 1, "deposition_kg_h": 2}, "both wire_feed_m_min and deposition_kg_h"),
        ({"speed_cm_min": 12}, "say the same thing"),
        ({"heat_input_kJ_mm": 2}, "heat_input_kJ_mm and current_A are both given"),
        ({"cap_speed_cm_min": 900}, "cap_speed_cm_min, as cap_speed_mm_s"),
        ({"layer_mm": 3}, "layer_mm is for flat layers"),
        ({"pass40_current_A": 100}, "pass40_current_A is given, but"),
        ({"layers": 2}, "cannot make 2 layers"),
        ({"groove": "none"}, "without a groove has no groove_angle_deg"),
        ({"outside_diameter_mm": 40}, "at least 2.5 times"),
    ],
)
def test_contradictions_get_one_short_message(values, message):
    with pytest.raises(fl.InputError, match=message) as raised:
        Procedure.from_values(VEE | STICK | values)
    assert len(str(raised.value)) < 220


@pytest.mark.parametrize(
    "values",
    [
        {"thickness_mm": 8, "process": "GTAW", "current_A": 150, "voltage_V": 12, "speed_mm_s": 1.5} | TIG_ROOT,
        STICK | TIG_ROOT,
        {
            "process": "GMAW",
            "current_A": 260,
            "voltage_V": 28,
            "speed_mm_s": 5.5,
            "wire_mm": 1.2,
            "wire_feed_m_min": 8.5,
        },
        {"process": "FCAW", "current_A": 250, "voltage_V": 28, "speed_mm_s": 5, "wire_mm": 1.2, "wire_feed_m_min": 10},
        {"process": "SAW", "current_A": 600, "voltage_V": 30, "speed_mm_s": 8, "thickness_mm": 40}
        | {"groove": "double-V", "root_gap_mm": 0, "root_face_mm": 6},
    ],
    ids=list(FILLS),
)
def test_an_ordinary_procedure_of_each_process_fuses_from_cold(weld, values):
    result = weld(VEE | {"beads": "auto", "preheat_C": 20} | values)
    assert result.fusion_margin_mm > 0
    assert result.penetration_mm == pytest.approx(result.procedure.joint.thickness_mm)


@pytest.mark.parametrize(
    "fault",
    [
        {"root_gap_mm": 0, "root_face_mm": 6},
        {"groove": "double-V", "root_gap_mm": 0, "root_face_mm": 10},
        {
            "process": "GMAW",
            "current_A": 120,
            "voltage_V": 17,
            "speed_mm_s": 1.5,
            "deposition_kg_h": 3,
            "preheat_C": 20,
        },
    ],
    ids=["a thick closed root face", "sides that do not meet", "a cold arc under much filler"],
)
def test_what_would_not_fuse_in_a_shop_does_not_here(weld, fault):
    assert weld(VEE | STICK | fault).fusion_margin_mm < 0


def test_the_default_grid_is_near_a_much_finer_one_and_the_sides_differ(weld):
    values = VEE | STICK | TIG_ROOT | {"thickness_mm": 14}
    default, fine = weld(values), weld(values, refinement=2.5)
    assert default.fusion_margin_mm == pytest.approx(fine.fusion_margin_mm, abs=0.1)
    for side in (1, -1):
        assert np.abs(default.soft_zone(side).outer_mm - fine.soft_zone(side).outer_mm).mean() < 0.06
    assert np.abs(default.soft_zone(1).outer_mm - default.soft_zone(-1).outer_mm).max() > 0.1


def test_half_a_symmetric_pass_gives_what_the_whole_does(weld, monkeypatch):
    values = STICK | {"groove": "none", "thickness_mm": 12}
    half = weld(values)
    monkeypatch.setattr("fusionline.physics.weld.beads.Metal.is_symmetric", False)
    whole = weld(values)
    assert whole.penetration_mm == pytest.approx(half.penetration_mm, abs=0.01)
    assert whole.passes[0].cycles.t85_s == pytest.approx(half.passes[0].cycles.t85_s, rel=0.005)


def test_a_small_pipe_has_less_metal_to_cool_into_than_a_plate(weld):
    values = STICK | {"groove": "none", "thickness_mm": 12}
    plate, large, small = (
        weld(values | pipe).passes[0].cycles.t85_s
        for pipe in ({}, {"outside_diameter_mm": 5000}, {"outside_diameter_mm": 40})
    )
    assert large == pytest.approx(plate, rel=0.01)
    assert small > 1.2 * plate


@pytest.mark.parametrize(("power_W", "speed_mm_s"), [(500, 0.5), (1200, 2), (5000, 5), (20_000, 15)])
def test_the_blended_width_is_rosenthals(power_W, speed_mm_s):
    behind_mm = np.linspace(0, 300, 30_001)

    def above_melting_K(across_mm):
        radius_mm = np.hypot(behind_mm, across_mm)
        decay = np.exp(-speed_mm_s * (radius_mm - behind_mm) / (2 * arc.DIFFUSIVITY_MM2_S))
        return (power_W / (2 * np.pi * arc.CONDUCTIVITY_W_MMK * radius_mm) * decay).max() - arc.MELTING_RISE_K

    assert arc.rosenthal_width_mm(power_W, speed_mm_s) == pytest.approx(2 * brentq(above_melting_K, 0.1, 50), rel=0.01)


def test_the_shipped_source_describes_the_beads_that_it_was_fitted_to(public_data):
    beads = bead_cases.measured_beads()
    errors_pct = bead_cases.errors_pct(beads, bead_cases.simulated_sizes(beads)).abs().median()
    assert (errors_pct <= [12, 25, 30]).all()


def test_beads_on_a_groove_that_is_already_full_build_its_cap():
    values = {"thickness_mm": 7.8, "groove": "square", "root_gap_mm": 0.47, "beads": "auto", "process": "SMAW"}
    procedure = Procedure.from_values(
        values | {"current_A": 240, "voltage_V": 33, "speed_mm_s": 10, "deposition_kg_h": 1.3}
    )
    assert [bead.planned.role for bead in procedure.beads].count("fill") > 0
    for bead in procedure.beads[1:]:
        added_mm2 = np.trapezoid(bead.after.top_mm - bead.before.top_mm, bead.after.x_mm)
        assert added_mm2 > bead.planned.area_mm2 / 2
        assert abs(bead.centre_mm[0]) < bead.planned.arc.width_mm / 2
