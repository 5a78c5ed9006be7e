"""The paper's own study: every pass starts at 20 °C, with no tolerances, and nothing limits the fusion margin."""

import numpy as np

import fusionline as fl
from benchmarks.common import print_table, timed, weld_study
from fusionline.domains.welding.weld_stage import SHAPE_FACTORS
from fusionline.study.runner import open_runner
from fusionline.study.searching import run_search

AS_IN_THE_PAPER = (("_C = 200", "_C = 20"), ("min = 0.3", "min = -100"), (", tolerance_pct = 10", ""))


def main():
    for method in ("paper", "default"):
        with weld_study(AS_IN_THE_PAPER) as path, open_runner(fl.Study.load(path)) as runner:
            search, seconds = timed(
                lambda runner=runner, method=method: run_search(runner, method, runner.study.file.search, 0)
            )
        initial = [trial.outputs["life_h"] for trial in search.initial if "life_h" in trial.outputs]
        best = search.trials.best()
        print(f"{method}: {seconds:.0f} s, runs {runner.runs}; {search.stopped_because}")
        print(
            f"Initial lives {min(initial):.0f} to {max(initial):.0f} h. Best: "
            f"{search.trials.problem.space.values(best.point)}\n"
        )
        print_table(("output", "value"), best.outputs.items())
        rows = [
            (
                number,
                *np.round(each.goal_model.selection.models[0].weights, 2),
                each.steps,
                each.best_before.outputs["life_h"],
            )
            for number, each in enumerate(search.rounds, 1)
        ]
        print_table(("round", *SHAPE_FACTORS, "steps", "best before, h"), rows)
