"""A report's building blocks, and the page that holds them."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from plotly.offline import get_plotlyjs

from fusionline.core.files import write_text
from fusionline.core.outputs import Kind, holding, writing
from fusionline.core.words import readable

Json = dict[str, Any]

REPORT = Kind("a report", (".html", ".htm"), holding(b"<dl><dt>fusionline</dt>"))


@dataclass(frozen=True)
class Text:
    text: str


@dataclass(frozen=True)
class Notice:
    """Something that the reader must not miss."""

    text: str


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class KeyFigures:
    figures: Mapping[str, str]  # label and value


@dataclass(frozen=True)
class Grid:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    bold_rows: Sequence[int] = ()
    folded: bool = False
    scrolls: bool = False  # if long, so that what follows stays in sight


@dataclass(frozen=True)
class Plot:
    """Plotly's traces and layout, as plain data."""

    caption: str
    traces: Sequence[Json]
    layout: Json = field(default_factory=dict)
    height_px: int = 380
    half_width: bool = False


Block = Text | Notice | Bullets | KeyFigures | Grid | Plot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    has_own_page: bool = False  # on paper


def write_page(path: Path, title: str, answer: str, sections: Iterable[Section], record: Mapping[str, object]) -> Path:
    """`record` lists what is needed to repeat the result."""
    environment = Environment(
        loader=PackageLoader("fusionline.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "readable": readable,
        "kind": lambda block: type(block).__name__,
        "plot_json": _plot_json,
    }
    record = {"fusionline": version("fusionline"), "written": date.today().isoformat(), **record}
    page = environment.get_template("page.html").render(
        title=title, answer=answer, sections=list(sections), record=record, plotly=Markup(get_plotlyjs())
    )
    with writing(path, REPORT):
        return write_text(path, page)


def _plot_json(plot: Plot) -> Markup:
    text = json.dumps(_plain({"data": plot.traces, "layout": plot.layout}), separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))  # nothing in it can close the script element


def _plain(value: Any) -> Any:
    """Lists for arrays, null for NaN, and only the digits that a plot can show."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else None
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list | tuple) else value
