"""The ends of the variables' tolerances, and the extremes that an output reaches between them."""

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.search.space import Space


def strayed(space: Space, points: FloatArray, shares: FloatArray) -> FloatArray:
    """The points, each variable moved by a share of its tolerance from −1 to 1. One on a log scale stays positive."""
    floors = [variable.bounds[0] / 2 if variable.log else -np.inf for variable in space.variables.values()]
    return np.asarray(np.maximum(points + shares * space.tolerances(points), floors))


def edges(space: Space, points: FloatArray, varied: list[int] | None = None) -> FloatArray:
    """As (edge, point, variable): one variable at a time at the top of its tolerance, and then each at the bottom."""
    shares = np.eye(len(space.variables))[space.with_tolerance if varied is None else varied]
    return strayed(space, points, np.vstack([shares, -shares])[:, None])


def furthest_changes(at_centre: FloatArray, at_edges: FloatArray) -> tuple[FloatArray, FloatArray]:
    """How far an output falls and rises with every variable at its worst end, if their effects add up."""
    changes = (at_edges - at_centre).reshape(2, -1, *at_edges.shape[1:])
    return np.minimum(changes.min(axis=0), 0).sum(axis=0), np.maximum(changes.max(axis=0), 0).sum(axis=0)
