"""The same weld and the same creep test, solved by CalculiX."""

import os
import re
import subprocess
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.interpolate import make_interp_spline

from benchmarks.common import timed
from fusionline.core.arrays import midpoints
from fusionline.physics.creep.damage import soft_zone_averaging
from fusionline.physics.creep.deck import creep_deck, layer_faces_mm
from fusionline.physics.creep.life import DamageTally, bar_for
from fusionline.physics.weld.grid import pass_grid
from fusionline.physics.weld.source import FITTED_SOURCE, pass_heating


def run(deck):
    """The text of the .dat file, and the solver's seconds on all cores."""
    with TemporaryDirectory() as folder:
        Path(folder, "job.inp").write_text(deck)
        environment = os.environ | {"OMP_NUM_THREADS": str(os.cpu_count())}
        done, seconds = timed(
            lambda: subprocess.run(["ccx", "job"], cwd=folder, env=environment, capture_output=True, text=True)
        )
        if done.returncode or "*ERROR" in done.stdout:
            raise RuntimeError(done.stdout[-1000:])
        return Path(folder, "job.dat").read_text(), seconds


def _blocks(printed, columns):
    """Each printed time, with its table of numbers."""
    parts = re.split(r"^ \w.* and time +(\S+)$", printed, flags=re.MULTILINE)[1:]
    return [
        (float(time), np.array(body.split(), dtype=float).reshape(-1, columns))
        for time, body in zip(parts[::2], parts[1::2], strict=True)
    ]


def life_of_exported_deck_h(result):
    test = result.test
    bar, faces_mm = bar_for(result.outline, result.card, test), layer_faces_mm(test.depth_mm / 2, test.refinement)
    return creep_life_h(run(creep_deck(result))[0], bar, result.card, test, faces_mm)


def creep_life_h(printed, bar, card, test, faces_mm):
    """The time-fraction rule on CalculiX's stresses, at its own Gauss points in depth."""
    count, layers = len(bar.is_soft), len(faces_mm) - 1
    depths_mm = (midpoints(faces_mm)[:, None] + np.diff(faces_mm)[:, None] * np.array([-1, 1]) / 2 / np.sqrt(3)).ravel()
    averaging = soft_zone_averaging(bar, card.creep.averaging_radius_mm.value)
    tally = DamageTally(card, test, replace(averaging, depths_mm=depths_mm, to_depths=np.eye(2 * layers)))
    blocks = _blocks(printed, 8)
    for number, (time_h, table) in enumerate(blocks, 1):
        (layer, element), (side, point) = (
            np.divmod(table[:, 0].astype(int) - 1, count),
            np.divmod(table[:, 1].astype(int) - 1, 4),
        )
        stress = np.zeros((count, 4, 2 * layers, 6))
        stress[element, point, 2 * layer + side] = table[:, [2, 3, 4, 5, 7, 6]] * np.sqrt([1, 1, 1, 2, 2, 2])
        if not tally.add(stress, time_h - tally.time_h, np.inf if number == len(blocks) else 1):
            return tally.time_h
    raise RuntimeError("CalculiX printed no stresses")


def soft_zone_edges_mm(procedure, thermal, y_mm, mesh_refinement, step_refinement, until_s):
    """Ac3 and Ac1 at `y_mm` as (side, level, row), and the seconds. Bricks on our grids, one job a pass."""
    edges, seconds = np.zeros((2, 2, len(y_mm))), 0
    for bead in procedure.beads:
        grid, start_C = (
            pass_grid(procedure, bead, thermal.ac1_C.value, mesh_refinement),
            procedure.start_C(bead.planned.number),
        )
        heating = pass_heating(procedure, bead, grid, step_refinement, FITTED_SOURCE)
        printed, pass_s = run(_heat_deck(grid, heating, start_C, thermal, until_s))
        seconds += pass_s
        tables = np.array([table for _, table in _blocks(printed, 2)])
        peak_C = np.full(len(grid.y_edges_mm) * len(grid.x_edges_mm), np.nan)
        peak_C[tables[0, :, 0].astype(int) - 1] = tables[:, :, 1].max(axis=0)
        inverse = 1 / np.fmax(peak_C - start_C, 1).reshape(len(grid.y_edges_mm), -1)
        by_row = make_interp_spline(grid.y_edges_mm, inverse, k=1)(y_mm)
        for side, sign in enumerate((1, 1) if grid.share_of_section < 1 else (1, -1)):
            for at, level in enumerate((thermal.ac3_C, thermal.ac1_C)):
                reached = [
                    _furthest_mm(sign * grid.x_edges_mm[::sign], row[::sign], 1 / (level.value - start_C))
                    for row in by_row
                ]
                edges[side, at] = np.maximum(edges[side, at], reached)
    return edges, seconds


def _furthest_mm(x_mm, inverse, level):
    hot = np.flatnonzero(inverse <= level)
    return np.interp(level, inverse[hot[-1] : hot[-1] + 2], x_mm[hot[-1] : hot[-1] + 2]) if len(hot) else 0


