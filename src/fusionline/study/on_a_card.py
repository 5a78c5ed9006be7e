"""What the built-in simulators share: a material card."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar

from fusionline.core.errors import InputError
from fusionline.materials.base import BaseCard
from fusionline.materials.library import load_card
from fusionline.study.solver import Arguments, Unchecked


@dataclass(frozen=True)
class OnACard(Unchecked):
    """A simulator declares its `version`. Raise it with any edit that changes a result, and pin the new results."""

    kind: ClassVar[type[BaseCard]]
    sections: ClassVar[tuple[str, ...] | None] = None  # of the card, that it reads; None for all
    is_quick: ClassVar[bool] = False

    folder: Path
    _cards: dict[str, BaseCard] = field(default_factory=dict, compare=False)

    def prepare(self, arguments: Arguments) -> Arguments:
        name = str(arguments["material"])
        if name not in self._cards:
            try:
                self._cards[name] = load_card(name, self.kind, self.folder)
            except InputError as error:
                raise InputError(f"material: {error}") from None
        return {**arguments, "material": self._cards[name]}

    def decisive(self, arguments: Arguments) -> Arguments:
        if self.sections is None:
            return arguments
        return {**arguments, "material": arguments["material"].model_dump(include=set(self.sections))}
