"""Read a sheet of results as rows for the ledger."""

import re
import warnings
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

import pandas as pd

from fusionline.core.errors import InputError, InputWarning, did_you_mean, warn
from fusionline.core.files import PathLike
from fusionline.search.space import Value
from fusionline.study.campaigns import cells
from fusionline.study.campaigns.columns import find_column, require_readable
from fusionline.study.campaigns.edits import Edits
from fusionline.study.lab import NAME, TO_DO, entered_outputs
from fusionline.study.ledger import Ledger, Measurement
from fusionline.study.study import Study
from fusionline.study.table_points import require_study_scale
from fusionline.tables.cells import Mark, is_missing
from fusionline.tables.reader import open_table
from fusionline.tables.table import Table
from fusionline.tables.unused import require_no_near_miss

MOST_ROWS = 10_000
OUR_NAME = re.compile(r"[RS]\d{3,}-[0-9a-f]{3}")
_HEADINGS = {NAME: (NAME,), "status": ("status",), "failed": ("failed",), "note": ("note", "notes")}


@dataclass(frozen=True)
class Row:
    name: str  # empty if it has none
    measurement: Measurement  # without the settings that were left empty
    is_confirmed: bool  # its status is 'ok'
    where: str


@dataclass(frozen=True)
class Sheet:
    rows: list[Row]
    is_ours: bool  # it has the runs' names, and holds nothing but what our own sheets do


def read_sheet(
    study: Study, ledger: Ledger, source: PathLike | pd.DataFrame, sheet: str | None = None, decimal: Mark | None = None
) -> Sheet:
    table = open_table(source, sheet, decimal=decimal)
    if len(table.frame) > MOST_ROWS:
        raise InputError(f"{table.source}: it has {len(table.frame):,} rows, and the limit is {MOST_ROWS:,}.")
    form = _Form.of(study, ledger, table)
    results = table.frame[[*form.results.values()]]
    if words := {str(cell) for cell in results.to_numpy().flat if cells.FAILED.fullmatch(str(cell).strip())}:
        # Read again without the word 'failed', so that the numbers beside it follow the file's decimal mark.
        with warnings.catch_warnings(action="ignore", category=InputWarning):
            numbers = open_table(source, sheet, decimal=decimal, missing=words)
        frame = table.frame.copy()
        for column in form.results.values():
            frame[column] = numbers.frame[column].astype(object).mask(results[column].isin(words), "failed")
        table = replace(numbers, frame=frame)
    form.require_exact_numbers(table)
    rows = form.rows(table)

    ours = form.used | _informative_columns(study, table)
    is_from_us = any(OUR_NAME.fullmatch(row.name) for row in rows)
    form.require_columns(table, ours if is_from_us else form.used)
    _note_outside(study, table, rows)
    return Sheet(rows, NAME in form.words and ours.issuperset(table.frame.dropna(axis=1, how="all").columns))


