"""`optimize`: search a study's variables for its goal."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.files import PathLike
from fusionline.core.progress import Progress, silent
from fusionline.domains.welding.report.illustration import illustrate_weld
from fusionline.domains.welding.report.search import shapes_section
from fusionline.domains.welding.view import view_weld
from fusionline.report.illustration import Illustration
from fusionline.report.optimization import SearchFindings, headline, write_optimization_report
from fusionline.report.search_sections import trial_values
from fusionline.search.comparison import compare_models
from fusionline.search.goals import Budget
from fusionline.search.models import fit_each
from fusionline.search.outcome import SearchResult
from fusionline.study.runner import ChainRun, Runner, open_runner
from fusionline.study.searching import MethodName, problem_of, run_search
from fusionline.study.study import Study
from fusionline.study.tolerance_check import check_tolerances
from fusionline.surrogates.pseudo_likelihood import fit_by_cross_validation


@dataclass(frozen=True)
class Optimization:
    """`best` and `initial_best` hold inputs and outputs by name, and are None if no run met the limits."""

    summary: str
    best: dict[str, Any] | None
    initial_best: dict[str, Any] | None
    front: list[dict[str, Any]]  # with several goals, the runs that no other beats in all; `best` is a compromise
    under_tolerances: dict[str, tuple[float, float]] | None  # the best's mean and standard deviation, by output
    runs: dict[str, int]  # by stage, whether computed now or found in the store
    failures: dict[str, list[str]]  # by stage, why each failed run failed
    stopped_because: str
    cautions: list[str]
    cards: list[str]
    trials: pd.DataFrame  # every point tried, in order
    report: Path


def optimize(
    study: Study | PathLike,
    *,
    seed: int = 0,
    method: MethodName = "default",
    max_runs: int | None = None,
    max_minutes: float | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    progress: Progress = silent,
) -> Optimization:
    """The same seed gives the same answer. A second call replays the stored runs and carries on from there."""
    study = Study.load(study)
    if method not in get_args(MethodName):
        raise InputError(f"there is no method '{method}'. {did_you_mean(method, get_args(MethodName))}")
    given = {name: value for name, value in (("max_runs", max_runs), ("max_minutes", max_minutes)) if value is not None}
    budget, problem = Budget.checked(study.file.search.model_dump() | given), problem_of(study)
    study.require_computable([*problem.goal.outputs, *problem.limits], "Use suggest and record.")
    study.feasible_with({})
    with open_runner(study, workers, progress, scheduler, retry_failed) as runner:
        search = run_search(runner, method, budget, seed)
        runs, failures = runner.runs, runner.failures  # before the report adds runs of its own
        progress("writing the report", 0, 1)
        fit = fit_by_cross_validation if method == "paper" else fit_each
        comparison = None
        if search.rounds and problem.goal.output not in problem.space.goals:
            comparison = compare_models(search.trials, search.rounds[-1].goal_model, fit, seed)
        illustration, check, cautions = Illustration(), None, list[str]()
        if search.best is None:
            cautions = _why_none(runner)
        else:
            (chain,) = runner.run([study.space.values(search.best.point)])
            illustration, review = _illustration(runner, search, chain), chain.review(study)
            cautions = [*review.faults, *review.cautions, *illustration.cautions]
            check = check_tolerances(runner, chain.inputs) if problem.is_robust and problem.is_worst_case else None
    illustration = replace(illustration, follows_paper=illustration.follows_paper or method == "paper")
    findings = SearchFindings(search, runs, failures, comparison, check, cautions, illustration)
    report = write_optimization_report(
        study.beside("-optimize.html"), study, findings, {"method": method, "seed": seed}
    )
    best, initial_best = (
        trial_values(search, trial) if trial else None for trial in (search.best, search.initial_best)
    )
    values = {name: (best or study.nominal)[name] for name in study.file.variables}
    return Optimization(
        headline(search),
        best,
        initial_best,
        [trial_values(search, trial) for trial in search.front],
        search.under_tolerances,
        runs,
        failures,
        search.stopped_because,
        cautions,
        study.card_names([values]),
        pd.DataFrame([trial_values(search, trial) for trial in search.trials.all]),
        report,
    )


def _illustration(runner: Runner, search: SearchResult, chain: ChainRun) -> Illustration:
    view = view_weld(runner.study, chain)
    if view is None:
        return Illustration()
    illustration = illustrate_weld(runner, chain, view)
    if view.creep is None:
        return illustration
    return replace(illustration, sections=[*illustration.sections, shapes_section(runner, search)])


def _why_none(runner: Runner) -> list[str]:
    """What the solvers say of the nominal point often tells what is wrong with the study."""
    study = runner.study
    (nominal,) = runner.run([study.nominal], study.stages_for(study.default_limits), remember=False)
    return [f"At the nominal values: {fault}" for fault in nominal.review(study).faults]
