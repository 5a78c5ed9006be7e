"""Sobol indices of a model's output, by variable."""

from dataclasses import replace

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.emulation.model import Model
from fusionline.search.space import Space, Variable
from fusionline.surrogates.marginals import Marginal, within_tolerance
from fusionline.surrogates.posterior import Posterior
from fusionline.surrogates.sobol import SobolIndices, indices_of_process, sampled_indices


def sensitivity(model: Model, output: str, seed: int, tolerances: bool = False) -> SobolIndices:
    """In the order of the model's variables, each uniform over its range.

    With `tolerances`, each follows its tolerance instead, or stays at its nominal value if it has none.
    """
    space, emulator = model.space, model.emulator.needed_for([output])
    marginals = [_marginal(name, variable, tolerances) for name, variable in space.variables.items()]
    names = [column for name in space.variables for column in space.column_names(name)]
    link = emulator.links[-1]
    if link.features == (*names,) and isinstance(link.model, Posterior) and output not in model.logarithmic:
        return indices_of_process(link.model, marginals, seed=seed)

    def chained(columns: FloatArray) -> FloatArray:
        return model.restore(output, emulator.predict_mean(dict(zip(names, columns.T, strict=True)))[output])

    return sampled_indices(chained, marginals, seed=seed)


def _marginal(name: str, variable: Variable, tolerances: bool) -> Marginal:
    stored = Marginal(variable.from_unit, variable.count)
    if tolerances:
        stored = within_tolerance(
            variable.stored_nominal, variable.tolerance_at(variable.stored_nominal), *variable.bounds
        )
    alone = Space({name: variable})
    return replace(stored, quantile=lambda unit: np.column_stack([*alone.columns(stored.columns(unit)).values()]))
