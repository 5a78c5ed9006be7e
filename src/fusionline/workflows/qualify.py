"""`qualify`: a property, and its chance of falling short, at each location of a part."""

import math
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.errors import InputError
from fusionline.core.files import PathLike
from fusionline.core.outputs import require_replaceable
from fusionline.core.progress import Progress, silent
from fusionline.report.fields import FIELDS, write_part_fields
from fusionline.report.page import REPORT
from fusionline.report.qualification import cautions, headline, write_qualification_report
from fusionline.study.part import read_part
from fusionline.study.qualification import Judgement, judge, judged_output
from fusionline.study.runner import open_runner
from fusionline.study.study import Study
from fusionline.tables.cells import Mark
from fusionline.tables.results import results_kind, with_index_of, write_results

TABLE = "a table of qualify", ("chance_short", "chance_is")


@dataclass(frozen=True)
class Qualification:
    summary: str
    cautions: list[str]
    output: str
    calibrated: bool
    counts: dict[str, int]  # of locations, by status
    weakest: dict[str, Any] | None  # its row of `locations`
    locations: pd.DataFrame  # the part's columns, and then the results
    table: Path
    vtu: Path | None
    report: Path


def qualify(
    study: Study | PathLike,
    part: PathLike | pd.DataFrame | None = None,
    *,
    minimum: float,
    set: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    seed: int = 0,
    sheet: str | None = None,
    decimal: Mark | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Qualification:
    """`part` is a scan path, a hatch, a table or a mesh; without it, one location is judged.

    `set` moves nominal values. `out` names the table, and the VTU file and the report go beside it.
    """
    study = Study.load(study)
    judged_output(study)
    if not math.isfinite(minimum):
        raise InputError(f"the minimum must be a number, not {minimum}.")
    centre = study.checked({**study.nominal, **(set or {})})
    if part is not None and (both := study.file.qualify.fields.keys() & (set or {})):
        raise InputError(f"'{min(both)}' is both set and a field of the part. Remove one.")
    named = [] if part is None or isinstance(part, pd.DataFrame) else [Path(part)]
    path = Path(out or study.beside("".join(f"-{each.stem}" for each in named) + "-qualify.csv"))
    vtu, report = (
        path.with_name(f"{path.stem.removesuffix('-qualify')}-qualify.{ending}") for ending in ("vtu", "html")
    )
    for each, kind in ((path, results_kind(*TABLE)), (vtu, FIELDS), (report, REPORT)):
        require_replaceable(each, kind, named)

    read = None if part is None else read_part(study, part, sheet, decimal, progress)
    points = read.points if read and read.axes else None
    with open_runner(study, workers, progress) as runner:
        judgement = judge(runner, read, centre, minimum, seed)
    results = _results(judgement)
    locations = read.table.with_columns(results) if read else results
    weakest = None
    if judgement.assessment:
        row = int(np.flatnonzero(judgement.assessed)[judgement.weakest])
        weakest = {str(name): column.iloc[row] for name, column in locations.items()}
    progress("writing", 0, 1)
    with ThreadPoolExecutor() as pool:
        fields = pool.submit(write_part_fields, read, results, vtu) if read and points is not None else None
        table = pool.submit(write_results, locations, path, *TABLE, read.table if read else None)
        record = {"study": study.path.name, "part": named[0].name if named else "–", "seed": seed, **(set or {})}
        write_qualification_report(report, study, read, judgement, record)
    return Qualification(
        headline(read, judgement),
        cautions(study, read, judgement),
        judgement.output,
        judgement.is_calibrated,
        judgement.counts,
        weakest,
        with_index_of(part, locations),
        table.result(),
        fields.result() if fields else None,
        report,
    )


def _results(judgement: Judgement) -> pd.DataFrame:
    output = judgement.output
    names = {"value": output, "low": f"{output}_low", "high": f"{output}_high", "chance": "chance_short"}
    names |= {name: name for name in ("process_sd", "emulator_sd", "model_sd", "coupon_sd")}
    columns: dict[str, Any] = {"status": judgement.status}
    for part, name in names.items():
        columns[name] = np.full(len(judgement.status), np.nan, dtype=np.float32)
        if judgement.assessment:
            columns[name][judgement.assessed] = getattr(judgement.assessment, part)
    basis = pd.Index(["calibrated" if judgement.is_calibrated else "uncalibrated"])
    return pd.DataFrame(columns | {"chance_is": pd.Categorical.from_codes(judgement.assessed - 1, basis)}, copy=False)
