"""A study's calibration, and its file: plain JSON, so that opening one runs no code."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.files import read_text, write_text
from fusionline.core.spec import Spec, without_version
from fusionline.core.threads import one_blas_thread
from fusionline.search.space import Value, Variable
from fusionline.study.stage import Stage
from fusionline.surrogates.calibration_bias import Bias

FORMAT, FORMAT_VERSION, ENDING = "fusionline calibration", 2, ".calibration.json"
NOTABLE_BIAS = 0.05  # of an output's size

Results = dict[str, list[float | None]]  # by output, then by point


class SavedBias(Spec):
    """`Bias`, as lists."""

    centres: list[list[float]] = Field(min_length=1)
    lengths: list[PositiveFloat] = Field(min_length=1)
    coefficients: list[float]
    variance_form: list[list[float]]
    prior_variance: NonNegativeFloat
    scatter_sd: NonNegativeFloat
    held_inputs: list[int]
    held_values: list[float]
    held_variance: NonNegativeFloat

    @model_validator(mode="after")
    def _check(self) -> Self:
        sizes = {len(self.coefficients), len(self.variance_form), *map(len, self.variance_form)}
        if sizes != {len(self.lengths) * len(self.centres) + 1}:
            raise ValueError("its arrays do not match in size.")
        if len(self.held_inputs) != len(self.held_values) or set(self.held_inputs) - set(range(len(self.centres[0]))):
            raise ValueError("its held inputs do not match its centres.")
        return self

    @classmethod
    def of(cls, bias: Bias) -> Self:
        return cls(**{each.name: np.asarray(getattr(bias, each.name)).tolist() for each in fields(bias)})

    @cached_property
    def bias(self) -> Bias:
        values: dict[str, Any] = {
            name: np.array(value, int if name == "held_inputs" else float) if isinstance(value, list) else value
            for name, value in self.model_dump().items()
        }
        return Bias(**values)


class SavedMeasurements(Spec):
    table: str
    points: list[NonNegativeInt]  # by position among the calibration's
    values: list[float]


class Calibration(Spec):
    table: str  # the name of the measurements' file
    rows: PositiveInt
    seed: int
    constants: dict[str, float]  # posterior medians, which become settings
    posterior: dict[str, list[float]]  # equally likely draws, in random order
    inputs: dict[str, Variable]  # of the bias, with the ranges that scaled them
    points: list[dict[str, Value | bool]] = Field(min_length=1)  # the distinct settings that were measured
    stages: dict[str, str]  # each one's `fingerprint`
    biases: dict[str, SavedBias]  # by output
    simulated: Results = Field(default_factory=dict)  # at the constants, without the bias; version 1 lacks it
    # So that a later calibration of other outputs can fit these again. Version 1 lacks them too.
    measured: dict[str, SavedMeasurements] = Field(default_factory=dict)
    priors: dict[str, Variable] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        counts = set(map(len, self.posterior.values()))
        if self.posterior.keys() != self.constants.keys() or len(counts) > 1 or 0 in counts:
            raise ValueError("posterior must hold as many draws of each constant.")
        width = scaled(self.inputs, {}).shape[1]
        if any(len(centre) != width for saved in self.biases.values() for centre in saved.centres):
            raise ValueError("the biases do not match the inputs.")
        if self.simulated and any(len(self.simulated.get(name, ())) != len(self.points) for name in self.biases):
            raise ValueError("simulated must hold each output at each point.")
        for each in self.measured.values():
            if len(each.points) != len(each.values) or max(each.points, default=0) >= len(self.points):
                raise ValueError("measured does not match the points.")
        return self

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            data = json.loads(read_text(path))
        except (ValueError, RecursionError):
            data = None
        fix = "Calibrate again, or delete it."
        if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
            raise InputError(f"{path}: this is not a calibration that fusionline wrote. {fix}")
        data = without_version(data, FORMAT_VERSION, path)
        try:
            return cls.checked(data, path)
        except InputError as error:
            raise InputError(f"{error} {fix}") from None

    def save(self, path: Path) -> Path:
        data = {"format": FORMAT, "format_version": FORMAT_VERSION, **self.model_dump(exclude_defaults=True)}
        return write_text(path, json.dumps(data, allow_nan=False))

    @property
    def outputs(self) -> tuple[str, ...]:
        """The names that were measured."""
        return tuple(self.biases)

    def is_at_nominal(self, name: str) -> bool:
        """Whether every measurement was, as when the table had no such column."""
        nominal = self.inputs[name].nominal_value if name in self.inputs else None
        return nominal is not None and all(point.get(name, nominal) == nominal for point in self.points)

    def draws(self, count: int) -> list[dict[str, float]]:
        """Of the constants, from their posterior. They repeat once the stored ones run out."""
        return [{name: each[at % len(each)] for name, each in self.posterior.items()} for at in range(count)]

    def bias(self, output: str, columns: Mapping[str, ArrayLike]) -> FloatArray:
        """What is added to the simulator's output, for each row of the columns."""
        return self._bias_of(output).mean(scaled(self.inputs, columns))

    @one_blas_thread()
    def error(self, output: str, columns: Mapping[str, ArrayLike]) -> tuple[FloatArray, FloatArray]:
        """For each row, the standard deviations of simulator plus bias, and of one measurement about that sum."""
        bias = self._bias_of(output)
        model_sd = bias.sd(scaled(self.inputs, columns))
        return model_sd, np.full_like(model_sd, bias.scatter_sd)

    def corrected(self, outputs: Mapping[str, float], inputs: Mapping[str, Any]) -> dict[str, float]:
        """One run's outputs, with the bias added to those that were measured."""
        columns = {name: value for name, value in inputs.items() if name in self.inputs}
        return {
            name: value + float(self.bias(name, columns)[0]) if name in self.biases else value
            for name, value in outputs.items()
        }

    def bias_cautions(self, outputs: Mapping[str, float], inputs: Mapping[str, Any]) -> list[str]:
        """For each of one run's corrected outputs that is far from what its solver gave."""
        biases = self.corrected(dict.fromkeys(self.biases.keys() & outputs.keys(), 0.0), inputs)
        return [
            f"{name} includes a calibrated bias of {biases[name]:+.3g}. The solver itself gives "
            f"{value - biases[name]:.4g}, and the pictures and the outputs that were not measured follow that."
            for name, value in outputs.items()
            if abs(biases.get(name, 0)) > NOTABLE_BIAS * abs(value)
        ]

    def changed_stage(self, stages: Iterable[Stage]) -> str | None:
        """The first calibrated stage that is no longer what it was."""
        now = {stage.name: stage for stage in stages}
        for name, before in self.stages.items():
            try:
                if name not in now or fingerprint(now[name], self.points) != before:
                    return name
            except InputError:  # such as a card that has gone
                return name
        return None

    def _bias_of(self, output: str) -> Bias:
        if output not in self.biases:
            raise InputError(f"'{output}' was not measured. {did_you_mean(output, self.biases)}")
        return self.biases[output].bias


