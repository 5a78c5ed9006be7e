"""The report of `status`."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from fusionline.core.words import label, split_unit, with_unit
from fusionline.report.optimization import answer_blocks
from fusionline.report.page import Grid, Plot, Section, write_page
from fusionline.report.search_sections import trial_hover
from fusionline.report.study_record import settings_grid
from fusionline.report.traces import BLUE, GREY, axis, dots
from fusionline.search.outcome import SearchResult
from fusionline.study.lab import entered_outputs
from fusionline.study.study import Study

MOST_LISTED = 300


def headline(search: SearchResult, counts: Mapping[str, int]) -> str:
    runs = f"Runs: {', '.join(f'{count:,} {status}' for status, count in counts.items()) or 'none yet'}."
    if "outdated" in counts:
        runs += " Outdated runs come from another solver, card or settings: they are listed, but not used."
    if (best := search.best) is None:
        return f"There is no result within the limits yet. {runs}"
    goals = search.trials.problem.goal.outputs
    values = " and ".join(f"{split_unit(name)[0]} {with_unit(name, best.outputs[name], 4)}" for name in goals)
    return f"{'A balanced run on the front' if search.front else 'The best run so far'} has {values}. {runs}"


def write_status_report(
    path: Path, study: Study, search: SearchResult, counts: Mapping[str, int], rows: pd.DataFrame
) -> Path:
    sections = [Section("", [*answer_blocks(search), _in_order(search)])] if search.best else []
    is_by_hand = rows[entered_outputs(study)].notna().any(axis=1)
    listed = rows[is_by_hand | (rows["status"] != "screened")][-MOST_LISTED:]
    caption = f"The last {MOST_LISTED}" if len(listed) == MOST_LISTED else "All but those screened by computer alone"
    sections += [
        Section(
            "The runs", [Grid(caption, [*map(label, rows.columns)], listed.to_numpy(object).tolist(), scrolls=True)]
        ),
        Section("The study", [settings_grid(study)]),
    ]
    return write_page(path, study.title, headline(search, counts), sections, {"study": study.path.name})


def _in_order(search: SearchResult) -> Plot:
    trials, output = search.trials, search.trials.problem.goal.output
    done, traces = [trial for trial in trials.all if output in trial.outputs], []
    for name, colour, is_sound in (("within the limits", BLUE, True), ("breaks a limit", GREY, False)):
        rows = [at for at, trial in enumerate(done) if trials.is_sound(trial) == is_sound]
        hovers = [trial_hover(search, done[at]) for at in rows]
        traces.append(dots(np.add(rows, 1), [done[at].outputs[output] for at in rows], name, hovers, color=colour))
    return Plot(
        "Results in order. Replicates count as their mean.", traces, {"xaxis": axis("run"), "yaxis": axis(output)}
    )
