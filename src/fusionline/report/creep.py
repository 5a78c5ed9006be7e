"""The report of `creep`."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path

import numpy as np

from fusionline.core.words import label, readable, with_unit
from fusionline.physics.creep.life import CreepResult
from fusionline.physics.outline import HazOutline
from fusionline.report.caveats import CREEP_ASSUMPTIONS, NOT_A_DESIGN_LIFE, rests_on
from fusionline.report.damage_plot import damage_section
from fusionline.report.page import Block, Grid, KeyFigures, Notice, Plot, Section, Text, write_page
from fusionline.report.traces import COLOURS, dots, line, log_axis

FROM_A_MACROGRAPH = Notice(
    "The soft zone was estimated from the fusion line and the outer edge of the HAZ, which is taken to be Ac1. "
    "That can move the life by about a quarter, either way."
)

STRESS_TICKS_MPA = (10, 15, 20, 30, 40, 50, 60, 70, 80, 100, 120, 140, 170, 200, 250, 300, 400, 500)


def headline(result: CreepResult) -> str:
    place = "the base metal" if result.fails_in_base_metal else "the soft zone"
    test = result.test
    return (
        f"At {test.stress_MPa:g} MPa and {test.temperature_K:g} K the joint lasts "
        f"{with_unit('life_h', result.life_h)}, and breaks in {place}."
    )


def write_creep_report(
    path: Path,
    asked: Sequence[CreepResult],
    others: Sequence[CreepResult],
    visible: HazOutline | None,
    record: Mapping[str, object],
) -> Path:
    """`others` fill in the joint's curve. `visible` is the traced HAZ, if the soft zone was estimated from it."""
    first = asked[0]
    lives = {"joint": first.life_h, "base metal alone": first.base_life_h, "soft zone alone": first.haz_life_h}
    figures = {name: with_unit("life_h", life_h) for name, life_h in lives.items()}
    figures["weld strength reduction factor"] = readable(first.strength_reduction_factor, 2)
    rows = [result.summary() for result in asked]
    names = [name for name, value in rows[0].items() if value is not None]
    answer: list[Block] = [
        KeyFigures(figures),
        NOT_A_DESIGN_LIFE,
        *([FROM_A_MACROGRAPH] if visible else []),
        _stress_against_life(asked, others),
        Grid("Each test", [*map(label, names)], [[row[name] for name in names] for row in rows]),
        Text(
            "The weld strength reduction factor is the joint's stress over the stress at which the base metal lasts "
            "as long. That stress, and the local stresses in the soft zone, may lie beyond the card's range."
        ),
    ]
    sections = [
        Section("", answer),
        Section("Where it breaks", [damage_section(first, visible)]),
        rests_on(CREEP_ASSUMPTIONS, [first.card]),
    ]
    return write_page(path, "Creep life of a traced joint", headline(first), sections, record)


def _stress_against_life(asked: Sequence[CreepResult], others: Sequence[CreepResult]) -> Plot:
    card, traces = asked[0].card, []
    for temperature_K, colour in zip(dict.fromkeys(result.test.temperature_K for result in asked), cycle(COLOURS)):
        stress_MPa = np.geomspace(*card.stress_range_MPa(temperature_K))
        for name, zone, dash in (("base metal", card.creep.base, "dash"), ("soft zone", card.creep.haz, "dot")):
            traces.append(
                line(
                    zone.rupture.life_h(temperature_K, stress_MPa),
                    stress_MPa,
                    f"{name}, {temperature_K:g} K",
                    colour,
                    1.5,
                    dash,
                )
            )
        joint, marked = (
            np.array(
                sorted(
                    (each.life_h, each.test.stress_MPa) for each in results if each.test.temperature_K == temperature_K
                )
            )
            for results in ([*asked, *others], asked)
        )
        traces += [
            line(joint[:, 0], joint[:, 1], f"joint, {temperature_K:g} K", colour, 3),
            dots(marked[:, 0], marked[:, 1], color=colour, size=11),
        ]
    return Plot(
        "Stress against life, over the card's range. Dots are the tests that you asked for.",
        traces,
        {"xaxis": log_axis("life_h"), "yaxis": log_axis("stress_MPa", tickvals=STRESS_TICKS_MPA)},
        420,
    )
