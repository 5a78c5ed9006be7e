"""A verb's results as a table: beside the user's own rows, and as a kind of output."""

import warnings
import zipfile
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from fusionline.core.errors import InputError, InputWarning
from fusionline.core.outputs import Kind, writing
from fusionline.tables.reader import open_table
from fusionline.tables.table import Table
from fusionline.tables.writer import ENDINGS, write_table


def with_index_of(given: object, rows: pd.DataFrame) -> pd.DataFrame:
    """So that results which are assigned back to the user's DataFrame land on their own rows."""
    return rows.set_axis(given.index) if isinstance(given, pd.DataFrame) else rows


def results_kind(name: str, marks: Collection[str], columns: Collection[str] | None = None) -> Kind:
    """A table of ours has the `marks` among its columns, and none beyond the `columns` of the one that replaces it."""

    def is_recognised(path: Path) -> bool:
        try:
            with warnings.catch_warnings(action="ignore", category=InputWarning):
                found = set(open_table(path).frame.columns)
        except InputError:
            return False
        return found >= set(marks) and (columns is None or found <= set(columns)) and _is_as_written(path)

    return Kind(name, ENDINGS, is_recognised)


def write_results(
    rows: pd.DataFrame, path: Path, name: str, marks: Collection[str], source: Table | None = None
) -> Path:
    with writing(path, results_kind(name, marks, rows.columns)):
        return write_table(rows, path, source)


def has_one_sheet(path: Path) -> bool:
    if path.suffix.lower() != ".xlsx":
        return True
    with zipfile.ZipFile(path) as workbook:
        return (
            sum(name.startswith(("xl/worksheets/sheet", "xl/chartsheets/sheet")) for name in workbook.namelist()) == 1
        )


def _is_as_written(path: Path) -> bool:
    """A spreadsheet program that saves a workbook leaves its own version in it, where XlsxWriter gives Excel 2007's."""
    if path.suffix.lower() != ".xlsx":
        return True
    with zipfile.ZipFile(path) as workbook:
        properties = workbook.read("docProps/app.xml") if "docProps/app.xml" in workbook.namelist() else b""
    return b"<AppVersion>12.0000</AppVersion>" in properties and has_one_sheet(path)
