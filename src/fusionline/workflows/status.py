"""`status`: how far a study has got, and all its runs."""

from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from fusionline.core.errors import warn
from fusionline.core.files import PathLike
from fusionline.core.outputs import writing
from fusionline.report.search_sections import trial_values
from fusionline.report.status import cautions, headline, write_status_report
from fusionline.search.problem import Trial
from fusionline.study.calibration.saved import ENDING as CALIBRATION_ENDING
from fusionline.study.calibration.saved import Calibration
from fusionline.study.calibration.staleness import StaleCalibration
from fusionline.study.campaigns.edits import fits
from fusionline.study.campaigns.export import outdated_rows, sheet_of
from fusionline.study.campaigns.standing import standing_of
from fusionline.study.lab import NAME, Run, edit_notes, ledger_runs, trials_of
from fusionline.study.ledger import ENDING, is_being_written, read_ledger
from fusionline.study.runner import ChainRun, Runner, open_runner
from fusionline.study.searching import holds_under_tolerances, result_of
from fusionline.study.study import Study
from fusionline.tables.results import results_kind
from fusionline.tables.writer import write_table
from fusionline.workflows.record import sheet_kind


@dataclass(frozen=True)
class Status:
    summary: str
    counts: dict[str, int]  # of runs: done, pending, failed, dropped, outdated, and screened by the cheap stages only
    best: dict[str, Any] | None  # as measured, with replicates as their mean
    front: list[dict[str, Any]]
    runs: pd.DataFrame
    table: Path | None
    report: Path
    expected: dict[str, float]  # what the models expect of a repeat of the best run, where that is not what it read


def status(study: Study | PathLike, *, out: PathLike | None = None) -> Status:
    """It writes every run to `out`. To correct a recorded run, edit that table and record it."""
    study, is_stale = _loaded(study)
    is_by_hand = study.beside(ENDING).exists() or any(stage.is_manual for stage in study.stages)
    ledger = read_ledger(study.beside(ENDING))
    with open_runner(study) as runner:
        # To compute a stage would mean waiting for the turn of the command that is at work.
        runs = ledger_runs(runner, ledger, stored_only=is_being_written(study.beside(ENDING)))
        entered = {study.space.key(run.trial.point) for run in runs if run.by_hand}
        runs += [] if any(stage.is_manual for stage in study.stages) else _stored_runs(runner, is_stale)
        runs = [run for run in runs if run.by_hand or study.space.key(run.trial.point) not in entered]
        trials = trials_of(study, runs)
        holds = holds_under_tolerances(runner, trials.problem, stored_only=True)
        standing = standing_of(trials, study.file.search, holds, is_measured=bool(entered))
    outdated = outdated_rows(study, ledger)
    counts = dict(Counter([*(run.status for run in runs), *(str(row["status"]) for row in outdated)]))
    search, rows = standing.search, sheet_of(study, runs, outdated)
    notes = [*edit_notes(study, ledger), *_notes_on(runs)]
    if out:
        kind = sheet_kind(study) if is_by_hand else results_kind("a table of runs", (NAME, "status"), rows.columns)
        with writing(Path(out), kind):
            write_table(rows, Path(out))
    return Status(
        " ".join([headline(standing, counts), *cautions(standing), *notes]),
        counts,
        trial_values(search, search.best) if search.best else None,
        [trial_values(search, trial) for trial in search.front],
        rows,
        Path(out) if out else None,
        write_status_report(study.beside("-status.html"), study, standing, counts, rows, notes),
        standing.expected,
    )


def _notes_on(runs: list[Run]) -> list[str]:
    notes = []
    if any(run.is_outdated for run in runs):
        notes.append("Outdated runs come from another solver, card or settings: they are listed, but not used.")
    if any(run.is_computing for run in runs):
        notes.append("Another command is at work. Runs count as pending until it has finished their computed stages.")
    return notes


def _loaded(source: Study | PathLike) -> tuple[Study, bool]:
    """The study, and whether its calibration is stale. That must not hide the runs that were computed under it."""
    try:
        return Study.load(source), False
    except StaleCalibration as error:
        study = Study.uncalibrated(source)
        if study.beside(ENDING).exists():
            raise
        warn(f"{error} Until then, every run counts as outdated.")
        return study.calibrated(Calibration.load(study.beside(CALIBRATION_ENDING))), True


def _stored_runs(runner: Runner, is_stale: bool) -> list[Run]:
    """The computed runs. Where a point's earlier run got further than any that still applies, it is listed too."""
    study = runner.study
    points = [each for each in runner.points() if each.keys() == study.file.variables.keys() and fits(study, each)]
    current = [ChainRun(point) for point in points] if is_stale else runner.run(points, stored_only=True)
    unfinished = [chain for chain in current if len(chain.seconds) < len(study.stages)]
    runs = [_run_of(study, chain) for chain in current if chain.seconds]
    for now, before in zip(unfinished, runner.as_stored([chain.inputs for chain in unfinished]), strict=True):
        if len(before.seconds) > len(now.seconds):
            note = "; ".join([*(before.outdated or ["a stale calibration"]), *before.problems.values()])
            runs.append(replace(_run_of(study, before), note=note, is_outdated=True))
    return runs


def _run_of(study: Study, chain: ChainRun) -> Run:
    trial = Trial(
        **vars(result_of(chain)),
        point=study.space.point(chain.inputs),
        ran=frozenset(chain.seconds),
        complete=len(chain.seconds) == len(study.stages),
    )
    return Run("", trial, "; ".join(chain.problems.values()))
