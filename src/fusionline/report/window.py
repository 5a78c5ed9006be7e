"""The report of `window`."""

from pathlib import Path

import numpy as np

from fusionline.core.words import label, readable, split_unit, with_unit
from fusionline.report.illustration import Illustration
from fusionline.report.page import Block, Bullets, Grid, Json, KeyFigures, Notice, Plot, Section, write_page
from fusionline.report.study_record import settings_grid
from fusionline.report.tolerances import tolerance_grid
from fusionline.report.traces import INK, colour_bar, dots, inert, variable_axis
from fusionline.search.window import CONSTRAINTS, NO_RESULT, WindowMap
from fusionline.study.study import Study
from fusionline.study.window import FoundWindow

INSIDE = "#7cc9a4"
OUTSIDE = ("#f6d3b3", "#d5cdee", "#f2c4d7", "#c9dcee", "#efe3a8", "#e0c9b6", "#c7e2e4")
SHADES = [[0, "#f3f7fb"], [1, "#4b93c4"]]
UNKNOWN = "#dfe3e8"


def limit_words(study: Study, name: str | None) -> str:
    if name in study.limits_to_recommend:
        return f"{split_unit(name)[0]} {study.limits_to_recommend[name]} {split_unit(name)[1]}".strip()
    return {None: "the end of the range", NO_RESULT: "runs that give no result", CONSTRAINTS: "the constraints"}[name]


def headline(study: Study, found: FoundWindow) -> str:
    window = found.map
    under = " under the tolerances" if window.plane.space.with_tolerance else ""
    if not window.is_within.any():
        names, counts = np.unique(window.broken, return_counts=True)
        cause = limit_words(study, names[counts.argmax()])
        return f"Nowhere do all limits hold{under}. Most of the map is ruled out by: {cause}."
    share = f"{readable(100 * window.is_within.mean(), 2 if window.is_within.mean() < 0.995 else 3)} %"
    if found.values is None:
        return f"No point is recommended: {share} of the map seems within the limits, but runs there broke them."
    point = " and ".join(
        f"{split_unit(name)[0]} {with_unit(name, found.values[name], 4)}" for name in window.plane.axes
    )
    return f"All limits hold{under} on {share} of the map. The point deepest inside has {point}."


def cautions(study: Study, found: FoundWindow) -> list[str]:
    problems = [problem for chain in found.chains for problem in chain.problems.values()]
    notes = (
        [f"{len(problems)} of {len(found.chains)} runs gave no result. The first: {problems[0]}"] if problems else []
    )
    if found.values is None and found.check:
        notes.append(f"At the last point that was checked: {'; '.join(found.check.breaches)}.")
    if found.recorded:
        notes.append(
            f"{', '.join(found.recorded)}: predicted from the recorded runs. Test the point before you use it."
        )
    if not found.map.plane.space.with_tolerance:
        notes.append("No variable has a tolerance, so the window's edges leave no room for scatter.")
    return notes


def write_window_report(
    path: Path, study: Study, found: FoundWindow, notes: list[str], illustration: Illustration, seed: int
) -> Path:
    window, plane = found.map, found.map.plane
    figures = {"within all limits": f"{100 * window.is_within.mean():.0f} %"}
    figures |= {split_unit(name)[0]: with_unit(name, found.values[name], 4) for name in plane.axes if found.values}
    answer: list[Block] = [KeyFigures(figures), *map(Notice, notes), _map(study, found)]
    if found.deepest is not None:
        rows = [
            (
                label(name),
                variable.value(low.value),
                limit_words(study, low.limit),
                variable.value(high.value),
                limit_words(study, high.limit),
            )
            for name, (low, high) in window.bounds(found.deepest).items()
            for variable in [plane.space.variables[name]]
        ]
        header = ("", "aim from", "bounded by", "aim up to", "bounded by")
        answer.append(Grid("The window through the deepest point, one variable at a time", header, rows))
    if found.values and found.check:
        answer.append(tolerance_grid(study, found.check))
    held = plane.space.values(plane.held)
    method = [
        f"The map comes from a Gaussian process for each limited output, fitted to {len(found.chains)} runs"
        + (" and the recorded ones." if found.recorded else "."),
        "A cell is inside if those models are 95 % sure that every limit holds with the variables anywhere within "
        "their tolerances. So the window errs on the small side.",
        *(f"{label(name)} is held at {readable(value)}." for name, value in held.items() if name not in plane.axes),
    ]
    sections = [
        Section("", answer),
        Section("Each limit", [_output_map(study, window, name) for name in window.worst]),
        *([Section("The deepest point", illustration.lead)] if illustration.lead else []),
        *illustration.sections,
        Section("How the map was made", [Bullets(method)]),
        *illustration.closing,
        Section("The study", [settings_grid(study)]),
    ]
    return write_page(path, study.title, headline(study, found), sections, {"study": study.path.name, "seed": seed})


