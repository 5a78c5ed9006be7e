"""How a row of a sheet differs from a recorded measurement, and from what that once was."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from fusionline.search.space import Value, Variable
from fusionline.study.campaigns.resaving import is_rounding, is_same_number, is_same_result
from fusionline.study.ledger import Measurement

NEAR = 0.01  # of a variable's range: the most by which a setting that is shown rounded is taken to differ

IsSame = Callable[[str, float, float], bool]  # of a name, the value that is shown and the one that is recorded


@dataclass(frozen=True)
class Cells:
    """The names of a row's settings or results, sorted by what the ledger has for them."""

    same: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)  # this value was recorded, but has been corrected since
    changed: list[str] = field(default_factory=list)
    new: list[str] = field(default_factory=list)

    @property
    def known(self) -> list[str]:
        return self.same + self.stale


@dataclass(frozen=True)
class Comparison:
    given: Measurement
    history: Sequence[Measurement]
    settings: Cells
    results: Cells

    @property
    def recorded(self) -> Measurement:
        return self.history[-1]

    @property
    def repeats_results(self) -> bool:
        """Whether the row has all the results of some version, which shows that it is about the same piece."""
        known = set(self.results.known)
        is_whole = any(version.outputs and known.issuperset(version.outputs) for version in self.history)
        return is_whole and not self.results.changed

    @property
    def has_new_mark(self) -> bool:
        return bool(self.given.mark) and all(version.mark != self.given.mark for version in self.history)

    @property
    def has_new_note(self) -> bool:
        return bool(self.given.note) and all(version.note != self.given.note for version in self.history)

    @property
    def likeness(self) -> tuple[float, ...]:
        """For choosing among replicates: more is more alike."""
        settings, results = self.settings, self.results
        agreement = len(results.same) + 0.9 * len(results.stale) - 0.4 * len(results.changed)
        if self.given.mark and not self.has_new_mark:
            agreement += 0.5
        elif self.recorded.has_outcome and (self.given.mark or self.recorded.mark):
            agreement -= 0.2
        has_known_note = bool(self.given.note) and not self.has_new_note
        return -len(settings.changed), agreement, -len(settings.stale), has_known_note, bool(results.new)


def compare(variables: Mapping[str, Variable], given: Measurement, history: Sequence[Measurement]) -> Comparison:
    results = _sorted(given.outputs, [version.outputs for version in history], lambda _, *pair: is_same_result(*pair))

    def is_same_setting(name: str, shown: float, exact: float) -> bool:
        """On a run that is yet to be done, a rounded setting may be what the machine was really set to."""
        if results.known and name in variables and is_shown_rounded(variables[name], shown, exact):
            return True
        return is_same_number(shown, exact)

    settings = _sorted(given.inputs, [version.inputs for version in history], is_same_setting)
    return Comparison(given, history, settings, results)


def is_shown_rounded(variable: Variable, shown: Value, exact: Value) -> bool:
    if variable.choices or isinstance(shown, str) or isinstance(exact, str):
        return False
    low, high = variable.bounds
    span = min(high - low, abs(exact)) if variable.log else high - low
    return is_rounding(shown, exact) and abs(shown - exact) <= NEAR * span


def _sorted(given: Mapping[str, Value], versions: Sequence[Mapping[str, Value]], is_same: IsSame) -> Cells:
    def agrees(name: str, version: Mapping[str, Value]) -> bool:
        shown, exact = given[name], version[name]
        if shown == exact or isinstance(shown, str) or isinstance(exact, str):
            return shown == exact
        return is_same(name, shown, exact)

    cells, present = Cells(), versions[-1]
    for name in given:
        if name in present and agrees(name, present):
            cells.same.append(name)
        elif any(name in version and agrees(name, version) for version in versions):
            cells.stale.append(name)
        elif name in present:
            cells.changed.append(name)
        else:
            cells.new.append(name)
    return cells
