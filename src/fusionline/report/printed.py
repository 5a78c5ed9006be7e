"""Where a printed steel's strength comes from: contributions, particle sizes and the ageing curve."""

from collections.abc import Mapping

import numpy as np

from fusionline.core.arrays import midpoints
from fusionline.core.words import readable, split_unit
from fusionline.physics.precipitation.solver import Precipitation
from fusionline.report.caveats import print_assumptions
from fusionline.report.illustration import Illustration
from fusionline.report.page import Block, Json, Notice, Plot, Section
from fusionline.report.traces import BLUE, GREEN, GREY, INK, ORANGE, axis, line, log_axis
from fusionline.study.print_view import PrintView

KEY_FIGURES = ("yield_MPa", "eta_radius_nm", "oxide_radius_nm", "grain_size_um")
CONTRIBUTIONS = ("precipitates_MPa", "solid_solution_MPa", "dislocations_MPa", "grain_boundaries_MPa", "friction_MPa")
SIZE_CLASSES = 30
SHORTEST_SHOWN_H = 0.01


def illustrate_print(view: PrintView, outputs: Mapping[str, float]) -> Illustration:
    caveats = [Notice(f"{card.name}: {card.description}") for card in dict.fromkeys(view.cards)]
    return Illustration(KEY_FIGURES, caveats, print_sections(view, outputs), [print_assumptions(view.cards)])


def print_sections(view: PrintView, outputs: Mapping[str, float]) -> list[Section]:
    plots: list[Block] = [_contributions(outputs)] if outputs.keys() >= {*CONTRIBUTIONS} else []
    plots += [_ageing_curve(view)] if view.ageing else []
    sizes = [_sizes(phase, each) for phase, each in view.particles.items() if each.number_m3[-1] > 0]
    return [Section("", plots), *([Section("The particles", sizes)] if sizes else [])]


def _contributions(outputs: Mapping[str, float]) -> Plot:
    names = sorted(CONTRIBUTIONS, key=outputs.__getitem__)
    values = [outputs[name] for name in names]
    bars: Json = {"type": "bar", "orientation": "h", "x": values, "y": [split_unit(name)[0] for name in names]}
    bars |= {"text": np.round(values), "textposition": "outside", "cliponaxis": False, "marker": {"color": BLUE}}
    eta, oxide = (readable(outputs.get(f"{phase}_strengthening_MPa"), 3) for phase in ("eta", "oxide"))
    caption = f"The yield is the sum of these. Alone, η would give {eta} MPa and the oxide {oxide} MPa."
    return Plot(caption, [bars], {"xaxis": axis("contribution_MPa")}, half_width=True)


def _ageing_curve(view: PrintView) -> Plot:
    shown = view.ageing["held_h"] >= SHORTEST_SHOWN_H
    curves = {name: history[shown] for name, history in view.ageing.items()}
    top_MPa = 1.1 * curves.get("yield_MPa", curves["shearing_MPa"]).max()
    styles = {
        "yield_MPa": ("yield", INK, 2.5, "solid"),
        "eta_strengthening_MPa": ("η", BLUE, 2.5, "solid"),
        "shearing_MPa": ("if cut", ORANGE, 1, "dash"),
        "looping_MPa": ("if looped", GREEN, 1, "dash"),
    }
    traces = [line(curves["held_h"], curves[name], *style) for name, style in styles.items() if name in curves]
    if view.held_h >= SHORTEST_SHOWN_H:
        traces.append(line([view.held_h] * 2, [0, top_MPa], "", GREY, 1, "dot", hoverinfo="skip"))
    layout = {"xaxis": log_axis("ageing_time_h", dtick=1), "yaxis": axis("strength_MPa", range=[0, top_MPa])}
    caption = (
        "The ageing curve, from the physics alone. Dislocations cut η or loop round it, whichever is easier. "
        "Dotted: this run."
    )
    return Plot(caption, traces, layout, half_width=True)


def _sizes(phase: str, particles: Precipitation) -> Plot:
    edges_m = np.linspace(0, 1.05 * np.sqrt(particles.cohorts[0].max()), SIZE_CLASSES + 1)
    shares = -100 * np.diff(particles.larger_than(edges_m)) / particles.number_m3[-1]
    caption = (
        f"Sizes of the {phase}: {particles.number_m3[-1]:.2g} particles in a m³, with a mean radius of "
        f"{readable(1e9 * particles.mean_radius_m[-1], 3)} nm, fill {100 * particles.volume_fraction[-1]:.2g} % of it."
    )
    bars = {"type": "bar", "x": 1e9 * midpoints(edges_m), "y": shares, "marker": {"color": BLUE}}
    layout = {"xaxis": axis("radius_nm"), "yaxis": axis("share of the particles (%)"), "bargap": 0.05}
    return Plot(caption, [bars], layout, height_px=300, half_width=True)
