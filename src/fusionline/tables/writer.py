"""Write a table so that a spreadsheet shows users' text as text."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fusionline.core.errors import InputError
from fusionline.core.files import replacing
from fusionline.tables.table import Table

_FORMULA, _HARMLESS = r"^[-=+@\t\r]", r"^[-+][\d.]*([eE][-+]?\d+)?$"
ROWS_AT_ONCE = 100_000
SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
ENDINGS = (*SEPARATORS, ".xlsx")
MOST_WORKBOOK_ROWS = 1_048_575  # Excel's, less the header


def write_table(frame: pd.DataFrame, path: Path, source: Table | None = None) -> Path:
    """Columns that came from `source` are written as they stand there."""
    ending = path.suffix.lower()
    frame = source.as_typed(frame, in_workbook=ending == ".xlsx") if source else frame
    if ending == ".xlsx" and len(frame) > MOST_WORKBOOK_ROWS:
        raise InputError(f"{path}: a workbook holds at most {MOST_WORKBOOK_ROWS:,} rows. Write a .csv file.")
    with replacing(path) as scratch:
        if ending == ".xlsx":
            options = {"strings_to_formulas": False, "strings_to_urls": False}
            with scratch.open("wb") as file:
                frame.to_excel(file, index=False, engine="xlsxwriter", engine_kwargs={"options": options})
        else:
            _write_delimited(frame, scratch, SEPARATORS[ending])
    return path


def _write_delimited(frame: pd.DataFrame, path: Path, separator: str) -> None:
    """Arrow formats the cells, ten times faster than pandas."""
    header = separator.join(_cells(frame.columns.to_series(), separator).to_pylist())
    with ThreadPoolExecutor() as pool:
        columns = list(pool.map(lambda item: _cells(item[1], separator), frame.items()))
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark; plain ASCII needs none.
    is_ascii = header.isascii() and all(pc.all(pc.string_is_ascii(column), min_count=0).as_py() for column in columns)
    with path.open("wb") as file:
        file.write(f"{header}\n".encode("utf-8" if is_ascii else "utf-8-sig"))
        for start in range(0, len(frame), ROWS_AT_ONCE):
            lines = pc.binary_join_element_wise(*(each[start : start + ROWS_AT_ONCE] for each in columns), separator)
            # Joined within Arrow, since a Python string for each line adds 40 % to the time.
            block = pa.ListArray.from_arrays([0, len(lines)], pa.chunked_array([lines]).combine_chunks())
            file.writelines([pc.binary_join(block, "\n")[0].as_buffer(), b"\n"])


def _cells(column: pd.Series, separator: str) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column):
        return pa.array(column).cast(pa.string()).fill_null("")
    text = pa.array(column.astype("string[pyarrow]")).cast(pa.string()).fill_null("")
    is_formula = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _HARMLESS))
    if pc.any(is_formula).as_py():
        text = pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)
    if pc.any(needs_quotes := pc.match_substring_regex(text, f'["\r\n{separator}]')).as_py():
        text = pc.if_else(
            needs_quotes, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text
        )
    return text
