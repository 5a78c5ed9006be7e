"""Emulating a study: design, run, fit each stage, and check on an independent design."""

from collections.abc import Sequence

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.progress import Progress
from fusionline.emulation.findings import Finding, Findings
from fusionline.emulation.from_table import FEWEST_SETTINGS
from fusionline.emulation.model import Features, Runs, train
from fusionline.emulation.sensitivity import sensitivity
from fusionline.emulation.validation import FEWEST_CHECKS, validate
from fusionline.search.designs import spread_over
from fusionline.search.region import sample
from fusionline.search.space import Space
from fusionline.study.execution.watch import watched_files
from fusionline.study.runner import open_runner
from fusionline.study.signature import signature
from fusionline.study.study import Study

__all__ = ["Study", "emulate_study", "signature", "watched_files"]

RUNS_PER_VARIABLE, RUNS_PER_CHECK = 20, 5
CLEARLY_BETTER = 0.7  # a direct model with this share of the chain's error is kept in its place
FEWEST_RUNS, MOST_RUNS = 10, 10_000


def emulate_study(
    study: Study,
    targets: Sequence[str],
    runs: int | None,
    seed: int,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> Findings:
    space, count = study.space, runs or RUNS_PER_VARIABLE * len(study.file.variables)
    if not space.variables:
        raise InputError(f"{study.path}: emulating needs [variables]. Add them.")
    if not FEWEST_RUNS <= count <= MOST_RUNS:
        raise InputError(f"--runs must lie between {FEWEST_RUNS} and {MOST_RUNS:,}, not {count}.")
    targets = _targets(study, targets)
    features = _features(study, targets)
    study.require_computable(targets, "Export the runs with status --out, and emulate that table.")
    design = spread_over(space, count, 2 * seed)
    checks = _unseen(space, design, max(count // RUNS_PER_CHECK, FEWEST_CHECKS), 2 * seed + 1)
    with open_runner(study, workers, progress, scheduler) as runner:
        chains = runner.run([space.values(point) for point in (*design, *checks)], study.stages_for(targets))
        failures = {name: problems for name, problems in runner.failures.items() if problems}
    notes = [
        f"{len(problems)} runs of '{name}' failed, and the model does not know where. The first: {problems[0]}"
        for name, problems in failures.items()
    ]
    if not space.is_box:
        notes.append(
            "The Sobol indices take the variables as independent, which the constraints or candidates are not."
        )
    if study.calibration:
        notes.append(
            f"The runs are calibrated to {study.calibration.table}. The intervals leave out that calibration's own "
            "error."
        )
    every = Runs(
        np.vstack([design, checks]),
        {name: np.array([chain.outputs.get(name, np.nan) for chain in chains]) for name in features},
    )
    training, checking = every[: len(design)], every[len(design) :]
    for name, read in features.items():
        if (
            np.isfinite([training.outputs[each] for each in (name, *read) if each in features]).all(axis=0).sum()
            < FEWEST_SETTINGS
        ):
            raise InputError(f"{study.path}: too few runs gave '{name}' to fit a model. {' '.join(notes)}")

    progress("fitting", 0, 1)
    model, by_output = train(space, training, features, targets), dict[str, Finding]()
    for name in targets:
        progress("checking", len(by_output), len(targets))
        validation, chained, direct = validate(model, training, checking, name), None, None
        if features.keys() & set(features[name]):
            skipping = train(space, training, {name: [*space.variables]}, [name], model.logarithmic)
            chained, direct = validation, validate(skipping, training, checking, name)
            # Judged on the training runs alone, so that the checks stay independent.
            is_last = not any(name in read for read in features.values())
            if is_last and direct.loo_mae < CLEARLY_BETTER * chained.loo_mae:
                model, validation = model.with_link(*skipping.emulator.links), direct
        within = sensitivity(model, name, seed, tolerances=True) if space.with_tolerance else None
        by_output[name] = Finding(validation, sensitivity(model, name, seed), within, chained, direct)
    method = (
        f"Fitted to {len(design)} runs of an optimal Latin hypercube, and checked on {len(checks)} independent ones."
    )
    return Findings(model, by_output, method, tuple(notes))


def _unseen(space: Space, design: FloatArray, count: int, seed: int) -> FloatArray:
    """A second design. In few variables or on a coarse grid it meets the first, and random points then fill it up."""
    pool = np.vstack([spread_over(space, count, seed), sample(space, np.random.default_rng(seed), count + len(design))])
    seen = set(space.keys(design))
    unseen = {key: point for key, point in zip(space.keys(pool), pool, strict=True) if key not in seen}
    return np.array(list(unseen.values())[:count]).reshape(-1, len(space.variables))


def _targets(study: Study, asked: Sequence[str]) -> list[str]:
    """Unless the study lists them: the goal, the limits, and then the other outputs from the last stage back."""
    asked = asked or study.file.emulate.outputs
    outputs = [name for stage in reversed(study.stages) for name in stage.outputs]
    for name in asked:
        if name not in outputs:
            raise InputError(f"{study.path}: no stage gives '{name}'. {did_you_mean(name, outputs)}")
    goal = [name for name in study.file.goal.outputs if name in outputs] if study.file.goal else []
    return [*dict.fromkeys(asked or [*goal, *study.file.limits, *outputs])]


def _features(study: Study, targets: Sequence[str]) -> Features:
    """Of the targets and what lies upstream of them. A stage that reads nothing is constant in any variable."""
    wanted, features = set(targets), {}
    for stage in reversed(study.stages):
        for output in reversed(stage.outputs):
            if output in wanted:
                features[output] = stage.features or (*study.file.variables,)
                wanted.update(stage.features)
    return dict(reversed(features.items()))
