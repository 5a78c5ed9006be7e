"""A campaign by hand: the ledger's runs as a search sees them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.errors import warn
from fusionline.search.problem import Trial, Trials
from fusionline.study.ledger import Entry, Ledger, Measurement
from fusionline.study.runner import ChainRun, Runner
from fusionline.study.searching import problem_of, result_of
from fusionline.study.study import Study

NAME, TO_DO = "run_id", "to_do"


@dataclass(frozen=True)
class Run:
    name: str
    trial: Trial
    note: str = ""
    is_dropped: bool = False
    by_hand: tuple[str, ...] = ()  # the stages that a person has done, or is to do
    to_do: tuple[str, ...] = ()
    is_outdated: bool = False  # computed by an older solver, or with another card or other settings

    @property
    def status(self) -> str:
        if self.is_outdated:
            return "outdated"
        if self.is_dropped:
            return "dropped"
        if self.trial.failed:
            return "failed"
        if self.trial.is_pending:
            return "pending"
        return "done" if self.trial.complete else "screened"


def entered_outputs(study: Study) -> list[str]:
    """Those of the manual stages; without any, those of the stages that do not screen."""
    manual = [name for stage in study.stages if stage.is_manual for name in stage.outputs]
    if manual:
        return manual
    screens = problem_of(study).screens
    return [name for stage in study.stages if stage.name not in screens for name in stage.outputs]


def manual_screens(study: Study) -> list[str]:
    """The manual stages that are suggested by themselves, before the dearer ones."""
    screens = problem_of(study).screens
    return [stage.name for stage in study.stages if stage.is_manual and stage.name in screens]


def fits(study: Study, inputs: dict[str, Any]) -> bool:
    """Whether a run from before an edit can still be placed."""
    return all(
        name in inputs
        and (
            inputs[name] in each.choices
            if each.choices
            else not isinstance(inputs[name], str) and (inputs[name] > 0 or not each.log)
        )
        for name, each in study.file.variables.items()
    )


def ledger_runs(runner: Runner, ledger: Ledger) -> list[Run]:
    """Each measurement, with what the computed stages make of it."""
    study, entered = runner.study, {*entered_outputs(runner.study)}
    every = [(entry, each) for entry in ledger.entries.values() for each in entry.measurements]
    usable = [(entry, each) for entry, each in every if fits(study, each.inputs)]
    if left_out := sum(each.mark != "screened" and not fits(study, each.inputs) for _, each in every):
        warn(f"{left_out} recorded runs lack a value that the study now has, and are left out. They are still kept.")
    points = [{name: each.inputs[name] for name in study.file.variables} for _, each in usable]
    given = [{name: value for name, value in each.outputs.items() if name in entered} for _, each in usable]
    computed = {stage.name for stage in study.stages if entered.isdisjoint(stage.outputs)}
    # Whether a point is sound is computed even where its stage's results are entered by hand.
    chains = runner.run(points, computed | study.stages_for(study.default_limits), given=given)
    for chain, measured in zip(chains, given, strict=True):
        unmeasured = entered - measured.keys() - study.default_limits.keys()
        chain.outputs = {name: value for name, value in chain.outputs.items() if name not in unmeasured}
    run_of = _run_maker(study)
    return [run_of(entry, each, chain) for (entry, each), chain in zip(usable, chains, strict=True)]


def _run_maker(study: Study) -> Callable[[Entry, Measurement, ChainRun], Run]:
    problem, entered = problem_of(study), {*entered_outputs(study)}
    outputs_of = {stage.name: {*stage.outputs} for stage in study.stages if entered.intersection(stage.outputs)}
    needed = {*problem.goal.outputs, *study.file.limits, *(name for stage in study.stages for name in stage.inputs)}
    waits_for = {stage.name: study.stages_for(stage.outputs) & outputs_of.keys() for stage in study.stages}

    def run_of(entry: Entry, each: Measurement, chain: ChainRun) -> Run:
        due = {name for name, outputs in outputs_of.items() if name in entry.asked or outputs & each.outputs.keys()}
        unfinished = {name for name, outputs in outputs_of.items() if outputs - each.outputs.keys()}
        blamed = (unfinished & due or unfinished or {*outputs_of}) if each.mark == "failed" else set()
        complete = not (due | blamed).issubset(problem.screens) or not (due or each.mark == "screened")
        by_hand = tuple(name for name in outputs_of if complete or name in due)
        result, lacking = result_of(chain), needed - each.outputs.keys()
        failed = result.failed | blamed
        to_do = () if failed else tuple(name for name in by_hand if lacking & outputs_of[name])
        trial = Trial(
            **vars(replace(result, failed=failed, is_pending=bool(to_do))),
            point=study.space.point(chain.inputs),
            ran=frozenset(
                name for name, first in waits_for.items() if complete or (name in problem.screens and first <= due)
            ),
            complete=complete,
        )
        return Run(entry.name, trial, each.note, each.mark == "dropped", by_hand, to_do)

    return run_of


def trials_of(study: Study, runs: list[Run]) -> Trials:
    """Replicates count as their mean, and as failed only if all that got farthest have."""
    trials, groups = Trials(problem_of(study)), defaultdict[bytes, list[Run]](list)
    for run in runs:
        if not (run.is_dropped or run.is_outdated):
            groups[study.space.key(run.trial.point)].append(run)
    for alike in groups.values():
        group = [run.trial for run in alike if run.by_hand] or [run.trial for run in alike]
        most = max(len(trial.ran) for trial in group)
        farthest = [trial for trial in group if len(trial.ran) == most]
        farthest = [trial for trial in farthest if not trial.failed] or farthest
        good = [*farthest, *(trial for trial in group if len(trial.ran) < most and not trial.failed)]
        names = dict.fromkeys(name for trial in good for name in trial.outputs)
        means = {name: float(np.mean([each.outputs[name] for each in good if name in each.outputs])) for name in names}
        trials.add(replace(farthest[0], outputs=means, is_pending=all(trial.is_pending for trial in farthest)))
        trials.replicates += group if len(group) > 1 else []
    return trials


def sheet_of(study: Study, runs: list[Run]) -> pd.DataFrame:
    """The run's name, its settings, what has been computed, and then what is to be filled in."""
    entered, space = entered_outputs(study), study.space
    computed = [
        name
        for stage in study.stages
        for name in stage.outputs
        if name not in entered and any(name in run.trial.outputs for run in runs)
    ]
    rows = [
        {NAME: run.name, **space.values(run.trial.point), **run.trial.outputs, "status": run.status, "note": run.note}
        for run in runs
    ]
    frame = pd.DataFrame(rows, columns=[NAME, *space.variables, *computed, *entered, "status", "note"])
    if manual_screens(study):
        frame.insert(1, TO_DO, ["" if run.is_dropped else " + ".join(run.to_do) for run in runs])
    if (candidates := study.candidates) and runs:
        labels = candidates.labels.set_axis(pd.Index(space.keys(candidates.points), dtype=object))
        labels = labels[~labels.index.duplicated()].reindex(space.keys(np.array([run.trial.point for run in runs])))
        for at, name in enumerate(labels.columns.difference(frame.columns, sort=False), 1):
            frame.insert(at, name, labels[name].to_numpy())
    return frame
