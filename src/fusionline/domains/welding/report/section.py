"""Pictures of a weld's cross-section: its beads and zones, its peak temperatures and its hardness."""

from typing import cast

import numpy as np
from contourpy import FillType, contour_generator

from fusionline.core.arrays import FloatArray
from fusionline.domains.welding.view import WeldView
from fusionline.physics.weld.beads import Metal
from fusionline.physics.weld.section import Window
from fusionline.physics.weld.weld import SIDES, Weld, WeldedPass
from fusionline.report.damage_plot import MOST_PIXELS, SOFT_EDGE, damage_traces, to_scale
from fusionline.report.page import Json, Plot
from fusionline.report.traces import GREY, INK, ORANGE, colour_bar, dots, joined, line

PARENT, VISIBLE_HAZ, SOFT_ZONE, UNFUSED = "#f4f6f8", "#dfe8f0", "#9cc7e4", "#d11a2a"
BEAD_COLOURS = {"root": "#f3cf9f", "fill": "#c6cfd9", "cap": "#aebbc9"}
HEAT_COLOURS = [[0, "#fff7e0"], [0.25, "#fdcc7a"], [0.55, "#ef7b3a"], [0.8, "#c0302b"], [1, "#6b0f2b"]]
HARDNESS_COLOURS = [[0, "#f3f7fb"], [0.3, "#a8d3c8"], [0.6, "#f2c14e"], [0.8, "#e4702e"], [1, "#9c1026"]]
MOST_NUMBERED = 60


def macrograph(view: WeldView, calibrated_widths_mm: dict[str, float]) -> Plot:
    """`calibrated_widths_mm` has the cap's or the root's width, where a calibration adds a bias to the solver's."""
    weld, thermal, section = view.weld, view.weld.thermal, view.weld.section
    whole = np.s_[:, :]
    traces = [
        _area([_outline(weld, weld.passes[-1].bead.after)], "", PARENT, GREY),
        _area(
            _hotter_than(weld, whole, section.peak_C, thermal.ac1_C.value),
            "soft zone (Ac1 to Ac3)",
            SOFT_ZONE,
            SOFT_EDGE,
        ),
        _area(
            _hotter_than(weld, whole, section.peak_C, thermal.ac3_C.value),
            "the rest of the HAZ",
            VISIBLE_HAZ,
            SOFT_EDGE,
        ),
        *_beads(weld),
        line(*_fusion_line(weld), "fusion line", INK, 1.5, hoverinfo="skip"),
        *_groove(weld),
    ]
    if len(unfused := np.vstack([each.unfused_mm for each in weld.passes])):
        traces.append(dots(unfused[:, 0], unfused[:, 1], "not fused", size=5, color=UNFUSED))
    caption = "The cross-section, with the beads in their order"
    if view.creep:
        traces += damage_traces(view.creep.result, view.creep.side)
        caption += ", and the creep damage at rupture" + (" on the weaker side" if len(weld.sides) > 1 else "")
    for name, width_mm in calibrated_widths_mm.items():
        face_mm = weld.procedure.joint.thickness_mm if name == "cap" else 0
        measure = line(
            [-width_mm / 2, width_mm / 2], [face_mm] * 2, f"{name} as calibrated, {width_mm:.1f} mm", ORANGE, 3
        )
        traces.append(
            measure | {"mode": "lines+markers", "marker": {"symbol": "line-ns-open", "size": 12}, "zorder": 3}
        )
    return _framed(f"{caption}.", traces, weld)


def bead_sequence(weld: Weld) -> Plot:
    """Small, for the procedure's page."""
    plate = _area([_outline(weld, weld.passes[-1].bead.after)], "", PARENT, GREY)
    traces = [trace | {"showlegend": False} for trace in (plate, *_beads(weld), *_groove(weld))]
    plot = _framed("The joint and the order of the beads.", traces, weld)
    return Plot(plot.caption, plot.traces, plot.layout, 300)


def peak_temperatures(weld: Weld) -> Plot:
    heat = _field(weld, weld.section.peak_C, "peak_temperature_C", HEAT_COLOURS, (500, 1800))
    fusion_line = line(*_fusion_line(weld), "", INK, 1.5, hoverinfo="skip")
    return _framed("The highest temperature that each point reached.", [heat, fusion_line, *_groove(weld)], weld)


def hardness_field(weld: Weld, hardness_HV: FloatArray, range_HV: tuple[float, float], caption: str) -> Plot:
    field = _field(weld, hardness_HV, "hardness_HV", HARDNESS_COLOURS, range_HV)
    fusion_line = line(*_fusion_line(weld), "", INK, 1, hoverinfo="skip")
    return _framed(caption, [field, fusion_line], weld)


def half_width_mm(weld: Weld) -> float:
    """Of the pictures."""
    is_haz = weld.section.reached(weld.thermal.ac1_C.value).any(axis=0)
    groove_mm = weld.procedure.joint.wall_mm([0, weld.procedure.joint.thickness_mm]).max()
    return 1.15 * max(float(np.abs(weld.section.x_mm[is_haz]).max(initial=1)), float(groove_mm))


def _framed(caption: str, traces: list[Json], weld: Weld) -> Plot:
    metal, margin_mm = weld.passes[-1].bead.after, 0.02 * weld.procedure.joint.thickness_mm
    heights_mm = float(metal.bottom_mm.min()) - margin_mm, float(metal.top_mm.max()) + margin_mm
    return to_scale(caption, traces, (-half_width_mm(weld), half_width_mm(weld)), heights_mm)


