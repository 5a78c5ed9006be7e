"""The plates and the groove between them."""

import math
import re
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, field_validator, model_validator

from fusionline.core.arrays import FloatArray
from fusionline.core.spec import Spec

THICKEST_MM = 60
USUAL_GAP_MM = 4
WIDEST_OPEN_GAP_MM = 6  # assumed: a wider one cannot be bridged without backing
_GROOVES = {"square": "square", "v": "V", "u": "U", "doublev": "double-V", "x": "double-V", "none": "none"}


class Joint(Spec):
    """A symmetric butt joint, or with `groove = "none"` a plain plate."""

    thickness_mm: float = Field(default=8, ge=1, le=THICKEST_MM)
    outside_diameter_mm: float | None = Field(default=None, gt=0)  # of a pipe with a girth weld
    groove: Literal["square", "V", "U", "double-V", "none"] = "square"
    root_gap_mm: float | None = Field(default=None, ge=0, le=20)
    root_face_mm: float = Field(default=0, ge=0)
    groove_angle_deg: float | None = Field(default=None, ge=0, le=90)
    root_radius_mm: float | None = Field(default=None, gt=0, le=15)
    second_side_depth_mm: float | None = Field(default=None, ge=0)
    backing: bool | None = None

    @field_validator("groove", mode="before")
    @classmethod
    def _as_spelt_here(cls, written: object) -> object:
        return _GROOVES.get(re.sub(r"[\s_-]", "", str(written).casefold()), written)

    @model_validator(mode="after")
    def _check(self) -> Self:
        is_bevelled = self.groove in ("V", "U", "double-V")
        kind = "a plate without a groove" if self.groove == "none" else f"a {self.groove} groove"
        for key, is_needed in (("groove_angle_deg", is_bevelled), ("root_radius_mm", self.groove == "U")):
            if is_needed and getattr(self, key) is None:
                raise ValueError(f"{kind} needs {key}. Add it.")
        for key, applies in (
            ("groove_angle_deg", is_bevelled),
            ("root_radius_mm", self.groove == "U"),
            ("root_face_mm", is_bevelled),
            ("root_gap_mm", self.groove != "none"),
            ("second_side_depth_mm", self.groove == "double-V"),
        ):
            if getattr(self, key) and not applies:
                raise ValueError(f"{kind} has no {key}. Remove it, or change groove.")
        if self.root_face_mm >= self.thickness_mm:
            raise ValueError("root_face_mm must be less than thickness_mm.")
        if self.root_mm + self.root_face_mm > self.thickness_mm:
            raise ValueError("second_side_depth_mm and root_face_mm add up to more than thickness_mm.")
        if self.outside_diameter_mm and self.outside_diameter_mm < 2.5 * self.thickness_mm:
            raise ValueError("outside_diameter_mm must be at least 2.5 times thickness_mm. Check both.")
        return self

    @property
    def gap_mm(self) -> float:
        if self.root_gap_mm is not None:
            return self.root_gap_mm
        return 0 if self.groove == "none" else USUAL_GAP_MM

    @property
    def root_mm(self) -> float:
        """The height at which the root face begins."""
        if self.groove != "double-V":
            return 0
        if self.second_side_depth_mm is None:
            return (self.thickness_mm - self.root_face_mm) / 2
        return self.second_side_depth_mm

    def wall_mm(self, y_mm: ArrayLike) -> FloatArray:
        """Distance from the centre line to the groove's wall."""
        above_face = np.asarray(y_mm) - self.root_mm - self.root_face_mm
        below_face = self.root_mm - np.maximum(y_mm, 0)
        height = np.maximum(np.maximum(above_face, below_face), 0)
        bevel = math.radians(self.groove_angle_deg or 0) / 2
        radius = self.root_radius_mm or 0
        on_arc = np.minimum(height, radius * (1 - math.sin(bevel)))
        arc = np.sqrt(on_arc * (2 * radius - on_arc))
        return np.asarray(self.gap_mm / 2 + arc + (height - on_arc) * math.tan(bevel))

    def radius_mm(self, y_mm: ArrayLike) -> FloatArray:
        """From a pipe's axis. A plate is a pipe so large that it does not bend."""
        bore_mm = (self.outside_diameter_mm or 1e12) / 2 - self.thickness_mm
        return np.asarray(np.maximum(bore_mm + np.asarray(y_mm), bore_mm / 2))  # a bead may fill a tiny bore
