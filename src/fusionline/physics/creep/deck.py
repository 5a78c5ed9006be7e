"""The creep model as an input deck for CalculiX or Abaqus, in 20-node bricks."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from fusionline.core.arrays import FloatArray, IntArray, spaced_by_size
from fusionline.materials.card import Card
from fusionline.physics.creep.bar import Bar
from fusionline.physics.creep.life import CreepResult, CreepTest, bar_for

LAYER_AT_FACE_MM, LAYER_GROWTH = 0.2, 0.6
STEP_ENDS = (0.02, 0.08, 0.3, 0.7, 1.2)  # of the life
STRESS_ERROR = 0.2  # of the load, in one increment. Abaqus's manual takes CETOL as such an error over the modulus.


def layer_faces_mm(half_depth_mm: float, refinement: float) -> FloatArray:
    """From the mid-plane to the free face, where the layers are thinnest."""
    z = np.linspace(0, half_depth_mm, 200)
    return spaced_by_size(z, (LAYER_AT_FACE_MM + LAYER_GROWTH * (half_depth_mm - z)) / refinement)


def creep_deck(result: CreepResult) -> str:
    """The model behind a result, run a little past its life."""
    bar, test = bar_for(result.outline, result.card, result.test), result.test
    faces_mm = layer_faces_mm(bar.prism.half_depth_mm, test.refinement)
    creep = result.card.creep
    modulus_MPa = creep.haz.law(test.temperature_K, creep.poissons_ratio.value).youngs_modulus_MPa
    times_h = [share * result.life_h for share in STEP_ENDS]
    return deck_text(bar, result.card, test, faces_mm, times_h, STRESS_ERROR * test.stress_MPa / modulus_MPa)


def deck_text(
    bar: Bar, card: Card, test: CreepTest, faces_mm: FloatArray, times_h: Sequence[float], creep_strain_tolerance: float
) -> str:
    """Bricks are numbered from 1 through the section, layer after layer. Stress is printed at `times_h`."""
    mesh = bar.prism.mesh
    numbers, nodes_mm, bricks = _extrude(bar, faces_mm)
    brick_numbers = np.arange(1, len(bricks) + 1).reshape(-1, *mesh.shape)
    is_soft = bar.is_soft.reshape(mesh.shape) == 1
    lines = [
        f"** A quarter of a cross-weld bar: {test.stress_MPa:g} MPa at {test.temperature_K:g} K. Units: mm, N, MPa, h.",
        f"** Material card {card.name!a}. Small strain.",
        "** x is the load axis, from the weld centre line; y runs through the plate; z along the weld.",
        "*NODE, NSET=NALL",
        *(f"{number}, {x:.10g}, {y:.10g}, {z:.10g}" for number, (x, y, z) in enumerate(nodes_mm.tolist(), 1)),
        "*ELEMENT, TYPE=C3D20R, ELSET=EALL",
        *(",\n".join(_rows([number, *brick])) for number, brick in enumerate(bricks.tolist(), 1)),
    ]
    for keyword, members in (
        ("NSET, NSET=CENTRE", numbers[:, mesh.numbers[:, 0]]),
        ("NSET, NSET=MIDPLANE", numbers[0]),
        ("ELSET, ELSET=SOFT", brick_numbers[:, is_soft]),
        ("ELSET, ELSET=BASE", brick_numbers[:, ~is_soft]),
        ("ELSET, ELSET=LOADED", brick_numbers[:, :, -1]),
    ):
        lines += [f"*{keyword}", *_rows(members[members > 0].tolist())]
    for name, zone in (("BASE", card.creep.base), ("SOFT", card.creep.haz)):
        law = zone.law(test.temperature_K, card.creep.poissons_ratio.value)
        lines += [
            f"*MATERIAL, NAME={name}",
            f"*ELASTIC\n{law.youngs_modulus_MPa:.8g}, {law.poissons_ratio:.8g}",
            f"*CREEP\n{law.coefficient:.8e}, {law.exponent:.8g}, 0.",
            f"*SOLID SECTION, ELSET={name}, MATERIAL={name}",
        ]
    lines += ["*BOUNDARY", "CENTRE, 1, 1", "MIDPLANE, 3, 3", f"{numbers[0, mesh.numbers[0, 0]]}, 2, 2"]
    lines += ["*STEP", "*STATIC", "*DLOAD", f"LOADED, P4, {-test.stress_MPa:.8g}", "*END STEP"]
    for start_h, end_h in pairwise([0, *times_h]):
        step_h = end_h - start_h
        lines += [
            "*STEP, INC=1000",
            f"*VISCO, CETOL={creep_strain_tolerance:.2e}",
            f"{step_h:.6e}, {step_h:.6e}, {1e-6 * step_h:.6e}, {step_h:.6e}",
            "*EL PRINT, ELSET=SOFT, FREQUENCY=1000\nS",
            "*NODE FILE, FREQUENCY=1000\nU",
            "*EL FILE, FREQUENCY=1000\nS",
            "*END STEP",
        ]
    return "\n".join(lines) + "\n"


def _extrude(bar: Bar, faces_mm: FloatArray) -> tuple[IntArray, FloatArray, IntArray]:
    """Node numbers as (plane, section node), with 0 for none; the nodes' positions; and the bricks' nodes."""
    mesh = bar.prism.mesh
    planes_mm = np.interp(np.arange(2 * len(faces_mm) - 1) / 2, np.arange(len(faces_mm)), faces_mm)
    exists = np.ones((len(planes_mm), len(mesh.nodes_mm)), dtype=bool)
    exists[1::2, np.unique(mesh.elements[:, 4:])] = False  # a brick's middle plane holds only corners
    numbers = exists * exists.cumsum().reshape(exists.shape)
    plane, node = np.nonzero(exists)
    corners, sides = mesh.elements[:, :4], mesh.elements[:, 4:]
    near, middle, far = numbers[:-1:2], numbers[1::2], numbers[2::2]
    bricks = np.concatenate([near[:, corners], far[:, corners], near[:, sides], far[:, sides], middle[:, corners]], -1)
    return numbers, np.column_stack([mesh.nodes_mm[node], planes_mm[plane]]), bricks.reshape(-1, 20)


def _rows(numbers: Iterable[int]) -> Iterator[str]:
    """A line of a deck takes 16 entries."""
    words = [str(number) for number in numbers]
    return (", ".join(words[start : start + 16]) for start in range(0, len(words), 16))
