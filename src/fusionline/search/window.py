"""Where, over two variables, every limit holds throughout the tolerances."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.ndimage import distance_transform_edt
from scipy.spatial.distance import cdist

from fusionline.core.arrays import BoolArray, FloatArray, IntArray
from fusionline.search.designs import farthest_first
from fusionline.search.goals import Limit
from fusionline.search.hypercube import latin_hypercube
from fusionline.search.region import allows
from fusionline.search.space import Space, Variable
from fusionline.search.tolerances import edges, furthest_changes, strayed
from fusionline.surrogates.fitting import fit_posterior

CELLS = 61  # along an axis
SURE = 1.645  # standard deviations: a cell counts as inside only if its model is 95 % sure of that
LOG_ABOVE_RATIO = 10  # of a positive output's largest value to its smallest
NO_RESULT, CONSTRAINTS = "no result", "constraints"


@dataclass(frozen=True)
class Plane:
    """Two variables over their ranges, with the others held."""

    space: Space
    axes: tuple[str, str]
    held: FloatArray  # a point

    @cached_property
    def columns(self) -> list[int]:
        return [list(self.space.variables).index(name) for name in self.axes]

    @cached_property
    def ticks(self) -> list[FloatArray]:
        return [_ticks(self.space.variables[name]) for name in self.axes]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.ticks[0]), len(self.ticks[1])

    @cached_property
    def points(self) -> FloatArray:
        points = np.tile(self.held, (self.shape[0] * self.shape[1], 1))
        points[:, self.columns] = list(product(*self.ticks))
        return points

    @cached_property
    def others(self) -> list[int]:
        """The held variables that have a tolerance."""
        return [at for at in self.space.with_tolerance if at not in self.columns]

    @property
    def dimensions(self) -> int:
        return len(self.columns) + len(self.others)

    def design(self, count: int, seed: int) -> FloatArray:
        """Runs spread over the plane and through the tolerances."""
        unit = latin_hypercube(count, self.dimensions, seed)
        unit = np.clip((unit - 0.5) * count / (count - 1) + 0.5, 0, 1)  # right out to the ends
        points, strays = np.tile(self.held, (count, 1)), np.zeros((count, len(self.held)))
        for name, at, along in zip(self.axes, self.columns, unit.T, strict=False):
            points[:, at] = self.space.variables[name].from_unit(along)
        strays[:, [*self.columns, *self.others]] = 2 * unit - 1
        return self._strayed(points, strays)

    def around(self, cells: IntArray, rng: np.random.Generator) -> FloatArray:
        """For each cell, a run at a random end of each tolerance."""
        return self._strayed(self.points[cells], rng.choice([-1, 1], (len(cells), len(self.held))))

    def _strayed(self, points: FloatArray, strays: FloatArray) -> FloatArray:
        return np.asarray(strayed(self.space, points, strays)[allows(self.space, points)])

    def unit(self, points: FloatArray) -> FloatArray:
        return self.space.to_unit(points)[:, self.columns]


def _ticks(variable: Variable) -> FloatArray:
    if variable.count and variable.count <= 2 * CELLS:
        return variable.all_values()
    return np.unique(variable.nearest(variable.from_unit(np.linspace(0, 1, CELLS))))


# At each point: the value that is expected, and the least and the most that it may be.
Predictor = Callable[[FloatArray], tuple[FloatArray, FloatArray, FloatArray]]


def output_model(space: Space, points: FloatArray, values: FloatArray) -> Predictor:
    def table(at: FloatArray) -> FloatArray:
        return np.column_stack(list(space.columns(at).values()))

    varies = np.ptp(table(points), axis=0) > 0
    inputs = table(points)[:, varies]
    posterior, is_logged = fit_posterior(inputs, values, "matern"), False
    if 0 < LOG_ABOVE_RATIO * values.min() < values.max():
        logged = fit_posterior(inputs, np.log(values), "matern")
        jacobian = logged.response.sum()
        if logged.free_energy + jacobian < posterior.free_energy:
            posterior, is_logged = logged, True

    def predict(at: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        mean, variance = posterior.predict(table(at)[:, varies])
        bounds = mean + np.array([[0], [-SURE], [SURE]]) * np.sqrt(variance)
        expected, least, most = np.exp(bounds) if is_logged else bounds
        return expected, least, most

    return predict


def success_model(plane: Plane, points: FloatArray, succeeded: BoolArray) -> Predictor:
    """Positive where the nearest run gave a result, by how much nearer it is than one that did not."""

    def predict(at: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
        distances = cdist(plane.unit(at), plane.unit(points))
        to_success, to_failure = (distances.min(axis=1, where=kind, initial=2) for kind in (succeeded, ~succeeded))
        return to_failure - to_success, to_failure / 2 - to_success, to_failure - to_success / 2

    return predict


@dataclass(frozen=True)
class Bound:
    """One side of the window, as seen from a point inside."""

    value: float  # of the last cell inside
    limit: str | None  # what is broken in the next; None at the end of the range


@dataclass(frozen=True)
class WindowMap:
    """Arrays are by cell, in the order of the plane's points."""

    plane: Plane
    expected: dict[str, FloatArray]  # by output, with no variable astray
    worst: dict[str, FloatArray]  # the value nearest to its limit, or furthest beyond it
    margins: dict[str, FloatArray]  # of that value, in the output's own spread; also for `NO_RESULT` and `CONSTRAINTS`
    is_unsure: BoolArray  # outside, but more runs might bring it in

    @cached_property
    def is_within(self) -> BoolArray:
        return np.asarray(np.min(list(self.margins.values()), axis=0) >= 0)

    @cached_property
    def broken(self) -> list[str]:
        """What is broken furthest; empty inside the window."""
        names = np.array(list(self.margins))[np.argmin(list(self.margins.values()), axis=0)]
        return list(np.where(self.is_within, "", names).tolist())

    def deepest(self, without: Sequence[int] = ()) -> int | None:
        """The cell furthest from any that is outside, and from the ends of the ranges."""
        is_within = self.is_within.copy()
        is_within[list(without)] = False
        if not is_within.any():
            return None
        grid = np.pad(is_within.reshape(self.plane.shape), 1)
        depths = distance_transform_edt(grid, sampling=1 / np.array(self.plane.shape))[1:-1, 1:-1].ravel()
        cells = np.flatnonzero(depths >= depths.max() - 1e-9)
        places = self.plane.unit(self.plane.points[cells])
        return int(cells[((places - places.mean(axis=0)) ** 2).sum(axis=1).argmin()])

    def bounds(self, cell: int) -> dict[str, tuple[Bound, Bound]]:
        """Along each axis through the cell, the low side and the high side."""
        cells = np.arange(len(self.is_within)).reshape(self.plane.shape)
        place = np.unravel_index(cell, cells.shape)
        found = {}
        for axis, line in enumerate((cells[:, place[1]], cells[place[0]])):
            sides = []
            for step in (-1, 1):
                at = int(place[axis])
                while 0 <= at + step < len(line) and self.is_within[line[at + step]]:
                    at += step
                limit = self.broken[line[at + step]] if 0 <= at + step < len(line) else None
                sides.append(Bound(float(self.plane.ticks[axis][at]), limit))
            found[self.plane.axes[axis]] = sides[0], sides[1]
        return found

    def unsure_cells(self, tried: FloatArray, count: int) -> IntArray:
        """As far as can be from the runs so far, and from each other."""
        cells = np.flatnonzero(self.is_unsure)
        if not len(cells):
            return cells
        return cells[farthest_first(self.plane.unit(self.plane.points[cells]), self.plane.unit(tried), count)]


