"""The fields behind one run of a weld study. The store keeps only numbers, so they are solved again for pictures."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from fusionline.domains.welding.creep_stage import CreepSimulator, WeakerSide
from fusionline.domains.welding.job import Job
from fusionline.domains.welding.weld_stage import WeldSimulator
from fusionline.materials.card import WeldCard
from fusionline.physics.steel.weldability import OutOfRange
from fusionline.physics.weld.hardness import HardnessMap
from fusionline.physics.weld.simulation import Point, simulate_weld
from fusionline.physics.weld.weld import Weld
from fusionline.study.runner import ChainRun
from fusionline.study.study import Study

COOL_TO_C = 400  # far enough to show t8/5 well


@dataclass(frozen=True)
class WeldView:
    job: Job
    weld: Weld
    points_mm: tuple[Point, ...]  # where thermal cycles were recorded
    hardness: HardnessMap | None
    creep: WeakerSide | None
    cards: tuple[WeldCard, ...]


def view_weld(study: Study, chain: ChainRun) -> WeldView | None:
    """None unless the study has a weld stage that ran."""
    job, creep, cards = None, None, []
    for solver, arguments in chain.solved(study):
        if isinstance(solver, WeldSimulator):
            job = Job.read(arguments)
        elif isinstance(solver, CreepSimulator):
            creep = solver.test(arguments)
        else:
            continue
        cards.append(arguments["material"])
    if job is None:
        return None
    as_run = simulate_weld(job.procedure, job.thermal, refinement=job.options.refinement)
    hardness = None
    points_mm = job.options.points_mm or _telling_points(as_run)
    weld = simulate_weld(
        job.procedure, job.thermal, refinement=job.options.refinement, points_mm=points_mm, cool_to_C=COOL_TO_C
    )
    with suppress(OutOfRange):  # the run itself has said why
        hardness = job.hardness(weld)
    return WeldView(job, weld, points_mm, hardness, creep, tuple(cards))


def _telling_points(weld: Weld) -> tuple[Point, ...]:
    """The fusion line, and the middle of the soft zone: at mid-thickness, or on the face of a plain plate."""
    row = -1 if weld.procedure.joint.groove == "none" else len(weld.plate_y_mm) // 2
    y_mm = round(float(weld.plate_y_mm[row]), 2)
    edge_mm = max(weld.fusion_line_mm()[row], float(weld.procedure.joint.wall_mm(y_mm)))
    soft_mm = weld.section.extent_mm(float(np.mean([weld.thermal.ac1_C.value, weld.thermal.ac3_C.value])))[row]
    return (round(edge_mm, 2), y_mm), (round(max(soft_mm, edge_mm + 1), 2), y_mm)
