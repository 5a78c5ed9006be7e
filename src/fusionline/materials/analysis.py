"""A steel's chemical analysis, and the part of a card that hardness and preheat read."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Field

from fusionline.core.spec import Spec
from fusionline.materials.provenance import Cited, PositiveFigure


def _content(most_wt_pct: float) -> Any:
    """Above the bound it is not a structural or a creep-resisting steel, or the figure is in ppm."""
    return Field(default=0, ge=0, le=most_wt_pct)


class Analysis(Spec):
    """In wt%."""

    C: Annotated[float, Field(gt=0, le=2)]
    Si: float = _content(4)
    Mn: float = _content(15)
    Cr: float = _content(30)
    Mo: float = _content(8)
    Ni: float = _content(30)
    Cu: float = _content(4)
    V: float = _content(2)
    Nb: float = _content(1)
    B: float = _content(0.02)
    N: float = _content(0.5)
    # A certificate lists these too. No formula reads them.
    P: float = _content(0.2)
    S: float = _content(0.4)
    Al: float = _content(2)
    Ti: float = _content(1)

    @classmethod
    def of(cls, contents: Mapping[str, Any]) -> Self:
        """From keys such as 'Mn' or 'Mn_wt_pct', in any letter case."""
        return cls.checked({key.removesuffix("_wt_pct").capitalize(): value for key, value in contents.items()})

    @property
    def contents(self) -> dict[str, float]:
        return {element: getattr(self, element) for element in Analysis.model_fields}


class CitedAnalysis(Analysis, Cited):
    pass


class Steel(Spec):
    parent_wt_pct: CitedAnalysis
    filler_wt_pct: CitedAnalysis
    parent_hardness_HV: PositiveFigure
