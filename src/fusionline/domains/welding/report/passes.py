"""A weld pass by pass: thermal cycles, and what each pass did."""

import numpy as np

from fusionline.core.words import label
from fusionline.domains.welding.report.section import peak_temperatures
from fusionline.domains.welding.view import WeldView
from fusionline.physics.weld.weld import WeldedPass
from fusionline.report.page import Grid, Plot, Section
from fusionline.report.traces import COLOURS, GREY, axis, line

GAP_BETWEEN_PASSES = 0.15  # of the mean time shown for a pass


def passes_section(view: WeldView) -> Section:
    rows = [_row(each) for each in view.weld.passes]
    caption = "Each pass. The cooling time t8/5 is taken in the middle of its bead."
    table = Grid(caption, [*map(label, rows[0])], [list(row.values()) for row in rows], scrolls=True)
    return Section("The passes", [peak_temperatures(view.weld), _thermal_cycles(view), table])


def _row(welded: WeldedPass) -> dict[str, object]:
    planned, arc = welded.bead.planned, welded.bead.planned.arc
    return {
        "pass": planned.number,
        "layer": welded.bead.layer,
        "role": planned.role,
        "process": arc.process.name,
        "start_C": welded.start_C,
        "heat_input_J_mm": round(arc.heat_input_J_mm),
        "arc_efficiency": round(arc.efficiency, 2),
        "speed_mm_s": round(arc.speed_mm_s, 2),
        "deposit_mm2": round(planned.area_mm2, 1),
        "t85_s": round(welded.cycles.t85_s, 1),
        "fusion_margin_mm": round(welded.fusion_margin_mm, 2),
    }


def _thermal_cycles(view: WeldView) -> Plot:
    cycles, thermal = [each.cycles for each in view.weld.passes], view.weld.thermal
    durations_s = np.array([each.time_s[-1] for each in cycles])
    starts_s = np.concatenate([[0], np.cumsum(durations_s + GAP_BETWEEN_PASSES * durations_s.mean())])
    time_s = np.concatenate(
        [np.append(start + each.time_s, np.nan) for start, each in zip(starts_s, cycles, strict=False)]
    )
    traces = [
        line([0, starts_s[-1]], [level.value] * 2, colour=GREY, width=1, dash="dot", hoverinfo="skip")
        for level in (thermal.ac1_C, thermal.ac3_C)
    ]
    for at, (x_mm, y_mm) in enumerate(view.points_mm):
        temperature_C = np.concatenate([np.append(each.points_C[:, at], np.nan) for each in cycles])
        traces.append(line(time_s, temperature_C, f"x = {x_mm:g} mm, y = {y_mm:g} mm", COLOURS[at % len(COLOURS)]))
    caption = (
        "Thermal cycles, pass after pass. The waits for the interpass temperature are cut out. Dotted: Ac1 and Ac3."
    )
    return Plot(caption, traces, {"xaxis": axis("time_s"), "yaxis": axis("temperature_C", rangemode="tozero")})
