"""The heat solver against closed forms and published cases."""

import numpy as np
import pytest

from benchmarks import heat_cases
from fusionline.physics.weld.conduction import conduct
from fusionline.physics.weld.grid import pass_grid
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.properties import enthalpy_table
from fusionline.physics.weld.source import FITTED_SOURCE, pass_heating


def test_nafems_t3():
    assert heat_cases.nafems_t3_C() == pytest.approx(36.60, abs=0.02)


def test_peaks_follow_rosenthals_thin_plate():
    ours, theirs = heat_cases.thin_plate_peaks_C()
    assert ours - 20 == pytest.approx(theirs - 20, rel=0.01)


def test_cooling_time_follows_rosenthal_with_constant_properties():
    ours, theirs = heat_cases.thin_plate_t85_s()
    assert ours == pytest.approx(theirs, rel=0.02)


def test_cooling_time_follows_en_1011_with_the_properties_that_it_implies():
    ours, theirs = heat_cases.en_1011_t85_s(own_properties=False)
    assert ours == pytest.approx(theirs, rel=0.03)


def test_the_card_cools_more_slowly_than_en_1011_by_no_more_than_the_docs_say():
    ratio = np.divide(*heat_cases.en_1011_t85_s(own_properties=True))
    assert ((ratio > 1) & (ratio < 1.5)).all()


def test_space_and_time_are_second_order():
    assert heat_cases.order_of_convergence() == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize(
    "groove",
    [
        {},
        {"groove": "V", "groove_angle_deg": 60},
        {"groove": "U", "groove_angle_deg": 10, "root_radius_mm": 4},
        {"groove": "V", "groove_angle_deg": 60, "outside_diameter_mm": 60, "beads": "auto", "speed_mm_s": 2},
        {"groove": "double-V", "groove_angle_deg": 60, "root_gap_mm": 2, "process": "SMAW", "speed_mm_s": 2},
    ],
)
def test_heat_put_in_is_stored_or_lost(card, groove):
    procedure = Procedure.from_values({"heat_input_J_mm": 1800, "thickness_mm": 12, **groove})
    assert max(heat_cases.energy_imbalances(procedure, card.thermal)) < 1e-10


def test_super_steps_agree_with_many_tiny_euler_steps(card):
    procedure = Procedure.from_values({"heat_input_J_mm": 1500, "speed_mm_s": 2})
    bead, table = procedure.beads[1], enthalpy_table(card.thermal)
    grid = pass_grid(procedure, bead, 775, refinement=0.5)
    cells, heating = grid.cells(), pass_heating(procedure, bead, grid, 8, FITTED_SOURCE)
    fast = conduct(cells, table, heating, 200, np.array([0]), stop_below_C=700).peak_C

    levels = table.step_J_mm3 * np.arange(len(table.temperature_C))
    enthalpy = np.full(fast.shape, table.step_J_mm3 * table.rows_at(200))
    peak, step_s, metal = enthalpy.copy(), 1e-3, cells.area_mm2 > 0
    for heat in np.diff(np.interp(np.arange(0, 25, step_s), heating.time_s, heating.delivered_J_mm)):
        potential = np.interp(enthalpy, levels, table.potential_W_mm)
        across = cells.x_conductance * np.diff(potential, axis=1, append=0)
        up = cells.y_conductance * np.diff(potential, axis=0, append=0)
        gain = np.diff(across, axis=1, prepend=0) + np.diff(up, axis=0, prepend=0)
        gain -= cells.exposed_mm * np.interp(enthalpy, levels, table.surface_loss_W_mm2)
        enthalpy[metal] += (step_s * gain + heat * heating.share)[metal] / cells.area_mm2[metal]
        peak = np.maximum(peak, enthalpy)
    slow = np.interp(peak, levels, table.temperature_C)
    in_haz = (slow > 720) & (slow < 1400)
    assert in_haz.sum() > 20
    assert fast[in_haz] == pytest.approx(slow[in_haz], abs=4)
