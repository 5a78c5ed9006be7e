import numpy as np
import pytest

import fusionline as fl
from fusionline.physics.weld.joint import Joint
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.simulation import simulate_weld


@pytest.fixture(scope="module")
def weld(card):
    def weld_(options=None, **values):
        procedure = Procedure.from_values({"heat_input_J_mm": 1600, "source_half_width_mm": 3} | values)
        return simulate_weld(procedure, card.thermal, **options or {})

    return weld_


def test_zones_lie_in_order_and_the_visible_haz_is_the_wider(weld):
    result = weld()
    outline = result.soft_zone()
    assert (result.fusion_line_mm() > 2).all()
    assert (result.fusion_line_mm() < outline.inner_mm).all()
    assert result.visible_haz_width_mm > 3 * (outline.outer_mm - outline.inner_mm).mean()


def test_edges_are_resolved_more_finely_than_a_cell(weld):
    default, fine = (weld({"refinement": each}).soft_zone() for each in (1, 2.5))
    assert default.inner_mm == pytest.approx(fine.inner_mm, abs=0.05)
    assert default.outer_mm == pytest.approx(fine.outer_mm, abs=0.05)


def test_the_fusion_margin_rises_steadily_through_zero(weld):
    margins = [weld(heat_input_J_mm=heat).fusion_margin_mm for heat in range(400, 2300, 200)]
    assert margins[0] < -1
    assert margins[-1] > 1
    assert (np.diff(margins) > 0).all()


def test_the_margin_of_one_pass_is_the_fusion_lines_distance_from_the_wall(weld):
    result = weld(layers=1, thickness_mm=3, heat_input_J_mm=900)
    assert result.fusion_margin_mm == pytest.approx(result.fusion_line_mm().min() - 2, abs=0.01)


def test_a_layer_that_does_not_remelt_the_one_below_is_unfused(weld):
    result = weld(pass2_heat_input_J_mm=2600, pass3_heat_input_J_mm=600)
    *earlier_mm, last_mm = (each.fusion_margin_mm for each in result.passes)
    assert min(earlier_mm) > 0 > last_mm == result.fusion_margin_mm


def test_a_hotter_interpass_widens_the_soft_zone_and_slows_later_passes_only(weld):
    cold, hot = weld(interpass_C=20), weld(interpass_C=300)
    cold_zone, hot_zone = cold.soft_zone(), hot.soft_zone()
    assert (hot_zone.outer_mm - hot_zone.inner_mm).mean() > 1.2 * (cold_zone.outer_mm - cold_zone.inner_mm).mean()
    assert hot.passes[0].cycles.t85_s == cold.passes[0].cycles.t85_s
    assert hot.passes[2].cycles.t85_s > 2 * cold.passes[2].cycles.t85_s


def test_a_thermal_cycle_peaks_where_the_field_says_and_waits_for_its_filler(weld):
    outline = weld().soft_zone()
    result = weld({"points_mm": [(outline.inner_mm[50], 4), (0.5, 7)]})
    assert max(each.cycles.points_C[:, 0].max() for each in result.passes) == pytest.approx(875, abs=5)
    assert [bool(np.isnan(each.cycles.points_C[:, 1]).all()) for each in result.passes] == [True, True, False]


def test_a_weld_too_cold_for_a_through_soft_zone_is_refused(weld):
    with pytest.raises(fl.InputError, match="reaches the weld centre line"):
        weld(heat_input_J_mm=300).soft_zone()


def test_groove_walls():
    vee = Joint(thickness_mm=20, groove="V", root_gap_mm=2, root_face_mm=2, groove_angle_deg=90)
    assert vee.wall_mm([0, 2, 12]) == pytest.approx([1, 1, 11])
    you = Joint(thickness_mm=20, groove="U", root_gap_mm=0, groove_angle_deg=0, root_radius_mm=5)
    assert you.wall_mm([0, 2, 5, 20]) == pytest.approx([0, 4, 5, 5])


def test_each_pass_may_state_its_heat_and_process_in_its_own_way():
    shared = {"current_A": 150, "voltage_V": 12, "speed_mm_s": 2}
    procedure = Procedure.from_values(
        shared | {"pass2_heat_input_J_mm": 700, "cap_process": "SAW", "root_layer_mm": 2, "layers": 3}
    )
    assert [each.arc.net_heat_J_mm for each in procedure.planned] == pytest.approx([540, 420, 900])
    assert procedure.flat_levels_mm == [2, 5, 8]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"thickness_mm": 61}, "thickness_mm.*60"),
        ({"layers": 31}, "layers.*30"),
        ({"groove": "K"}, "groove.*'square', 'V', 'U', 'double-V' or 'none'"),
        ({"groove": "V"}, "needs groove_angle_deg"),
        ({"root_radius_mm": 3}, "has no root_radius_mm"),
        ({"pass4_layer_mm": 1}, "pass4_layer_mm is given, but layers is 3"),
        ({"layer_mm": 2}, "add up to 6 mm"),
        ({"pass1_layer_mm": 5, "pass2_layer_mm": 4}, "thicker than the plate"),
        ({"current_A": 100, "voltage_V": 10}, "either heat_input_J_mm, or current_A"),
        ({"heat_input_J_mm": 1.5}, "1.5 J/mm.*units"),
        ({"pass2_speed_mm_s": 90}, "pass2_speed_mm_s"),
    ],
)
def test_what_lies_outside_the_model_is_refused(values, message):
    with pytest.raises(fl.InputError, match=message):
        Procedure.from_values({"heat_input_J_mm": 1500} | values)
