"""The user's acceptance limits, and the verdict that they give. The score plays no part in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.core.errors import InputError, warn
from fusionline.core.files import PathLike
from fusionline.core.formula import ROUNDING, Formula
from fusionline.core.spec import Spec, read_toml
from fusionline.inspection.columns import measure, texts
from fusionline.inspection.percent import in_percent, require_bound_scale, require_condition_scale
from fusionline.tables.reader import open_table
from fusionline.tables.table import Table

FORMAT_VERSION = 1
VERDICTS = ACCEPT, CANNOT_ASSESS, REJECT = "accept", "cannot assess", "reject"  # from best to worst
INDICATION_LENGTH = "indication_length"
MOST_RULES = 200
SENTINELS = (-99, -999, -9999)  # what loggers write for a failed reading


class Rule(Spec):
    """A bound is a number, a percentage, or a formula of other columns. `when` says which records it applies to."""

    column: str
    min: float | str | None = None
    max: float | str | None = None
    allowed: tuple[str | float, ...] = ()
    when: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min is None and self.max is None and not self.allowed:
            raise ValueError("give min, max or allowed.")
        if self.when and not Formula(self.when).is_condition:
            raise ValueError(f"when must be a comparison, such as 'thickness_mm > 3', not '{self.when}'.")
        if any(Formula(_as_formula(bound)).is_condition for bound in (self.min, self.max) if isinstance(bound, str)):
            raise ValueError("min and max are numbers or arithmetic, not comparisons.")
        low, high = (in_percent(bound) if isinstance(bound, str) else bound for bound in (self.min, self.max))
        if low is not None and high is not None and low > high:
            raise ValueError(f"min ({low:g}) is above max ({high:g}). Swap them.")
        return self


def _as_formula(bound: float | str) -> str:
    """Since a cell's 85% is 85, a limit's 40% is 40."""
    percent = in_percent(bound)
    return str(bound if percent is None else percent)


class _Rules(Spec):
    limits: tuple[Rule, ...] = Field(min_length=1, max_length=MOST_RULES)


def read_rules(path: PathLike) -> tuple[Rule, ...]:
    """From a TOML file of `[[limits]]`, or from a table with a row for each."""
    if Path(path).suffix.lower() == ".toml":
        data = read_toml(Path(path), FORMAT_VERSION)
        if isinstance(named := data.get("limits"), dict):  # as a study writes them
            data["limits"] = [
                {"column": name, **rule} if isinstance(rule, dict) else rule for name, rule in named.items()
            ]
        return _Rules.checked(data, path).limits
    table = open_table(path)
    names = {table.column("column"): "column"} | {found: key for key in Rule.model_fields if (found := table.find(key))}
    if unknown := [
        name for name in table.frame.columns if name not in names and name.casefold() not in ("note", "notes")
    ]:
        raise InputError(f"{path}: unknown column '{unknown[0]}'. Use column, min, max, allowed, when and note.")
    frame = table.frame[[*names]].copy()
    for name in frame.columns.intersection([*table.percent]):
        frame[name] = frame[name].map("{:.15g}%".format, na_action="ignore")
    rules = []
    for row, cells in enumerate(frame.rename(columns=names).to_dict("records")):
        given: dict[str, Any] = {str(key): cell for key, cell in cells.items() if pd.notna(cell)}
        allowed = [word.strip() for word in str(given.pop("allowed", "")).split(",") if word.strip()]
        rules.append(Rule.checked(given | {"allowed": allowed}, table.where(row)))
    return _Rules.checked({"limits": rules}, path).limits


@dataclass(frozen=True)
class Verdicts:
    rank: "np.ndarray[tuple[int], np.dtype[np.int8]]"  # into `VERDICTS`
    why: "np.ndarray[tuple[int], np.dtype[np.object_]]"
    is_covered: BoolArray

    @classmethod
    def blank(cls, count: int) -> Self:
        return cls(np.zeros(count, dtype=np.int8), np.full(count, "", dtype=object), np.zeros(count, dtype=bool))

    def add(self, verdict: str, rows: BoolArray, why: Sequence[str] | str) -> None:
        self.rank[rows] = np.maximum(self.rank[rows], VERDICTS.index(verdict))
        self.why[rows] += np.where(self.why[rows] == "", "", ". ").astype(object) + np.array(why, dtype=object)

    def apply(self, rule: Rule, table: Table) -> None:
        column = table.column(rule.column)
        applies, undecided = _evaluated(rule.when or "1 == 1", table)
        if rule.when:
            require_condition_scale(rule.when, table)
        self.add(CANNOT_ASSESS, undecided, f"'{rule.when}' cannot be decided")
        applies = applies.astype(bool) & ~undecided
        self.is_covered[:] |= (applies | undecided) & (column != INDICATION_LENGTH)
        what, is_missing = (
            measure(table, column),
            (table.frame[column].isna() | table.frame[column].isin(SENTINELS)).to_numpy(),
        )
        if rule.when and not (applies | undecided).any():
            warn(f"the limit on {column} applies to no record, since '{rule.when}' never holds.")
        self.add(CANNOT_ASSESS, applies & is_missing, f"{what.name} is missing")
        applies &= ~is_missing
        if rule.allowed:
            allowed = [f"{each:.15g}" if isinstance(each, float) else each.casefold() for each in rule.allowed]
            wrong = applies & ~texts(table, column).isin(allowed).to_numpy()
            if table.frame[column].dtype.kind == "f":  # 0.125 also allows 1/8
                wrong &= ~table.frame[column].map("{:.15g}".format).isin(allowed).to_numpy()
            self.add(REJECT, wrong, [f"{what.name} is {cell}" for cell in table.frame[column][wrong]])
        for bound, sign, word in ((rule.min, -1, "below"), (rule.max, 1, "above")):
            if bound is None:
                continue
            values, (limit, unknown) = (
                table.numbers(column, allow_gaps=True, allow_bounds=True),
                _evaluated(_as_formula(bound), table),
            )
            if limit.dtype != float:
                raise InputError(f"the limit '{bound}' on {column} is not a number.")
            require_bound_scale(bound, limit, table, column)
            self.add(CANNOT_ASSESS, applies & unknown, f"the limit on {what.name} cannot be worked out")
            open_side = _open_side(table, column)
            beyond = applies & ~unknown & (sign * (values - limit) > ROUNDING * np.abs(limit))
            # '<5' passes a maximum of 5, and may or may not pass one of 3.
            is_open = np.where(beyond, open_side == -sign, applies & ~unknown & (open_side == sign))
            self.add(CANNOT_ASSESS, is_open, f"{what.name} is known only as a bound")
            beyond &= ~is_open
            pairs = zip(values[beyond], limit[beyond], strict=True)
            self.add(
                REJECT, beyond, [f"{what.name} {what.say(value)} is {word} {what.say(edge)}" for value, edge in pairs]
            )

    def columns(self) -> Mapping[str, Any]:
        self.add(CANNOT_ASSESS, ~self.is_covered & (self.rank == 0), "no limit applies to it")
        return {"verdict": np.array(VERDICTS, dtype=object)[self.rank], "verdict_reason": self.why}


def _open_side(table: Table, column: str) -> FloatArray:
    """−1 where a value is only an upper bound, and 1 where it is only a lower one."""
    side, censored = np.zeros(len(table.frame)), table.censored.get(column, {})
    side[[*censored]] = [1 if sign == ">" else -1 for sign in censored.values()]
    return side


def _is_compared_with_text(name: str, formula: str) -> bool:
    """As in size == '1/8'."""
    return bool(re.search(rf"""{re.escape(name)}`?\s*[=!≠]=?\s*['"]""", formula, re.IGNORECASE))


def _evaluated(text: str, table: Table) -> tuple[Any, BoolArray]:
    """A formula by row, and the rows where a gap or a bound leaves it unknown."""
    formula, columns, unknown = Formula(text), {}, np.zeros(len(table.frame), dtype=bool)
    table = table.with_spelling(table.column(name) for name in formula.names if _is_compared_with_text(name, text))
    for name in formula.names:
        column = table.column(name)
        is_number = table.holds_numbers(column)
        columns[name] = (
            table.numbers(column, allow_gaps=True, allow_bounds=True)
            if is_number
            else texts(table, column).fillna("").to_numpy(object)
        )
        unknown |= table.frame[column].isna().to_numpy() | (_open_side(table, column) != 0)
    values = np.broadcast_to(formula(columns), unknown.shape)
    return values, unknown | (np.isnan(values) if values.dtype == float else False)
