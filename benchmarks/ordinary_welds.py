"""Synthetic procedures, drawn from what are assumed to be each process's usual ranges."""

import numpy as np

from fusionline.physics.weld.processes import PROCESSES

# By process: thickness in mm, current in A, voltage over the usual one, and gross heat input in kJ/mm.
FILLS = {
    "GTAW": ((3, 14), (120, 220), (0.95, 1.15), (0.9, 1.8)),
    "SMAW": ((6, 50), (90, 200), (0.9, 1.05), (1.0, 2.5)),
    "GMAW": ((6, 40), (180, 320), (0.95, 1.1), (1.0, 2.0)),
    "FCAW": ((8, 45), (180, 300), (0.98, 1.1), (1.1, 2.2)),
    "SAW": ((15, 60), (400, 700), (0.95, 1.08), (1.6, 3.0)),
}
ROOTS = {
    "GTAW": ((90, 140), (0.95, 1.1), (0.8, 1.5)),
    "SMAW": ((70, 100), (0.9, 1.0), (0.9, 1.4)),
    "GMAW": ((110, 150), (0.85, 1.0), (0.7, 1.1)),
}
ROOT_UNDER = {"GTAW": "GTAW", "SMAW": "GTAW SMAW", "GMAW": "GTAW GMAW", "FCAW": "GTAW GMAW"}


def ordinary_procedure(seed, process=None):
    """The weld stage's settings, without the material."""
    rng = np.random.default_rng(seed)
    process = process or str(rng.choice(list(FILLS)))

    def arc(name, current_A, voltage_ratio, heat_kJ_mm):
        amps = rng.uniform(*current_A)
        volts = PROCESSES[name].usual_voltage_V(amps) * rng.uniform(*voltage_ratio)
        speed_mm_s = amps * volts / 1000 / rng.uniform(*heat_kJ_mm)
        return {"process": name, "current_A": amps, "voltage_V": volts, "speed_mm_s": speed_mm_s}

    thickness_mm = rng.uniform(*FILLS[process][0])
    values = {"thickness_mm": thickness_mm, "beads": "auto", "preheat_C": rng.uniform(20, 200)}
    values |= arc(process, *FILLS[process][1:])
    if process == "SAW":
        face_mm = values["current_A"] / rng.uniform(90, 130)
        return values | {"groove": "double-V", "groove_angle_deg": 70, "root_gap_mm": 0, "root_face_mm": face_mm}
    values |= {"root_gap_mm": rng.uniform(2, 3.5), "root_face_mm": rng.uniform(1, 2)}
    values |= {"groove": "V", "groove_angle_deg": rng.uniform(55, 75)}
    if thickness_mm > 30:
        narrower = [{"groove": "double-V"}, {"groove": "U", "groove_angle_deg": 20, "root_radius_mm": 5}]
        values |= narrower[rng.integers(2)]
    root = str(rng.choice(ROOT_UNDER[process].split()))
    return values | {f"root_{key}": value for key, value in arc(root, *ROOTS[root]).items()}
