"""Real procedures: the weld stage's time, the templates from the command line, and a window against brute force."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import fusionline as fl
from benchmarks.common import command, print_table, timed
from fusionline.study.runner import open_runner
from fusionline.study.tolerance_check import check_tolerances

CELLS_CHECKED = 150


def _stage(folder):
    """With hardness and both soft zones."""
    study, rows = fl.Study.load(fl.new("pipe-weld", folder / "stage")), []
    for changes in ({"thickness_mm": 12}, {}, {"thickness_mm": 40}, {"thickness_mm": 60, "current_A": 165}):
        arguments = study.stages[0].arguments(study.nominal | changes)
        run, seconds = timed(lambda arguments=arguments: study.stages[0].evaluate(arguments), repeats=3)
        rows.append((arguments["thickness_mm"], run.outputs["bead_count"], seconds))
    print_table(("60° V joint, mm", "beads", "seconds"), rows)


def _verbs(folder):
    rows = []
    for template in ("pipe-weld", "plate-weld"):
        for verb in ("simulate", "window", "optimize"):
            found, seconds, peak_MB = command(verb, fl.new(template, folder / f"{template}-{verb}"))
            rows.append((template, verb, seconds, peak_MB, found["summary"]))
    print_table(("template", "verb", "seconds", "MB, all processes", "answer"), rows)


def _windows(folder):
    """Random cells of each map, each checked by runs through its tolerances."""
    rows = []
    for template in ("pipe-weld", "plate-weld"):
        study = fl.Study.load(fl.new(template, folder / f"{template}-map"))
        found = fl.window(study)
        cells = found.cells.sample(CELLS_CHECKED, random_state=0)
        with open_runner(study) as runner:
            points = cells[list(found.bounds)].to_dict("records")
            holds = np.array([not check_tolerances(runner, study.nominal | point).breaches for point in points])
        counts = pd.crosstab(cells.within_limits.to_numpy(), holds).reindex(
            index=[True, False], columns=[True, False], fill_value=0
        )
        rows.append((template, *counts.to_numpy().ravel()))
    print_table(("window", "inside, holds", "inside, breaks", "outside, holds", "outside, breaks"), rows)


def main():
    with TemporaryDirectory() as folder:
        for part in (_stage, _verbs, _windows):
            part(Path(folder))
