"""A table of records, inspected: scores, flaw types, verdicts, indications and clusters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.arrays import BoolArray, FloatArray, IntArray, row_order
from fusionline.core.errors import InputError
from fusionline.core.progress import Progress
from fusionline.inspection import columns
from fusionline.inspection.baseline import FEWEST_ROWS
from fusionline.inspection.clusters import Clustering, density_clusters, k_means, z_scores
from fusionline.inspection.indications import merge, usual_gap
from fusionline.inspection.limits import INDICATION_LENGTH, REJECT, VERDICTS, Rule, Verdicts
from fusionline.inspection.lof import local_outlier_factor
from fusionline.inspection.outcomes import Check, checked
from fusionline.inspection.scoring import Scores
from fusionline.tables.table import Table, same_unit

MOST_BASELINES, MOST_GROUPS, MOST_VALUES = 2000, 12, 40_000_000
FEWEST_FOR_OWN_BASELINE = 10
WIDE, ROWS_IN_A_WIDE_BLOCK = 10, 50_000  # with more columns than this, a tree no longer finds neighbours quickly
CLOCK_HOURS = 12.0


@dataclass(frozen=True)
class Choices:
    """What the user asked for. Names are those of the table's own columns."""

    only: Sequence[str] = ()
    ignore: Sequence[str] = ()
    by: Sequence[str] = ()
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    position: str | None = None
    weld: str | None = None
    label: str | None = None
    good: Sequence[str] = ()
    gap: float | None = None
    circumference: float | None = None
    false_alarms: float = 0.01
    rules: Sequence[Rule] = ()
    clusters: int | None = None
    neighbours: int = 20
    radius: float = 2
    min_points: int = 5

    @property
    def roles(self) -> dict[str, str]:
        named = {self.position: "the position", self.weld: "the weld's name", self.label: "the known outcome"}
        given = dict.fromkeys(self.ignore, "ignored") | dict.fromkeys(self.by, "what chooses the baseline")
        return given | {name: role for name, role in named.items() if name}


@dataclass(frozen=True)
class FlawType:
    columns: Sequence[str]
    scores: Scores
    lof: FloatArray


@dataclass(frozen=True)
class Places:
    weld: IntArray
    position: FloatArray
    gap: float
    indications: pd.DataFrame


@dataclass(frozen=True)
class Inspected:
    table: Table
    choices: Choices
    used: list[str]
    set_aside: dict[str, str]
    results: pd.DataFrame  # a row for each record
    scores: Scores
    needs_a_look: BoolArray  # flagged, in any flaw type, or rejected
    z_scores: FloatArray
    k_means: Clustering
    density: Clustering
    flaw_types: dict[str, FlawType]
    places: Places | None
    check: Check | None
    notes: list[str]


def inspect_records(table: Table, reference: Table | None, choices: Choices, progress: Progress) -> Inspected:
    count, notes = len(table.frame), list(table.notes)
    used, set_aside = columns.choose(table, choices.only, choices.roles, reference)
    _require_within_limits(table, used, choices, reference)
    known = columns.outcomes(table, choices.label, choices.good) if choices.label else None
    verdicts = Verdicts.blank(count)
    for rule in choices.rules:
        if rule.column != INDICATION_LENGTH:
            verdicts.apply(rule, table)

    progress("scoring", 0, 1)
    scores = _scored(table, reference, used, choices, notes)
    points = z_scores(scores.filled)
    progress("local outlier factors", 0, 1)
    results: dict[str, Any] = {"score": scores.score, "flagged": scores.flagged, "reason": scores.reason}
    results |= {"p_value": scores.p_value} if reference else {}
    results |= {"gaps": _gaps(table, used), "lof": _lof(points, choices.neighbours, notes)}
    progress("clustering", 0, 1)
    by_means, by_density = (
        k_means(points, choices.clusters),
        density_clusters(points, choices.radius, choices.min_points),
    )
    results |= {"cluster": by_means.labels, "density_cluster": by_density.labels}
    needs_a_look, flaw_types = scores.flagged | (verdicts.rank == VERDICTS.index(REJECT)), {}
    for name, members in choices.groups.items():
        own = _scored(table, reference, columns.choose(table, members, choices.roles, reference)[0], choices, [])
        flaw_types[name] = FlawType(members, own, _lof(z_scores(own.filled), choices.neighbours, []))
        results |= {f"score_{name}": own.score, f"flagged_{name}": own.flagged, f"reason_{name}": own.reason}
        results[f"lof_{name}"] = flaw_types[name].lof
        needs_a_look |= own.flagged

    places = None
    if choices.position:
        places, results["indication"] = _placed(table, choices, scores.score, needs_a_look, verdicts)
    results |= verdicts.columns() if choices.rules else {}
    check = checked(*known, scores, results["lof"]) if known else None
    frame = pd.DataFrame(results)
    return Inspected(
        table,
        choices,
        used,
        set_aside,
        frame,
        scores,
        needs_a_look,
        points,
        by_means,
        by_density,
        flaw_types,
        places,
        check,
        [*dict.fromkeys(notes)],
    )


