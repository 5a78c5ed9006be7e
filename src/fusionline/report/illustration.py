"""What a domain adds to the report of one of its runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from fusionline.report.page import Block, Section


@dataclass(frozen=True)
class Illustration:
    key_outputs: Sequence[str] = ()
    lead: Sequence[Block] = ()  # right under the answer
    sections: Sequence[Section] = ()
    closing: Sequence[Section] = ()  # what the result rests on
    cautions: Sequence[str] = ()
    follows_paper: bool = False  # whether a search of it is the tandem paper's case
