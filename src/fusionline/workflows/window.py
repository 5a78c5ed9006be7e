"""`window`: where, over two variables, all of a study's limits hold under its tolerances."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.files import PathLike
from fusionline.core.progress import Progress, silent
from fusionline.domains.welding.report.illustration import illustrate_weld
from fusionline.domains.welding.view import view_weld
from fusionline.report.illustration import Illustration
from fusionline.report.window import cautions, headline, write_window_report
from fusionline.search.window import Plane, WindowMap
from fusionline.study.runner import open_runner
from fusionline.study.study import Study
from fusionline.study.window import find_window
from fusionline.tables.results import write_results

FEWEST_RUNS, MOST_RUNS = 20, 2000


@dataclass(frozen=True)
class Window:
    summary: str
    share_within_limits: float  # of the map, from 0 to 1
    recommended: dict[str, Any] | None  # the inputs deepest inside; None if there is no window
    outputs: dict[str, float]  # of a run there
    # By axis, through that point: `low`, `high`, and as `low_limit` and `high_limit` the output that bounds each side.
    bounds: dict[str, dict[str, Any]]
    cautions: list[str]
    runs: dict[str, int]
    cells: pd.DataFrame
    table: Path
    report: Path


def window(
    study: Study | PathLike,
    x: str | None = None,
    y: str | None = None,
    set: Mapping[str, Any] | None = None,
    *,
    runs: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Window:
    """Map the variables `x` and `y`, by default the study's first two.

    The others stay at their nominal values, unless `set` changes them or a setting. More `runs` give sharper edges.

    >>> window("study.toml", x="preheat_C", y="speed_mm_s").recommended
    """
    study, changes = Study.load(study), dict(set or {})
    axes = _axes(study, x, y, changes)
    if not study.limits:
        raise InputError(f"{study.path}: a window needs [limits]. Add the bounds that a result must meet.")
    if runs is not None and not FEWEST_RUNS <= runs <= MOST_RUNS:
        raise InputError(f"runs must lie between {FEWEST_RUNS} and {MOST_RUNS:,}, not {runs}.")
    held = study.feasible_with(changes)
    settings = {name: value for name, value in held.items() if name not in study.file.variables}
    plane = Plane(study.space, axes, study.space.point(held))
    with open_runner(study, workers, progress, scheduler) as runner:
        found = find_window(runner, plane, settings, runs, seed)
        counts, outputs, illustration = runner.runs, {}, Illustration()
        notes = cautions(study, found)
        if found.values and found.check:
            chain = found.check.runs[0]
            outputs = chain.outputs
            review = chain.review(study)
            notes = [*review.faults, *notes, *review.cautions]
            if view := view_weld(study, chain):
                illustration = illustrate_weld(runner, chain, view)
                notes += illustration.cautions
        elif not found.values and found.chains:
            (nominal,) = runner.run([held], study.stages_for(study.default_limits), remember=False)
            notes += [f"At the nominal values: {fault}" for fault in nominal.review(study).faults]
    cells = _cells(found.map)
    return Window(
        headline(study, found),
        float(found.map.is_within.mean()),
        found.values,
        outputs,
        {} if found.deepest is None else _bounds(found.map, found.deepest),
        notes,
        counts,
        cells,
        write_results(cells, study.beside("-window.csv"), "a table of window", ("within_limits", "broken")),
        write_window_report(study.beside("-window.html"), study, found, notes, illustration, seed),
    )


def _axes(study: Study, x: str | None, y: str | None, changes: Mapping[str, Any]) -> tuple[str, str]:
    variables = study.file.variables
    for name in filter(None, (x, y)):
        if name not in variables:
            raise InputError(f"'{name}' is not a variable of the study. {did_you_mean(name, variables)}")
        if name in changes:
            raise InputError(f"'{name}' is both an axis and set. Remove one.")
    if x and x == y:
        raise InputError(f"both axes are '{x}'. Choose two variables.")
    free = (name for name in variables if name not in (x, y, *changes))
    x, y = x or next(free, None), y or next(free, None)
    if not (x and y):
        raise InputError(f"{study.path}: a window needs two variables. Move a setting to [variables], with a range.")
    return x, y


def _bounds(window: WindowMap, cell: int) -> dict[str, dict[str, Any]]:
    variables = window.plane.space.variables
    return {
        name: {
            "low": variables[name].value(low.value),
            "low_limit": low.limit,
            "high": variables[name].value(high.value),
            "high_limit": high.limit,
        }
        for name, (low, high) in window.bounds(cell).items()
    }


def _cells(window: WindowMap) -> pd.DataFrame:
    plane = window.plane
    columns: dict[str, Any] = {
        name: [plane.space.variables[name].value(stored) for stored in plane.points[:, at]]
        for name, at in zip(plane.axes, plane.columns, strict=True)
    }
    columns |= {"within_limits": window.is_within, "broken": window.broken}
    for name in window.expected:
        columns |= {name: window.expected[name], f"{name}_worst": window.worst[name]}
    return pd.DataFrame(columns)
