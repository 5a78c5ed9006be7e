"""`record`: enter results from a sheet."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fusionline.core.errors import InputError, InputWarning, warn
from fusionline.core.files import PathLike
from fusionline.study.campaigns.entering import enter
from fusionline.study.lab import edit_notes
from fusionline.study.ledger import ENDING, open_ledger, read_ledger
from fusionline.study.sheet import read_sheet
from fusionline.study.study import Study
from fusionline.tables.cells import Mark
from fusionline.tables.writer import check_table_path


@dataclass(frozen=True)
class Recorded:
    """Counts of rows."""

    added: int = 0
    corrected: int = 0
    unchanged: int = 0


def record(
    study: Study | PathLike, table: PathLike | pd.DataFrame, *, sheet: str | None = None, decimal: Mark | None = None
) -> Recorded:
    """All of the table is entered, or on an error none of it. Entering it again changes nothing."""
    study = Study.load(study)
    with open_ledger(study.beside(ENDING)) as ledger:
        counts = enter(study, ledger, read_sheet(study, ledger, table, sheet, decimal).rows)
    for note in edit_notes(study, ledger):
        warn(note)
    return Recorded(**counts)


def require_replaceable(study: Study, path: Path) -> None:
    """Only a sheet of this study's may be overwritten, and only once all in it has been recorded."""
    check_table_path(path)
    if not path.exists():
        return
    try:
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            ledger = read_ledger(study.beside(ENDING))
            sheet = read_sheet(study, ledger, path)
            is_spent = sheet.is_ours and enter(study, ledger, sheet.rows).keys() <= {"unchanged"}
    except InputError:
        is_spent = False
    if not is_spent:
        raise InputError(f"{path} holds entries that have not been recorded. Record it, or choose another --out.")
