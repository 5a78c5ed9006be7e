"""What a row changes in the measurement that it is about. An old sheet erases nothing, and undoes nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from fusionline.core.errors import InputError
from fusionline.search.space import Value, Variable
from fusionline.study.campaigns.cells import text_of
from fusionline.study.campaigns.comparing import Comparison
from fusionline.study.campaigns.edits import takes
from fusionline.study.campaigns.matching import Match
from fusionline.study.lab import NAME
from fusionline.study.ledger import Entry, Measurement, RunMark
from fusionline.study.sheet import OUR_NAME, Row


@dataclass(frozen=True)
class Merge:
    row: Row
    match: Match
    entry: Entry
    variables: Mapping[str, Variable]

    @property
    def _comparison(self) -> Comparison:
        return self.match.comparison

    @cached_property
    def measurement(self) -> Measurement:
        given, recorded = self.row.measurement, self._comparison.recorded
        settings, results = self._comparison.settings, self._comparison.results
        taken_settings = [*settings.new, *settings.changed, *filter(self._insists_on, settings.stale)]
        taken_results = [*results.new, *results.changed, *filter(self._insists_on, results.stale)]
        inputs = recorded.inputs | {name: given.inputs[name] for name in taken_settings}
        outputs = recorded.outputs | {name: given.outputs[name] for name in taken_results}
        note = given.note if self._comparison.has_new_note else recorded.note
        return Measurement(self._without_renamed(inputs), outputs, self._mark, note)

    @property
    def corrections(self) -> list[str]:
        """Of results, and of the settings at which they were measured."""
        recorded, merged = self._comparison.recorded, self.measurement
        before = {**(recorded.inputs if recorded.has_outcome else {}), **recorded.outputs}
        after = {**merged.inputs, **merged.outputs}
        return [
            f"{name} changes from {text_of(value)} to {text_of(after[name])}"
            for name, value in before.items()
            if after.get(name, value) != value
        ]

    def notes(self) -> list[str]:
        given, recorded, merged = self.row.measurement, self._comparison.recorded, self.measurement
        notes = []
        if self.corrections:
            notes.append(f"{', and '.join(self.corrections)}. For a replicate, give both rows.")
        if merged.mark == "failed" != recorded.mark and recorded.outputs:
            notes.append("it had results, and now counts as failed.")
        stale = self._comparison.results.stale + self._comparison.settings.stale
        ignored = [name for name in stale if not self._insists_on(name)]
        if ignored and given.has_outcome:
            fix = "say why under note" if self.row.is_confirmed else "set the status to ok"
            notes.append(f"this {ignored[0]} was corrected since, and the correction stays. To restore it, {fix}.")
        if (given.mark or self.row.is_confirmed) and merged.mark not in (given.mark, "screened"):
            notes.append("this status was changed since, and the change stays. To restore it, say why under note.")
        return notes

    def require_same_run(self) -> None:
        """A name that is used again for another piece must not replace the first."""
        settings, recorded = self._comparison.settings, self._comparison.recorded
        is_other = self._is_other_piece if recorded.has_outcome else self._is_other_plan
        if not (self.row.name and is_other):
            return
        names = settings.changed or settings.stale or self._comparison.results.changed
        values = {**recorded.inputs, **recorded.outputs}
        raise InputError(
            f"{self.row.where}: the {NAME} '{self.entry.name}' already stands for a run with "
            f"{', '.join(f'{name} {text_of(values[name])}' for name in names if name in values)}. "
            f"If this is another run, give it another {NAME}, or none. "
            "To correct that run, change one cell at a time in the table of status --out."
        )

    @property
    def _is_other_plan(self) -> bool:
        return not OUR_NAME.fullmatch(self.entry.name) and len(self._comparison.settings.changed) > 1

    @property
    def _is_other_piece(self) -> bool:
        """People's own names, such as 1 and 2, come round again, so they need more proof than ours."""
        comparison = self._comparison
        settings, results = comparison.settings, comparison.results
        is_ours = bool(OUR_NAME.fullmatch(self.entry.name))
        if settings.changed and all(map(self._is_withdrawn, settings.changed)) and not results.changed:
            return False
        if settings.changed and not is_ours:
            is_correction = comparison.repeats_results and not comparison.has_new_mark
            return not (is_correction and (len(settings.changed) == 1 or self.row.is_confirmed))
        if results.known or self._insists_on("status"):
            return False
        if settings.changed:
            is_later_test = bool(results.new) and not (results.changed or comparison.recorded.mark)
            return not (is_later_test or comparison.given.mark == comparison.recorded.mark == "failed")
        if settings.stale:
            return bool(results.changed) or (comparison.has_new_mark and comparison.given.mark == "failed")
        return not is_ours and len(results.changed) > 1

    def _is_withdrawn(self, name: str) -> bool:
        """Whether the run's setting is one that the study no longer has, such as a choice that was renamed."""
        return name in self.variables and not takes(self.variables[name], self._comparison.recorded.inputs[name])

    def _insists_on(self, name: str) -> bool:
        """The status 'ok' restores a value once. After that the row is an old one too, unless it has a new note."""
        if not self.row.is_confirmed:
            return False
        said = _confirmation(self.match.place.replicate, name, _said(self.row)[name])
        return said not in self.entry.confirmed or self._comparison.has_new_note

    @property
    def _mark(self) -> RunMark:
        comparison, given = self._comparison, self.row.measurement
        if given.mark:
            is_meant = comparison.has_new_mark or comparison.has_new_note or self._is_later_than(given.mark)
            return given.mark if is_meant else comparison.recorded.mark
        if comparison.recorded.mark == "screened":
            return "" if given.outputs else "screened"
        return "" if self._insists_on("status") else comparison.recorded.mark

    def _is_later_than(self, mark: RunMark) -> bool:
        """Whether the row holds a result that was recorded after the run last had this mark."""
        then = next(version for version in reversed(self._comparison.history) if version.mark == mark)
        now = self._comparison.recorded
        return any(then.outputs.get(name) != now.outputs[name] for name in self._comparison.results.same)

    def _without_renamed(self, inputs: dict[str, Value]) -> dict[str, Value]:
        """A former variable has been renamed if its value is moved or copied to one that the run lacked."""
        given = self.row.measurement.inputs
        gained = [given[name] for name in self._comparison.settings.new if name in self.variables]
        former = [name for name in inputs if name not in self.variables]
        renamed = [name for name in former if inputs[name] in gained][: len(gained)]
        if not renamed and len(former) == len(gained):  # in another unit
            renamed = [name for name in former if name not in given]
        return {name: value for name, value in inputs.items() if name not in renamed}


def confirmations(row: Row, replicate: int) -> list[str]:
    """What a row with the status 'ok' says."""
    if not row.is_confirmed:
        return []
    return [_confirmation(replicate, name, value) for name, value in _said(row).items()]


def _said(row: Row) -> dict[str, Value]:
    return {**row.measurement.inputs, **row.measurement.outputs, "status": "ok"}


def _confirmation(replicate: int, name: str, value: Value) -> str:
    return f"{replicate} {name} {text_of(value)}"