def _heat_deck(grid, heating, start_C, thermal, until_s):
    """In mm, W, J and kg. The latent heat is a hump in the specific heat.

    A brick that the surface cuts has its share of the density and the conductivity, so no staircase is in its way.
    """
    x, y = np.meshgrid(grid.x_edges_mm, grid.y_edges_mm)
    numbers, metal = np.arange(1, x.size + 1).reshape(x.shape), grid.filled > 0
    corners = np.stack([numbers[:-1, :-1], numbers[:-1, 1:], numbers[1:, 1:], numbers[1:, :-1]], axis=-1)[metal]
    used, bricks = np.unique(corners), np.hstack([corners, corners + x.size])
    twentieths = np.maximum(np.round(20 * grid.filled[metal]), 1).astype(int)
    lines = ["*NODE, NSET=NALL"]
    lines += [
        f"{node + z * x.size}, {x.flat[node - 1]:.8g}, {y.flat[node - 1]:.8g}, {z}" for z in (0, 1) for node in used
    ]
    for share in np.unique(twentieths):
        lines.append(f"*ELEMENT, TYPE=C3D8, ELSET=E{share}")
        lines += [f"{at + 1}, " + ", ".join(map(str, bricks[at])) for at in np.flatnonzero(twentieths == share)]
    lines += ["*NSET, NSET=FRONT", *map(str, used)]

    solidus_C, liquidus_C, heat = thermal.solidus_C.value, thermal.liquidus_C.value, thermal.specific_heat_J_kgK
    ramp_K = 10
    hump = heat.value[-1] + thermal.latent_heat_J_kg.value / (liquidus_C - solidus_C)
    heats = [*zip(heat.value, heat.temperature_C, strict=True)]
    heats += [
        (heat.value[-1], solidus_C - ramp_K),
        (hump, solidus_C + ramp_K),
        (hump, liquidus_C - ramp_K),
        (heat.value[-1], liquidus_C + ramp_K),
    ]
    conductivity = thermal.conductivity_W_mK
    for share in np.unique(twentieths):
        lines += [f"*MATERIAL, NAME=M{share}", "*DENSITY", f"{1e-9 * thermal.density_kg_m3.value * share / 20:.6e}"]
        lines.append("*CONDUCTIVITY")
        lines += [
            f"{value / 1e3 * share / 20:.6g}, {at_C}"
            for value, at_C in zip(conductivity.value, conductivity.temperature_C, strict=True)
        ]
        lines += ["*SPECIFIC HEAT", *(f"{value:.6g}, {at_C}" for value, at_C in heats)]
        lines.append(f"*SOLID SECTION, ELSET=E{share}, MATERIAL=M{share}")
    lines += ["*PHYSICAL CONSTANTS, ABSOLUTE ZERO=-273.15, STEFAN BOLTZMANN=5.67e-14"]
    lines += ["*INITIAL CONDITIONS, TYPE=TEMPERATURE", f"NALL, {start_C}"]

    # Backward Euler takes the power at the end of a step, so the step's mean is given there.
    time_s = heating.time_s[: np.searchsorted(heating.time_s, until_s) + 1]
    power_W = np.diff(heating.delivered_J_mm) / np.diff(heating.time_s)
    lines += ["*AMPLITUDE, NAME=ARC, TIME=TOTAL TIME"]
    for (start, end), power in zip(pairwise(time_s), power_W, strict=False):
        lines += [f"{start + 1e-3 * (end - start):.8g}, {power:.8g}", f"{end + 1e-4 * (end - start):.8g}, {power:.8g}"]
    nodal = np.bincount(bricks.ravel(), np.repeat(heating.share[metal] / 8, 8))
    loads = ["*CFLUX, AMPLITUDE=ARC", *(f"{node}, 11, {nodal[node]:.6e}" for node in np.flatnonzero(nodal > 1e-9))]
    padded = np.pad(metal, 1)
    padded[:, [0, -1]] = True
    neighbours = {3: padded[:-2, 1:-1], 5: padded[2:, 1:-1], 4: padded[1:-1, 2:], 6: padded[1:-1, :-2]}
    faces = [(brick + 1, face) for face, beside in neighbours.items() for brick in np.flatnonzero(~beside[metal])]
    loads += [
        "*FILM",
        *(f"{brick}, F{face}, 20., {1e-6 * thermal.convection_W_m2K.value:.4e}" for brick, face in faces),
    ]
    loads += ["*RADIATE", *(f"{brick}, R{face}, 20., {thermal.emissivity.value}" for brick, face in faces)]
    lines += ["*STEP, INC=100000", "*HEAT TRANSFER, DIRECT", f"{time_s[1]:.8g}, {time_s[-1]:.8g}", *loads]
    # Its own convergence test stumbles on the latent heat and cuts the steps to a hundredth, which is slower still.
    lines += ["*CONTROLS, PARAMETERS=FIELD", "1.e6, 1.e6, , , 1.e6, , ,"]
    return "\n".join([*lines, "*NODE PRINT, NSET=FRONT", "NT", "*END STEP", ""])
