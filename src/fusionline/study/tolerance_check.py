"""Whether a point's limits hold throughout its tolerances, by running the study there."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.search.tolerances import edges, strayed
from fusionline.study.runner import ChainRun, Runner


@dataclass(frozen=True)
class ToleranceCheck:
    runs: list[ChainRun]  # the point's own first
    breaches: list[str]

    def span(self, output: str) -> tuple[float, float]:
        values = [run.outputs[output] for run in self.runs if output in run.outputs]
        return min(values, default=np.nan), max(values, default=np.nan)


def check_tolerances(
    runner: Runner, values: Mapping[str, Any], outputs: Collection[str] | None = None, stored_only: bool = False
) -> ToleranceCheck:
    """Each variable at each end, and then for each bound the corner that those runs show to be the worst.

    `outputs` are the limited ones to check; by default all. With `stored_only`, only known breaches count.
    """
    study, space = runner.study, runner.study.space
    limits = {name: limit for name, limit in study.limits_to_recommend.items() if outputs is None or name in outputs}
    centre = space.point(values)[None]

    def run(points: FloatArray) -> list[ChainRun]:
        every = [{**values, **space.values(point)} for point in points]
        return runner.run(every, study.stages_for(limits), "tolerances", stored_only, remember=False)

    def breaches(runs: list[ChainRun]) -> list[str]:
        found = [broken for each in runs for broken in each.broken_limits(limits)]
        return [*dict.fromkeys([*found, *(problem for each in runs for problem in each.problems.values())])]

    runs = run(np.vstack([centre, edges(space, centre)[:, 0]]))
    if len(space.with_tolerance) > 1 and not breaches(runs):
        corners = []
        for name, limit in limits.items():
            above, below = np.array([each.outputs.get(name, np.nan) for each in runs[1:]]).reshape(2, -1)
            rising = np.where(above >= below, 1, -1) @ np.eye(len(space.variables))[space.with_tolerance]
            corners += [sign * rising for sign, bound in ((-1, limit.min), (1, limit.max)) if bound is not None]
        runs += run(strayed(space, centre, np.unique(corners, axis=0))) if corners else []
    return ToleranceCheck(runs, breaches(runs))