def window_map(plane: Plane, models: Mapping[str, Predictor], limits: Mapping[str, Limit]) -> WindowMap:
    expected, worst, margins = {}, {}, {}
    may_be_within = allows(plane.space, plane.points)
    for name, model in models.items():
        limit = limits.get(name, Limit(min=0))
        centre, (least, most), (hoped_least, hoped_most) = _through_tolerances(plane, model)
        may_be_within &= (limit.min is None or hoped_least >= limit.min) & (
            limit.max is None or hoped_most <= limit.max
        )
        nearest = np.where(limit.margin(least) <= limit.margin(most), least, most)
        margins[name] = limit.margin(nearest) / (centre.std() or 1)
        if name == NO_RESULT:  # the other models know nothing there, so this comes before them
            margins[name] = np.where(margins[name] < 0, -1e8, np.inf)
        else:
            expected[name], worst[name] = centre, nearest
    margins[CONSTRAINTS] = np.where(allows(plane.space, plane.points), np.inf, -1e9)
    return WindowMap(plane, expected, worst, margins, may_be_within & (np.min(list(margins.values()), axis=0) < 0))


def _through_tolerances(
    plane: Plane, model: Predictor
) -> tuple[FloatArray, tuple[FloatArray, FloatArray], tuple[FloatArray, FloatArray]]:
    """The expected value; its extremes within the tolerances, at the model's most wary; and at its most hopeful.

    The two axes take every corner and edge of their tolerances. The other variables' effects are added to that.
    """
    space, points = plane.space, plane.points
    on_axes = np.zeros((9, len(plane.held)))
    on_axes[:, plane.columns] = list(product((-1, 0, 1), repeat=2))
    on_axes = np.unique(on_axes * [each.has_tolerance for each in space.variables.values()], axis=0)
    _, least, most = np.stack([model(strayed(space, points, shares)) for shares in on_axes], axis=1)

    centre = model(points)[0]
    fall = rise = np.zeros(len(points))
    if plane.others:
        at_edges = np.array([model(each)[0] for each in edges(space, points, plane.others)])
        fall, rise = furthest_changes(centre, at_edges)
    return (
        centre,
        (least.min(axis=0) + fall, most.max(axis=0) + rise),
        (most.min(axis=0) + fall, least.max(axis=0) + rise),
    )
