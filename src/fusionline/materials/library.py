"""Find a card by name or path."""

from functools import cache
from pathlib import Path
from typing import TypeVar

from fusionline.core.errors import InputError, did_you_mean
from fusionline.core.files import PathLike
from fusionline.core.spec import read_toml
from fusionline.materials.base import FORMAT_VERSION, BaseCard
from fusionline.materials.card import Card, WeldCard
from fusionline.materials.maraging import MaragingCard

OTHER_NAMES = dict.fromkeys(("grade22", "p22", "t22"), "2.25cr-1mo") | dict.fromkeys(("p91", "t91"), "grade91")

Kind = TypeVar("Kind", bound=BaseCard)


@cache
def built_in_cards() -> dict[str, BaseCard]:
    cards = [_read(path) for path in sorted(Path(__file__).with_name("cards").glob("*.toml"))]
    return {card.name: card for card in sorted(cards, key=lambda card: card.purpose, reverse=True)}


def load_card(material: BaseCard | PathLike, kind: type[Kind], folder: Path = Path()) -> Kind:
    """A built-in card by name, or a `.toml` file relative to `folder`."""
    suitable = [name for name, card in built_in_cards().items() if isinstance(card, kind)]
    if isinstance(material, BaseCard):
        card: BaseCard | None = material
    elif Path(material).suffix.lower() == ".toml":
        card = _read(folder / material)
    else:
        card = {name.casefold(): each for name, each in built_in_cards().items()}.get(_usual_name(material))
    if card is None:
        raise InputError(
            f"unknown material '{material}'. {did_you_mean(str(material), suitable)} "
            "For your own steel, give the path of its .toml card."
        )
    if not isinstance(card, kind):
        raise InputError(
            f"the card '{card.name}' is for {card.purpose}, not {kind.purpose}. Choose from: {', '.join(suitable)}."
        )
    return card


def _usual_name(material: PathLike) -> str:
    name = str(material).casefold().replace(" ", "")
    return OTHER_NAMES.get(name, name)


def _read(path: Path) -> BaseCard:
    data = read_toml(path, FORMAT_VERSION)
    if data.keys() & {"oxide", "eta"}:
        return MaragingCard.checked(data, path)
    return (Card if "creep" in data else WeldCard).checked(data, path)
