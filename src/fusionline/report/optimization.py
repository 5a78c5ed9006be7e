"""The report of `optimize`."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from fusionline.core.words import label, split_unit, with_unit
from fusionline.materials.maraging import MaragingCard
from fusionline.report.caveats import print_assumptions
from fusionline.report.front import front_blocks
from fusionline.report.illustration import Illustration
from fusionline.report.page import Block, Grid, KeyFigures, Notice, Section, write_page
from fusionline.report.search_sections import accuracy_section, linear_models_section, progress_section
from fusionline.report.study_record import settings_grid
from fusionline.report.tolerances import tolerance_grid
from fusionline.search.comparison import Comparison
from fusionline.search.outcome import SearchResult
from fusionline.study.study import Study
from fusionline.study.tolerance_check import ToleranceCheck


@dataclass(frozen=True)
class SearchFindings:
    search: SearchResult
    runs: Mapping[str, int]
    failures: Mapping[str, list[str]]
    comparison: Comparison | None
    check: ToleranceCheck | None  # of the best
    cautions: list[str]
    illustration: Illustration


def headline(search: SearchResult) -> str:
    best, output = search.best, search.trials.problem.goal.output
    if best is None and search.trials.sound:
        return "Some runs meet the limits as aimed, but none does throughout the tolerances."
    if best is None:
        return f"No run succeeded within the limits. The search stopped because {search.stopped_because}."
    if search.front:
        values = " and ".join(
            f"{split_unit(name)[0]} {with_unit(name, best.outputs[name])}"
            for name in search.trials.problem.goal.outputs
        )
        return f"The Pareto front holds {len(search.front)} of the runs. A balanced one has {values}."
    if not (aim := search.trials.problem.goal.aims[0]).sign:
        return (
            f"The nearest {split_unit(output)[0]} to {with_unit(output, aim.target, 6)} is "
            f"{with_unit(output, best.outputs[output], 4)}."
        )
    found = f"The best {split_unit(output)[0]} found is {with_unit(output, best.outputs[output])}"
    if search.under_tolerances and output in search.trials.problem.space.goals:
        return f"{found}, allowing for the tolerances."
    if spread := search.under_tolerances:
        return f"{found}, allowing for the tolerances. They scatter it by {with_unit(output, spread[output][1], 2)}."
    if search.initial_best is None:
        return f"{found}. No initial design met the limits."
    if search.initial_best is best:
        return f"{found}, in the initial design."
    return f"{found}, {_gain(search)} on the best initial design."


def _gain(search: SearchResult) -> str:
    best, initial, output = search.best, search.initial_best, search.trials.problem.goal.output
    assert best and initial
    new, old = best.outputs[output], initial.outputs[output]
    size = f"{100 * abs(new / old - 1):.1f} %" if min(new, old) > 0 else with_unit(output, abs(new - old))
    return f"{'up' if new >= old else 'down'} {size}"


def write_optimization_report(path: Path, study: Study, findings: SearchFindings, record: Mapping[str, object]) -> Path:
    search, illustration = findings.search, findings.illustration
    answer = [*map(Notice, findings.cautions), *answer_blocks(search), *illustration.lead]
    answer += [tolerance_grid(study, findings.check)] if findings.check else []
    sections = [
        Section("", answer),
        *illustration.sections,
        progress_section(search, findings.runs, findings.failures, illustration.follows_paper),
    ]
    if search.rounds and search.rounds[0].goal_model.selection:
        sections.append(linear_models_section(search))
    if findings.comparison:
        sections.append(accuracy_section(search, findings.comparison, illustration.follows_paper))
    sections += illustration.closing
    if cards := [card for card in study.cards([study.nominal]) if isinstance(card, MaragingCard)]:
        sections.append(print_assumptions(cards))
    sections.append(Section("The study", [settings_grid(study)]))
    return write_page(path, study.title, headline(search), sections, {"study": study.path.name, **record})


def answer_blocks(search: SearchResult) -> list[Block]:
    problem, best, initial = search.trials.problem, search.best, search.initial_best
    if best is None:
        limits = "; ".join(f"{name} {limit}" for name, limit in problem.limits.items()) or "none"
        return [Notice(f"Widen the variables' ranges, ease the limits ({limits}), or mend the failures below.")]
    output = problem.goal.output
    figures = {split_unit(name)[0]: with_unit(name, best.outputs[name]) for name in problem.goal.outputs}
    if initial and problem.goal.is_plain and not problem.is_robust:  # the initial best knows nothing of tolerances
        figures |= {"best initial design": with_unit(output, initial.outputs[output]), "gain": _gain(search)}
    for name, limit in problem.limits.items():
        if name not in problem.guards:
            figures[f"{split_unit(name)[0]} ({limit})"] = with_unit(name, best.outputs[name])
    rows = [
        (name, *problem.space.values(trial.point).values())
        for name, trial in (("best", best), ("best initial", initial))
        if trial
    ]
    blocks: list[Block] = [
        KeyFigures(figures),
        Grid("The conditions", ["", *map(label, problem.space.variables)], rows, [0]),
    ]
    if search.under_tolerances and not problem.is_worst_case:
        spreads = [(label(name), *each) for name, each in search.under_tolerances.items()]
        caption = "Predicted under the tolerances. Runs are ranked, and limits held, at two standard deviations."
        blocks.append(Grid(caption, ("output", "mean", "standard deviation"), spreads))
    blocks += front_blocks(search) if search.front else []
    return blocks
