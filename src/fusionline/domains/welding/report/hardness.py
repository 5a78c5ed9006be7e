"""A weld's hardness: maps, traverses, and the analysis behind them."""

from collections.abc import Mapping

import numpy as np

from fusionline.core.words import label
from fusionline.domains.welding.report.section import half_width_mm, hardness_field
from fusionline.domains.welding.view import WeldView
from fusionline.physics.weld.hardness import HardnessMap
from fusionline.report.page import Block, Grid, Plot, Section
from fusionline.report.traces import BLUE, ORANGE, axis, line

TRAVERSE_DEPTH_MM = 1.5  # below each face; ISO 9015-1 asks for at most 2
STEEL_OUTPUTS = ("CE", "CET", "Pcm", "Ac1_C", "Ac3_C", "Ms_C", "preheat_needed_C")


def hardness_section(view: WeldView, found: HardnessMap, outputs: Mapping[str, float]) -> Section:
    weld, pwht = view.weld, view.job.pwht
    range_HV = float(np.nanmin(found.final_HV)), float(np.nanmax(found.as_welded_HV))
    blocks: list[Block] = [
        hardness_field(weld, found.as_welded_HV, range_HV, "As welded, with each bead tempered by later ones.")
    ]
    if pwht:
        caption = f"After {pwht.time_h:g} h at {pwht.temperature_C:g} °C, on the same scale."
        blocks.append(hardness_field(weld, found.final_HV, range_HV, caption))
    depth_mm = min(TRAVERSE_DEPTH_MM, weld.procedure.joint.thickness_mm / 4)
    faces = {"cap": weld.procedure.joint.thickness_mm - depth_mm}
    if weld.procedure.joint.groove == "double-V":
        faces |= {"root": weld.passes[0].bead.centre_mm[1], "second cap": depth_mm}
    elif weld.procedure.joint.groove != "none":
        faces |= {"root": depth_mm}
    blocks += [_traverse(view, found, name, y_mm) for name, y_mm in faces.items()]
    return Section("Hardness", [*blocks, _analyses(view), _derived(outputs)])


def _traverse(view: WeldView, found: HardnessMap, name: str, y_mm: float) -> Plot:
    section = view.weld.section
    row, shown = np.abs(section.y_mm - y_mm).argmin(), np.abs(section.x_mm) <= half_width_mm(view.weld)
    traces = [line(section.x_mm[shown], found.as_welded_HV[row, shown].round(), "as welded", ORANGE)]
    if view.job.pwht:
        traces.append(line(section.x_mm[shown], found.final_HV[row, shown].round(), "after PWHT", BLUE))
    layout = {"xaxis": axis("distance from the weld centre line_mm"), "yaxis": axis("hardness_HV")}
    return Plot(f"Across the {name}, {y_mm:.3g} mm above the underside.", traces, layout, 280, half_width=True)


def _analyses(view: WeldView) -> Grid:
    metals = view.job.metals()
    parent, filler = metals.parent.contents, metals.filler.contents
    elements = [element for element in parent if parent[element] or filler[element]]
    rows = [(name, *map(contents.get, elements)) for name, contents in (("parent", parent), ("weld metal", filler))]
    return Grid("The analysis in wt%. What the study does not give is the card's.", ("", *elements), rows)


def _derived(outputs: Mapping[str, float]) -> Grid:
    names = [name for name in STEEL_OUTPUTS if name in outputs]
    return Grid(
        "What follows from the parent's analysis",
        [*map(label, names)],
        [[round(outputs[name], 3 if outputs[name] < 10 else 0) for name in names]],
    )
