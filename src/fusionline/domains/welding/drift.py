"""A weld run again with less and with more heat in every pass, as a shop will make it."""

from dataclasses import dataclass

from fusionline.study.runner import ChainRun, Runner

DRIFT = 0.1  # of the heat input


@dataclass(frozen=True)
class Drifted:
    case: str
    chain: ChainRun
    breaches: list[str]


def drifted_runs(runner: Runner, chain: ChainRun) -> list[Drifted]:
    """The colder, the given and the hotter. Only the stages with limits run again."""
    study = runner.study
    values = {name: value for stage in study.stages for name, value in stage.settings.items()} | dict(chain.inputs)
    factors = {"heat_input_factor": 1.0} | {
        name: float(value) for name, value in values.items() if name.endswith("heat_input_factor")
    }
    points = [
        {**chain.inputs, **{name: (1 + sign * DRIFT) * factor for name, factor in factors.items()}} for sign in (-1, 1)
    ]
    colder, hotter = runner.run(points, study.stages_for(study.limits), "heat input", remember=False)
    cases = {f"{100 * DRIFT:.0f} % less": colder, "as aimed": chain, f"{100 * DRIFT:.0f} % more": hotter}
    return [
        Drifted(case, each, [*each.broken_limits(study.limits), *each.problems.values()])
        for case, each in cases.items()
    ]


def drift_cautions(drifted: list[Drifted]) -> list[str]:
    """Of a weld that meets its limits as aimed."""
    colder, aimed, hotter = drifted
    return [
        f"With {each.case} heat input it breaks a limit: {'; '.join(each.breaches)}."
        for each in (colder, hotter)
        if each.breaches and not aimed.breaches
    ]
