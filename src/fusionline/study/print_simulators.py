"""Oxide, ageing and strength of a printed maraging steel, as solvers for stages."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import ClassVar

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.core.spec import Spec
from fusionline.materials.maraging import Eta, MaragingCard, Oxide, Strength
from fusionline.materials.provenance import Cited
from fusionline.materials.thermal import ZERO_CELSIUS_K
from fusionline.physics.precipitation.solver import Precipitation
from fusionline.physics.precipitation.steel import Composition, Martensite, Melt, age, cool
from fusionline.physics.strength import Yield, eta_mechanisms_MPa, solid_solution_MPa, yield_strength
from fusionline.study.on_a_card import OnACard
from fusionline.study.solver import Arguments, Run

METALS = tuple(f"{element}_wt_pct" for element in ("Cr", "Ni", "Co", "Mo", "Ti", "Al"))
ROOM_K = 293.15
INSTANT_S = 1e-6  # stands for no ageing


def _constants(section: str, kind: type[Spec]) -> list[str]:
    """A card's single figures are settings too, such as `eta_aluminium_share`, so that they can be calibrated."""
    return [
        f"{section}_{name}"
        for name, each in kind.model_fields.items()
        if isinstance(each.annotation, type)
        and issubclass(each.annotation, Cited)
        and "value" in each.annotation.model_fields
    ]


class _Printed(OnACard):
    kind, is_quick = MaragingCard, True
    section: ClassVar[str]
    options: ClassVar[type[Spec]] = Spec
    artefacts: ClassVar[Mapping[str, Sequence[str]]] = {}

    def check(self, arguments: Arguments) -> None:
        self.card(arguments).with_nominals(arguments)
        self.options.checked({key: arguments[key] for key in self.options.model_fields if key in arguments})

    def card(self, arguments: Arguments) -> MaragingCard:
        """With the figures that the study replaces."""
        card: MaragingCard = arguments["material"]
        section = getattr(card, self.section)
        for name, figure in section:
            if (key := f"{self.section}_{name}") in arguments:
                try:
                    given = figure.checked({"value": arguments[key], "basis": "assumed", "source": "Set by the study"})
                except InputError as error:
                    raise InputError(key + str(error).removeprefix("value")) from None
                section = section.model_copy(update={name: given})
        return card.model_copy(update={self.section: section})


def _composition(values: Mapping[str, float], names: Sequence[str]) -> Composition:
    return Composition({name.removesuffix("_wt_pct"): values[name] for name in names})


class OxideSimulator(_Printed):
    version = "oxide 1"
    section = "oxide"
    accepts = ("material", *METALS, "O_wt_pct", "cooling_rate_K_s", *_constants("oxide", Oxide))
    requires = ("material",)
    outputs = ("oxide_radius_nm", "oxide_fraction", "oxide_number_m3", "matrix_Al_wt_pct")

    def solve(self, arguments: Arguments) -> tuple[Melt, Precipitation]:
        card = self.card(arguments)
        values = card.with_nominals(arguments)
        melt = Melt(card.oxide, _composition(values, (*METALS, "O_wt_pct")))
        return melt, cool(melt, card, values["cooling_rate_K_s"])

    def __call__(self, arguments: Arguments) -> Run:
        melt, oxide = self.solve(arguments)
        aluminium = melt.dissolved_wt_pct("Al", oxide.phase)
        histories = (1e9 * oxide.mean_radius_m, oxide.volume_fraction, oxide.number_m3, aluminium)
        return Run({name: history[-1] for name, history in zip(self.outputs, histories, strict=True)})


class _AgeingOptions(Spec):
    matrix_Al_wt_pct: NonNegativeFloat | None = None
    heating_rate_K_min: PositiveFloat | None = None  # from room temperature; without it, at once


class AgeingSimulator(_Printed):
    version = "eta 1"
    section, options = "eta", _AgeingOptions
    accepts = (
        "material",
        *METALS,
        "ageing_temperature_C",
        "ageing_time_h",
        *_AgeingOptions.model_fields,
        *_constants("eta", Eta),
    )
    requires = ("material",)
    outputs = ("eta_strengthening_MPa", "solid_solution_MPa", "eta_radius_nm", "eta_fraction", "eta_number_m3")

    def solve(self, arguments: Arguments) -> tuple[Precipitation, dict[str, FloatArray]]:
        """The particles, and the history of each output and mechanism. `held_h` is the time at temperature."""
        card = self.card(arguments)
        values = card.with_nominals(arguments)
        values["Al_wt_pct"] = arguments.get("matrix_Al_wt_pct", values["Al_wt_pct"])
        martensite, furnace_K = (
            Martensite(card.eta, _composition(values, METALS)),
            values["ageing_temperature_C"] + ZERO_CELSIUS_K,
        )
        history = [(0.0, furnace_K), (max(3600 * values["ageing_time_h"], INSTANT_S), furnace_K)]
        if rate_K_min := arguments.get("heating_rate_K_min"):
            history.insert(0, (-60 * (furnace_K - ROOM_K) / rate_K_min, ROOM_K))
        eta = age(martensite, card, *np.array(history).T)
        radius_nm, fraction = 1e9 * eta.mean_radius_m, np.maximum(eta.volume_fraction, 0)
        shearing, looping = eta_mechanisms_MPa(card, radius_nm, fraction)
        solution = solid_solution_MPa(card, lambda element: martensite.dissolved(element, eta.phase))
        outputs = (np.minimum(shearing, looping), solution, radius_nm, fraction, eta.number_m3)
        more = {"held_h": eta.time_s / 3600, "shearing_MPa": shearing, "looping_MPa": looping}
        return eta, dict(zip(self.outputs, outputs, strict=True)) | more

    def __call__(self, arguments: Arguments) -> Run:
        histories = self.solve(arguments)[1]
        return Run({name: histories[name][-1] for name in self.outputs})


class _StrengthOptions(Spec):
    measured_grain_size_um: PositiveFloat | None = None


class StrengthSimulator(_Printed):
    version = "strength 1"
    section, options = "strength", _StrengthOptions
    reads = ("eta_strengthening_MPa", "solid_solution_MPa", "oxide_radius_nm", "oxide_fraction")
    requires = ("material", *reads)
    accepts = (*requires, *_StrengthOptions.model_fields, *_constants("strength", Strength))
    outputs = tuple(each.name for each in fields(Yield))

    def __call__(self, arguments: Arguments) -> Run:
        given = {name: max(arguments[name], 0) for name in self.reads}  # a bias may take a small one below zero
        grain_um = arguments.get("measured_grain_size_um")
        return Run(asdict(yield_strength(self.card(arguments), **given, grain_size_um=grain_um)))

    def along(self, arguments: Arguments, ageing: Mapping[str, FloatArray]) -> FloatArray:
        """The yield at each step of an ageing history."""
        steps = zip(ageing["eta_strengthening_MPa"], ageing["solid_solution_MPa"], strict=True)
        runs = (self({**arguments, "eta_strengthening_MPa": eta, "solid_solution_MPa": rest}) for eta, rest in steps)
        return np.array([run.outputs["yield_MPa"] for run in runs])
