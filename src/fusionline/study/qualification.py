"""Judge each location of a part: which can be assessed, and by a model trained to cover them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.core.errors import InputError, did_you_mean, warn
from fusionline.emulation.assessment import Assessment, Errors, assess
from fusionline.emulation.model import Model, Runs, train
from fusionline.emulation.validation import Validation, validate
from fusionline.search.hypercube import latin_hypercube
from fusionline.search.space import Space, Variable
from fusionline.study.part import Part
from fusionline.study.part_tables import MOST_FIELDS
from fusionline.study.runner import Runner
from fusionline.study.study import Study
from fusionline.surrogates.marginals import within_tolerance
from fusionline.tables.table import contradicts
from fusionline.tables.unused import require_no_near_miss

ASSESSED = "assessed"
STATUSES = (ASSESSED, *(f"cannot assess: {why}" for why in ("unmelted", "keyhole", "no value", "out of range")))
RUNS_PER_VARIABLE, RUNS_PER_CHECK, FEWEST_RUNS = 20, 5, 40
RANGE_STEPS = 8  # a field's span is rounded out to these, so that like parts share their runs


@dataclass(frozen=True)
class Judgement:
    output: str
    minimum: float
    is_calibrated: bool
    status: "pd.Categorical[Any]"
    fields: dict[str, FloatArray]  # at the assessed locations, like `assessment`
    assessment: Assessment | None = None  # None if no location can be assessed
    grid: Assessment | None = None
    model: Model | None = None
    validation: Validation | None = None
    lowered_by: float = 0  # see `_gain_over_coupons`

    @cached_property
    def assessed(self) -> BoolArray:
        return np.asarray(self.status == ASSESSED)

    @cached_property
    def weakest(self) -> int:
        """Among the assessed locations: the likeliest to fall short, and then the lowest."""
        assert self.assessment
        margin = self.assessment.margin
        return int(np.where(margin <= margin.min() + 1e-9, self.assessment.value, np.inf).argmin())

    @property
    def counts(self) -> dict[str, int]:
        return {str(status): int(count) for status, count in self.status.value_counts().items() if count}


def judged_output(study: Study) -> str:
    output = study.file.qualify.output or (study.file.goal.output if study.file.goal else None)
    outputs = [name for stage in study.stages for name in stage.outputs]
    if output is None:
        raise InputError(f'{study.path}: name the property under [qualify], such as output = "{outputs[-1]}".')
    if output not in outputs:
        raise InputError(f"{study.path}: qualify.output: no stage gives '{output}'. {did_you_mean(output, outputs)}")
    study.require_computable([output], "Give qualify a study that computes the property.")
    return output


def judge(runner: Runner, part: Part | None, centre: Mapping[str, Any], minimum: float, seed: int) -> Judgement:
    """`centre` holds the values about which the tolerances lie."""
    study, output = runner.study, judged_output(runner.study)
    valid = _valid_ranges(study, part, centre) if part else {}
    fields = {name: _field(study, part, name, valid[name]) for name in valid} if part else {}
    if part and not (part.is_scanned or part.mesh):
        _name_unused_columns(study, part, list(fields))
    status = _status(part, fields, valid)
    assessed = np.asarray(status == ASSESSED)
    fields = {name: values[assessed] for name, values in fields.items()}
    is_calibrated = bool(study.calibration and output in study.calibration.outputs)
    if not assessed.any():
        return Judgement(output, minimum, is_calibrated, status, fields)

    covered = {name: _covering(valid[name], values) for name, values in fields.items()}
    boxes, tolerances = {}, {}
    for name, variable in study.file.variables.items():
        if variable.has_tolerance and name not in fields and (tolerance := variable.tolerance_at(centre[name])):
            floor = 0 if variable.bounds[0] >= 0 else -np.inf  # an amount stays an amount
            boxes[name] = Variable(low=max(centre[name] - tolerance, floor), high=centre[name] + tolerance)
            tolerances[name] = within_tolerance(centre[name], tolerance, *boxes[name].bounds)
    if not (covered or boxes):
        raise InputError(f"{study.path}: nothing scatters. Give a variable a tolerance, or give --part.")
    model, validation = _emulated(runner, Space(covered | boxes), centre, output, seed)
    lowered_by = _gain_over_coupons(runner, fields, centre, output) if is_calibrated else 0.0
    grid = assess(model, tolerances, _errors(study, output, centre, is_calibrated), minimum + lowered_by, seed)
    grid = replace(grid, value=grid.value - lowered_by, low=grid.low - lowered_by, high=grid.high - lowered_by)
    unit = np.column_stack([np.empty((assessed.sum(), 0)), *(covered[name].to_unit(fields[name]) for name in fields)])
    return Judgement(output, minimum, is_calibrated, status, fields, grid.at(unit), grid, model, validation, lowered_by)


def _valid_ranges(study: Study, part: Part, centre: Mapping[str, Any]) -> dict[str, Variable]:
    """Of the variables that the part sets: those listed, and any other that it has a column for."""
    variables, listed = study.file.variables, study.file.qualify.fields
    names = [*listed, *(name for name in variables if name not in listed and part.table.find(name))]
    if not 1 <= len(names) <= MOST_FIELDS:
        raise InputError(
            f"{part.table.source}: a part sets one to {MOST_FIELDS} variables, by columns of their names or under "
            f"[qualify.fields]. This sets {', '.join(names) or 'none'}."
        )
    ranges = {}
    for name in names:
        key = f"{study.path}: qualify.fields.{name}"
        if name not in variables or variables[name].choices:
            raise InputError(f"{key}: this is not a variable with a range. {did_you_mean(name, variables)}")
        given = listed[name].model_dump(include={"low", "high"}, exclude_none=True) if name in listed else {}
        ranges[name] = Variable.checked(variables[name].model_dump(include={"low", "high", "log"}) | given, key)
        for bound in ranges[name].bounds:
            try:
                study.checked({**centre, name: bound})
            except InputError as error:
                raise InputError(f"{key}: {error}") from None
    return ranges


def _column_of(study: Study, part: Part, name: str) -> str:
    listed = study.file.qualify.fields.get(name)
    return part.table.column(*(listed.names if listed else ()), name)


def _name_unused_columns(study: Study, part: Part, fields: list[str]) -> None:
    flags = {name: part.flag_column(name) for name in ("melted", "keyhole")}
    used = [*part.axes, *filter(None, flags.values()), *(_column_of(study, part, name) for name in fields)]
    known = [name for name in (*study.file.variables, *flags) if name not in fields and not flags.get(name)]
    require_no_near_miss(part.table, used, known)


def _field(study: Study, part: Part, name: str, valid: Variable) -> FloatArray:
    column = _column_of(study, part, name)
    if contradicts(name, unit := part.table.units.get(column, "")):
        raise InputError(f"{part.table.source}: '{column}' is in {unit}, and the study has {name}. Convert it.")
    values = part.table.numbers(column, allow_gaps=True)
    if valid.log and (values < 0).any() and not (values > 0).any():
        warn(f"{part.table.source}: '{column}' is negative throughout, so its size is used.")
        return -values
    return values


def _status(
    part: Part | None, fields: Mapping[str, FloatArray], valid: Mapping[str, Variable]
) -> "pd.Categorical[Any]":
    codes = np.zeros(1, dtype=int)
    if part:
        lacking = np.any([np.isnan(values) for values in fields.values()], axis=0)
        outside = np.any([np.clip(each, *valid[name].bounds) != each for name, each in fields.items()], axis=0)
        reasons = [~part.flags("melted", True), part.flags("keyhole", False), lacking, outside]
        codes = np.select(reasons, range(1, len(STATUSES)))
    return pd.Categorical.from_codes(codes, pd.Index(STATUSES))


def _covering(valid: Variable, values: FloatArray) -> Variable:
    start, end = RANGE_STEPS * valid.to_unit(np.array([values.min(), values.max()]))
    first = min(np.floor(start), RANGE_STEPS - 1)
    low, high = valid.from_unit(np.array([first, max(np.ceil(end), first + 1)]) / RANGE_STEPS)
    return Variable(low=low, high=high, log=valid.log)


def _emulated(
    runner: Runner, space: Space, centre: Mapping[str, Any], output: str, seed: int
) -> tuple[Model, Validation]:
    count = max(RUNS_PER_VARIABLE * len(space.variables), FEWEST_RUNS)
    sizes = (count, count // RUNS_PER_CHECK)
    points = np.vstack(
        [
            space.from_unit(latin_hypercube(size, len(space.variables), seed=2 * seed + at))
            for at, size in enumerate(sizes)
        ]
    )
    chains = runner.run([{**centre, **space.values(point)} for point in points], runner.study.stages_for([output]))
    if failed := [chain for chain in chains if output not in chain.outputs]:
        raise InputError(
            f"{len(failed)} of {len(chains)} runs within the tolerances and the part's range failed, so no chance can "
            f"be given. The first: {next(iter(failed[0].problems.values()))}"
        )
    runs = Runs(points, {output: np.array([chain.outputs[output] for chain in chains])})
    model = train(space, runs[:count], {output: [*space.variables]}, [output])
    return model, validate(model, runs[:count], runs[count:], output)


def _gain_over_coupons(
    runner: Runner, fields: Mapping[str, FloatArray], centre: Mapping[str, Any], output: str
) -> float:
    """Coupons that did not state a field were calibrated at its nominal value, but may have been made as the part is.

    Then the part's typical location is no better than they were, and what the model adds must come off again.
    """
    calibration = runner.study.calibration
    assert calibration
    unstated = {name: calibration.inputs[name].nominal_value for name in fields if calibration.is_at_nominal(name)}
    typical = {name: float(np.median(fields[name])) for name in unstated}
    chains = runner.run([{**centre, **each} for each in (typical, unstated)], runner.study.stages_for([output]))
    return max(chains[0].outputs[output] - chains[1].outputs[output], 0.0)


def _errors(study: Study, output: str, centre: Mapping[str, Any], is_calibrated: bool) -> Errors:
    def errors(columns: Mapping[str, FloatArray]) -> tuple[FloatArray, FloatArray]:
        if study.calibration and is_calibrated:
            return study.calibration.error(output, {**centre, **columns})
        return np.array([study.file.qualify.model_error or 0.0]), np.zeros(1)

    return errors
