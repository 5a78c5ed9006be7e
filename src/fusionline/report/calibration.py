"""The report of `calibrate`."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fusionline.core.words import label, readable, split_unit, with_unit
from fusionline.report.page import Block, Bullets, Grid, KeyFigures, Notice, Plot, Section, Text, write_page
from fusionline.report.study_record import settings_grid
from fusionline.report.traces import BLUE, GREY, ORANGE, axis, band, diagonal, dots, hover, line, log_axis
from fusionline.study.calibration.fit import Findings
from fusionline.study.calibration.saved import NOTABLE_BIAS
from fusionline.study.study import Study
from fusionline.surrogates.fitting import NORMAL_95

EDGE, PRESSING = 0.05, 0.2  # a share of the range, and the share of the posterior in it that presses on the bound
UNTAUGHT = 0.85  # of the range, spanned by the 95 % interval; the prior's spans 0.95
ENTANGLED = 0.9  # a correlation
FEW_DRAWS = 100
WIDE_RATIO = 10  # of the largest measurement to the smallest
BINS = 80

METHOD = (
    "A measurement is the simulator at the true constants, plus a smooth bias over the inputs, plus scatter "
    "(Kennedy and O'Hagan). The sizes of the bias and the scatter are uncertain too, and the intervals allow for that.",
    "A small bias is taken as likelier than a large one, so a constant takes up any offset that it can explain. It "
    "may therefore also absorb a fault of the model, and need not be the physical value.",
    "Along an input that the measurements did not vary, the bias is unknown and is given its usual size.",
    "Later commands run at the constants' medians and add the bias to the measured outputs. Other outputs feel the "
    "constants, and any corrected output that they read.",
    "Each leave-one-out prediction refits the constants and the bias without that setting and its replicates.",
)


def headline(findings: Findings) -> str:
    """Of the output that leans most on its bias; if none does, of the last."""
    output = max(reversed(findings.loo_mae), key=lambda name: max(findings.share_of_bias(name), NOTABLE_BIAS))
    errors, name = findings.loo_mae[output], split_unit(output)[0]
    before, after = (with_unit(output, errors[when]) for when in ("before", "after"))
    if math.isnan(errors["after"]):
        return f"Calibrated at one setting, where the {name} was out by {before}."
    change = "cuts" if errors["after"] < errors["before"] else "does not help: it takes"
    return (
        f"Calibration {change} the leave-one-out error in {name} from {before} to {after}. Without the added bias, "
        f"the solver itself is out by {with_unit(output, findings.solver_mae[output])}."
    )


def cautions(findings: Findings) -> list[str]:
    found = [*_constant_cautions(findings), *_output_cautions(findings)]
    if findings.constants.variables and findings.fit.effective_draws < FEW_DRAWS:
        found.append("The posterior is poorly sampled, so its intervals are rough. Use fewer constants.")
    return found + [
        f"{len(problems)} runs of '{stage}' failed, and the posterior does not know where. The first: {problems[0]}"
        for stage, problems in findings.failures.items()
        if problems
    ]


def _constant_cautions(findings: Findings) -> Iterator[str]:
    for name, unit in zip(findings.constants.variables, findings.fit.draws.T, strict=True):
        if np.ptp(np.quantile(unit, [0.025, 0.975])) > UNTAUGHT:
            yield f"The measurements say little about {name}: its value reflects the range that it was given."
            continue
        for end, near in (("lower", unit < EDGE), ("upper", unit > 1 - EDGE)):
            if near.mean() > PRESSING:
                yield f"{name} presses against its {end} bound. Widen the range, or look for another cause."
    for first, row in findings.correlations.items():
        for second, correlation in row.items():
            if first < second and abs(correlation) > ENTANGLED:
                yield f"The measurements hardly tell {first} from {second} (correlation {correlation:.2f})."


def _output_cautions(findings: Findings) -> Iterator[str]:
    for name, errors in findings.loo_mae.items():
        values, emulator_error = findings.experiment.measured[name].values, findings.fit.emulator_error[name]
        if np.mean(np.abs(values - findings.with_constants[name])) > np.mean(np.abs(values)) / 2:
            yield f"The bias on {name} is over half its size, so the model hardly describes it. Check the table's unit."
        elif findings.share_of_bias(name) > NOTABLE_BIAS:
            yield (
                f"The constants leave {name} out by {with_unit(name, findings.solver_mae[name])}, and only the bias "
                "corrects that. Pictures, and outputs that were not measured, do not get it."
            )
        if math.isnan(errors["after"]):
            yield f"{name} was measured at one setting only, so nothing checks the calibration at any other."
        elif errors["after"] > errors["before"]:
            yield f"{name} is predicted no better than before."
        if emulator_error > findings.fit.biases[name].scatter_sd:
            yield (
                f"{name} is rough in the constants: it was emulated to {with_unit(name, emulator_error)}, which "
                "is more than the scatter and is not in the intervals."
            )
        if 0 < WIDE_RATIO * values.min() < values.max():
            yield f"{name} spans more than a factor of {WIDE_RATIO}, and an added bias suits its small values poorly."


def write_calibration_report(path: Path, study: Study, findings: Findings) -> Path:
    calibration = findings.calibration
    figures = {
        f"{split_unit(name)[0]} (95 %: {readable(each['low'], 3)} to {with_unit(name, each['high'])})": with_unit(
            name, each["median"]
        )
        for name, each in findings.intervals.items()
    }
    figures |= {"rows measured": str(calibration.rows), "distinct settings": str(len(calibration.points))}
    answer: list[Block] = [KeyFigures(figures), *map(Notice, cautions(findings))]
    answer += [_posterior(findings, name) for name in calibration.constants]
    if len(calibration.constants) > 1:
        rows = [(label(name), *np.round([*row.values()], 2)) for name, row in findings.correlations.items()]
        answer.append(Grid("Correlations in the posterior", ("", *map(label, calibration.constants)), rows))
    sections = [
        Section("", [*answer, _errors(findings)]),
        *(Section(label(name), [_parity(findings, name), _bias(findings, name)]) for name in calibration.outputs),
        Section("What this rests on", [Bullets(METHOD), *_held(findings)]),
        Section("The study", [settings_grid(study.calibrated(calibration))]),
    ]
    runs = ", ".join(f"{count} {stage}" for stage, count in findings.runs.items() if count)
    record = {"table": calibration.table, "seed": calibration.seed, "runs": runs}
    return write_page(path, study.title, headline(findings), sections, record)


def _held(findings: Findings) -> list[Block]:
    held = [label(name) for name in findings.experiment.inputs if name not in findings.experiment.given]
    return [Text(f"The table has no column for these, so they were at nominal: {', '.join(held)}.")] if held else []


def _errors(findings: Findings) -> Grid:
    rows = [
        (
            label(name),
            len(findings.before[name]),
            each["before"],
            findings.solver_mae[name],
            each["after"],
            findings.fit.biases[name].scatter_sd,
        )
        for name, each in findings.loo_mae.items()
    ]
    header = (
        "output",
        "measurements",
        "uncalibrated",
        "the solver at its calibrated constants",
        "with the bias, left out of the fit",
        "scatter (standard deviation)",
    )
    return Grid("Mean absolute error", header, rows)


def _posterior(findings: Findings, name: str) -> Plot:
    prior = findings.constants.variables[name]
    density, edges = np.histogram(prior.to_unit(np.array(findings.calibration.posterior[name])), BINS, (0, 1), True)
    along, height = prior.from_unit(edges).repeat(2)[1:-1], density.repeat(2)
    traces = [
        band(0 * height, height, along, "posterior", BLUE, upright=False),
        line(prior.bounds, [1, 1], "prior", ORANGE, dash="dash"),
    ]
    across = log_axis(name, dtick="D2") if prior.log else axis(name)
    layout = {"xaxis": across, "yaxis": axis("density, relative to the prior")}
    caption = f"What the measurements say about {split_unit(name)[0]}."
    return Plot(caption, traces, layout, 320, half_width=len(findings.constants.variables) > 1)


def _hovers(findings: Findings, output: str) -> list[str]:
    experiment = findings.experiment
    points = (experiment.points[at] for at in experiment.measured[output].settings)
    return [hover({name: point[name] for name in experiment.given}) for point in points]


def _parity(findings: Findings, output: str) -> Plot:
    measured, hovers = findings.experiment.measured[output].values, _hovers(findings, output)
    before, after = findings.before[output], findings.fit.left_out[output]
    traces = [
        diagonal(measured, before, after),
        dots(measured, before, "before", hovers, color=ORANGE, symbol="circle-open"),
        dots(measured, after, "after, left out of the fit", hovers, color=BLUE),
    ]
    layout = {"xaxis": axis(f"measured {output}"), "yaxis": axis(f"predicted {output}")}
    return Plot("Predicted against measured.", traces, layout, half_width=True)


def _bias(findings: Findings, output: str) -> Plot:
    measured, bias = findings.experiment.measured[output], findings.fit.biases[output]
    simulated, at = findings.with_constants[output], bias.centres[measured.settings]
    fitted = dots(simulated, bias.mean(at), "bias, with the 95 % interval of the corrected value", color=BLUE)
    fitted["error_y"] = {"type": "data", "array": NORMAL_95 * bias.sd(at), "color": "#b9d3e4", "width": 0}
    left = dots(simulated, measured.values - simulated, "measured − simulated", _hovers(findings, output), color=GREY)
    layout = {"xaxis": axis(f"simulated {output}"), "yaxis": axis(f"bias in {output}", zeroline=True)}
    return Plot("What the calibrated constants leave to the bias.", [fitted, left], layout, half_width=True)
