"""Plots in which each point is a record, which shows when the pointer is on it."""

import numpy as np
import pandas as pd

from fusionline.core.arrays import FloatArray, IntArray, sample_of
from fusionline.core.words import readable
from fusionline.inspection.columns import IDENTIFIER
from fusionline.inspection.records import Inspected
from fusionline.report.page import Json, Plot
from fusionline.report.traces import BLUE, GREY, ORANGE, axis, dots, inert, joined, line, log_axis

MOST_POINTS, MOST_COLUMNS_SHOWN, MOST_WELDS, LONGEST_NAME = 1200, 14, 25, 40


def record_names(done: Inspected, rows: IntArray) -> list[str]:
    """Where each stands in the file, after its identifier if it has one."""
    table, identifiers = done.table, [name for name, why in done.set_aside.items() if why == IDENTIFIER]
    places = [f"{table.row_word}\N{NO-BREAK SPACE}{table.lines[row]}" for row in rows]
    if (column := done.choices.weld or next(iter(identifiers), None)) is None:
        return places
    cells = table.frame[column].to_numpy()[rows]
    return [place if pd.isna(cell) else f"{_cell(cell)}, {place}" for cell, place in zip(cells, places, strict=True)]


def _cell(cell: object) -> str:
    return f"{cell:.10g}" if isinstance(cell, float) else str(cell)[:LONGEST_NAME]


def hovers(done: Inspected, rows: IntArray, first: list[str] | None = None) -> list[str]:
    names = [*dict.fromkeys([*(first or ()), *done.used])][:MOST_COLUMNS_SHOWN]
    texts = []
    for title, score, cells in zip(
        record_names(done, rows),
        done.scores.score[rows],
        done.table.frame[names].iloc[rows].to_numpy(object),
        strict=True,
    ):
        lines = [f"{name[:LONGEST_NAME]}: {readable(cell, 5)}" for name, cell in zip(names, cells, strict=True)]
        texts.append("<br>".join(map(inert, [f"{title}, score {readable(score, 3)}", *lines])))
    return texts


def shown_rows(done: Inspected, most: int, among: IntArray | None = None) -> IntArray:
    """All of them, or a sample and the worst of those that need a look."""
    rows = np.arange(len(done.results)) if among is None else among
    if len(rows) <= most:
        return rows
    marked = rows[done.needs_a_look[rows]]
    worst = marked[np.argsort(-done.scores.score[marked])[: most // 4]]
    return np.union1d(worst, rows[sample_of(len(rows), most - len(worst))])


def sampled_note(shown: int, count: int) -> str:
    return f" A sample of {shown:,} of {count:,} is shown, with the worst among them." if shown < count else ""


def _two_kinds(
    done: Inspected,
    rows: IntArray,
    x: FloatArray,
    y: FloatArray,
    marked: np.ndarray,
    name: str,
    size: FloatArray | float = 6,
    first: list[str] | None = None,
) -> list[Json]:
    sizes = np.broadcast_to(size, marked.shape)
    return [
        dots(x[some], y[some], legend, hovers(done, some, first), color=colour, size=sizes[some], opacity=opacity)
        for some, legend, colour, opacity in (
            (rows[~marked[rows]], "usual", BLUE, 0.45),
            (rows[marked[rows]], name, ORANGE, 0.9),
        )
    ]


def scores_in_order(done: Inspected) -> Plot:
    rows, lines = shown_rows(done, MOST_POINTS), np.array(done.table.lines, dtype=float)
    traces = _two_kinds(
        done, rows, lines, done.scores.score, done.needs_a_look, "flagged" + " or rejected" * bool(done.choices.rules)
    )
    caption = "Scores in the table's order. Point at one to see its record." + sampled_note(len(rows), len(lines))
    return Plot(
        caption, traces, {"xaxis": axis(done.table.row_word), "yaxis": log_axis("score", dtick="D2")}, height_px=300
    )


def flaw_type(done: Inspected, name: str) -> Plot:
    """Over its first two columns, with each record drawn as large as its score."""
    kind, rows = done.flaw_types[name], shown_rows(done, MOST_POINTS // 2)
    columns = [*kind.columns][:2]
    values = [done.table.numbers(column, allow_gaps=True, allow_bounds=True) for column in columns]
    if len(columns) == 1:
        columns, values = [done.table.row_word, *columns], [np.array(done.table.lines, dtype=float), *values]
    size = np.clip(4 + 3 * np.log2(np.fmax(kind.scores.score, 1)), 4, 22)
    traces = _two_kinds(done, rows, values[0], values[1], kind.scores.flagged, "flagged", size, [*kind.columns])
    caption = f"{name}: {kind.scores.flagged.sum():,} flagged. A larger point has a higher score."
    return Plot(
        caption + sampled_note(len(rows), len(size)),
        traces,
        {"xaxis": axis(columns[0]), "yaxis": axis(columns[1])},
        half_width=True,
    )


def along_the_welds(done: Inspected) -> Plot:
    """A lane for each weld, the worst first."""
    places, choices = done.places, done.choices
    assert places and choices.position
    found = places.indications
    welds = pd.unique(np.append(places.weld[found["peak_row"]], places.weld))
    lane_of = np.full(len(welds), np.nan)
    lane_of[welds[:MOST_WELDS]] = np.arange(len(welds[:MOST_WELDS]))
    lanes = lane_of[places.weld]
    among = np.flatnonzero(~np.isnan(lanes))
    rows, alone = shown_rows(done, MOST_POINTS, among), len(welds) == 1
    height = done.scores.score if alone else lanes
    bars, ends = [], (np.nanmin(places.position, initial=np.inf), np.nanmax(places.position, initial=-np.inf))
    for start, end, row in found[["start", "end", "peak_row"]][:MOST_POINTS].itertuples(index=False):
        spans = [(start, end)] if start <= end else [(start, ends[1]), (ends[0], end)]
        bars += [np.array([[low, height[row]], [high, height[row]]]) for low, high in spans]
    traces = [line(*joined(bars), "indication", "rgba(217,115,13,0.35)", 14, hoverinfo="skip")]
    traces += _two_kinds(
        done, rows, places.position, height, done.needs_a_look, "in an indication", first=[choices.position]
    )
    layout = {"xaxis": axis(choices.position), "yaxis": log_axis("score", dtick="D2")}
    if not alone:
        first_rows = np.unique(places.weld, return_index=True)[1][welds[:MOST_WELDS]]
        names = [inert(_cell(cell)) for cell in done.table.frame[choices.weld].to_numpy()[first_rows]]
        layout["yaxis"] = axis(
            str(choices.weld), tickvals=np.arange(len(names)), ticktext=names, autorange="reversed", gridcolor=GREY
        )
    caption = (
        f"The worst {MOST_WELDS} of {len(welds):,} welds."
        if len(welds) > MOST_WELDS
        else "Each record at its position."
    )
    return Plot(
        caption + sampled_note(len(rows), len(among)),
        traces,
        layout,
        height_px=max(300, 100 + 20 * min(len(welds), MOST_WELDS)),
    )
