"""`material`: list, show and fit material cards."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from fusionline.core.errors import InputError
from fusionline.core.files import PathLike, write_text
from fusionline.materials.base import BaseCard
from fusionline.materials.card import DEFAULT_MATERIAL, Card
from fusionline.materials.card_fit import ZoneFit, fit_card
from fusionline.materials.creep_tests import read_creep_tests
from fusionline.materials.library import built_in_cards, load_card
from fusionline.report.material import fit_cautions, fit_sentences, write_fit_report
from fusionline.tables.cells import Mark
from fusionline.tables.reader import open_table


@dataclass(frozen=True)
class MaterialFit:
    card: Card
    zones: dict[str, ZoneFit]  # "base", "haz" or both
    summary: list[str]
    cautions: list[str]
    path: Path
    report: Path


def material_list() -> list[BaseCard]:
    return list(built_in_cards().values())


def material_show(material: PathLike) -> BaseCard:
    """A built-in card by name, or a card file."""
    return load_card(material, BaseCard)  # type: ignore[type-abstract]


def material_fit(
    table: PathLike | pd.DataFrame,
    *,
    name: str | None = None,
    out: PathLike | None = None,
    like: Card | PathLike = DEFAULT_MATERIAL,
    zone: str | None = None,
    temperature_unit: str | None = None,
    overwrite: bool = False,
    sheet: str | None = None,
    decimal: Mark | None = None,
) -> MaterialFit:
    """Fit a card to creep tests, and write it to `out` with a report beside it. The rest comes from `like`."""
    source = open_table(table, sheet, decimal=decimal)
    origin = Path(source.source)
    path = Path(out or f"{origin.stem}.toml")
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path}: a card's name must end in .toml.")
    card, zones = fit_card(
        read_creep_tests(source, temperature_unit, zone), name or path.stem, load_card(like, Card), origin.name
    )
    text = card.to_toml()
    if path.exists() and not overwrite and path.read_text(encoding="utf-8", errors="replace") != text:
        raise InputError(f"{path} already exists, and may hold your edits. Give --overwrite, or another --out.")
    if path.exists() and "thermal" not in path.read_text(encoding="utf-8", errors="replace"):
        raise InputError(f"{path} is not a card, so it is not replaced. Choose another --out.")
    report = path.with_name(f"{path.stem}-fit.html")
    write_fit_report(report, card, zones, {"tests": origin.name, "card": path.name})
    return MaterialFit(card, zones, fit_sentences(zones), fit_cautions(zones), write_text(path, text), report)
