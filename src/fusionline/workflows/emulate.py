"""`emulate`: fit, check and rank a fast stand-in for a study or a table."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from fusionline.core.errors import InputError
from fusionline.core.files import PathLike
from fusionline.core.outputs import require_replaceable
from fusionline.core.progress import Progress, silent
from fusionline.emulation.file import Origin, model_kind, save_model, targets_in
from fusionline.emulation.findings import Finding, Findings
from fusionline.emulation.from_table import table_runs
from fusionline.emulation.model import train
from fusionline.emulation.sensitivity import sensitivity
from fusionline.emulation.validation import cross_validate
from fusionline.report.emulation import cautions, headline, write_emulation_report
from fusionline.tables.cells import Mark
from fusionline.tables.reader import open_table
from fusionline.tables.table import Table

if TYPE_CHECKING:
    from fusionline.study.study import Study

MODEL_ENDING = ".model.json"


@dataclass(frozen=True)
class Emulation:
    """The dictionaries are by output name."""

    summary: str
    cautions: list[str]  # outputs whose model should not be trusted
    notes: list[str]  # what was left out
    validation: dict[str, dict[str, float]]  # r2, loo_mae and coverage
    chained: dict[str, dict[str, float]]  # the same for a later stage's output, through every stage
    direct: dict[str, dict[str, float]]  # and skipping them
    sobol: dict[str, dict[str, Any]]  # main and total, with their intervals, by input name
    model: Path
    report: Path


def emulate(
    source: "Study | PathLike | pd.DataFrame",
    target: str | Sequence[str] = (),
    *,
    ignore: str | Sequence[str] = (),
    categories: Sequence[str] = (),
    runs: int | None = None,
    seed: int = 0,
    out: PathLike | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
    missing: Sequence[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = silent,
) -> Emulation:
    """Of a study (a `.toml` file or its folder), every output by default; of a table, the `target` columns.

    `categories` are columns whose numbers are only names. `runs` is the size of a study's design.
    `out` names the model's file, and the report goes beside it.
    """
    targets, ignored = ([each] if isinstance(each, str) else [*dict.fromkeys(each)] for each in (target, ignore))
    if out:
        require_replaceable(Path(out), model_kind())
    if _is_table(source):
        if runs is not None:
            raise InputError("--runs is for a study. A table's rows are its runs.")
        table = open_table(source, sheet, decimal=decimal, missing=missing)  # type: ignore[arg-type]
        table = table.with_text([*map(table.column, categories)])
        origin = Path(table.source)
        title, usual_path, parts = f"A model of {origin.name}", Path(origin.stem + MODEL_ENDING), {}
        watched = {}
        findings = _emulate_table(table, targets, ignored, seed, progress)
    else:
        if ignored or categories or sheet or decimal or missing:
            raise InputError("--ignore, --category, --sheet, --decimal and --missing are for a table, not a study.")
        from fusionline.workflows.emulate_study import (  # a table needs none of the physics
            Study,
            emulate_study,
            signature,
            watched_files,
        )

        study = Study.load(source)  # type: ignore[arg-type]
        origin, title, usual_path = study.path, study.title, study.beside(MODEL_ENDING)
        parts = signature(origin)
        findings = emulate_study(study, targets, runs, seed, workers, scheduler, progress)
        watched = watched_files(study)

    progress("writing the report", 0, 1)
    path = _model_path(Path(out) if out else None, usual_path, findings.model.targets)
    source_name = (
        os.path.relpath(origin, path.resolve().parent)
        if parts and path.resolve().anchor == origin.anchor
        else origin.name
    )
    report = path.with_name(f"{path.stem.removesuffix('.model')}-emulate.html")
    record = {"source": origin.name, "model": path.name, "seed": seed}
    return Emulation(
        headline(findings),
        cautions(findings),
        list(findings.notes),
        {name: each.validation.summary() for name, each in findings.by_output.items()},
        {name: each.chained.summary() for name, each in findings.by_output.items() if each.chained},
        {name: each.direct.summary() for name, each in findings.by_output.items() if each.direct},
        {name: findings.sobol_by_name(name) for name in findings.by_output},
        save_model(
            findings.model,
            Origin(
                source=Path(source_name).as_posix(),
                signature=parts,
                watched=watched,
                cautions=tuple(cautions(findings)),
            ),
            path,
        ),
        write_emulation_report(report, title, findings, record),
    )


def _model_path(out: Path | None, usual: Path, targets: Sequence[str]) -> Path:
    """A model of other targets is never replaced. Unless `out` is given, this one is then named after its own."""
    path = out or usual
    others = (targets_in(path) or set()) - set(targets) if path.exists() else set()
    if others and out:
        raise InputError(f"{out} holds a model of {', '.join(sorted(others))}. Choose another --out, or delete it.")
    if not others:
        return path
    names = "-".join(re.sub(r"\W+", "_", name) for name in targets)[:80]
    return _model_path(
        usual.with_name(f"{usual.name.removesuffix(MODEL_ENDING)}-{names}{MODEL_ENDING}"), usual, targets
    )


def _is_table(source: object) -> bool:
    if isinstance(source, str | Path):
        return Path(source).suffix.lower() != ".toml" and not Path(source).is_dir()
    return isinstance(source, pd.DataFrame)


def _emulate_table(table: Table, targets: list[str], ignored: list[str], seed: int, progress: Progress) -> Findings:
    if not targets:
        raise InputError(
            f"{table.source}: name the column to predict with --target. It has: {', '.join(table.frame.columns[:30])}."
        )
    targets = [*dict.fromkeys(map(table.column, targets))]
    space, runs, notes = table_runs(table, targets, [*map(table.column, ignored)])
    progress("fitting", 0, 1)
    model, by_output = train(space, runs, {name: [*space.variables] for name in targets}, targets), dict[str, Finding]()
    for name in targets:
        progress("checking", len(by_output), len(targets))
        validation, how = cross_validate(model, runs, name, seed)
        by_output[name] = Finding(validation, sensitivity(model, name, seed))
    method = (
        f"Fitted to {len(runs.points):,} rows, and checked by {how}, with the replicates of a setting kept together."
    )
    units = {name: table.units[name] for name in space.variables if table.units.get(name)}
    return Findings(replace(model, units=units), by_output, method, tuple(notes))
