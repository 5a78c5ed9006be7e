"""A study's window: run it where the map is unsure, and check the deepest point."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fusionline.core.errors import InputError
from fusionline.search.window import NO_RESULT, Plane, Predictor, WindowMap, output_model, success_model, window_map
from fusionline.study.campaigns.recorded_models import FEWEST_RESULTS, recorded_models
from fusionline.study.runner import ChainRun, Runner
from fusionline.study.tolerance_check import ToleranceCheck, check_tolerances

BASE_RUNS, RUNS_PER_DIMENSION = 48, 10
FIRST_SHARE, LATER_ROUNDS = 0.6, 3
MOST_CHECKS = 4


@dataclass(frozen=True)
class FoundWindow:
    map: WindowMap
    chains: list[ChainRun]
    recorded: list[str]  # the limited outputs that are known only from recorded runs
    deepest: int | None  # a cell; None if none passed its check
    values: dict[str, Any] | None  # of that cell
    check: ToleranceCheck | None  # of the last cell that was tried


def find_window(runner: Runner, plane: Plane, settings: Mapping[str, Any], runs: int | None, seed: int) -> FoundWindow:
    """`settings` hold in every run. The checks come on top of `runs`."""
    study, space = runner.study, plane.space
    recorded = [name for name in study.limits if study.manual_stages_for([name])]
    computed = [name for name in study.limits if name not in recorded]
    from_ledger = recorded_models(runner, recorded)
    chains: list[ChainRun] = []

    def run(points: np.ndarray) -> None:
        every = [{**settings, **space.values(point)} for point in points]
        chains.extend(runner.run(every, study.stages_for(computed), "window", remember=False))

    def mapped() -> WindowMap:
        from_runs = _computed_models(plane, chains, computed)
        models = from_ledger | from_runs
        if NO_RESULT in from_ledger and NO_RESULT in from_runs:
            models[NO_RESULT] = _lesser(from_ledger[NO_RESULT], from_runs[NO_RESULT])
        return window_map(plane, models, study.limits_to_recommend)

    if computed:
        runs = runs or BASE_RUNS + RUNS_PER_DIMENSION * plane.dimensions
        run(plane.design(round(FIRST_SHARE * runs), seed))
        if not chains:
            raise InputError(f"{study.path}: the constraints allow next to none of this plane. Choose other axes.")
        rng = np.random.default_rng(seed)
        for rounds_left in range(LATER_ROUNDS, 0, -1):
            tried = np.array([space.point(chain.inputs) for chain in chains])
            run(plane.around(mapped().unsure_cells(tried, (runs - len(chains)) // rounds_left), rng))

    failed_cells: list[int] = []
    found, check = mapped(), None
    while len(failed_cells) < MOST_CHECKS and (cell := found.deepest(failed_cells)) is not None:
        values = {**settings, **space.values(plane.points[cell])}
        check = check_tolerances(runner, values, computed) if computed else None
        if not (check and check.breaches):
            return FoundWindow(found, chains, recorded, cell, values, check)
        failed_cells.append(cell)
        chains += check.runs
        found = mapped()
    return FoundWindow(found, chains, recorded, None, None, check)


def _lesser(first: Predictor, second: Predictor) -> Predictor:
    return lambda points: tuple(np.minimum(first(points), second(points)))


def _computed_models(plane: Plane, chains: list[ChainRun], outputs: list[str]) -> dict[str, Predictor]:
    if not chains:
        return {}
    points = np.array([plane.space.point(chain.inputs) for chain in chains])
    table = np.array([[chain.outputs.get(name, np.nan) for name in outputs] for chain in chains])
    succeeded = np.isfinite(table).all(axis=1) & [not chain.problems for chain in chains]
    if len(np.unique(points[succeeded], axis=0)) < FEWEST_RESULTS:
        return {NO_RESULT: success_model(plane, points, np.zeros(len(points), dtype=bool))}
    models = {
        name: output_model(plane.space, points[np.isfinite(values)], values[np.isfinite(values)])
        for name, values in zip(outputs, table.T, strict=True)
    }
    return models if succeeded.all() else models | {NO_RESULT: success_model(plane, points, succeeded)}
