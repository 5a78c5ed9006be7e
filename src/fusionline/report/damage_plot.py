"""The creep damage in a soft zone."""

import numpy as np

from fusionline.physics.creep.life import CreepResult
from fusionline.physics.outline import HazOutline
from fusionline.report.page import Json, Plot
from fusionline.report.traces import GREY, INK, axis, colour_bar, dots, joined, line

SOFT_EDGE = "#0b5d8f"
DAMAGE_COLOURS = [[0, "#d6e9f6"], [0.4, "#5aa5d6"], [0.75, "#2b4a9c"], [1, "#2a0a4a"]]
MOST_PIXELS = 220


def damage_section(creep: CreepResult, visible: HazOutline | None) -> Plot:
    outline = creep.outline
    edges = joined(np.column_stack([edge, outline.y_mm]) for edge in (outline.inner_mm, outline.outer_mm))
    traces = [*damage_traces(creep), line(*edges, "soft zone", SOFT_EDGE, 1.2)]
    if visible:
        traces.append(line(visible.inner_mm, visible.y_mm, "fusion line", INK))
    test = creep.test
    caption = f"Creep damage at rupture, at the worst depth, for {test.stress_MPa:g} MPa at {test.temperature_K:g} K."
    return to_scale(caption, traces, (0, 1.3 * outline.outer_mm.max()), (0, outline.thickness_mm))


def damage_traces(creep: CreepResult, side: int = 1) -> list[Json]:
    """To the right of the centre line, or with a `side` of −1 to its left."""
    place_x, place_y = creep.places_mm[..., 0], creep.places_mm[:, 0, 1]
    x_mm = np.linspace(place_x.min(), place_x.max(), MOST_PIXELS)
    by_row = [
        np.interp(x_mm, x, damage, left=np.nan, right=np.nan)
        for x, damage in zip(place_x, creep.damage.max(axis=2), strict=True)
    ]
    damage = {
        "type": "heatmap",
        "x": side * x_mm,
        "y": place_y,
        "z": np.round(by_row, 2),
        "zmin": 0,
        "zmax": 1,
        "colorscale": DAMAGE_COLOURS,
        "hoverongaps": False,
        "hovertemplate": "damage %{z}<extra></extra>",
        "zorder": 1,
        "colorbar": colour_bar("creep damage", len=0.5, y=0, yanchor="bottom"),
    }
    name = "greatest damage" if creep.fails_in_base_metal else "rupture starts"
    start = dots(
        [side * creep.rupture_x_mm],
        [creep.rupture_y_mm],
        name,
        symbol="circle-open",
        size=16,
        color="#e0199b",
        line={"width": 2.5},
    )
    return [damage, start | {"zorder": 2, "cliponaxis": False}]


def to_scale(
    caption: str, traces: list[Json], x_range_mm: tuple[float, float], y_range_mm: tuple[float, float]
) -> Plot:
    frame = {
        "constrain": "domain",
        "showgrid": False,
        "showline": True,
        "mirror": True,
        "linecolor": GREY,
        "ticks": "outside",
    }
    layout = {
        "xaxis": axis("distance from the weld centre line_mm", range=x_range_mm, **frame),
        "yaxis": axis("height above the root_mm", range=y_range_mm, scaleanchor="x", **frame),
    }
    height_px = np.clip(110 + 880 * np.ptp(y_range_mm) / np.ptp(x_range_mm), 300, 560)
    return Plot(caption, traces, layout, int(height_px))
