"""What a study is after: goals, limits and a budget."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, PositiveFloat, model_validator

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.core.spec import Spec

MOST_GOALS = 3


class Limit(Spec):
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.min is None and self.max is None:
            raise ValueError("give min, max or both.")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g}). Swap them.")
        return self

    def allows(self, value: float) -> bool:
        return (self.min is None or value >= self.min) and (self.max is None or value <= self.max)

    def completed_by(self, other: "Limit") -> "Limit":
        """With the other's bounds where it has none, unless they would leave nothing between."""
        low = other.min if self.min is None else self.min
        high = other.max if self.max is None else self.max
        return self if low is not None and high is not None and low > high else Limit(min=low, max=high)

    def margin(self, values: ArrayLike) -> FloatArray:
        """How far inside its nearer bound each value lies; negative outside."""
        low, high = -np.inf if self.min is None else self.min, np.inf if self.max is None else self.max
        return np.asarray(np.minimum(np.subtract(values, low), np.subtract(high, values)))

    def __str__(self) -> str:
        sides = (("at least", self.min), ("at most", self.max))
        return " and ".join(f"{words} {bound:g}" for words, bound in sides if bound is not None)


@dataclass(frozen=True)
class Aim:
    output: str
    sign: int  # 1 to maximise, −1 to minimise, and 0 to hit the target
    target: float = 0

    def merit(self, values: ArrayLike) -> FloatArray:
        """More is better."""
        return np.asarray(np.multiply(self.sign, values) if self.sign else -np.abs(np.subtract(values, self.target)))


class Goal(Spec):
    maximize: str | tuple[str, ...] = ()
    minimize: str | tuple[str, ...] = ()
    target: dict[str, float] = Field(default_factory=dict)
    robust: bool = True  # if any variable has a tolerance
    worst_case: bool | None = None  # limits hold throughout the tolerances, and not only to two standard deviations

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 1 <= len(self.aims) <= MOST_GOALS:
            raise ValueError(f"name one to {MOST_GOALS} outputs under maximize, minimize or target.")
        if len(set(self.outputs)) < len(self.aims):
            raise ValueError("an output is named twice. Remove one.")
        return self

    @cached_property
    def aims(self) -> tuple[Aim, ...]:
        signed = [(1, self.maximize), (-1, self.minimize)]
        return (
            *(Aim(name, sign) for sign, names in signed for name in ([names] if isinstance(names, str) else names)),
            *(Aim(name, 0, value) for name, value in self.target.items()),
        )

    @property
    def outputs(self) -> tuple[str, ...]:
        return tuple(aim.output for aim in self.aims)

    @property
    def output(self) -> str:
        """The first."""
        return self.aims[0].output

    @property
    def is_plain(self) -> bool:
        """One output, to maximise or to minimise."""
        return len(self.aims) == 1 and bool(self.aims[0].sign)


class Budget(Spec):
    initial_runs: int | None = Field(default=None, ge=2, le=1000)
    batch: int | None = Field(default=None, ge=1, le=100)
    max_runs: int = Field(default=150, ge=3, le=2000)  # of the goal's stage
    max_minutes: PositiveFloat | None = None
    patience: int | None = Field(default=None, ge=1)  # runs of that stage with next to no gain


def on_front(merits: FloatArray) -> BoolArray:
    """Which rows no other row beats in every column."""
    if merits.shape[1] == 1:
        return np.asarray(merits[:, 0] == merits.max(initial=-np.inf))
    is_beaten = ((merits[:, None] >= merits).all(axis=2) & (merits[:, None] > merits).any(axis=2)).any(axis=0)
    return np.asarray(~is_beaten)


def compromise(merits: FloatArray) -> int:
    """The row of the front that is nearest to the best of every column, each scaled by the front's span."""
    front = np.flatnonzero(on_front(merits))
    shortfall = (merits[front].max(axis=0) - merits[front]) / (np.ptp(merits[front], axis=0) + 1e-300)
    return int(front[(shortfall**2).sum(axis=1).argmin()])
