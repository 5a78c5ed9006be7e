"""`predict`: add a model's predictions to a table."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from fusionline.core.errors import InputError, warn
from fusionline.core.files import PathLike
from fusionline.core.outputs import require_replaceable
from fusionline.emulation.file import Origin, load_model
from fusionline.emulation.from_table import table_points
from fusionline.emulation.model import Model
from fusionline.surrogates.posterior import Posterior
from fusionline.tables.cells import Mark
from fusionline.tables.reader import open_table
from fusionline.tables.results import results_kind, with_index_of, write_results
from fusionline.tables.table import same_unit

ROUNDING = 1e-9  # of a range
TABLE = "a table of predict", ("outside_range", "outside_in")
_SIGNED = re.compile(
    r"margin|offset|error|deviat|differ|delta|change|residual|distort|bias|gain|shift|stress"
    r"|(^|_)[xyz](_|$)|[_ (°]C\)?$",
    re.IGNORECASE,
)


def predict(
    model: PathLike,
    table: PathLike | pd.DataFrame,
    *,
    out: PathLike | None = None,
    sheet: str | None = None,
    decimal: Mark | None = None,
    missing: Sequence[str] = (),
) -> pd.DataFrame:
    """The table, then `NAME_predicted`, `NAME_low` and `NAME_high` (95 %) for each output, then two more.

    `outside_range` marks rows beyond what the model was trained on, and `outside_in` names the inputs.
    A row with a gap or an unknown category is marked so too, and gets no prediction.
    An amount is never predicted below 0; a row where the model would go there is marked, with that output.
    If `emulate` said not to rely on the model, a column `caution` comes first.
    """
    loaded, origin = load_model(model)
    _require_same_study(Path(model), origin)
    for caution in origin.cautions:
        warn(f"do not rely on this model for {caution}")
    source = open_table(table, sheet, decimal=decimal, missing=missing)
    if out:
        require_replaceable(Path(out), results_kind(*TABLE), [source.source])
    for name, trained_in in loaded.units.items():
        given_in = source.units.get(source.column(name))
        if given_in and not same_unit(given_in, trained_in):
            raise InputError(
                f"{source.source}: '{name}' is in {given_in}, and the model is in {trained_in}. Convert it."
            )
    points = table_points(source, loaded.space)
    usable = np.isfinite(points).all(axis=1)
    columns: dict[str, Any] = {"caution": f"Do not rely on {' '.join(origin.cautions)}"} if origin.cautions else {}
    outside = dict(
        zip(loaded.space.variables, ~(np.abs(loaded.space.to_unit(points) - 0.5) <= 0.5 + ROUNDING).T, strict=True)
    )
    for output, prediction in loaded.predict(points[usable]).items():
        values = np.full((3, len(points)), np.nan)
        values[:, usable] = prediction
        if _is_an_amount(loaded, output):
            outside[output] = values[0] < 0
            values = np.maximum(values, 0)
        columns |= {
            f"{output}_{ending}": each for ending, each in zip(("predicted", "low", "high"), values, strict=True)
        }

    names, is_outside = np.array(list(outside), dtype=object), np.column_stack(list(outside.values()))
    marked, reasons = is_outside.any(axis=1), np.full(len(points), "", dtype=object)
    reasons[marked] = [", ".join(names[row]) for row in is_outside[marked]]
    rows = source.with_columns(pd.DataFrame({**columns, "outside_range": marked, "outside_in": reasons}))
    if out:
        write_results(rows, Path(out), *TABLE, source)
    return with_index_of(table, rows)


def _require_same_study(model: Path, origin: Origin) -> None:
    """A model that has been taken away from its study stands by itself."""
    study = model.parent / origin.source
    if not (origin.signature and study.is_file()):
        return
    from fusionline.study.signature import changed_parts  # a table's model needs none of the physics

    if changed := changed_parts(study, origin.signature, origin.watched):
        raise InputError(
            f"{model}: {changed[0]} has changed in {study.name} since this model was made. Run emulate again. To "
            "predict what the study gave before, copy the model to another folder."
        )


def _is_an_amount(model: Model, output: str) -> bool:
    """It was never negative in training, and is not named like a difference, which could become so."""
    (link,) = (each for each in model.emulator.links if each.output == output)
    assert isinstance(link.model, Posterior)
    return link.model.response.min() >= 0 and output not in model.logarithmic and not _SIGNED.search(output)
