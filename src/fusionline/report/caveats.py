"""What a result of the built-in physics rests on."""

from collections.abc import Iterable

from fusionline.materials.base import BaseCard
from fusionline.materials.provenance import citations
from fusionline.report.page import Block, Bullets, Grid, Notice, Section, Text

NOT_A_DESIGN_LIFE = Notice(
    "These lives rank welds; they are not design lives. Post-weld heat treatment is assumed. "
    "Cracking, toughness and residual stress are not assessed."
)
CREEP_ASSUMPTIONS = (
    "The soft zone is the part of the HAZ that peaked between Ac1 and Ac3. It is several times narrower than "
    "the visible HAZ. All other metal, the weld's too, creeps like the base metal.",
    "The specimen is ground flush, and each side of the weld is tested as if the other mirrored it.",
    "Damage is the time fraction under Huddleston's stress, averaged over the card's averaging_radius_mm.",
)


def card_blocks(card: BaseCard, fold_the_rest: bool = True) -> list[Block]:
    rows = [(each.key, each.values, each.basis, each.source) for each in citations(card)]
    header = ("key", "value", "basis", "source or reason")
    return [
        Text(f"Material card '{card.name}'. {card.description}"),
        Grid("Assumed values", header, [row for row in rows if row[2] == "assumed"]),
        Grid(
            "Sourced, derived and fitted values",
            header,
            [row for row in rows if row[2] != "assumed"],
            folded=fold_the_rest,
        ),
    ]


def rests_on(assumptions: Iterable[str], cards: Iterable[BaseCard]) -> Section:
    blocks = [block for card in dict.fromkeys(cards) for block in card_blocks(card)]
    return Section("What this rests on", [Bullets(list(assumptions)), *blocks])


def print_assumptions(cards: Iterable[BaseCard], more: Iterable[str] = ()) -> Section:
    points = [
        "The material is dense, homogenised and aged. Pores, texture, residual stress and surface are not assessed.",
        "The oxide forms as the melt cools at one rate, and keeps its size afterwards. It alone pins the grains.",
        "η is the only phase that forms in ageing, and its strengthening follows from its mean radius.",
    ]
    return rests_on([*points, *more], cards)
