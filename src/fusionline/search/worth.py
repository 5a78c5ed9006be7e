"""What a run is worth to any goal: one output or several, a target, and under tolerances."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from fusionline.core.arrays import FloatArray, sample_of
from fusionline.search.acquisition import TINY, Acquisition, log_unit_improvement
from fusionline.search.goals import Aim, Limit, on_front
from fusionline.search.problem import Problem
from fusionline.search.space import Space
from fusionline.search.tolerances import edges, furthest_changes, strayed
from fusionline.surrogates.chain import Emulator, Moments
from fusionline.surrogates.marginals import SIGMAS_IN_TOLERANCE

MOST_ON_FRONT = 24
MARGIN = 0.5  # of the front's span: how far beyond its ends a new point still counts
ROBUST_SIGMAS = 2  # a robust result is the one that 97.5 % of production reaches
FEWEST_SCATTER_PAIRS = 4


@dataclass(frozen=True)
class Worth:
    """The log of the expected gain in the volume that the front dominates, times the chance of meeting the limits.

    With one goal that is the expected improvement. Outputs are taken as independent.
    """

    aims: Sequence[Aim]
    merits: FloatArray  # of the runs to beat
    spreads: FloatArray  # of each goal's results
    limits: Mapping[str, Limit]

    @property
    def acquisition(self) -> Acquisition:
        """All of it, if there is one output to maximise or minimise; otherwise the limits alone."""
        aim = self.aims[0]
        is_all = len(self.aims) == 1 and aim.sign and len(self.merits)
        return Acquisition(aim, aim.sign * self.merits.max() if is_all else None, self.limits, True)

    def with_merits(self, merits: FloatArray) -> "Worth":
        return replace(self, merits=np.vstack([self.merits, merits]))

    @cached_property
    def _cells(self) -> tuple[list[FloatArray], FloatArray]:
        """A grid over all goals but the last, and the front's height in that one over each cell."""
        front = self.merits[on_front(self.merits)]
        front = front[sample_of(len(front), MOST_ON_FRONT)]
        floor = front.min(axis=0) - MARGIN * np.maximum(np.ptp(front, axis=0), self.spreads)
        cuts = [np.append(low, np.sort(column)) for low, column in zip(floor[:-1], front.T, strict=False)]
        corners = np.stack([*np.meshgrid(*cuts, [0.0], indexing="ij")], axis=-1)[..., :-1]
        covers = (front[:, :-1] > corners).all(axis=-1)
        return cuts, np.where(covers, front[:, -1], floor[-1]).max(axis=-1)

    def log_value(self, moments: Mapping[str, Moments]) -> FloatArray:
        """As a share of the results' spread."""
        acquisition = self.acquisition
        value = acquisition.log_value(moments) - np.log(self.spreads).sum() * bool(len(self.merits))
        if acquisition.target is not None or not len(self.merits):
            return np.asarray(value)
        (cuts, heights), last = self._cells, self.aims[-1]
        levels, level_of = np.unique(heights, return_inverse=True)
        volume = _excess(last, moments[last.output], levels)[:, level_of.reshape(np.shape(heights))]
        for aim, edge in zip(self.aims, cuts, strict=False):
            widths = -np.diff(_excess(aim, moments[aim.output], edge), append=0)
            volume = np.einsum("pi,pi...->p...", widths, volume)
        return np.asarray(value + np.log(np.maximum(volume, TINY)))


def _excess(aim: Aim, moments: Moments, levels: FloatArray) -> FloatArray:
    """The expected merit above each level, by point."""
    mean, sd = moments.mean[:, None], np.sqrt(moments.variance[:, None] + TINY)

    def above(centre: FloatArray, level: FloatArray | float) -> FloatArray:
        return np.asarray(sd * np.exp(log_unit_improvement((centre - level) / sd)))

    if aim.sign:
        return above(aim.sign * mean, levels)
    offset, reach = -np.abs(mean - aim.target), np.maximum(-levels, 0)  # a tent over the target
    return np.maximum(above(offset, -reach) - 2 * above(offset, 0) + above(offset, reach), 0)


def strays(space: Space, points: FloatArray) -> FloatArray:
    """Where production lands when it aims at each point: (draw, point, variable), with exact first two moments."""
    varied = space.with_tolerance
    pairs = max(FEWEST_SCATTER_PAIRS, len(varied))
    half = (
        np.random.default_rng(0)
        .permuted(np.tile(ndtri((np.arange(pairs) + 0.5) / (2 * pairs)), (len(varied), 1)), axis=1)
        .T
    )
    half = np.sqrt(pairs) * np.linalg.qr(half * np.random.default_rng(1).choice([-1, 1], half.shape))[0]
    shares = np.zeros((2 * pairs, 1, len(space.variables)))
    shares[:, 0, varied] = np.vstack([half, -half]) / SIGMAS_IN_TOLERANCE
    return strayed(space, points, shares)


class Scatter(NamedTuple):
    """What the tolerances do to an output, at each point."""

    shift: FloatArray  # of its mean
    sd: FloatArray
    fall: FloatArray  # these two are the changes under which a limit must still hold
    rise: FloatArray


def scatter(problem: Problem, emulator: Emulator, points: FloatArray) -> dict[str, Scatter]:
    space = problem.space
    landed = np.concatenate([points[None], (edges if problem.is_worst_case else strays)(space, points)])
    values = emulator.predict_mean(space.columns(landed.reshape(-1, points.shape[1])))
    found = {}
    for link in emulator.links:
        draws = values[link.output].reshape(len(landed), -1)
        found[link.output] = (_from_edges if problem.is_worst_case else _from_strays)(draws[0], draws[1:])
    return found


def _from_strays(at_centre: FloatArray, at_strays: FloatArray) -> Scatter:
    shift, sd = at_strays.mean(axis=0) - at_centre, at_strays.std(axis=0)
    return Scatter(shift, sd, shift - ROBUST_SIGMAS * sd, shift + ROBUST_SIGMAS * sd)


def _from_edges(at_centre: FloatArray, at_edges: FloatArray) -> Scatter:
    """With a parabola through each variable's two ends."""
    above, below = (at_edges - at_centre).reshape(2, -1, len(at_centre))
    shift = (above + below).sum(axis=0) / 2 / SIGMAS_IN_TOLERANCE**2
    sd = np.linalg.norm(above - below, axis=0) / 2 / SIGMAS_IN_TOLERANCE
    return Scatter(shift, sd, *furthest_changes(at_centre, at_edges))


def worsened(moments: Mapping[str, Moments], spread: Mapping[str, Scatter], worth: Worth) -> dict[str, Moments]:
    """Each goal and limited output, moved by its scatter towards its bad side."""
    aims, worse = {aim.output: aim for aim in worth.aims}, dict(moments)
    for name in {*aims, *worth.limits}:
        mean = moments[name].mean
        shift, sd, fall, rise = (np.tile(each, len(mean) // len(each)) for each in spread[name])
        if aim := aims.get(name):
            side = -aim.sign if aim.sign else np.where(mean + shift < aim.target, -1, 1)
            change = shift + side * ROBUST_SIGMAS * sd
        else:
            limit = worth.limits[name]
            change = np.where(limit.margin(mean + fall) < limit.margin(mean + rise), fall, rise)
        worse[name] = Moments(mean + change, moments[name].variance)
    return worse
