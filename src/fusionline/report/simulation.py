"""The report of `simulate`."""

from pathlib import Path

from fusionline.core.words import label, not_assessed_lines, split_unit, with_unit
from fusionline.report.illustration import Illustration
from fusionline.report.page import Block, Bullets, Grid, KeyFigures, Notice, Section, write_page
from fusionline.report.study_record import settings_grid
from fusionline.study.runner import ChainRun
from fusionline.study.study import Study


def headline(study: Study, chain: ChainRun) -> str:
    if faults := chain.review(study).faults:
        return " ".join(faults)
    broken = chain.broken_limits(study.limits)
    goals = [name for name in study.file.goal.outputs if name not in study.file.variables] if study.file.goal else []
    if study.default_limits and not goals and not chain.problems:
        if broken:
            return f"This run breaks a limit: {'; '.join(broken)}."
        return "This run meets all its limits." if study.file.limits else "This run is sound. The study sets no limits."
    output = goals[0] if goals else study.stages[-1].outputs[0]
    if output not in chain.outputs:
        return f"This run gave no {split_unit(output)[0]}."
    but = ", but it breaks a limit" if broken else ", but a result is missing" if chain.problems else ""
    return f"The {split_unit(output)[0]} is {with_unit(output, chain.outputs[output])}{but}."


def write_simulation_report(
    path: Path, study: Study, chain: ChainRun, cautions: list[str], illustration: Illustration
) -> Path:
    outputs = chain.outputs
    shown = [name for name in illustration.key_outputs if name in outputs]
    answer: list[Block] = [KeyFigures({split_unit(name)[0]: with_unit(name, outputs[name]) for name in shown})]
    answer += [Notice(f"Stage '{name}': {problem}") for name, problem in chain.problems.items()]
    answer += [Notice(f"This run breaks a limit: {broken}.") for broken in chain.broken_limits(study.limits)]
    answer += [*map(Notice, cautions), *illustration.lead]
    values: list[Block] = [
        Grid("Outputs", ("name", "value"), [(label(name), value) for name, value in outputs.items()]),
        Bullets(not_assessed_lines(chain.not_assessed)),
        Grid(
            "Inputs of this run, which replace the study's own",
            ("name", "value"),
            [(label(name), value) for name, value in chain.inputs.items()],
        ),
    ]
    sections = [
        Section("", answer),
        *illustration.sections,
        Section("All values", values),
        *illustration.closing,
        Section("The study", [settings_grid(study)]),
    ]
    return write_page(path, study.title, headline(study, chain), sections, {"study": study.path.name})