def _field(window: WindowMap, values: np.ndarray, **style: object) -> Json:
    x, y = window.plane.ticks
    return {"x": x, "y": y, "z": values.reshape(window.plane.shape).T, **style}


def _axes(window: WindowMap) -> Json:
    x, y = (variable_axis(name, window.plane.space.variables[name]) for name in window.plane.axes)
    for each, ticks, name in zip((x, y), window.plane.ticks, window.plane.axes, strict=True):
        if not window.plane.space.variables[name].choices:
            each["range"] = np.log10(ticks[[0, -1]]) if each.get("type") == "log" else ticks[[0, -1]]
    return {"xaxis": x, "yaxis": y}


def _map(study: Study, found: FoundWindow) -> Plot:
    window, broken = found.map, np.array(found.map.broken)
    colours = {"": INSIDE} | {name: OUTSIDE[at % len(OUTSIDE)] for at, name in enumerate(study.limits_to_recommend)}
    traces = [
        _field(
            window,
            np.where(broken == name, 1, np.nan),
            type="heatmap",
            name=inert(_region(study, name)),
            colorscale=[[0, colours.get(name, UNKNOWN)], [1, colours.get(name, UNKNOWN)]],
            showscale=False,
            showlegend=True,
            hoverongaps=False,
            hoverinfo="x+y+name",
        )
        for name in sorted(set(window.broken))
    ]
    if found.chains:
        runs = np.array([window.plane.space.point(chain.inputs) for chain in found.chains])[:, window.plane.columns]
        traces.append(dots(runs[:, 0], runs[:, 1], "runs", size=3, color="#5b6877"))
    if found.deepest is not None:
        x, y = window.plane.points[found.deepest, window.plane.columns]
        traces.append(dots([x], [y], "deepest point", symbol="star", size=16, color=INK))
    return Plot(
        "Where to aim. Outside the window, the colour is the limit that is broken furthest.", traces, _axes(window), 460
    )


def _region(study: Study, name: str) -> str:
    if name in study.limits_to_recommend:
        return f"breaks: {limit_words(study, name)}"
    return {"": "all limits hold", NO_RESULT: "no result", CONSTRAINTS: "outside the constraints"}[name]


def _output_map(study: Study, window: WindowMap, name: str) -> Plot:
    has_result = ~np.isin(window.broken, [NO_RESULT, CONSTRAINTS])
    values, limit = np.where(has_result, window.worst[name], np.nan), study.limits_to_recommend[name]
    traces = [_field(window, values, type="heatmap", colorscale=SHADES, colorbar=colour_bar(name))]
    traces += [
        _field(
            window,
            values,
            type="contour",
            contours={"coloring": "none", "start": bound, "end": bound, "showlabels": True},
            line={"color": "#c0302b", "width": 2},
            showlegend=False,
            hoverinfo="skip",
        )
        for bound in (limit.min, limit.max)
        if bound is not None
    ]
    return Plot(
        f"The worst {split_unit(name)[0]} within the tolerances. It must be {limit}.",
        traces,
        _axes(window),
        300,
        half_width=True,
    )