def _field(weld: Weld, values: FloatArray, name: str, colours: list[list[object]], span: tuple[float, float]) -> Json:
    section = weld.section
    shown = np.flatnonzero(np.abs(section.x_mm) <= half_width_mm(weld))
    step = max(len(shown) // (2 * MOST_PIXELS), len(section.y_mm) // MOST_PIXELS) + 1
    return {
        "type": "heatmap",
        "x": section.x_mm[shown[::step]],
        "y": section.y_mm[::step],
        "z": values[::step, shown[::step]].round(),
        "zmin": span[0],
        "zmax": span[1],
        "colorscale": colours,
        "hoverongaps": False,
        "hovertemplate": "%{z}<extra></extra>",
        "colorbar": colour_bar(name),
    }


def _fusion_line(weld: Weld) -> tuple[FloatArray, FloatArray]:
    """In the parent metal only: all filler is weld metal, whatever temperature conduction gives it."""
    x_mm, y_mm = joined(weld.section.isotherm(weld.thermal.liquidus_C.value))
    is_drawn = weld.passes[0].bead.before.holds(x_mm, y_mm)
    return np.where(is_drawn, x_mm, np.nan), y_mm


def _beads(weld: Weld) -> list[Json]:
    """Each is what it deposited and what it melted, drawn over the earlier ones as a macrograph shows it."""
    section, traces, named = weld.section, [], set[str]()
    for each in weld.passes:
        role, peak_C = each.bead.planned.role, section.temperature_C(each.footprint.potential_W_mm)
        melted = _hotter_than(weld, each.footprint.window, peak_C, weld.thermal.liquidus_C.value)
        traces.append(_area([_deposit(each)], "", BEAD_COLOURS[role], None))
        traces.append(_area(melted, "" if role in named else role, BEAD_COLOURS[role], "#5b6877"))
        named.add(role)
    if len(weld.passes) <= MOST_NUMBERED:
        x_mm, y_mm = np.array([_label_place_mm(weld, at) for at in range(len(weld.passes))]).T
        numbers = [str(each.bead.planned.number) for each in weld.passes]
        traces.append(
            dots(x_mm, y_mm) | {"mode": "text", "text": numbers, "textfont": {"size": 11}, "hoverinfo": "skip"}
        )
    return traces


def _label_place_mm(weld: Weld, at: int) -> tuple[float, float]:
    """In the middle of what later beads have left of it."""
    section, melting = weld.section, weld.section.potential_W_mm(weld.thermal.liquidus_C.value)
    is_left = np.zeros(section.is_metal.shape, dtype=bool)
    is_left[weld.passes[at].footprint.window] = weld.passes[at].footprint.potential_W_mm >= melting
    for later in weld.passes[at + 1 :]:
        is_left[later.footprint.window] &= later.footprint.potential_W_mm < melting
    rows, columns = np.nonzero(is_left)
    if not len(rows):
        return np.nan, np.nan
    x_mm, y_mm = section.x_mm[columns], section.y_mm[rows]
    nearest = np.hypot(x_mm - x_mm.mean(), y_mm - y_mm.mean()).argmin()
    return float(x_mm[nearest]), float(y_mm[nearest])


def _hotter_than(weld: Weld, window: Window, peak_C: FloatArray, level_C: float) -> list[FloatArray]:
    if min(peak_C.shape) < 2:
        return []
    x_mm, y_mm = weld.section.x_mm[window[1]], weld.section.y_mm[window[0]]
    generator = contour_generator(x_mm, y_mm, np.nan_to_num(peak_C), fill_type=FillType.OuterOffset)
    points, offsets = cast(tuple[list[FloatArray], list[np.ndarray]], generator.filled(level_C, np.inf))
    return [each[: ends[1]].round(2) for each, ends in zip(points, offsets, strict=True)]  # without the holes


def _deposit(welded: WeldedPass) -> FloatArray:
    bead = welded.bead
    before, after = (
        (bead.before.bottom_mm, bead.after.bottom_mm)
        if bead.is_second_side
        else (bead.before.top_mm, bead.after.top_mm)
    )
    if bead.layer == 1:
        before = np.where(bead.on_metal, before, bead.after.bottom_mm)
    x_mm = bead.after.x_mm[bead.covers]
    return np.column_stack(
        [np.append(x_mm, x_mm[::-1]), np.append(before[bead.covers], after[bead.covers][::-1])]
    ).round(2)


def _outline(weld: Weld, metal: Metal) -> FloatArray:
    x_mm = np.linspace(-1, 1, 2 * MOST_PIXELS + 1) * half_width_mm(weld)
    bottom_mm, top_mm = metal.span_at(x_mm)
    return np.column_stack([np.append(x_mm, x_mm[::-1]), np.append(bottom_mm, top_mm[::-1])]).round(2)


def _groove(weld: Weld) -> list[Json]:
    joint = weld.procedure.joint
    if joint.groove == "none":
        return []
    walls = [np.column_stack([side * joint.wall_mm(weld.plate_y_mm), weld.plate_y_mm]) for side in SIDES]
    return [line(*joined(walls), "groove", "#5b6877", 1, "dot", hoverinfo="skip")]


def _area(polygons: list[FloatArray], name: str, colour: str, edge_colour: str | None) -> Json:
    width = 0.8 if edge_colour else 0
    return line(*joined(polygons), name, edge_colour, width, fill="toself", fillcolor=colour, hoverinfo="skip")
