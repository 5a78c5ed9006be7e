"""The weld, as a solver for a stage."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, ClassVar

import numpy as np

from fusionline.core.errors import InputError
from fusionline.domains.welding import soundness
from fusionline.domains.welding.job import FILLER_KEYS, PARENT_KEYS, Job, Options
from fusionline.domains.welding.pass_table import read_pass_table, with_pass_table
from fusionline.materials.card import WeldCard
from fusionline.physics.outline import ShapeFactors, shape_factors
from fusionline.physics.steel.weldability import OutOfRange, ce, cet, critical_temperatures, pcm
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.schedule import is_pass_key
from fusionline.physics.weld.simulation import simulate_weld
from fusionline.physics.weld.weld import Weld
from fusionline.search.goals import Limit
from fusionline.study.on_a_card import OnACard
from fusionline.study.solver import Arguments, Review, Run

SHAPE_FACTORS = tuple(each.name for each in fields(ShapeFactors))
# In the order in which a message offers them.
USUAL_KEYS = (
    *("thickness_mm", "groove", "groove_angle_deg", "root_gap_mm", "root_face_mm", "beads", "process", "current_A"),
    *("voltage_V", "speed_mm_s", "wire_mm", "wire_feed_m_min", "deposition_kg_h", "preheat_C", "pwht_C", "C_wt_pct"),
)


def _section(job: Job, weld: Weld) -> tuple[float, ...]:
    deposit_mm2 = sum(bead.area_mm2 for bead in job.procedure.planned)
    return (
        weld.fusion_margin_mm,
        soundness.widest_root_mm(job.procedure) - weld.root_width_mm,
        job.process_load,
        len(weld.passes),
        sum(1000 / 60 / bead.arc.speed_mm_s for bead in job.procedure.planned),
        weld.visible_haz_width_mm,
        weld.cap_width_mm,
        weld.root_width_mm,
        weld.penetration_mm,
        weld.reinforcement_mm,
        weld.melted_parent_mm2,
        100 * weld.melted_parent_mm2 / (weld.melted_parent_mm2 + deposit_mm2 or 1),
    )


def _cooling(job: Job, weld: Weld) -> tuple[float, ...]:
    t85_s = [each.cycles.t85_s for each in weld.passes]
    if cold := [number for number, each in enumerate(t85_s, 1) if math.isnan(each)]:
        raise OutOfRange(f"pass {cold[0]} never reaches 800 °C")
    return t85_s[-1], min(t85_s), max(t85_s)


def _hardness(job: Job, weld: Weld) -> tuple[float, ...]:
    found = job.hardness(weld)
    if not (found.is_haz.any() and found.is_weld_metal.any()):
        raise OutOfRange("the arc is too cold to leave weld metal and a HAZ")
    return (
        found.final_HV[found.is_haz].max(),
        found.as_welded_HV[found.is_haz].max(),
        found.final_HV[found.is_weld_metal].max(),
    )


def _preheat(job: Job, weld: Weld) -> tuple[float, ...]:
    needed_C = job.preheats_needed_C()
    return max(needed_C), min(each.start_C - needed for each, needed in zip(weld.passes, needed_C, strict=True))


def _equivalents(job: Job, weld: Weld) -> tuple[float, ...]:
    parent = job.require_parent()
    return ce(parent), cet(parent), pcm(parent)


def _temperatures(job: Job, weld: Weld) -> tuple[float, ...]:
    return job.thermal.ac1_C.value, job.thermal.ac3_C.value, critical_temperatures(job.require_parent()).ms_C


# Each group of outputs is given together, or else is not assessed for one reason.
MEASURES: dict[tuple[str, ...], Callable[[Job, Weld], tuple[float, ...]]] = {
    (
        *("fusion_margin_mm", "burn_through_margin_mm", "process_load", "bead_count", "arc_time_min_m"),
        *("visible_haz_width_mm", "cap_width_mm", "root_width_mm", "penetration_mm", "reinforcement_mm"),
        *("melted_parent_mm2", "dilution_pct"),
    ): _section,
    ("t85_s", "t85_min_s", "t85_max_s"): _cooling,
    ("haz_hardness_HV", "as_welded_haz_hardness_HV", "weld_metal_hardness_HV"): _hardness,
    ("preheat_needed_C", "preheat_margin_C"): _preheat,
    ("CE", "CET", "Pcm"): _equivalents,
    ("Ac1_C", "Ac3_C", "Ms_C"): _temperatures,
}


@dataclass(frozen=True)
class WeldSimulator(OnACard):
    version = "weld 2"
    kind = WeldCard
    sections = ("thermal", "steel")
    accepts = tuple(
        dict.fromkeys(
            [*USUAL_KEYS, "material", "passes", *Options.model_fields, *PARENT_KEYS, *FILLER_KEYS, *Procedure.keys()]
        )
    )
    requires = ("material",)
    outputs = (*(name for names in MEASURES for name in names), *SHAPE_FACTORS)
    artefacts: ClassVar[Mapping[str, Sequence[str]]] = {"soft_zone": SHAPE_FACTORS}
    usual_constants: ClassVar[Mapping[str, tuple[float, float]]] = {
        "arc_efficiency_factor": (0.6, 1.25),
        "source_width_factor": (0.6, 1.8),
        "source_depth_factor": (0.3, 2.5),
    }

    _tables: dict[str, dict[str, Any]] = field(default_factory=dict, compare=False)

    def prepare(self, arguments: Arguments) -> Arguments:
        prepared = dict(super().prepare(arguments))
        if "passes" not in prepared:
            return prepared
        name = str(prepared.pop("passes"))
        if name not in self._tables:
            self._tables[name] = read_pass_table(self.folder / name)
        return with_pass_table(prepared, self._tables[name])

    def check(self, arguments: Arguments) -> None:
        Job.read(arguments)

    def ignored(self, arguments: Arguments) -> Sequence[str]:
        used = Job.read(arguments).procedure.used_keys()
        return [key for key in arguments if is_pass_key(key) and key not in used]

    def default_limits(self, own: Mapping[str, Limit], straying: Collection[str] | None) -> Mapping[str, Limit]:
        return soundness.default_limits(own, straying)

    def review(self, arguments: Arguments, outputs: Mapping[str, float]) -> Review:
        return soundness.review(Job.read(arguments), outputs)

    def __call__(self, arguments: Arguments) -> Run:
        job = Job.read(arguments)
        weld = simulate_weld(job.procedure, job.thermal, refinement=job.options.refinement)
        outputs: dict[str, float] = {}
        not_assessed: dict[str, str] = {}
        for names, measure in MEASURES.items():
            try:
                outputs |= zip(names, measure(job, weld), strict=True)
            except OutOfRange as error:
                not_assessed |= dict.fromkeys(names, str(error))
        try:
            outlines = [weld.soft_zone(side) for side in weld.sides]
        except InputError as error:  # the rest still says why this weld is bad
            return Run(
                outputs,
                not_assessed=not_assessed | dict.fromkeys(["soft_zone", *SHAPE_FACTORS], str(error).rstrip(".")),
            )
        factors = np.max([list(asdict(shape_factors(outline)).values()) for outline in outlines], axis=0)
        right, *left = ({name: column.round(6).tolist() for name, column in asdict(each).items()} for each in outlines)
        soft_zone = right | {"left": left[0]} if left else right
        return Run(
            outputs | dict(zip(SHAPE_FACTORS, factors, strict=True)),
            {"soft_zone": soft_zone},
            not_assessed=not_assessed,
        )
