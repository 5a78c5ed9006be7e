"""`simulate`: run a study's chain once, or once for each row of a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from fusionline.core.errors import InputError, did_you_mean, warn
from fusionline.core.files import PathLike
from fusionline.core.outputs import require_replaceable
from fusionline.core.progress import Progress, silent
from fusionline.domains.welding.fields import write_weld_fields
from fusionline.domains.welding.report.illustration import illustrate_weld
from fusionline.domains.welding.view import view_weld
from fusionline.report.fields import write_creep_fields
from fusionline.report.illustration import Illustration
from fusionline.report.printed import illustrate_print
from fusionline.report.simulation import headline, write_simulation_report
from fusionline.study.print_view import view_print
from fusionline.study.runner import ChainRun, open_runner
from fusionline.study.study import Study
from fusionline.study.table_points import input_columns, table_points
from fusionline.tables.cells import Mark
from fusionline.tables.reader import open_table
from fusionline.tables.results import results_kind, with_index_of, write_results
from fusionline.tables.table import Table
from fusionline.tables.unused import require_no_near_miss

MOST_ROWS = 100_000
TABLE = "a table of simulate", ("within_limits", "problem")


@dataclass(frozen=True)
class Simulation:
    summary: str
    inputs: dict[str, Any]
    outputs: dict[str, float]
    broken_limits: list[str]
    faults: list[str]  # what makes it unsound, whatever the study's limits
    cautions: list[str]
    problems: dict[str, str]  # by stage, why outputs that the study needs are missing
    not_assessed: dict[str, str]  # by output, why it is missing
    cards: list[str]
    vtu: list[Path]
    report: Path


@dataclass(frozen=True)
class SimulatedTable:
    rows: pd.DataFrame  # the table's columns, then the outputs, `within_limits` and `problem`
    cards: list[str]
    table: Path


def simulate(
    study: Study | PathLike,
    set: Mapping[str, Any] | None = None,
    *,
    vtu: PathLike | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
) -> Simulation:
    """One run at the nominal values, with a report.

    `set` changes variables or settings by name. A weld's fields are written into the folder `vtu`.
    """
    study = Study.load(study)
    inputs = study.checked({**study.nominal, **(set or {})})
    _note_manual_stages(study)
    with open_runner(study, 1, silent, scheduler, retry_failed) as runner:
        (chain,) = runner.run([inputs])
        illustration = Illustration()
        if view := view_weld(study, chain):
            illustration = illustrate_weld(runner, chain, view)
        elif printed := view_print(study, chain):
            illustration = illustrate_print(printed, chain.outputs)
    review = chain.review(study)
    cautions = [*review.cautions, *illustration.cautions]
    report = write_simulation_report(study.beside("-simulate.html"), study, chain, cautions, illustration)
    fields = []
    if vtu and not view:
        warn("only a weld has fields, so no VTU file was written.")
    if vtu and view:
        fields.append(write_weld_fields(view, Path(vtu) / "weld.vtu"))
        fields += (
            [write_creep_fields(view.creep.result, Path(vtu) / "creep.vtu", view.creep.side)] if view.creep else []
        )
    return Simulation(
        headline(study, chain),
        inputs,
        chain.outputs,
        chain.broken_limits(study.limits),
        review.faults,
        cautions,
        chain.problems,
        chain.not_assessed,
        study.card_names([inputs]),
        fields,
        report,
    )


def simulate_table(
    study: Study | PathLike,
    table: PathLike | pd.DataFrame,
    set: Mapping[str, Any] | None = None,
    *,
    sheet: str | None = None,
    decimal: Mark | None = None,
    out: PathLike | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    retry_failed: bool = False,
    progress: Progress = silent,
) -> SimulatedTable:
    """One run for each row. Columns are variables or settings; others are copied through."""
    study, source = Study.load(study), open_table(table, sheet, decimal=decimal)
    path = Path(out) if out else study.beside("-simulate.csv")
    require_replaceable(path, results_kind(*TABLE), [source.source])
    _note_manual_stages(study)
    points = _points(study, source, dict(set or {}))
    with open_runner(study, workers, progress, scheduler, retry_failed) as runner:
        chains = runner.run(points)
    rows = source.with_columns(pd.DataFrame([_result_row(study, chain) for chain in chains]))
    return SimulatedTable(
        with_index_of(table, rows), study.card_names(points), write_results(rows, path, *TABLE, source)
    )


def _note_manual_stages(study: Study) -> None:
    if manual := [stage.name for stage in study.stages if stage.is_manual]:
        if len(manual) == len(study.stages):
            raise InputError(f"{study.path}: all its results are entered by hand. Use suggest and record.")
        warn(f"the results of stage '{manual[0]}' are entered by hand, so it and those that it feeds are left out.")


def _points(study: Study, table: Table, changes: dict[str, Any]) -> list[dict[str, Any]]:
    if len(table.frame) > MOST_ROWS:
        raise InputError(f"{table.source}: it has {len(table.frame):,} rows, and the limit is {MOST_ROWS:,}. Split it.")
    columns = input_columns(study, table)
    if not columns:
        first = table.frame.columns[0]
        hint = did_you_mean(first, study.file.variables)
        raise InputError(f"{table.source}: no stage reads '{first}', or any other column. {hint}")
    outputs = [name for stage in study.stages for name in stage.outputs if table.find(name)]
    require_no_near_miss(table, columns.values(), [*(name for name in study.settable if name not in changes), *outputs])
    if both := changes.keys() & columns.keys():
        raise InputError(f"'{min(both)}' is both set and a column of {table.source}. Remove one.")
    return table_points(study, table, columns, changes)


def _result_row(study: Study, chain: ChainRun) -> dict[str, Any]:
    outputs = {name: chain.outputs.get(name) for stage in study.stages for name in stage.outputs}
    sound = not chain.problems and not chain.broken_limits(study.limits)
    return outputs | {
        "within_limits": sound,
        "problem": "; ".join([*chain.review(study).faults, *chain.problems.values()]),
    }