def _require_within_limits(table: Table, used: Sequence[str], choices: Choices, reference: Table | None) -> None:
    judged = reference or table
    if len(judged.frame) < (1 if choices.rules and not reference else FEWEST_ROWS):
        raise InputError(
            f"{judged.source}: it takes {FEWEST_ROWS} rows to tell what is usual, and it has {len(judged.frame)}."
        )
    if len(table.frame) * len(used) > MOST_VALUES or len(choices.groups) > MOST_GROUPS:
        raise InputError(
            f"{table.source}: the limits are {MOST_VALUES:,} values and {MOST_GROUPS} flaw types. Split it."
        )
    if not 0 < choices.false_alarms < 0.5:
        raise InputError(f"--false-alarms is a share between 0 and 0.5, such as 0.01, not {choices.false_alarms:g}.")
    if not choices.position and (
        choices.gap is not None
        or choices.circumference
        or any(rule.column == INDICATION_LENGTH for rule in choices.rules)
    ):
        raise InputError(f"--gap, --circumference and a limit on {INDICATION_LENGTH} need --position.")
    if not ((choices.gap or 0) >= 0 and (choices.circumference is None or choices.circumference > 0)):
        raise InputError("--gap and --circumference must be above 0.")


def _scored(table: Table, reference: Table | None, names: Sequence[str], choices: Choices, notes: list[str]) -> Scores:
    values, measures = columns.numbers(table, names), [columns.measure(table, name) for name in names]
    usual = (
        columns.numbers(reference, [_counterpart(table, reference, name) for name in names]) if reference else values
    )
    rate, scores = choices.false_alarms if reference else None, Scores.empty(values)
    own, theirs, strays = _rows_by(table, choices.by), _rows_by(reference or table, choices.by), []
    if len(own) > MOST_BASELINES:
        raise InputError(
            f"--by gives {len(own):,} baselines, and the limit is {MOST_BASELINES:,}. Choose a column with fewer "
            "values."
        )
    for key, rows in own.items():
        peers = usual[theirs.get(key, [])]
        enough = FEWEST_FOR_OWN_BASELINE if choices.by and not reference else FEWEST_ROWS
        if (~np.isnan(peers).all(axis=1)).sum() >= enough:
            scores.fill(rows, values, peers, measures, rate)
        elif reference or not choices.by:
            scores.reason[rows] = f"not scored: there are under {FEWEST_ROWS} comparable welds"
        else:
            strays.append(rows)
    if strays:
        scores.fill(rows := np.concatenate(strays), values, usual, measures, rate)
        notes.append(
            f"{len(rows):,} records are in groups of under {FEWEST_FOR_OWN_BASELINE}, and are compared with the "
            "whole table"
        )
    return scores


def _counterpart(table: Table, reference: Table, name: str) -> str:
    if (found := reference.find(name)) is None:
        raise InputError(f"{reference.source}: it has no column '{name}'. Add it, or give --ignore.")
    units = table.units.get(name), reference.units.get(found)
    if units[0] and units[1] and not same_unit(units[0], units[1]):
        raise InputError(f"'{name}' is in {units[0]}, and the reference has it in {units[1]}. Convert one.")
    for one, column, other, theirs in ((table, name, reference, found), (reference, found, table, name)):
        if column in one.percent and theirs not in other.percent:
            fractions = other.numbers(theirs, allow_gaps=True, allow_bounds=True)
            one.require_same_scale(column, fractions, other.source, "Show both in per cent")
    return found


def _rows_by(table: Table, by: Sequence[str]) -> dict[Any, Any]:
    if not by:
        return {(): np.arange(len(table.frame))}
    keys = pd.DataFrame({name: columns.texts(table, table.column(name)).fillna("") for name in by})
    return dict(keys.groupby([*by]).indices)


def _gaps(table: Table, used: Sequence[str]) -> Any:
    """The names of each row's empty columns."""
    empty = table.frame[[*used]].isna()
    patterns = empty.groupby([*used], sort=False).ngroup().to_numpy()
    first_rows = np.unique(patterns, return_index=True)[1]
    return np.array([", ".join(empty.columns[row]) for row in empty.to_numpy()[first_rows]], dtype=object)[patterns]


def _lof(points: FloatArray, neighbours: int, notes: list[str]) -> FloatArray:
    blocks = 1 if points.shape[1] <= WIDE else max(len(points) // ROWS_IN_A_WIDE_BLOCK // 2 * 2, 1)
    if blocks == 1:
        return local_outlier_factor(points, neighbours)
    notes.append(
        f"the table is long and wide, so the local outlier factor is worked out within {blocks} random parts of it"
    )
    factors, shuffled = np.empty(len(points)), np.random.default_rng(0).permutation(row_order(points))
    for rows in np.array_split(shuffled, blocks):
        factors[rows] = local_outlier_factor(points[rows], neighbours)
    return factors


def _placed(
    table: Table, choices: Choices, score: FloatArray, marked: BoolArray, verdicts: Verdicts
) -> tuple[Places, Any]:
    """Indications are merged first, and then judged by their length."""
    assert choices.position
    position, is_clock = columns.positions(table, choices.position)
    weld = (
        pd.factorize(columns.texts(table, choices.weld), use_na_sentinel=False)[0]
        if choices.weld
        else np.zeros(len(position), np.intp)
    )
    gap = usual_gap(weld, position) if choices.gap is None else choices.gap
    found, numbers = merge(
        weld, position, score, marked, gap, choices.circumference or (CLOCK_HOURS if is_clock else None)
    )
    lengths = np.where(marked & np.isnan(position), np.nan, np.append(0, found["length"])[numbers])
    for rule in choices.rules:
        if rule.column == INDICATION_LENGTH:
            verdicts.apply(rule, replace(table, frame=table.frame.assign(**{INDICATION_LENGTH: lengths})))
    if choices.weld:
        found.insert(1, "weld", table.frame[choices.weld].to_numpy()[found["peak_row"]])
    if choices.rules:
        worst = pd.Series(verdicts.rank).groupby(numbers).max().reindex(found["indication"])
        found["verdict"] = np.array(VERDICTS)[worst]
    return Places(weld, position, gap, found), pd.Series(numbers, dtype="Int64").mask(numbers == 0)
