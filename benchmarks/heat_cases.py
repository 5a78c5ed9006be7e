"""Heat-flow cases with known answers. The tests assert them, and `validation` prints them."""

import numpy as np

from fusionline.materials.card import Card
from fusionline.materials.library import load_card
from fusionline.materials.thermal import Thermal
from fusionline.physics.weld.conduction import Cells, Heating, conduct
from fusionline.physics.weld.grid import pass_grid
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.properties import enthalpy_table
from fusionline.physics.weld.simulation import simulate_weld
from fusionline.physics.weld.source import FITTED_SOURCE, pass_heating

CONDUCTIVITY, SPECIFIC_HEAT, DENSITY = 35.0, 440.5, 7200.0  # NAFEMS T3's, in SI units
CAPACITY_J_MM3K, CONDUCTIVITY_W_MMK = 1e-9 * DENSITY * SPECIFIC_HEAT, 1e-3 * CONDUCTIVITY
DIFFUSIVITY_MM2_S = CONDUCTIVITY_W_MMK / CAPACITY_J_MM3K
THIN_PLATE = {
    "thickness_mm": 2, "layers": 1, "root_gap_mm": 0, "preheat_C": 20, "heat_input_J_mm": 400, "arc_efficiency": 1,
    "speed_mm_s": 20, "source_half_width_mm": 1,
}  # fmt: skip


def constant_steel(specific_heat=SPECIFIC_HEAT):
    """Constant properties, no latent heat and no losses."""
    data = load_card("2.25Cr-1Mo", Card).thermal.model_dump()
    for key, value in (("conductivity_W_mK", CONDUCTIVITY), ("specific_heat_J_kgK", specific_heat)):
        data[key] |= {"temperature_C": [20], "value": [value]}
    for key, value in (
        ("density_kg_m3", DENSITY),
        ("latent_heat_J_kg", 0),
        ("convection_W_m2K", 0),
        ("emissivity", 0),
    ):
        data[key]["value"] = value
    return Thermal.checked(data)


def nafems_t3_C():
    """A 100 mm slab, one face at 0 °C and the other at 100 sin(πt/40): 20 mm in, after 32 s. Target 36.60.

    Each face is a cell so large that the slab cannot move it, and the source drives one of them.
    """
    huge, cell_mm, time_s = 1e12, 0.5, np.linspace(0, 32, 65)
    area = np.full((1, 201), cell_mm)
    area[0, [0, -1]] = huge
    conductance = np.append(np.full(200, 1 / cell_mm), 0)[None]
    heat_J = huge * CAPACITY_J_MM3K * 100 * np.sin(np.pi * time_s / 40)
    heating = Heating(np.eye(1, 201), time_s, heat_J)
    cells = Cells(area, conductance, 0 * area, 0 * area)
    return conduct(cells, enthalpy_table(constant_steel()), heating, 0, np.array([40])).probes_C[-1, 0]


def thin_plate_peaks_C():
    """Ours and Rosenthal's fast line source, 15 to 35 mm from the weld."""
    distances_mm = np.array([15.0, 20, 25, 35])
    weld = simulate_weld(Procedure.from_values(THIN_PLATE), constant_steel(), cool_to_C=300)
    ours = np.interp(distances_mm, weld.section.x_mm, weld.section.peak_C[50])
    return ours, 20 + 400 / (np.sqrt(2 * np.pi * np.e) * CAPACITY_J_MM3K * 2 * distances_mm)


def thin_plate_t85_s():
    ours = simulate_weld(Procedure.from_values(THIN_PLATE), constant_steel()).passes[0].cycles.t85_s
    return ours, (400 / 2) ** 2 / (4 * np.pi * CONDUCTIVITY_W_MMK * CAPACITY_J_MM3K) * (480**-2.0 - 780**-2.0)


def en_1011_t85_s(own_properties):
    """Ours and EN 1011-2's thin-plate formula, for 8 mm and 0.8 to 1.6 kJ/mm net.

    The steel is the 2.25Cr-1Mo card, or else has the constant k ρ c that the formula implies.
    """
    ours, theirs = [], []
    for net_kJ_mm, preheat_C in ((0.8, 20), (1.2, 20), (1.6, 20), (1.0, 100), (1.0, 200)):
        factor = (4300 - 4.3 * preheat_C) * 1e5
        theirs.append(factor * (net_kJ_mm / 8) ** 2 * ((500 - preheat_C) ** -2.0 - (800 - preheat_C) ** -2.0))
        implied = constant_steel(
            specific_heat=SPECIFIC_HEAT * 1e6 / (4 * np.pi * factor * CONDUCTIVITY_W_MMK * CAPACITY_J_MM3K)
        )
        values = {"layers": 1, "root_gap_mm": 0, "speed_mm_s": 5, "process": "SAW", "preheat_C": preheat_C}
        procedure = Procedure.from_values(values | {"heat_input_J_mm": 1000 * net_kJ_mm})
        steel = load_card("2.25Cr-1Mo", Card).thermal if own_properties else implied
        ours.append(simulate_weld(procedure, steel).passes[0].cycles.t85_s)
    return np.array(ours), np.array(theirs)


def order_of_convergence():
    """An insulated square, steadily heated in a cosine pattern, as cells and steps are halved together."""
    side_mm, end_s, errors = 20.0, 4.0, []
    for count in (16, 32, 64):
        cell_mm, wave = side_mm / count, np.pi / side_mm
        pattern = np.cos(wave * cell_mm * (np.arange(count) + 0.5))
        pattern = np.outer(pattern, pattern)
        across = np.ones((count, count))
        across[:, -1] = 0
        cells = Cells(np.full((count, count), cell_mm**2), across, across.T.copy(), 0 * across)
        time_s = np.linspace(0, end_s, count + 1)
        heating = Heating(pattern * cell_mm**2, time_s, 100 * CAPACITY_J_MM3K * time_s)  # 100 K/s at the corner
        ours = conduct(cells, enthalpy_table(constant_steel()), heating, 500, np.arange(count**2)).probes_C[-1]
        decay_per_s = 2 * DIFFUSIVITY_MM2_S * wave**2
        exact = 500 - 100 * np.expm1(-decay_per_s * end_s) / decay_per_s * pattern.ravel()
        errors.append(np.abs(ours - exact).max())
    return np.log2(errors[1] / errors[2])


def energy_imbalances(procedure, thermal):
    """For each pass, the share of the arc's heat that is neither stored nor lost."""
    for bead in procedure.beads:
        grid = pass_grid(procedure, bead, thermal.ac1_C.value, 1)
        heating = pass_heating(procedure, bead, grid, 1, FITTED_SOURCE)
        start_C = procedure.start_C(bead.planned.number)
        history = conduct(grid.cells(), enthalpy_table(thermal), heating, start_C, np.array([0]), 500)
        yield abs(
            (history.stored_J_mm + history.lost_J_mm) / grid.share_of_section / bead.planned.arc.net_heat_J_mm - 1
        )
