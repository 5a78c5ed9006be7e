"""A scan's readings and their coordinates, from an array or a table."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fusionline.core.arrays import FloatArray
from fusionline.core.errors import InputError
from fusionline.inspection.image import GridFindings
from fusionline.tables.arrays import MOST_PIXELS
from fusionline.tables.cells import parse_number
from fusionline.tables.table import Table

FEWEST_ACROSS = 5


@dataclass(frozen=True)
class Scan:
    values: FloatArray
    x: FloatArray  # of the columns
    y: FloatArray
    unit: str  # empty if the file gave coordinates without one

    @classmethod
    def of_array(cls, values: FloatArray, pitch_mm: float | None) -> "Scan":
        if min(values.shape) < FEWEST_ACROSS or not np.isfinite(values).any():
            raise InputError(f"a scan needs readings in {FEWEST_ACROSS} rows and {FEWEST_ACROSS} columns or more.")
        if pitch_mm is not None and not pitch_mm > 0:
            raise InputError("--pitch must be above 0.")
        y, x = (np.linspace(0, (size - 1) * (pitch_mm or 1), size, dtype=np.float64) for size in values.shape)
        return cls(np.where(np.isfinite(values), values, np.nan), x, y, "mm" if pitch_mm else "pixels")

    @classmethod
    def of_table(cls, table: Table, pitch_mm: float | None) -> "Scan":
        """A grid, with or without coordinates along its top and its left; or three columns, of x, y and the reading."""
        frame = table.frame
        if frame.shape[1] == 3:
            x, y, reading = (
                table.numbers(name, allow_gaps=name == frame.columns[2], allow_bounds=True) for name in frame.columns
            )
            if len(np.unique(x)) * len(np.unique(y)) > min(MOST_PIXELS, 20 * len(x)):
                raise InputError(f"{table.source}: its x and y do not lie on a grid. Round them to the scan's pitch.")
            grid = pd.Series(reading).groupby([y, x]).mean().unstack()
            return cls._with_axes(grid.to_numpy(), grid.columns.to_numpy(), grid.index.to_numpy(), pitch_mm)
        names = [name for at, name in enumerate(frame.columns) if at or table.holds_numbers(name)]
        values = np.column_stack([table.numbers(name, allow_gaps=True, allow_bounds=True) for name in names])
        headed = np.array(
            [number.with_point if (number := parse_number(name)) else np.nan for name in names], dtype=float
        )
        if _is_even(headed[1:]) and np.isnan(headed[0]):
            return cls._with_axes(values[:, 1:], headed[1:], values[:, 0], pitch_mm)
        if _is_even(values[0, 1:]) and _is_even(values[1:, 0]):
            return cls._with_axes(values[1:, 1:], values[0, 1:], values[1:, 0], pitch_mm)
        return cls.of_array(values[:, 1:] if _is_even(values[:, 0]) else values, pitch_mm)

    @classmethod
    def _with_axes(cls, values: FloatArray, x: FloatArray, y: FloatArray, pitch_mm: float | None) -> "Scan":
        plain = cls.of_array(values, pitch_mm)
        return plain if pitch_mm else cls(plain.values, x, y, "")

    def located(self, findings: GridFindings) -> pd.DataFrame:
        """The indications, from pixels to the scan's coordinates."""
        found = findings.indications.copy()
        across, down = (abs(axis[-1] - axis[0]) / (len(axis) - 1) for axis in (self.x, self.y))
        for name in ("x", "x_from", "x_to", "y", "y_from", "y_to"):
            axis = self.x if name.startswith("x") else self.y
            found[name] = np.interp(found[name].to_numpy(float), np.arange(len(axis)), axis)
        found[["width", "height", "area", "diameter"]] *= [across, down, across * down, np.sqrt(across * down)]
        return found


def _is_even(values: FloatArray) -> bool:
    """Whether these are coordinates, and not readings."""
    steps = np.diff(values)
    return len(steps) > 2 and bool(steps[0] != 0 and (np.abs(steps - steps[0]) <= 0.1 * abs(steps[0])).all())
