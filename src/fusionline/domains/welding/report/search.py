"""The soft zones that a search came across."""

from collections.abc import Sequence

import numpy as np

from fusionline.domains.welding.creep_stage import outlines_of
from fusionline.physics.outline import HazOutline
from fusionline.report.page import Json, Plot, Section
from fusionline.report.search_sections import finished_by_round, trial_hover
from fusionline.report.traces import BLUE, GREY, INK, ORANGE, axis, band, colour_bar, dots, line
from fusionline.search.outcome import SearchResult
from fusionline.search.problem import Trial
from fusionline.study.runner import Runner

MOST_SHAPES = 30
WIDTH, LENGTH = "soft_zone_max_width_mm", "soft_zone_length_mm"


def shapes_section(runner: Runner, search: SearchResult) -> Section:
    finished = [trial for group in finished_by_round(search) for trial in group]
    chains = runner.run([runner.study.space.values(trial.point) for trial in finished])
    outlines = [
        (trial, outlines_of(chain.artefacts["soft_zone"])[1])
        for trial, chain in zip(finished, chains, strict=True)
        if "soft_zone" in chain.artefacts
    ]
    return Section("The soft zone's shape", [_shapes(search, outlines), _width_against_length(search)])


def _shapes(search: SearchResult, outlines: Sequence[tuple[Trial, HazOutline]]) -> Plot:
    output = search.trials.problem.goal.output
    ranked = sorted(outlines, key=lambda pair: pair[0].outputs[output])
    slant = max(np.ptp(outline.outer_mm) / outline.thickness_mm for _, outline in ranked)
    count = min(MOST_SHAPES, round(MOST_SHAPES / (4 * slant + 0.5)) + 2)  # slanting ones take more room
    shown = [ranked[at] for at in np.unique(np.linspace(0, len(ranked) - 1, count).round().astype(int))]
    initial = {trial.point.tobytes() for trial in search.initial if trial.complete}
    traces, centres, left_mm, named = list[Json](), [], 0.0, set[str]()
    for trial, outline in shown:
        name, colour = ("initial design", ORANGE) if trial.point.tobytes() in initial else ("proposed", BLUE)
        if not search.trials.is_sound(trial):
            name, colour = "breaks a limit", GREY
        shift_mm, span_mm = left_mm - outline.inner_mm.min(), outline.outer_mm.max() - outline.inner_mm.min()
        traces.append(
            band(
                outline.inner_mm + shift_mm,
                outline.outer_mm + shift_mm,
                outline.y_mm,
                "" if name in named else name,
                colour,
            )
        )
        named.add(name)
        centres.append(left_mm + span_mm / 2)
        left_mm += span_mm + 0.08 * outline.thickness_mm
    ticks = [
        f"{trial.outputs[output]:.3g}" if abs(trial.outputs[output]) < 100 else f"{trial.outputs[output]:.0f}"
        for trial, _ in shown
    ]
    layout = {
        "xaxis": axis(
            output,
            tickvals=centres,
            ticktext=ticks,
            showgrid=False,
            constrain="domain",
            tickfont={"size": 11},
        ),
        "yaxis": axis("height_mm", scaleanchor="x", constrain="domain", showgrid=False),
    }
    return Plot(
        f"{len(shown)} of the {len(ranked)} soft zones, to scale and sorted by result. The weld lies to the left of "
        "each.",
        traces,
        layout,
        250,
    )


def _width_against_length(search: SearchResult) -> Plot:
    trials, output = search.trials, search.trials.problem.goal.output
    shaped = [trial for trial in trials.all if WIDTH in trial.outputs]
    finished = [trial for group in finished_by_round(search) for trial in group if trials.is_sound(trial)]

    def some(name: str, kept: list[Trial], **marker: object) -> Json:
        return dots(
            [each.outputs[WIDTH] for each in kept],
            [each.outputs[LENGTH] for each in kept],
            name,
            [trial_hover(search, each) for each in kept],
            **marker,
        )

    sound = np.array(
        sorted((trial.outputs[WIDTH], trial.outputs[LENGTH]) for trial in shaped if trials.is_sound(trial))
    )
    front = sound[sound[:, 1] == np.minimum.accumulate(sound[:, 1])]
    traces = [
        some(
            "breaks a limit",
            [trial for trial in shaped if not trials.is_sound(trial)],
            color="#c4ccd5",
            symbol="x-thin-open",
            size=5,
        ),
        some(
            "screened only",
            [trial for trial in shaped if trials.is_sound(trial) and not trial.complete],
            color=GREY,
            size=5,
        ),
        line(front[:, 0], front[:, 1], "Pareto front of sound welds", INK, 1.5, "dash"),
        some(
            "run in full",
            finished,
            color=[trial.outputs[output] for trial in finished],
            colorscale="Viridis",
            size=9,
            colorbar=colour_bar(output),
        ),
    ]
    return Plot(
        "Width against length, for every weld tried.",
        traces,
        {"xaxis": axis(WIDTH), "yaxis": axis(LENGTH)},
        420,
    )
