"""`inspect`: which welds look wrong, why, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.core.files import PathLike, existing_file
from fusionline.core.outputs import require_replaceable
from fusionline.core.progress import Progress, silent
from fusionline.inspection.image import find_indications
from fusionline.inspection.limits import read_rules
from fusionline.inspection.records import Choices, inspect_records
from fusionline.inspection.scans import Scan
from fusionline.report import inspection, scan
from fusionline.report.clusters import cluster_table
from fusionline.report.page import REPORT
from fusionline.tables.arrays import read_array
from fusionline.tables.cells import Mark
from fusionline.tables.reader import open_table
from fusionline.tables.results import results_kind, with_index_of, write_results
from fusionline.tables.table import Table

Source = PathLike | pd.DataFrame
Names = str | Sequence[str]

RESULTS = "a table of inspect"


@dataclass(frozen=True)
class Inspection:
    summary: str
    records: pd.DataFrame  # the table's rows in their order, and then the results; for a scan, its indications
    indications: pd.DataFrame | None
    table: Path | None
    report: Path | None
    columns: list[str] = field(default_factory=list)  # those that were scored
    set_aside: dict[str, str] = field(default_factory=dict)
    counts: dict[str, int] = field(default_factory=dict)
    clusters: dict[str, dict[str, Any]] = field(default_factory=dict)  # `k_means` and `density`
    check: dict[str, Any] | None = None  # against the known outcomes
    notes: list[str] = field(default_factory=list)


def inspect(
    table: Source | FloatArray,
    *,
    out: PathLike | None = None,
    report: PathLike | None = None,
    columns: Names = (),
    ignore: Names = (),
    missing: Sequence[str | float] = (),
    reference: Source | None = None,
    by: Names = (),
    false_alarms: float = Choices.false_alarms,
    groups: Mapping[str, Names] | None = None,
    position: str | None = None,
    weld: str | None = None,
    gap: float | None = None,
    circumference: float | None = None,
    limits: PathLike | None = None,
    label: str | None = None,
    good: Names = (),
    clusters: int | None = None,
    neighbours: int = Choices.neighbours,
    radius: float = Choices.radius,
    min_points: int = Choices.min_points,
    grid: bool = False,
    pitch_mm: float | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
    progress: Progress = silent,
) -> Inspection:
    """Score a table's records, or find the indications in a scan: a .npy file, or anything with `grid`.

    It writes the results to `out` and a page to `report`, if they are given.
    """
    inputs = [each for each in (table, reference, limits) if isinstance(each, str | Path)]
    out, report = (Path(each) if each else None for each in (out, report))
    if out:
        require_replaceable(out, results_kind(RESULTS, ()), inputs)
        require_replaceable(_indications_path(out), results_kind(RESULTS, ()), inputs)
    if report:
        require_replaceable(report, REPORT, inputs)

    def opened(source: Source | FloatArray, sheet: str | None) -> Table:
        source = (
            pd.DataFrame(source).rename(columns=lambda at: f"column {at + 1}")
            if isinstance(source, np.ndarray)
            else source
        )
        return open_table(source, sheet, decimal=decimal, missing=[*map(str, _listed(missing))], lenient=True)

    is_array_file = isinstance(table, str | Path) and Path(table).suffix.lower() == ".npy"
    if grid or is_array_file:
        if any((columns, ignore, by, groups, position, weld, limits, label, clusters, reference is not None)):
            raise InputError("a scan takes only --out, --report, --pitch, --missing, --sheet and --decimal.")
        if is_array_file:
            table = read_array(existing_file(table))  # type: ignore[arg-type]
        return _inspect_scan(
            Scan.of_table(opened(table, sheet), pitch_mm)
            if missing or not isinstance(table, np.ndarray)
            else Scan.of_array(table.astype(float), pitch_mm),
            inputs,
            out,
            report,
        )
    if pitch_mm is not None:
        raise InputError("--pitch is for a scan. Give --grid too.")

    source, accepted = opened(table, sheet), None if reference is None else opened(reference, None)
    choices = Choices(
        only=_columns(source, columns), ignore=_columns(source, ignore), by=_columns(source, by),
        groups={name: _columns(source, members) for name, members in (groups or {}).items()},
        position=position and source.column(position), weld=weld and source.column(weld),
        label=label and source.column(label), good=_listed(good), gap=gap, circumference=circumference,
        false_alarms=false_alarms, rules=read_rules(limits) if limits else (), clusters=clusters,
        neighbours=neighbours, radius=radius, min_points=min_points,
    )  # fmt: skip
    done = inspect_records(source, accepted, choices, progress)
    as_given = (
        replace(source, frame=table.rename(columns=str).reset_index(drop=True), typed={})
        if isinstance(table, pd.DataFrame)
        else source
    )
    records = as_given.with_columns(done.results)
    indications = done.places.indications.drop(columns="peak_row") if done.places else None
    progress("writing", 0, 1)
    if out:
        write_results(records, out, RESULTS, records.columns[len(as_given.frame.columns) :][:1], as_given)
        if indications is not None:
            write_results(indications, _indications_path(out), RESULTS, indications.columns[-1:])
    if report:
        named = {"records": source.source, "reference": accepted and accepted.source, "limits": limits}
        inspection.write_inspection_report(report, done, {key: Path(name).name for key, name in named.items() if name})
    return Inspection(
        inspection.headline(done),
        with_index_of(table, records),
        indications,
        out,
        report,
        done.used,
        done.set_aside,
        inspection.counts(done),
        {"k_means": cluster_table(done.k_means, done.used), "density": cluster_table(done.density, done.used)},
        asdict(done.check) if done.check else None,
        done.notes,
    )


def _inspect_scan(readings: Scan, inputs: Sequence[PathLike], out: Path | None, report: Path | None) -> Inspection:
    findings = find_indications(readings.values)
    found = readings.located(findings)
    if out:
        write_results(found, out, RESULTS, found.columns[-1:])
    if report:
        scan.write_scan_report(report, readings, found, findings.noise, Path(inputs[0]).name if inputs else "the scan")
    return Inspection(scan.headline(readings, found), found, found, out, report, counts={"indications": len(found)})


def _indications_path(out: Path) -> Path:
    return out.with_stem(f"{out.stem}-indications")


def _listed(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | int | float) else [*given]


def _columns(table: Table, names: Names) -> list[str]:
    """One name may list several, with commas, unless it is itself a column's."""
    parts = [part for name in _listed(names) for part in ([name] if table.find(name) else name.split(","))]
    return [*dict.fromkeys(table.column(part.strip()) for part in parts)]
