"""Synthetic welding procedures drawn from the whole supported range, ordinary or not."""

import numpy as np

from fusionline.physics.weld.arc import HEAT_INPUT_RANGE_J_MM
from fusionline.physics.weld.procedure import MOST_LAYERS, Procedure
from fusionline.physics.weld.processes import PROCESSES

MELTING_J_MM3 = 10.5


def _log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_procedure(seed):
    """Flat layers, of any joint, process, speed and temperature.

    Heat input runs from far too cold to far too hot for its layer, or nearly all welds would be one or the other.
    """
    rng = np.random.default_rng(seed)
    thickness_mm, groove = _log_uniform(rng, 1, 50), str(rng.choice(["square", "V", "U"]))
    values = {
        "thickness_mm": thickness_mm,
        "groove": groove,
        "root_gap_mm": 20 * rng.random() ** 3,
        "layers": int(np.clip(thickness_mm / _log_uniform(rng, 0.5, 10), 1, MOST_LAYERS)),
        "process": str(rng.choice([*PROCESSES])),
        "speed_mm_s": _log_uniform(rng, 0.3, 30),
        "preheat_C": rng.uniform(0, 400),
        "interpass_C": rng.uniform(0, 400),
    }
    if groove != "square":
        values |= {"groove_angle_deg": rng.uniform(0, 90), "root_face_mm": rng.uniform(0, min(4, thickness_mm / 2))}
    if groove == "U":
        values["root_radius_mm"] = _log_uniform(rng, 1, 15)
    trial, hotness = Procedure.from_values(values | {"heat_input_J_mm": 50}), _log_uniform(rng, 1.5, 15)
    for bead, layer_mm in zip(trial.beads, np.diff(trial.flat_levels_mm, prepend=0), strict=True):
        melted_mm2 = (bead.span_mm + 2) * min(layer_mm + 1, thickness_mm)
        heat_J_mm = hotness * rng.uniform(0.8, 1.25) * MELTING_J_MM3 * melted_mm2 / bead.planned.arc.efficiency
        values[f"pass{bead.planned.number}_heat_input_J_mm"] = float(np.clip(heat_J_mm, *HEAT_INPUT_RANGE_J_MM))
    return Procedure.from_values(values)


def random_beads(seed):
    """The weld stage's settings for any groove, and any arc that its process can run."""
    rng = np.random.default_rng(seed)

    def arc(prefix):
        process = PROCESSES[rng.choice([*PROCESSES])]
        current_A = _log_uniform(rng, max(process.current_A[0], 70), 0.8 * process.current_A[1])
        voltage_V = process.usual_voltage_V(current_A) * rng.uniform(0.85, 1.2)
        speed_mm_s = np.clip(current_A * voltage_V / _log_uniform(rng, 400, 4000), 0.5, process.most_speed_mm_s)
        settings = {"process": process.name, "current_A": current_A, "voltage_V": voltage_V, "speed_mm_s": speed_mm_s}
        if rng.random() < 0.3:
            settings["deposition_kg_h"] = process.usual_deposition_kg_h(current_A) * rng.uniform(0.6, 1.3)
        return {prefix + key: value for key, value in settings.items()}

    thickness_mm, groove = _log_uniform(rng, 2, 60), str(rng.choice(["square", "V", "V", "U", "double-V"]))
    values = {"thickness_mm": thickness_mm, "groove": groove, "root_gap_mm": max(8 * rng.random() ** 2 - 0.5, 0)}
    values |= {"beads": "auto", "preheat_C": rng.uniform(0, 350), **arc("")}
    if groove != "square":
        values |= {"groove_angle_deg": rng.uniform(10, 90), "root_face_mm": rng.uniform(0, min(4, thickness_mm / 2))}
    if groove == "U":
        values["root_radius_mm"] = rng.uniform(2, 8)
    if rng.random() < 0.5:
        values["outside_diameter_mm"] = thickness_mm * _log_uniform(rng, 4, 50)
    if rng.random() < 0.5:
        values |= {"pwht_C": rng.uniform(550, 750), "pwht_h": rng.uniform(0.5, 8)}
    return values | (arc("root_") if rng.random() < 0.5 else {})
