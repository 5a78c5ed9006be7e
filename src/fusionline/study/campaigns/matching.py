"""Which recorded measurement each row of a sheet is about. No two rows are about the same one."""

import re
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.search.space import Value
from fusionline.study.campaigns.comparing import NEAR, Comparison, compare, is_shown_rounded
from fusionline.study.campaigns.edits import fits
from fusionline.study.campaigns.resaving import is_same_number, plain, resaved
from fusionline.study.lab import NAME
from fusionline.study.ledger import Ledger, Measurement, Place
from fusionline.study.sheet import Row
from fusionline.study.study import Study

MOST_NEIGHBOURS = 8
_PADDED_DECIMAL = re.compile(r"\d+[.,]\d+0")  # a spreadsheet turns 1.10 into 1.1, but never the other way


@dataclass(frozen=True)
class Match:
    place: Place
    comparison: Comparison


class Matcher:
    """It knows the ledger as it was before the sheet."""

    def __init__(self, study: Study, ledger: Ledger) -> None:
        self._study, self._variables = study, study.file.variables
        self._histories = {place: [*history] for place, history in ledger.histories.items()}
        self._by_plain_name: dict[str, list[Place]] = defaultdict(list)
        self._by_resaved_name: dict[str, list[Place]] = defaultdict(list)
        self._at_settings: dict[tuple[Value | None, ...], dict[Place, None]] = defaultdict(dict)
        for place, history in self._histories.items():
            self._by_plain_name[plain(place.name)].append(place)
            for spelling in resaved(place.name):
                self._by_resaved_name[spelling].append(place)
            for version in history:
                if version.mark != "screened":
                    self._at_settings[self._settings_of(version.inputs)][place] = None

    def matches(self, rows: list[Row]) -> dict[int, Match]:
        """By position. A row that has no match is a new run or a new replicate."""
        found: dict[int, Match] = {}
        named = {at: row for at, row in enumerate(rows) if row.name}
        for group in (named, {at: row for at, row in enumerate(rows) if not row.name}):
            found |= self._copies(group, {match.place for match in found.values()})
            left = {at: row for at, row in group.items() if at not in found}
            found |= self._most_alike(left, {match.place for match in found.values()})
        return found

    def as_recorded(self, inputs: Mapping[str, Value]) -> dict[str, Value]:
        """With the digits that a spreadsheet took from a recorded run's settings, so that replicates stay together."""
        for settings in self._near(inputs):
            recorded = {name: value for name, value in zip(self._variables, settings, strict=True) if value is not None}
            pairs = [(inputs[name], value) for name, value in recorded.items() if inputs[name] != value]
            if all(is_same_number(float(shown), float(exact)) for shown, exact in pairs):
                return {**inputs, **recorded}
        return dict(inputs)

    def name_at(self, inputs: Mapping[str, Value]) -> str | None:
        """Of the first run at these settings."""
        places = self._at_settings.get(self._settings_of(inputs), {})
        return next((place.name for place in places if self._histories[place][-1].inputs == inputs), None)

    def _copies(self, rows: Mapping[int, Row], taken: set[Place]) -> dict[int, Match]:
        """The quick way for most rows: they say just what is recorded."""
        free: dict[Hashable, list[Place]] = defaultdict(list)
        by_name = any(row.name for row in rows.values())
        for place, history in reversed(self._histories.items()):
            if place not in taken and history[-1].has_outcome:
                free[place.name if by_name else "", _contents(history[-1])].append(place)
        found = {}
        for at, row in rows.items():
            if places := free.get((row.name, _contents(row.measurement))):
                found[at] = self._match(row, places.pop())
        return found

    def _most_alike(self, rows: Mapping[int, Row], taken: set[Place]) -> dict[int, Match]:
        options = {at: self._options(row, taken) for at, row in rows.items()}
        pairs = [(at, match) for at, matches in options.items() for match in matches]
        pairs.sort(
            key=lambda pair: (pair[1].comparison.likeness, pair[1].place.name == rows[pair[0]].name), reverse=True
        )
        found: dict[int, Match] = {}
        for at, match in pairs:
            if at not in found and match.place not in taken:
                found[at] = match
                taken.add(match.place)
        for at, match in found.items():
            _require_clear_name(rows[at], match)
            _require_no_rival(rows[at], match, [each for each in options[at] if each.place not in taken])
        return found

    def _options(self, row: Row, taken: set[Place]) -> list[Match]:
        if not row.name:
            places = [place for settings in self._near(row.measurement.inputs) for place in self._at_settings[settings]]
            matches = [self._match(row, place) for place in dict.fromkeys(places) if place not in taken]
            return [match for match in matches if self._continues(match.comparison)]
        places = [*self._by_resaved_name[plain(row.name)]]
        places += [place for spelling in sorted(resaved(row.name)) for place in self._by_plain_name[spelling]]
        matches = [self._match(row, place) for place in dict.fromkeys(places) if place not in taken]
        return [match for match in matches if match.place.name == row.name or _is_respelt(row, match.comparison)]

    def _match(self, row: Row, place: Place) -> Match:
        return Match(place, compare(self._variables, row.measurement, self._histories[place]))

    def _continues(self, comparison: Comparison) -> bool:
        """Whether a row without a name repeats or completes this run. It never corrects one."""
        given, recorded, results = comparison.given, comparison.recorded, comparison.results
        # Results that were first recorded from a sheet with fewer decimals are still the same results.
        reverse = compare(self._variables, recorded, [given])
        if any(name not in reverse.results.same for name in results.changed):
            return False
        is_pending = not (recorded.has_outcome or recorded.mark)
        for name in comparison.settings.changed:
            shown, exact = given.inputs[name], recorded.inputs[name]
            if name not in self._variables:
                return False
            is_done_as_shown = is_pending and is_shown_rounded(self._variables[name], shown, exact)
            if not (is_done_as_shown or name in reverse.settings.same):
                return False
        if comparison.settings.stale and given.has_outcome and not (results.known or given.mark == recorded.mark != ""):
            return False
        if comparison.has_new_mark:
            is_other_test = bool(given.outputs) and not results.known
            return not recorded.mark and (is_pending or comparison.repeats_results or is_other_test)
        if recorded.mark and not given.mark:
            return bool(results.known) or not given.outputs
        return True

    def _settings_of(self, inputs: Mapping[str, Value]) -> tuple[Value | None, ...]:
        return tuple(inputs.get(name) for name in self._variables)

    def _near(self, inputs: Mapping[str, Value]) -> list[tuple[Value | None, ...]]:
        """The recorded settings that these may be a rounding of, the nearest first."""
        near = [settings] if (settings := self._settings_of(inputs)) in self._at_settings else []
        placed, tree = self._tree
        if placed and fits(self._study, inputs):
            _, found = tree.query(self._unit([inputs])[0], MOST_NEIGHBOURS, p=np.inf, distance_upper_bound=1.01 * NEAR)
            near += [placed[at] for at in found if at < len(placed) and placed[at] != settings]
        return near

    @cached_property
    def _tree(self) -> tuple[list[tuple[Value | None, ...]], KDTree]:
        inputs = {
            self._settings_of(version.inputs): version.inputs
            for history in self._histories.values()
            for version in history
            if version.mark != "screened" and fits(self._study, version.inputs)
        }
        return [*inputs], KDTree(self._unit([*inputs.values()]))

    def _unit(self, settings: list[Mapping[str, Value]]) -> FloatArray:
        """Ranges run from 0 to 1, and choices lie a whole step apart."""
        space = self._study.space
        points = np.array([space.point(each) for each in settings]).reshape(len(settings), len(self._variables))
        return np.where([bool(each.choices) for each in self._variables.values()], points, space.to_unit(points))


