"""`record`: enter results from a sheet."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fusionline.core.errors import InputError, InputWarning, warn
from fusionline.core.files import PathLike
from fusionline.core.outputs import Kind
from fusionline.study.campaigns.entering import enter
from fusionline.study.lab import edit_notes
from fusionline.study.ledger import ENDING, open_ledger, read_ledger
from fusionline.study.sheet import read_sheet
from fusionline.study.study import Study
from fusionline.tables.cells import Mark
from fusionline.tables.results import has_one_sheet
from fusionline.tables.writer import ENDINGS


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


def sheet_kind(study: Study) -> Kind:
    """Only a sheet of this study's may be overwritten, and only once all in it has been recorded."""

    def is_spent(path: Path) -> bool:
        try:
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                ledger = read_ledger(study.beside(ENDING))
                sheet = read_sheet(study, ledger, path)
                is_recorded = sheet.is_ours and enter(study, ledger, sheet.rows).keys() <= {"unchanged"}
        except InputError:
            return False
        return is_recorded and has_one_sheet(path)

    return Kind("a sheet of runs", ENDINGS, is_spent, is_to_fill_in=True)
