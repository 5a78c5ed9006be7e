"""The variables of a study. A point is a row of their values, with a choice stored as its index."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.core.formula import Formula
from fusionline.core.spec import Spec

MOST_VARIABLES = 100
Value = float | int | str


class Variable(Spec):
    """A range (continuous, or cut by `levels`, `step` or `integer`), or a list of `choices`."""

    low: float | None = None
    high: float | None = None
    levels: int | None = Field(default=None, ge=2)
    step: float | None = Field(default=None, gt=0)
    integer: bool = False
    log: bool = False
    choices: tuple[Value, ...] | None = Field(default=None, min_length=2)
    nominal: Value | None = None
    tolerance: float | None = Field(default=None, gt=0)
    tolerance_pct: float | None = Field(default=None, gt=0, lt=100)  # of the value that is aimed at

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.choices:
            if extra := self.model_fields_set - {"choices", "nominal"}:
                raise ValueError(f"choices do not go with {min(extra)}. Remove one of them.")
            if len(set(self.choices)) < len(self.choices):
                raise ValueError("a choice is listed twice. Remove one.")
            if self.nominal is not None and self.nominal not in self.choices:
                raise ValueError(f"nominal ({self.nominal}) is not among the choices. Pick one of them.")
            return self
        if self.low is None or self.high is None:
            raise ValueError("give both low and high, or choices.")
        if self.low >= self.high:
            fix = "Swap them." if self.low > self.high else "Put a fixed value under [stages.settings]."
            raise ValueError(f"low ({self.low:g}) must be below high ({self.high:g}). {fix}")
        if self.tolerance and self.tolerance_pct:
            raise ValueError("give only one of tolerance and tolerance_pct.")
        if self.log and self.low <= 0:
            raise ValueError("a log scale needs low above 0.")
        if sum(map(bool, (self.levels, self.step, self.integer))) > 1:
            raise ValueError("give only one of levels, step and integer.")
        if self.integer and (self.low % 1 or self.high % 1):
            raise ValueError("an integer variable needs whole numbers for low and high.")
        if self.step and self.step > self.high - self.low:
            raise ValueError(f"step ({self.step:g}) is larger than the range. Make it smaller.")
        if self.nominal is not None and (isinstance(self.nominal, str) or not self.low <= self.nominal <= self.high):
            raise ValueError(f"nominal ({self.nominal}) must lie between low and high.")
        return self

    @property
    def bounds(self) -> tuple[float, float]:
        return (0, len(self.choices) - 1) if self.choices else (self.low or 0, self.high or 0)

    @property
    def count(self) -> int | None:
        """How many values it can take, or None if it is continuous."""
        low, high = self.bounds
        if self.step or self.integer or self.choices:
            return math.floor((high - low) / (self.step or 1) + 1e-9) + 1
        return self.levels

    @property
    def has_tolerance(self) -> bool:
        return bool(self.tolerance or self.tolerance_pct)

    def tolerance_at(self, aim: float) -> float:
        return self.tolerance or abs(aim) * (self.tolerance_pct or 0) / 100

    def from_unit(self, unit: FloatArray) -> FloatArray:
        """Values that are uniform (in the logarithm, if `log`) when `unit` is uniform on 0 to 1."""
        (low, high), count = self.bounds, self.count
        if count and (self.levels or not self.log):
            index = np.minimum(np.floor(unit * count), count - 1)
            if not self.levels:
                return low + index * (self.step or 1)
            unit = index / (count - 1)
        values = low * (high / low) ** unit if self.log else low + (high - low) * unit
        if count and not self.levels:
            step = self.step or 1
            values = low + step * np.minimum(np.round((values - low) / step), count - 1)
        return np.clip(values, low, high)

    def to_unit(self, values: FloatArray) -> FloatArray:
        low, high = self.bounds
        return np.log(values / low) / math.log(high / low) if self.log else (values - low) / (high - low)

    def nearest(self, values: FloatArray) -> FloatArray:
        """The nearest that it can take. A continuous one is rounded to a thousandth of its range or finer."""
        (low, high), count = self.bounds, self.count
        values = np.clip(values, low, high)
        if count and self.levels:
            return self.from_unit((np.round(self.to_unit(values) * (count - 1)) + 0.5) / count)
        if count:
            return low + np.minimum(np.round((values - low) / (self.step or 1)), count - 1) * (self.step or 1)
        digit = 10 ** (np.floor(np.log10(np.minimum(values, high - low) if self.log else high - low)) - 3)
        return np.asarray(np.clip(np.round(values / digit) * digit, low, high))

    def all_values(self) -> FloatArray:
        assert self.count
        if self.levels:
            return self.from_unit(np.linspace(0, 1, self.levels))
        return self.bounds[0] + np.arange(self.count) * float(self.step or 1)

    def value(self, stored: float) -> Value:
        if self.choices:
            return self.choices[round(stored)]
        return round(stored) if self.integer else float(f"{stored:.12g}")  # 2.4, not 2.4000000000000004

    @property
    def stored_nominal(self) -> float:
        return self.choices.index(self.nominal_value) if self.choices else float(self.nominal_value)

    def accepted(self, name: str, value: object) -> object:
        """A number, which may lie outside the range, or one of the choices in any letter case."""
        if not self.choices:
            if not (isinstance(value, Real) and math.isfinite(value)):
                raise InputError(f"{name} must be a number, not '{value}'.")
            return value
        exact = [choice for choice in self.choices if choice == value]
        alike = exact or [choice for choice in self.choices if str(choice).casefold() == str(value).casefold()]
        if not alike:
            raise InputError(f"{name} must be one of {self}, not '{value}'.")
        return alike[0]

    def __str__(self) -> str:
        if self.choices:
            return ", ".join(map(str, self.choices))
        parts = {
            f"{self.count} values": self.count,
            "log scale": self.log,
            f"tolerance {self.tolerance}": self.tolerance,
            f"tolerance {self.tolerance_pct} %": self.tolerance_pct,
        }
        return ", ".join(
            [f"{self.low:.6g} to {self.high:.6g}", *(words for words, applies in parts.items() if applies)]
        )

    @property
    def nominal_value(self) -> Value:
        if self.nominal is not None:
            return self.nominal if self.choices else self.value(float(self.nominal))
        return self.choices[0] if self.choices else self.value(self.from_unit(np.array([0.5]))[0])


@dataclass(frozen=True, eq=False)
class Space:
    """`search.region` keeps points within the constraints, or to the candidates."""

    variables: Mapping[str, Variable]
    constraints: tuple[Formula, ...] = ()
    candidates: FloatArray | None = None
    goals: frozenset[str] = frozenset()  # variables that are goals too, whose plain names stand for their own values

    @property
    def is_box(self) -> bool:
        return not self.constraints and self.candidates is None

    @property
    def with_tolerance(self) -> list[int]:
        """The variables that have one, by position."""
        return [at for at, variable in enumerate(self.variables.values()) if variable.has_tolerance]

    def tolerances(self, points: FloatArray) -> FloatArray:
        """Of each variable, at each point."""
        fixed, percent = np.array(
            [(each.tolerance or 0, each.tolerance_pct or 0) for each in self.variables.values()]
        ).T
        return np.asarray(fixed + np.abs(points) * percent / 100)

    def keys(self, points: FloatArray) -> list[bytes]:
        """Equal for points that differ only by rounding."""
        return [row.tobytes() for row in self.to_unit(points).round(9) + 0.0]

    def key(self, point: FloatArray) -> bytes:
        return self.keys(point[None])[0]

    def point(self, values: Mapping[str, Value]) -> FloatArray:
        stored = [
            each.choices.index(values[name]) if each.choices else values[name] for name, each in self.variables.items()
        ]
        return np.array(stored, dtype=float)

    @property
    def shape(self) -> tuple[int, ...] | None:
        """The grid's size along each variable, or None if any is continuous."""
        counts = tuple(variable.count or 0 for variable in self.variables.values())
        return counts if all(counts) else None

    def from_unit(self, unit: FloatArray) -> FloatArray:
        return np.column_stack([each.from_unit(unit[:, at]) for at, each in enumerate(self.variables.values())])

    def to_unit(self, points: FloatArray) -> FloatArray:
        return np.column_stack([each.to_unit(points[:, at]) for at, each in enumerate(self.variables.values())])

    def values(self, point: FloatArray) -> dict[str, Value]:
        return {name: each.value(stored) for (name, each), stored in zip(self.variables.items(), point, strict=True)}

    def column_names(self, name: str) -> list[str]:
        """The columns that a surrogate reads for a variable or an output: one for each choice, else itself."""
        choices = self.variables[name].choices if name in self.variables else None
        return (
            [f"{name} = {choice}" for choice in choices]
            if choices
            else [f"{name}, scaled" if name in self.goals else name]
        )

    def columns(self, points: FloatArray) -> dict[str, FloatArray]:
        """What surrogates read: ranges scaled to 0 to 1, and choices as indicators."""
        columns = {}
        for (name, variable), stored in zip(self.variables.items(), points.T, strict=True):
            for index, column in enumerate(self.column_names(name)):
                columns[column] = (stored == index).astype(float) if variable.choices else variable.to_unit(stored)
        return columns
