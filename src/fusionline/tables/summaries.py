"""Rows that sum up other rows. To lose a record is the worse fault, so among the records a label alone is no proof."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fusionline.core.arrays import FloatArray, IntArray
from fusionline.tables.cells import Cell, Cells, Mark, as_strings, as_text, is_text, parse_number

_SURE = r"sub[- ]?totals?|grand totals?|zwischensumme|sous-total|小计|小計"
_SUM = "totals?|sum|summe|gesamt|somme|totale|totaal|suma|soma|summa|razem|celkem|toplam|итого|всего|合计|总计|合計"
_MEAN = (
    "mean|average|avg|mittelwert|durchschnitt|moyenne|media|média|promedio|gemiddelde|średnia|průměr|среднее|平均值?"
)
_SPREAD = r"variance|std?\.? ?dev|standard deviation|standardabweichung|écart[- ]type"
_USUAL = f"{_SUM}|{_MEAN}|{_SPREAD}|median|summary|overall|(?:gesamt)?ergebnis"
_WEAK = r"min|max|minimum|maximum|range|count|sd|std"  # also a welder's name, a level or a unit
LABEL = re.compile(rf"({_SURE}|{_USUAL}|{_WEAK})[.:]?", re.IGNORECASE)
_WITHIN_LABEL = rf"(?i)(?:^|[ (])({_SURE}|{_USUAL}|{_WEAK})(?:$|[ .:,)(])"  # such as 'W1 Total'
_STATISTICS: dict[str, Callable[[FloatArray], Any]] = {
    "sum": np.sum,
    "mean": np.mean,
    "median": np.median,
    "least": np.min,
    "most": np.max,
    "range": np.ptp,
    "count": len,
    "deviation": lambda values: np.std(values, ddof=1),
    "deviation of all": np.std,
    "variance": lambda values: np.var(values, ddof=1),
}
_NAMED = {  # by the words that say which statistic they mean
    _MEAN: ["mean"],
    _SUM: ["sum", "count", "mean"],
    "median": ["median"],
    "min(imum)?": ["least"],
    "max(imum)?": ["most"],
}
_MARKS: tuple[Mark, ...] = (".", ",")
EDGE_ROWS = 100  # that tell which columns hold labels
TRIAL_ROWS = 12  # of those with one label, that tell whether it marks summaries
PRECISE_DIGITS = 5  # agreement to this many is as good as agreement in two columns


class _Proof(NamedTuple):
    statistics: Sequence[str]
    distinct_values: int  # that a column must hold for its agreement to count
    columns: int  # whose agreement counts


_LABELLED = _Proof([*_STATISTICS], distinct_values=2, columns=1)
_UNLABELLED_SUM = _Proof(["sum"], distinct_values=3, columns=1)
_UNLABELLED_MEAN = _Proof(["mean"], distinct_values=4, columns=2)  # a design's centre point is the mean of its levels


def summary_rows(columns: Sequence[Cells]) -> tuple[dict[int, str], dict[int, str]]:
    """With their labels: the rows to leave out, and those that look like summaries but do not add up."""
    body = _Body(columns)
    labelled = body.labelled_rows()
    sure = [row for row, word in labelled.items() if re.fullmatch(_SURE, word)]
    found = {row for row in sure if labelled[row] in body.label(row).lower()}  # and not in a remark
    found |= _at_the_foot(body, labelled)
    found |= _proven(body, labelled, found, _LABELLED)
    unlike = {row: "last" if row == body.count - 1 else "other" for row in body.unlike_rows() if row not in labelled}
    for proof in (_UNLABELLED_SUM, _UNLABELLED_MEAN):
        found |= _proven(body, unlike, found, proof)
    counts = Counter(labelled.values())
    doubted = [row for row, word in labelled.items() if counts[word] <= 2 and row not in found]
    return (
        {row: body.label(row) for row in sorted(found)},
        {row: body.label(row) for row in doubted if re.fullmatch(_USUAL, body.label(row).casefold())},
    )


class _Body:
    def __init__(self, columns: Sequence[Cells]) -> None:
        self.columns = columns
        self.count = len(columns[0])
        self.values = cache(self._values)
        worded = [each for at, each in enumerate(columns) if at == 0 or any(map(is_text, _edges(each)))]
        self.labels = [*map(as_strings, worded)]

    def row(self, row: int) -> list[Cell]:
        return [each[row].as_py() if isinstance(each, pa.ChunkedArray) else each[row] for each in self.columns]

    def label(self, row: int) -> str:
        return next((as_text(cell) for cell in self.row(row) if cell != ""), "")

    def labelled_rows(self) -> dict[int, str]:
        """The word of summary in each. A weak one counts only beside another, or at the very end."""
        words: dict[int, str] = {}
        for labels in reversed(self.labels):
            if pc.any(matches := pc.match_substring_regex(labels, _WITHIN_LABEL)).as_py():
                found = pc.extract_regex(labels.filter(matches), _WITHIN_LABEL.replace("])(", "])(?P<word>", 1))
                rows = np.flatnonzero(matches.to_numpy()).tolist()
                words |= zip(rows, pc.utf8_lower(pc.struct_field(found, "word")).to_pylist(), strict=True)
        weak, counts = set(_WEAK.split("|")), Counter(words.values())
        words = {row: word for row, word in words.items() if 2 * counts[word] <= self.count}  # else it is a category
        return {
            row: word
            for row, word in sorted(words.items())
            if word not in weak
            or {words.get(row - 1), words.get(row + 1)} - {None, word}
            or (row == self.count - 1 and counts[word] == 1)
        }

    def unlike_rows(self) -> list[int]:
        """Those with a word or nothing, where most rows have a number or a name such as W7."""
        rows = np.flatnonzero(~pc.match_substring_regex(self.labels[0], r"\d").to_numpy())
        return rows.tolist() if 3 * len(rows) <= self.count else []

    def _values(self, column: int, mark: Mark) -> FloatArray:
        texts = pc.replace_substring_regex(as_strings(self.columns[column]), rf"[^\deE{mark}+-]", "")
        texts = pc.replace_substring(texts, ",", ".")
        is_number = pc.match_substring_regex(texts, r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$")
        return np.array(pc.cast(pc.if_else(is_number, texts, None), pa.float64()).to_numpy())

    def adds_up(self, row: int, others: IntArray, proof: _Proof, mark: Mark) -> bool:
        """Whether each of the row's numbers is a statistic of the `others`, to the digits that it shows."""
        agreeing = 0
        for column, cell in enumerate(self.row(row)):
            if (number := parse_number(cell)) is None:
                continue
            values = self.values(column, mark)[others]
            if (value := number.value(mark)) is None or len(values := values[~np.isnan(values)]) < 2:
                return False
            decimals = len(f"{value:.10g}".partition(".")[2])
            rounding = min(0.5 * 10.0**-decimals, 0.05 * abs(value)) + 1e-9 * abs(value)
            if not any(abs(_STATISTICS[name](values) - value) <= rounding for name in proof.statistics):
                return False
            if value and len(np.unique(values)) >= proof.distinct_values:
                agreeing += 2 if abs(value) * 10**decimals >= 10 ** (PRECISE_DIGITS - 1) else 1
        return agreeing >= proof.columns


