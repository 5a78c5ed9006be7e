"""Where a card's figures come from."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from fusionline.core.spec import Spec

Basis = Literal["sourced", "derived", "fitted", "assumed"]


class Cited(Spec):
    """Figures that share one origin."""

    basis: Basis
    source: str = Field(min_length=1)


class Figure(Cited):
    value: float = Field(ge=0)


class PositiveFigure(Cited):
    value: float = Field(gt=0)


@dataclass(frozen=True)
class Citation:
    key: str
    values: str
    basis: Basis
    source: str


def citations(part: object, key: str = "") -> Iterator[Citation]:
    """Every cited group of figures in a card, under its key in the file."""
    if isinstance(part, Cited):
        figures = part.model_dump(exclude={"basis", "source"}, exclude_none=True, exclude_defaults=True)
        values = [_brief(value) if name == "value" else f"{name} {_brief(value)}" for name, value in figures.items()]
        yield Citation(key, "; ".join(values), part.basis, part.source)
    elif isinstance(part, BaseModel):
        for name, child in part:
            yield from citations(child, f"{key}.{name}" if key else name)
    elif isinstance(part, tuple):
        for child in part:
            yield from citations(child, key)


def _brief(value: float | tuple[float, ...]) -> str:
    if not isinstance(value, tuple):
        return f"{value:g}"
    if len(value) > 4:
        return f"{min(value):g} to {max(value):g} ({len(value)} points)"
    return ", ".join(f"{item:g}" for item in value)
