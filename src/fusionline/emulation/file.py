"""A model's file: plain JSON, so that opening one runs no code."""

import json
from collections.abc import Collection
from dataclasses import fields
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from fusionline.core.errors import InputError
from fusionline.core.files import PathLike, existing_file, write_text
from fusionline.core.outputs import Kind, writing
from fusionline.core.spec import Spec, without_version
from fusionline.emulation.model import Model
from fusionline.search.space import Space, Variable
from fusionline.surrogates.chain import Emulator, Link
from fusionline.surrogates.fitting import MOST_COLUMNS, MOST_ROWS
from fusionline.surrogates.kernels import Kernel
from fusionline.surrogates.posterior import Posterior

FORMAT, FORMAT_VERSION = "fusionline model", 2
LARGEST_FILE_MB = 500


class _SavedLink(Spec):
    output: str
    logarithmic: bool
    features: tuple[str, ...] = Field(min_length=1, max_length=MOST_COLUMNS)
    kernel: Kernel
    length_scales: list[PositiveFloat]
    nugget: PositiveFloat
    mean: float
    variance: PositiveFloat
    mixture: PositiveFloat
    bends: list[float] | None
    inflation: NonNegativeFloat
    extra_variance: NonNegativeFloat
    response: list[float] = Field(min_length=1, max_length=MOST_ROWS)
    inputs: list[list[float]]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.inputs) != len(self.response) or {
            *map(len, [self.length_scales, self.bends or self.length_scales, *self.inputs])
        } != {len(self.features)}:
            raise ValueError("its arrays do not match in size. Run emulate again.")
        return self

    def link(self) -> Link:
        values = {each.name: getattr(self, each.name) for each in fields(Posterior)}
        values |= {name: np.array(value) for name, value in values.items() if isinstance(value, list)}
        return Link(self.output, self.features, Posterior(**values))


class Origin(Spec):
    """Where a model came from, and what was said of it then."""

    source: str = ""  # a table's name, or a study's path from the model's folder
    signature: dict[str, str] = Field(default_factory=dict)  # of a study
    watched: dict[str, str] = Field(default_factory=dict)  # the digests of the files and programs that its runs used
    cautions: tuple[str, ...] = ()


class _SavedModel(Spec):
    variables: dict[str, Variable] = Field(min_length=1)
    targets: tuple[str, ...] = Field(min_length=1)
    units: dict[str, str]
    links: tuple[_SavedLink, ...]
    origin: Origin = Origin()  # version 1 lacks it

    @model_validator(mode="after")
    def _check(self) -> Self:
        known = {column for name in self.variables for column in Space(self.variables).column_names(name)}
        for link in self.links:
            if known.issuperset(link.features):
                known.add(link.output)
        if not known.issuperset([*self.targets, *(link.output for link in self.links)]):
            raise ValueError("its outputs cannot be reached from its variables. Run emulate again.")
        return self


def save_model(model: Model, origin: Origin, path: Path) -> Path:
    links = [
        {"output": link.output, "logarithmic": link.output in model.logarithmic, "features": link.features}
        | {each.name: np.asarray(getattr(link.model, each.name)).tolist() for each in fields(Posterior)}
        for link in model.emulator.links
    ]
    variables = {name: variable.model_dump(exclude_defaults=True) for name, variable in model.space.variables.items()}
    saved = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "variables": variables,
        "targets": model.targets,
        "units": dict(model.units),
        "links": links,
        "origin": origin.model_dump(),
    }
    with writing(path, model_kind(model.targets)):
        return write_text(path, json.dumps(saved, separators=(",", ":"), allow_nan=False))


def model_kind(targets: Collection[str] | None = None) -> Kind:
    """A model replaces another only if it predicts all that the other does."""

    def is_recognised(path: Path) -> bool:
        return (held := targets_in(path)) is not None and (targets is None or held <= set(targets))

    return Kind("a model", (".json",), is_recognised)


def targets_in(path: Path) -> set[str] | None:
    """None unless the file is a model."""
    try:
        return set(load_model(path)[0].targets)
    except InputError:
        return None


def load_model(path: PathLike) -> tuple[Model, Origin]:
    path = existing_file(path)
    try:
        data = json.loads(path.read_bytes()) if path.stat().st_size <= LARGEST_FILE_MB * 1e6 else None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict) or data.pop("format", None) != FORMAT:
        raise InputError(f"{path}: this is not a whole model file. Give the .model.json file that emulate wrote.")
    saved = _SavedModel.checked(without_version(data, FORMAT_VERSION, path), path)
    emulator = Emulator(tuple(link.link() for link in saved.links))
    model = Model(
        Space(saved.variables),
        emulator,
        frozenset(link.output for link in saved.links if link.logarithmic),
        saved.targets,
        saved.units,
    )
    return model, saved.origin