def _contents(measurement: Measurement) -> Hashable:
    inputs, outputs = frozenset(measurement.inputs.items()), frozenset(measurement.outputs.items())
    return inputs, outputs, measurement.mark, measurement.note


def _is_respelt(row: Row, comparison: Comparison) -> bool:
    """Whether a run is this row's, given that a spreadsheet could have turned one's name into the other's."""
    if comparison.repeats_results:
        return len(comparison.settings.changed) <= 1
    return not comparison.settings.changed


def _require_clear_name(row: Row, match: Match) -> None:
    """1.10 may be the run 1.1 as it was first typed, or the tenth of its replicates."""
    if row.name != match.place.name and _PADDED_DECIMAL.fullmatch(row.name) and match.comparison.results.changed:
        raise InputError(
            f"{row.where}: a spreadsheet reads the {NAME} '{row.name}' as '{match.place.name}', which has other "
            f"results. To correct that run, write '{match.place.name}'. If not, put a letter in this {NAME}."
        )


def _require_no_rival(row: Row, match: Match, unclaimed: list[Match]) -> None:
    """A correction must not fall on one of several replicates by chance."""
    comparison = match.comparison
    if not (row.name and (comparison.results.changed or (comparison.has_new_mark and comparison.recorded.outputs))):
        return
    for rival in (each.comparison for each in unclaimed):
        if rival.likeness == comparison.likeness and rival.recorded != comparison.recorded:
            raise InputError(
                f"{row.where}: the {NAME} '{row.name}' has several replicates, and this row may correct any of them. "
                "Give all its rows, as the table of status --out does."
            )
