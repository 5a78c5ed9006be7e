"""`creep`: the life of a measured or drawn HAZ outline."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Literal, get_args

import numpy as np
import pandas as pd

from fusionline.core.errors import InputError
from fusionline.core.files import PathLike, write_text
from fusionline.core.outputs import Kind, holding, require_replaceable, writing
from fusionline.materials.card import DEFAULT_MATERIAL, Card
from fusionline.materials.library import load_card
from fusionline.physics.creep.deck import creep_deck
from fusionline.physics.creep.life import CreepResult, creep_life
from fusionline.physics.traced import soft_zone_of_macrograph
from fusionline.report.creep import headline, write_creep_report
from fusionline.report.fields import FIELDS, write_creep_fields
from fusionline.report.page import REPORT
from fusionline.tables.cells import Mark
from fusionline.tables.reader import open_table
from fusionline.workflows.outline_table import read_outline

Traced = Literal["soft-zone", "macrograph"]
MOST_TESTS = 100
CURVE_POINTS = 4
DECK = Kind("a deck", (".inp",), holding(b"** A quarter of a cross-weld bar", b"*EL PRINT, ELSET=SOFT"))


@dataclass(frozen=True)
class JointCreep:
    summary: str
    tests: list[CreepResult]  # each stress at the first temperature, then at the next
    report: Path
    deck: Path | None  # these two are of the first test
    vtu: Path | None

    @property
    def life_h(self) -> float:
        return self.tests[0].life_h


def creep(
    outline: PathLike | pd.DataFrame,
    *,
    traced: Traced,
    material: Card | PathLike = DEFAULT_MATERIAL,
    temperature_K: float | Sequence[float] = 873,
    stress_MPa: float | Sequence[float] = 100,
    depth_mm: float = 4,
    interpass_C: float = 200,
    refinement: float = 1,
    report: PathLike | None = None,
    deck: PathLike | None = None,
    vtu: PathLike | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
) -> JointCreep:
    """Test a traced outline at every pair of stress and temperature.

    `traced` is "soft-zone" for the band between Ac1 and Ac3, or "macrograph" for the fusion line and
    the outer edge of the visible HAZ. Only a macrograph needs `interpass_C`.
    """
    if traced not in get_args(Traced):
        raise InputError(
            "say what was traced: --traced soft-zone for the band between Ac1 and Ac3, or --traced macrograph "
            "for the fusion line and the outer edge of the visible HAZ, which is several times wider."
        )
    if not 0 <= interpass_C <= 400:
        raise InputError(f"interpass_C must lie between 0 and 400, not {interpass_C:g}.")
    card, table = load_card(material, Card), open_table(outline, sheet, decimal=decimal)
    temperatures_K, stresses_MPa = ([*dict.fromkeys(np.ravel(each).tolist())] for each in (temperature_K, stress_MPa))
    asked = list(product(temperatures_K, stresses_MPa))
    if not 1 <= len(asked) <= MOST_TESTS:
        raise InputError(f"give 1 to {MOST_TESTS} pairs of stress and temperature, not {len(asked)}.")
    for pair in asked:
        card.require_in_range(*pair)
    report_path = Path(report or f"{Path(table.source).stem}-creep.html")
    for path, kind in ((report_path, REPORT), (deck, DECK), (vtu, FIELDS)):
        if path:
            require_replaceable(Path(path), kind, [table.source])

    band = read_outline(table, is_macrograph=traced == "macrograph")
    visible = band if traced == "macrograph" else None
    soft_zone = soft_zone_of_macrograph(band, card.thermal, interpass_C) if visible else band

    def test(kelvin: float, stress: float) -> CreepResult:
        return creep_life(
            soft_zone, card, temperature_K=kelvin, stress_MPa=stress, depth_mm=depth_mm, refinement=refinement
        )

    tests = [test(*pair) for pair in asked]
    others = [
        test(kelvin, stress)
        for kelvin in temperatures_K
        for stress in np.geomspace(*card.stress_range_MPa(kelvin), CURVE_POINTS)
    ]
    record = {"outline": Path(table.source).name, "traced": traced, "depth_mm": depth_mm, "refinement": refinement}
    return JointCreep(
        headline(tests[0]),
        tests,
        write_creep_report(
            report_path, tests, others, visible, record | ({"interpass_C": interpass_C} if visible else {})
        ),
        _write_deck(tests[0], Path(deck)) if deck else None,
        write_creep_fields(tests[0], Path(vtu)) if vtu else None,
    )


def _write_deck(test: CreepResult, path: Path) -> Path:
    with writing(path, DECK):
        return write_text(path, creep_deck(test))