def _edges(cells: Cells) -> set[Cell]:
    if isinstance(cells, pa.ChunkedArray):
        return {*cells[:EDGE_ROWS].to_pylist(), *cells[-EDGE_ROWS:].to_pylist()}
    return {*cells[:EDGE_ROWS], *cells[-EDGE_ROWS:]}


def _at_the_foot(body: _Body, labelled: dict[int, str]) -> set[int]:
    """Below the last record a label is enough, unless records bear it too, or it is a lone Max."""
    counts, foot = Counter(labelled.values()), set()
    for row in range(body.count - 1, 0, -1):
        if row not in labelled or counts[labelled[row]] > 1 or not LABEL.fullmatch(body.label(row)):
            break
        foot.add(row)
    return set() if [labelled[row] for row in foot] == ["max"] else foot


def _proven(body: _Body, candidates: dict[int, str], known: set[int], proof: _Proof) -> set[int]:
    """The candidates that add up, if most with their label do: one 'average' fit-up in many may do so by chance."""
    is_record = np.ones(body.count, dtype=bool)
    is_record[[*candidates, *known]] = False
    records, breaks = np.flatnonzero(is_record), np.flatnonzero(~is_record)

    def blocks(row: int) -> Iterator[IntArray]:
        """The records just above it, those just below, and for a grand total all."""
        above = int(np.searchsorted(records, row))
        if above:
            last_break = int(np.searchsorted(breaks, records[above - 1])) - 1
            yield records[np.searchsorted(records, breaks[last_break]) if last_break >= 0 else 0 : above]
        if above < len(records):
            next_break = int(np.searchsorted(breaks, records[above]))
            yield records[above : np.searchsorted(records, breaks[next_break]) if next_break < len(breaks) else None]
        if above in (0, len(records)):
            yield records

    def adds_up(row: int) -> bool:
        word = candidates[row]
        named = next((names for words, names in _NAMED.items() if re.fullmatch(words, word)), proof.statistics)
        needed = proof._replace(statistics=named)
        return any(body.adds_up(row, block, needed, mark) for block in blocks(row) for mark in _MARKS)

    by_word = defaultdict(list)
    for row, word in candidates.items():
        if row not in known:
            by_word[word].append(row)
    found: set[int] = set()
    for rows in by_word.values():
        if 3 * sum(map(adds_up, rows[:TRIAL_ROWS])) >= 2 * len(rows[:TRIAL_ROWS]):
            found.update(filter(adds_up, rows))
    return found
