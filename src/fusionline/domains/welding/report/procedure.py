"""The preliminary welding procedure, on one page."""

from itertools import groupby

from fusionline.core.words import label, readable
from fusionline.domains.welding.drift import DRIFT, Drifted, drift_cautions
from fusionline.domains.welding.report.section import bead_sequence
from fusionline.domains.welding.soundness import needs_backing
from fusionline.domains.welding.view import WeldView
from fusionline.physics.weld.arc import STEEL_KG_MM3
from fusionline.physics.weld.layers import PlannedBead
from fusionline.physics.weld.schedule import split_key
from fusionline.report.page import Block, Grid, Notice, Section, Text
from fusionline.study.runner import ChainRun
from fusionline.study.study import Study

USUAL_LATITUDE = 0.05  # of a current, voltage or speed that has no tolerance in the study


def procedure_section(study: Study, view: WeldView, chain: ChainRun, drifted: list[Drifted]) -> Section:
    review = chain.review(study)
    reasons = review.faults or [f"It breaks a limit: {each}." for each in chain.broken_limits(study.limits)]
    warnings = [f"Do not weld to this. {' '.join(reasons)}"] if reasons else drift_cautions(drifted)
    blocks: list[Block] = [Notice(" ".join([*warnings, *review.cautions]))] if warnings or review.cautions else []
    blocks += [
        Text(
            f"{study.title}. It comes from a simulation: qualify it by test, as in ISO 15614-1 or ASME IX, before use."
        ),
        Grid("Joint and temperatures", ("", ""), _joint_rows(study, view, chain)),
        bead_sequence(view.weld),
        _passes(study, view),
        _drift(study, drifted),
    ]
    return Section("Preliminary welding procedure", blocks, has_own_page=True)


def _joint_rows(study: Study, view: WeldView, chain: ChainRun) -> list[tuple[str, str]]:
    job, procedure, joint = view.job, view.job.procedure, view.job.procedure.joint

    def stated(name: str, value: float, unit: str) -> str:
        variable = study.file.variables.get(name)
        tolerance = f" ± {variable.tolerance_at(value):.3g}" if variable and variable.has_tolerance else ""
        return f"{readable(value)}{tolerance} {unit}"

    form = f"pipe of {joint.outside_diameter_mm:g} mm outside diameter, wall" if joint.outside_diameter_mm else "plate"
    sizes = {
        "included angle": ("groove_angle_deg", joint.groove_angle_deg, "degrees"),
        "root gap": ("root_gap_mm", joint.gap_mm, "mm"),
        "root face": ("root_face_mm", joint.root_face_mm or None, "mm"),
        "root radius": ("root_radius_mm", joint.root_radius_mm, "mm"),
        "second side": ("second_side_depth_mm", joint.root_mm or None, "mm deep"),
    }
    groove = [f"{words} {stated(name, size, unit)}" for words, (name, size, unit) in sizes.items() if size is not None]
    backing = "on backing" if needs_backing(joint, chain.outputs.get("root_width_mm", 0)) else "no backing"
    interpass = "interpass_C" if procedure.sequencing.interpass_C is not None else "preheat_C"
    pwht = job.pwht
    return [
        ("Parent metal", f"{job.card.name}, {form} {stated('thickness_mm', joint.thickness_mm, 'mm')}"),
        ("Groove", "none" if joint.groove == "none" else ", ".join([joint.groove, *groove, backing])),
        ("Preheat", f"{stated('preheat_C', procedure.start_C(1), '°C')}. {_preheat_needed(view, chain)}"),
        ("Interpass", f"{stated(interpass, procedure.start_C(2), '°C')} as simulated. No maximum is assessed."),
        (
            "PWHT",
            f"{stated('pwht_C', pwht.temperature_C, '°C')} for {stated('pwht_h', pwht.time_h, 'h')}"
            if pwht
            else "none",
        ),
    ]


def _preheat_needed(view: WeldView, chain: ChainRun) -> str:
    if "preheat_needed_C" not in chain.outputs:
        return "EN 1011-2's minimum does not apply."
    hydrogen = max(bead.arc.hydrogen_ml_100g for bead in view.job.procedure.planned)
    return f"EN 1011-2 asks for {chain.outputs['preheat_needed_C']:.0f} °C, with hydrogen up to {hydrogen:g} ml/100 g."


def _passes(study: Study, view: WeldView) -> Grid:
    procedure = view.job.procedure

    def span(bead: PlannedBead, setting: str, value: float, digits: int, scale: float = 1) -> str:
        key = procedure.schedule.given(bead.number, bead.role).get(setting, ("",))[0]
        variable = study.file.variables.get(key)
        latitude = USUAL_LATITUDE * value
        if variable and variable.has_tolerance:
            factor = split_key(key)[2]
            latitude = factor * variable.tolerance_at(value / factor)
        return f"{scale * (value - latitude):.{digits}f} to {scale * (value + latitude):.{digits}f}"

    rows = []
    for _, alike in groupby(procedure.planned, lambda bead: (bead.role, bead.arc.settings)):
        first, *others = alike
        arc, heat_kJ_mm = first.arc, first.arc.heat_input_J_mm / 1000
        rows.append(
            (
                f"{first.number} to {others[-1].number}" if others else str(first.number),
                first.role,
                arc.process.name,
                _filler(first),
                span(first, "current_A", arc.current_A, 0),
                span(first, "voltage_V", arc.voltage_V, 1),
                span(first, "speed_mm_s", arc.speed_mm_s, 0, scale=60),
                f"{(1 - DRIFT) * heat_kJ_mm:.2f} to {(1 + DRIFT) * heat_kJ_mm:.2f}",
            )
        )
    caption = "Keep within every range. The heat input is volts × amps ÷ speed, before the arc's efficiency"
    if any(bead.arc.settings.heat_input_J_mm for bead in procedure.planned):
        caption += ". Where the study gives only a heat input, amps and volts are the process's usual ones for it"
    header = (
        "passes",
        "role",
        "process",
        "filler",
        "current (A)",
        "voltage (V)",
        "speed (mm/min)",
        "heat input (kJ/mm)",
    )
    return Grid(caption, header, rows)


def _filler(bead: PlannedBead) -> str:
    settings = bead.arc.settings
    wire = f"{settings.wire_mm:.3g} mm, " if settings.wire_mm else ""
    if settings.wire_feed_m_min:
        return f"{wire}{settings.wire_feed_m_min:.3g} m/min"
    deposition_kg_h = bead.area_mm2 * bead.arc.speed_mm_s * 3600 * STEEL_KG_MM3
    return f"{wire}{deposition_kg_h:.2g} kg/h" if bead.area_mm2 else "none"


def _drift(study: Study, drifted: list[Drifted]) -> Grid:
    shown = dict.fromkeys(["fusion_margin_mm", *study.file.limits, "root_width_mm", "t85_min_s", "haz_hardness_HV"])
    names = [name for name in shown if all(name in each.chain.outputs for each in drifted)]
    rows = [
        (
            each.case,
            *(readable(each.chain.outputs[name], 3) for name in names),
            "broken" if each.breaches else "all met",
        )
        for each in drifted
    ]
    return Grid("Simulated at the ends of the heat input's range", ["heat input", *map(label, names), "limits"], rows)
