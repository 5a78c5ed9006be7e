"""Enter the rows of a sheet in the ledger."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from fusionline.core.errors import InputError, warn
from fusionline.search.space import Value
from fusionline.study.campaigns.comparing import is_shown_rounded
from fusionline.study.campaigns.matching import Match, Matcher
from fusionline.study.campaigns.merging import Merge, confirmations
from fusionline.study.lab import NAME
from fusionline.study.ledger import Entry, Ledger, Measurement
from fusionline.study.sheet import Row
from fusionline.study.study import Study


def enter(study: Study, ledger: Ledger, rows: list[Row]) -> Counter[str]:
    """Counts the rows as added, corrected or unchanged."""
    matcher = Matcher(study, ledger)
    matches = matcher.matches(rows)
    recorded_names = {rows[at].name: match.place.name for at, match in matches.items() if rows[at].name}
    drafts = _Drafts(study, ledger, matcher)
    counts, notes = Counter[str](), list[str]()
    for at, row in enumerate(rows):
        if match := matches.get(at):
            merge = drafts.merge(row, match)
            counts[_effect(merge)] += 1
            notes += [f"{match.place.name}: {note}" for note in merge.notes()]
            continue
        drafts.add(row, row.name if row.name in ledger.entries else recorded_names.get(row.name, row.name))
        counts["added"] += 1
        if not row.name and (first := matcher.name_at(row.measurement.inputs)):
            notes.append(
                f"a row counts as a replicate of {first}. To correct that run, edit the table of status --out."
            )
    for entry in drafts.entries.values():
        ledger.put(entry)
    for note in dict.fromkeys(notes):
        warn(note)
    return counts


def _effect(merge: Merge) -> str:
    recorded, merged = merge.match.comparison.recorded, merge.measurement
    if merged == recorded:
        return "unchanged"
    is_altered = (merged.inputs, merged.mark) != (recorded.inputs, recorded.mark)
    return "corrected" if merge.corrections or (is_altered and (recorded.outputs or recorded.mark)) else "added"


class _Drafts:
    """The entries that a sheet changes. Each gets one new version, however many of its rows change it."""

    def __init__(self, study: Study, ledger: Ledger, matcher: Matcher) -> None:
        self._variables, self._ledger, self._matcher = study.file.variables, ledger, matcher
        self.entries: dict[str, Entry] = {}

    def merge(self, row: Row, match: Match) -> Merge:
        name, replicate = match.place
        merge = Merge(row, match, self._ledger.entries[name], self._variables)
        merge.require_same_run()
        draft = self._draft(name)
        draft.measurements[replicate] = merge.measurement
        draft.confirmed.extend(each for each in confirmations(row, replicate) if each not in merge.entry.confirmed)
        return merge

    def add(self, row: Row, name: str) -> None:
        measurement = self._completed(row, self._ledger.entries.get(name))
        if name not in self._ledger.entries:  # entered at once, so that it keeps its place and its number
            name = name or self._ledger.new_name(measurement.inputs)
            self._ledger.put(Entry(name, []))
        draft = self._draft(name)
        draft.confirmed.extend(confirmations(row, len(draft.measurements)))
        draft.measurements.append(measurement)

    def _completed(self, row: Row, entry: Entry | None) -> Measurement:
        """A replicate has the settings of its run wherever it leaves them out, or shows them rounded."""
        inputs = row.measurement.inputs
        if entry and entry.measurements:
            recorded = entry.measurements[0].inputs
            inputs = recorded | {
                name: value for name, value in inputs.items() if not self._shows(name, value, recorded)
            }
        if lacking := [name for name in self._variables if name not in inputs]:
            raise InputError(f"{row.where}: it gives no {lacking[0]}, and no known {NAME}.")
        return replace(row.measurement, inputs=self._matcher.as_recorded(inputs))

    def _shows(self, name: str, shown: Value, recorded: Mapping[str, Value]) -> bool:
        return (
            name in self._variables
            and name in recorded
            and is_shown_rounded(self._variables[name], shown, recorded[name])
        )

    def _draft(self, name: str) -> Entry:
        if name not in self.entries:
            entry = self._ledger.entries[name]
            self.entries[name] = replace(entry, measurements=[*entry.measurements], confirmed=[*entry.confirmed])
        return self.entries[name]
