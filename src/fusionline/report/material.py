"""The report of `material fit`."""

from collections.abc import Mapping
from itertools import cycle
from pathlib import Path

import numpy as np

from fusionline.core.words import readable
from fusionline.materials.card import Card
from fusionline.materials.card_fit import ASSUMED_HAZ_LIFE_RATIO, ZONE_NAMES, ZoneFit
from fusionline.materials.creep import LarsonMiller
from fusionline.report.caveats import card_blocks
from fusionline.report.page import Block, KeyFigures, Notice, Plot, Section, Text, write_page
from fusionline.report.traces import BLUE, COLOURS, GREY, INK, ORANGE, axis, dots, hover, line, log_axis

WIDE_SCATTER_DECADES = 0.45
UNSAFE_RATIO = 1.5
MOST_ISOTHERMS = 6


def fit_sentences(fits: Mapping[str, ZoneFit]) -> list[str]:
    """The first is the headline."""
    sentences = [
        f"The {ZONE_NAMES[zone]}'s curve fits {len(fit.tests)} tests ({(~fit.tests.broken).sum()} unbroken) "
        f"with a scatter of {fit.curve.scatter_decades:.2f} decades in life."
        for zone, fit in fits.items()
    ]
    return sentences + [
        f"{ZONE_NAMES[zone].capitalize().replace('haz', 'HAZ')}: {_extrapolation(fit)}" for zone, fit in fits.items()
    ]


def fit_cautions(fits: Mapping[str, ZoneFit]) -> list[str]:
    cautions = []
    if "haz" not in fits:
        cautions.append(
            f"No HAZ was tested, so the card assumes that it lasts {ASSUMED_HAZ_LIFE_RATIO:g} of the base metal's "
            "life. A joint's life rests on that."
        )
    for zone, fit in fits.items():
        if (fit.curve.scatter_decades or 0) > WIDE_SCATTER_DECADES:
            cautions.append(
                f"The {ZONE_NAMES[zone]}'s tests scatter widely. Are they all of one steel and one heat treatment?"
            )
        if fit.extrapolation and fit.extrapolation.median_ratio > UNSAFE_RATIO:
            cautions.append(
                f"The {ZONE_NAMES[zone]}'s curve overestimates life when extrapolated. Do not widen the card's range."
            )
    return cautions


def _extrapolation(fit: ZoneFit) -> str:
    if not (check := fit.extrapolation):
        return "there are too few tests to check extrapolation."
    return (
        f"fitted without the {check.tests} tests below {check.below_MPa:g} MPa, the curve gives them "
        f"{readable(check.median_ratio, 2)} times "
        f"their measured life (median; at worst {readable(check.worst_ratio, 2)} times), and "
        f"{100 * check.share_above_lower_bound:.0f} % outlast its lower bound."
    )


def write_fit_report(path: Path, card: Card, fits: Mapping[str, ZoneFit], record: Mapping[str, object]) -> Path:
    sections = [Section("", [Notice(caution) for caution in fit_cautions(fits)])]
    for zone, fit in fits.items():
        curve = fit.curve
        figures = {
            "tests (unbroken)": f"{len(fit.tests)} ({(~fit.tests.broken).sum()})",
            "Larson-Miller constant": f"{curve.constant:.1f}",
            "degree in log stress": str(len(curve.coefficients) - 1),
            "lower bound (5 %) on life": f"× {readable(curve.lower_bound_factor, 2)}",
        }
        blocks: list[Block] = [
            KeyFigures(figures),
            _master_curve(fit),
            _isotherms(fit),
            Text(f"Extrapolation: {_extrapolation(fit)}"),
        ]
        sections.append(Section(f"The {ZONE_NAMES[zone]}", blocks))
    sections.append(Section("The card", card_blocks(card, fold_the_rest=False)))
    return write_page(path, f"Material card '{card.name}'", fit_sentences(fits)[0], sections, record)


def _master_curve(fit: ZoneFit) -> Plot:
    tests, constant = fit.tests, fit.curve.constant
    stress_MPa, middle_K = np.geomspace(tests.stress_MPa.min(), tests.stress_MPa.max()), tests.temperature_K.mean()

    def drawn(curve: LarsonMiller, factor: float, name: str, colour: str, dash: str) -> dict[str, object]:
        return line(
            middle_K * (constant + np.log10(factor * curve.life_h(middle_K, stress_MPa))),
            stress_MPa,
            name,
            colour,
            2,
            dash,
        )

    traces = []
    for name, some, marker in (
        ("broken", tests[tests.broken], {"color": GREY, "size": 5}),
        ("unbroken", tests[~tests.broken], {"color": BLUE, "symbol": "triangle-right-open"}),
    ):
        hovers = [
            hover({"temperature_K": each[0], "stress_MPa": each[1], "time_h": each[2]})
            for each in zip(some.temperature_K, some.stress_MPa, some.time_h, strict=True)
        ]
        traces.append(
            dots(some.temperature_K * (constant + np.log10(some.time_h)), some.stress_MPa, name, hovers, **marker)
        )
    traces += [
        drawn(fit.curve, 1, "fit", INK, "solid"),
        drawn(fit.curve, fit.curve.lower_bound_factor or 1, "lower bound", INK, "dot"),
    ]
    if fit.extrapolation:
        traces.append(drawn(fit.extrapolation.curve, 1, "fit without the lowest stresses", ORANGE, "dash"))
    layout = {
        "xaxis": axis(f"T ({constant:.1f} + log t), T in K and t in h", exponentformat="none"),
        "yaxis": log_axis("stress_MPa", dtick="D2"),
    }
    return Plot(f"The master curve. Lines are drawn for {middle_K:.0f} K.", traces, layout, 440, half_width=True)


def _isotherms(fit: ZoneFit) -> Plot:
    temperatures_K, counts = np.unique(fit.tests.temperature_K, return_counts=True)
    traces = []
    for temperature_K, colour in zip(np.sort(temperatures_K[np.argsort(-counts)[:MOST_ISOTHERMS]]), cycle(COLOURS)):
        tests = fit.tests[fit.tests.temperature_K == temperature_K]
        stress_MPa = np.geomspace(tests.stress_MPa.min(), tests.stress_MPa.max())
        traces += [
            dots(
                tests.time_h,
                tests.stress_MPa,
                color=colour,
                size=5,
                opacity=0.6,
                symbol=np.where(tests.broken, "circle", "triangle-right-open"),
            ),
            line(fit.curve.life_h(temperature_K, stress_MPa), stress_MPa, f"{temperature_K:.0f} K", colour),
        ]
    layout = {"xaxis": log_axis("life_h", dtick=1), "yaxis": log_axis("stress_MPa", dtick="D2")}
    return Plot("The same curve at the most tested temperatures.", traces, layout, 440, half_width=True)