def fingerprint(stage: Stage, points: Sequence[Mapping[str, Any]]) -> str:
    """Covers the solver, settings, cards and wiring. The points are the measured ones, so ranges do not count."""
    settings = [stage.arguments({**point, **stage.settings}) for point in points[:1]]
    keys = [stage.key(arguments) for arguments in (*settings, *map(stage.arguments, points))]
    return hashlib.sha256(json.dumps([sorted(stage.inputs), keys]).encode()).hexdigest()


def scaled(inputs: Mapping[str, Variable], columns: Mapping[str, ArrayLike]) -> FloatArray:
    """Rows as the bias reads them: ranges on 0 to 1, and choices as indicators. A missing input is at nominal."""
    (rows,) = np.broadcast_shapes((1,), *map(np.shape, columns.values()))
    parts = [np.empty((rows, 0))]
    for name, variable in inputs.items():
        values = columns.get(name, variable.nominal_value)
        if variable.choices:
            part = np.asarray(values, dtype=object).reshape(-1, 1) == np.array(variable.choices, dtype=object)
        else:
            numbers = np.asarray(values, dtype=float).reshape(-1, 1)
            part = variable.to_unit(np.maximum(numbers, 1e-100) if variable.log else numbers)
        parts.append(np.broadcast_to(part, (rows, part.shape[1])))
    return np.hstack(parts)
