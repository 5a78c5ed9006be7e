"""A campaign by hand: the ledger's runs as a search sees them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from fusionline.search.problem import Trial, Trials
from fusionline.search.space import Value
from fusionline.study.campaigns.edits import Edits
from fusionline.study.ledger import Entry, Ledger, Measurement, RunMark
from fusionline.study.runner import ChainRun, Runner
from fusionline.study.searching import problem_of, result_of
from fusionline.study.study import Study

NAME, TO_DO = "run_id", "to_do"


@dataclass(frozen=True)
class Run:
    name: str
    trial: Trial
    note: str = ""
    mark: RunMark = ""
    by_hand: tuple[str, ...] = ()  # the stages that a person has done, or is to do
    to_do: tuple[str, ...] = ()
    is_outdated: bool = False  # computed by an older solver, or with another card or other settings
    is_computing: bool = False  # another command has yet to finish its computed stages
    former: Mapping[str, Value] = field(default_factory=dict)  # what it has under names that the study no longer uses

    @property
    def status(self) -> str:
        if self.is_outdated:
            return "outdated"
        if self.mark == "dropped":
            return "dropped"
        if self.trial.failed:
            return "failed"
        if self.trial.is_pending or self.is_computing:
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


def ledger_runs(runner: Runner, ledger: Ledger, stored_only: bool = False) -> list[Run]:
    """Each measurement that still applies, with what the computed stages make of it."""
    study, entered = runner.study, entered_outputs(runner.study)
    edits = Edits(study, ledger, entered)
    usable = [(entry, each) for entry, each in ledger.measurements if not edits.why_outdated(each)]
    points = [{name: each.inputs[name] for name in study.file.variables} for _, each in usable]
    given = [{name: value for name, value in each.outputs.items() if name in entered} for _, each in usable]
    computed = {stage.name for stage in study.stages if {*entered}.isdisjoint(stage.outputs)}
    # Whether a point is sound is computed even where its stage's results are entered by hand.
    stages = computed | study.stages_for(study.default_limits)
    chains = runner.run(points, stages, stored_only=stored_only, given=given)
    run_of, runs = _run_maker(study), []
    for (entry, each), chain, measured in zip(usable, chains, given, strict=True):
        is_computing = stored_only and _lacks_a_run(study, chain, stages)
        unmeasured = {*entered} - measured.keys() - study.default_limits.keys()
        chain.outputs = {name: value for name, value in chain.outputs.items() if name not in unmeasured}
        runs.append(replace(run_of(entry, each, chain), former=edits.former_cells(each), is_computing=is_computing))
    return runs


def edit_notes(study: Study, ledger: Ledger) -> list[str]:
    """What recorded work does not count since the study was edited, and how to make it."""
    return Edits(study, ledger, entered_outputs(study)).notes()


def _lacks_a_run(study: Study, chain: ChainRun, stages: set[str]) -> bool:
    return any(
        chain.values_for(stage, study.file.variables) is not None and {*stage.products} - chain.outputs.keys()
        for stage in study.stages
        if stage.name in stages and not stage.is_manual and stage.name not in chain.seconds
    )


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
        return Run(entry.name, trial, each.note, each.mark, by_hand, to_do)

    return run_of


def trials_of(study: Study, runs: list[Run]) -> Trials:
    trials, groups = Trials(problem_of(study)), defaultdict[bytes, list[Run]](list)
    for run in runs:
        if run.mark != "dropped" and not run.is_outdated:
            groups[study.space.key(run.trial.point)].append(run)
    for alike in groups.values():
        if not any(run.is_computing for run in alike):
            trials.add(_pooled([run.trial for run in alike if run.by_hand] or [run.trial for run in alike]))
    return trials


def _pooled(replicates: list[Trial]) -> Trial:
    """Their mean. It keeps the single readings, for limits to hold on, and has failed if any of them has."""
    if len(replicates) == 1:
        return replicates[0]
    most = max(len(trial.ran) for trial in replicates)
    farthest = [trial for trial in replicates if len(trial.ran) == most]
    readings = defaultdict(list)
    for trial in replicates:
        for name, value in trial.outputs.items():
            readings[name].append(value)
    return replace(
        farthest[0],
        outputs={name: float(np.mean(values)) for name, values in readings.items()},
        failed=frozenset(stage for trial in replicates for stage in trial.failed),
        is_pending=all(trial.is_pending for trial in farthest),
        replicates=tuple(replicates),
    )
