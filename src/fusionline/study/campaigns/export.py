"""The runs of a campaign as a table, for people to fill in or correct."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from fusionline.search.space import Value
from fusionline.study.campaigns.cells import SOLVER_FAILED
from fusionline.study.campaigns.edits import Edits
from fusionline.study.lab import NAME, TO_DO, Run, entered_outputs, manual_screens
from fusionline.study.ledger import Ledger
from fusionline.study.study import Study


def sheet_of(study: Study, runs: list[Run], outdated: Sequence[Mapping[str, Value]] = ()) -> pd.DataFrame:
    """The run's name, its settings, what has been computed, what is to be filled in, and any former columns."""
    entered, space = entered_outputs(study), study.space
    computed = [
        name
        for stage in study.stages
        for name in stage.outputs
        if name not in entered and any(name in run.trial.outputs for run in runs)
    ]
    rows = [*(_row(study, run) for run in runs), *outdated]
    present = [NAME, *space.variables, *computed, *entered]
    former = dict.fromkeys(name for row in rows for name in row if name not in (*present, "status", "note"))
    frame = pd.DataFrame(rows, columns=[*present, *former, "status", "note"])
    if manual_screens(study):
        to_do = ["" if run.mark == "dropped" else " + ".join(run.to_do) for run in runs]
        frame.insert(1, TO_DO, to_do + [""] * len(outdated))
    if (candidates := study.candidates) and runs:
        labels = candidates.labels.set_axis(pd.Index(space.keys(candidates.points), dtype=object))
        labels = labels[~labels.index.duplicated()].reindex(space.keys(np.array([run.trial.point for run in runs])))
        for at, name in enumerate(labels.columns.difference(frame.columns, sort=False), 1):
            frame.insert(at, name, labels[name].reset_index(drop=True))
    return frame


def outdated_rows(study: Study, ledger: Ledger) -> list[dict[str, Value]]:
    """The runs that an edit of the study has left without a place in it, just as they were recorded."""
    entered = entered_outputs(study)
    edits = Edits(study, ledger, entered)
    return [
        {
            NAME: entry.name,
            **{name: value for name, value in each.inputs.items() if name in study.file.variables},
            **{name: value for name, value in each.outputs.items() if name in entered},
            **edits.former_cells(each),
            "status": "dropped" if each.mark == "dropped" else "outdated",
            "note": each.note,
        }
        for entry, each in ledger.measurements
        if each.mark != "screened" and edits.why_outdated(each)
    ]


def _row(study: Study, run: Run) -> dict[str, Value]:
    # Recording 'failed' would blame the test piece, and outlast the mending of the solver.
    is_solvers_failure = run.name and run.status == "failed" and run.mark != "failed"
    return {
        NAME: run.name,
        **study.space.values(run.trial.point),
        **run.trial.outputs,
        **run.former,
        "status": SOLVER_FAILED if is_solvers_failure else run.status,
        "note": run.note,
    }