@dataclass(frozen=True)
class _Form:
    """Which column of a table holds what, by name. Former names are read too, so that an old sheet still fits."""

    study: Study
    ledger: Ledger
    settings: dict[str, str]
    results: dict[str, str]
    words: dict[str, str]

    @classmethod
    def of(cls, study: Study, ledger: Ledger, table: Table) -> "_Form":
        outputs = entered_outputs(study)
        settings = {name: found for name in study.file.variables if (found := find_column(table, name))}
        results = {name: found for name in outputs if (found := find_column(table, name))}
        edits, taken = Edits(study, ledger, outputs), {*settings.values(), *results.values()}
        for columns, former_names in ((settings, edits.former_settings), (results, edits.former_results)):
            for name in former_names:
                if (found := find_column(table, edits.column_for(name))) and found not in taken:
                    columns[name] = found
        words = {key: found for key, names in _HEADINGS.items() if (found := table.find(*names)) and found not in taken}
        return cls(study, ledger, settings, results, words)

    @property
    def used(self) -> set[str]:
        return {*self.settings.values(), *self.results.values(), *self.words.values()}

    def require_columns(self, table: Table, used: set[str]) -> None:
        outputs, others = entered_outputs(self.study), table.frame.columns.difference([*used])
        for name in outputs:
            # A result that goes unread may be the one that breaks a limit, so even a loose likeness is refused.
            has_look_alike = get_close_matches(name.casefold(), [column.casefold() for column in others])
            if name not in self.results and (has_look_alike or not self.results):
                hint = did_you_mean(name, others) if len(others) else "Add it."
                raise InputError(f"{table.source}: there is no column '{name}'. {hint}")
        found = self.settings | self.results | self.words
        lacking = [name for name in (*self.study.file.variables, *outputs, *_HEADINGS) if name not in found]
        require_no_near_miss(table, used, lacking)

    def require_exact_numbers(self, table: Table) -> None:
        variables = self.study.file.variables
        ranges = {
            name: self.settings[name] for name in variables if name in self.settings and not variables[name].choices
        }
        for name, column in (ranges | self.results).items():
            require_readable(table, column, name)
            if censored := table.censored.get(column):
                raise InputError(f"{table.where(min(censored))}: {cells.not_exact(name)}")
        require_study_scale(self.study, table, self.settings | self.results)

    def rows(self, table: Table) -> list[Row]:
        choices = [column for name, column in self.settings.items() if self._has_choices(name)]
        frame = table.frame[[*self.used]].astype(object)
        for column in (*choices, *self.words.values()):
            if column in table.typed:  # a name such as 1.10, or a choice such as <5, is no number
                frame[column] = table.typed[column].to_pylist()
        rows = []
        for at, record in enumerate(frame.to_dict("records")):
            filled = {str(column): cell for column, cell in record.items() if pd.notna(cell) and str(cell).strip()}
            try:
                row = self._row(filled, table.where(at))
            except InputError as error:
                raise InputError(f"{table.where(at)}: {error}") from None
            rows += [row] if row else []
        return rows

    def _has_choices(self, name: str) -> bool:
        return name in self.study.file.variables and bool(self.study.file.variables[name].choices)

    def _row(self, filled: Mapping[str, object], where: str) -> Row | None:
        """None for a row that lists only what was computed."""
        words = {key: cells.text_of(filled.get(column, "")) for key, column in self.words.items()}
        name, status, failed, note = ("" if is_missing(text := words.get(key, "")) else text for key in _HEADINGS)
        status = status.casefold()
        if status == "outdated" and not name:
            return None
        mark, outputs = cells.mark_of(status), {}
        for output, column in self.results.items():
            if cells.FAILED.fullmatch(text := cells.text_of(filled.get(column, ""))):
                mark = mark or "failed"
            elif not is_missing(text):
                outputs[output] = cells.number_of(output, filled[column])
        if outputs and cells.is_place_of_fracture(failed):
            note = "; ".join(filter(None, [note, f"failed: {failed}"]))
        elif cells.says_failed(failed):
            mark = mark or "failed"
        if status in ("screened", cells.SOLVER_FAILED) and not (outputs or mark):
            return None
        given = {key: self._setting(key, filled[column]) for key, column in self.settings.items() if column in filled}
        inputs = {key: value for key, value in given.items() if value is not None}
        return Row(name.casefold().capitalize(), Measurement(inputs, outputs, mark, note), status == "ok", where)

    def _setting(self, name: str, cell: object) -> Value | None:
        """A value that the ledger holds is always read, though the study may no longer allow it."""
        variable, text = self.study.file.variables.get(name), cells.text_of(cell)
        try:
            return cells.setting_of(name, variable, cell) if variable else cells.number_of(name, cell)
        except InputError:
            if text in self._recorded_settings[name]:
                return self._recorded_settings[name][text]
            if is_missing(text):
                return None
            if variable:
                raise
            return text

    @cached_property
    def _recorded_settings(self) -> dict[str, dict[str, Value]]:
        """By name, and then by spelling."""
        values: dict[str, dict[str, Value]] = defaultdict(dict)
        for history in self.ledger.histories.values():
            for name, value in (item for version in history for item in version.inputs.items()):
                values[name][cells.text_of(value)] = value
        return values


def _informative_columns(study: Study, table: Table) -> set[str]:
    """Those that our sheets hold only to be read by people."""
    labels = study.candidates.labels.columns if study.candidates else ()
    names = [TO_DO, *labels, *(name for stage in study.stages for name in stage.outputs)]
    return {name for name in names if name in table.frame.columns}


def _note_outside(study: Study, table: Table, rows: list[Row]) -> None:
    outside = []
    for name, variable in study.file.variables.items():
        low, high = variable.bounds
        values = [row.measurement.inputs.get(name) for row in rows]
        if not variable.choices and any(isinstance(value, float) and not low <= value <= high for value in values):
            outside.append(name)
    if outside:
        warn(f"{table.source}: some runs lie outside the range of {', '.join(outside)}. They count all the same.")
