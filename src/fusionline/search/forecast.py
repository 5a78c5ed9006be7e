"""What the models expect of points, and what each would be worth."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import ndtr, ndtri

from fusionline.core.arrays import BoolArray, FloatArray
from fusionline.search.evidence import Belief
from fusionline.search.goals import compromise, on_front
from fusionline.search.models import chain_up, fit_each, linear_link
from fusionline.search.outcome import Pick
from fusionline.search.problem import Trial, Trials, points_of
from fusionline.search.region import within
from fusionline.search.scan import can_scan, scan_grid
from fusionline.search.worth import Worth, scatter, strays, worsened
from fusionline.surrogates.chain import Emulator, Link, Moments
from fusionline.surrogates.linear import fit_linear_model
from fusionline.surrogates.posterior import Posterior

Known = Sequence[Trial | None]  # by point, what has been run there
DOOMED = -1e300  # a log worth below any other
FAILURE_REACH = 1.5  # times the distance to the nearest success
UNSURE = 0.03  # of the results' spread: the model must know the best point's surroundings better than this
MOST_LEADERS_OFFERED, MOST_OTHERS_OFFERED = 10, 5


@dataclass(frozen=True)
class Forecast:
    trials: Trials
    belief: Belief
    worth: Worth
    leaders: Sequence[Trial] = ()  # the sound runs that `worth` has the merits of

    @classmethod
    def of(cls, trials: Trials, belief: Belief) -> Self:
        aims, goal, space = trials.problem.goal.aims, belief.goal, trials.problem.space
        forecast = cls(trials, belief, Worth(aims, np.empty((0, len(aims))), np.ones(len(aims)), belief.limits))
        if goal is None:
            return forecast
        results = [trials.table(aim.output, [])[2] for aim in aims]
        spreads = np.array([np.std(goal.transform(each)) or 1.0 for each in results])
        sound = trials.sound
        values = {
            name: trials.columns(sound, [name])[:, 0] for name in (*trials.problem.goal.outputs, *trials.problem.limits)
        }
        values[goal.link.output] = goal.transform(values[goal.link.output])
        moments = {name: Moments(each, np.zeros(len(each))) for name, each in values.items()}
        if sound and trials.problem.is_robust:
            limited = replace(
                forecast.worth, limits={name: each for name, each in belief.limits.items() if name in values}
            )
            moments = worsened(moments, scatter(trials.problem, belief.emulator, points_of(sound, space)), limited)
        kept = [
            at
            for at in range(len(sound))
            if all(each.allows(moments[name].mean[at]) for name, each in belief.limits.items() if name in values)
        ]
        merits = np.column_stack([aim.merit(moments[aim.output].mean[kept]) for aim in aims])
        forecast = cls(trials, belief, Worth(aims, merits, spreads, belief.limits), [sound[at] for at in kept])
        pending = [trial for trial in trials.all if trial.is_pending]
        return forecast.believing(points_of(pending, space), pending) if pending else forecast

    def _known(self, known: Known, count: int) -> dict[str, FloatArray]:
        """Each screened output, with NaN where it has not been run."""
        problem, rows = self.trials.problem, [at for at, trial in enumerate(known) if trial]
        names = [name for stage in problem.stages if stage.screens for name in (*stage.outputs, stage.success)]
        table = np.full((count, len(names)), np.nan)
        table[rows] = self.trials.columns([trial for trial in known if trial], names)
        return dict(zip(names, table.T, strict=True))

    def moments(self, points: FloatArray, known: Known = ()) -> dict[str, Moments]:
        columns, values = self.trials.problem.space.columns(points), self._known(known, len(points))
        moments = {name: Moments(column, np.zeros(len(points))) for name, column in columns.items()}
        for link in self.belief.emulator.links:
            value = values.get(link.output, np.full(len(points), np.nan))
            moments[link.output], rows = Moments(value, np.zeros(len(points))), np.isnan(value)
            if rows.any():
                given = {name: Moments(*(each[rows] for each in moments[name])) for name in link.features or columns}
                value[rows], moments[link.output].variance[rows] = Emulator((link,)).predict({}, given)[link.output]
        return moments

    def _log_value(self, points: FloatArray, moments: dict[str, Moments]) -> FloatArray:
        problem = self.trials.problem
        if self.belief.goal is None:  # then only the limits count
            moments = moments | dict.fromkeys(problem.goal.outputs, next(iter(moments.values())))
        elif problem.is_robust:
            moments = worsened(moments, scatter(problem, self.belief.emulator, points), self.worth)
        worth = self.worth.log_value(moments).reshape(-1, len(points))
        return np.where(self._is_near_failure(points), DOOMED, worth).ravel()

    def _is_near_failure(self, points: FloatArray) -> BoolArray:
        """No result ever corrects the goal's model where runs fail, so it would lure the search there for ever."""
        space, tried = self.trials.problem.space, self.trials.all
        groups = [[trial for trial in tried if bool(trial.failed) == kind] for kind in (True, False)]
        if not all(groups):
            return np.zeros(len(points), dtype=bool)
        failure, success = (
            cdist(space.to_unit(points), space.to_unit(points_of(each, space))).min(axis=1) for each in groups
        )
        return np.asarray(failure < FAILURE_REACH * success)

    def chance_of_sound(self, points: FloatArray) -> FloatArray:
        return np.exp(replace(self, worth=replace(self.worth, merits=self.worth.merits[:0])).log_worth(points))

    def log_worth(self, points: FloatArray, known: Known = ()) -> FloatArray:
        return self._log_value(points, self.moments(points, known))

    def log_worth_once_screened(self, points: FloatArray, known: Known, draws: int) -> FloatArray:
        """As (draw, point), over what the screening stages may give. All points share the random numbers."""
        rng, normal = np.random.default_rng(0), ndtri((np.arange(draws) + 0.5) / draws)
        values, drawn = self._known(known, len(points)), {}
        expected = self.moments(points, known)
        for name in (link.output for link in self.belief.emulator.links if link.output in values):
            sampled = expected[name].mean + np.sqrt(expected[name].variance) * rng.permutation(normal)[:, None]
            drawn[name] = Moments(sampled.ravel(), np.zeros(sampled.size))
        columns = self.trials.problem.space.columns(np.tile(points, (draws, 1)))
        return self._log_value(points, self.belief.emulator.predict(columns, drawn)).reshape(draws, len(points))

    def believing(self, points: FloatArray, known: Known) -> Self:
        """As if the costly stages had given at these points just what is expected."""
        means = {name: each.mean for name, each in self.moments(points, known).items()}
        links = list(self.belief.emulator.links)
        for at, link in enumerate(links):
            if isinstance(model := link.model, Posterior) and link.output not in self.trials.problem.screened_outputs:
                inputs = np.vstack([model.inputs, link.table(means)])
                response = np.append(model.response, model.predict_mean(link.table(means)))
                links[at] = replace(
                    link, model=replace(model, inputs=inputs, response=response, nugget=max(model.nugget, 1e-8))
                )
        is_sound = [
            all(limit.allows(means[name][at]) for name, limit in self.belief.limits.items())
            for at in range(len(points))
        ]
        worth = self.worth
        if not self.trials.problem.is_robust:
            worth = worth.with_merits(np.column_stack([aim.merit(means[aim.output]) for aim in worth.aims])[is_sound])
        return replace(self, belief=replace(self.belief, emulator=Emulator(tuple(links))), worth=worth)

    def picks(self, points: FloatArray, known: Known) -> tuple[Pick, ...]:
        goal, aim = self.belief.goal, self.worth.aims[0]
        assert goal
        mean, variance = self.moments(points, known)[aim.output]
        best, sd = self.worth.merits[:, 0].max(initial=-np.inf), np.sqrt(variance) + 1e-100
        chances = ndtr((aim.merit(mean) - best) / sd) - (0 if aim.sign else ndtr((aim.merit(mean) + best) / sd))
        return tuple(map(Pick, points, goal.restore(mean).tolist(), chances.tolist()))

    def front(self) -> list[Trial]:
        merits = self.worth.merits[: len(self.leaders)]
        return [trial for trial, is_on in zip(self.leaders, on_front(merits), strict=True) if is_on]

    def best(self) -> Trial | None:
        return self.leaders[compromise(self.worth.merits[: len(self.leaders)])] if self.leaders else None

    def candidates(self) -> list[Trial]:
        """The sound runs in the order in which to offer them: the best leaders, then those likeliest to hold."""
        left = list(range(len(self.leaders)))
        ranked: list[Trial] = []
        while left and len(ranked) < MOST_LEADERS_OFFERED:
            ranked.append(self.leaders[left.pop(compromise(self.worth.merits[left]))])
        others = [trial for trial in self.trials.sound if not any(trial is each for each in ranked)]
        if others:
            chances = self.chance_of_sound(points_of(others, self.trials.problem.space))
            ranked += [others[at] for at in np.argsort(-chances, kind="stable")[:MOST_OTHERS_OFFERED]]
        return ranked

    def probe(self) -> FloatArray | None:
        """Under tolerances, the least known point around the best, if that could change the answer."""
        space = self.trials.problem.space
        if not (self.trials.problem.is_robust and space.candidates is None and (best := self.best())):
            return None
        around = self.trials.untried(within(space, strays(space, best.point[None])[:, 0]))
        if not len(around):
            return None
        variance = self.moments(np.vstack([best.point, around]))[self.worth.aims[0].output].variance
        return (
            around[[variance[1:].argmax()]]
            if variance[1:].max() - variance[0] > (UNSURE * self.worth.spreads[0]) ** 2
            else None
        )

    def under_tolerances(self, point: FloatArray) -> dict[str, tuple[float, float]]:
        """The mean and the standard deviation of each goal and limited output."""
        problem, goal = self.trials.problem, self.belief.goal
        assert goal
        values = self.belief.emulator.predict_mean(problem.space.columns(strays(problem.space, point[None])[:, 0]))
        values[goal.link.output] = goal.restore(values[goal.link.output])
        return {
            name: (float(values[name].mean()), float(values[name].std()))
            for name in (*problem.goal.outputs, *problem.limits)
            if name in values
        }

    def best_of_grid(self, count: int) -> FloatArray:
        """A second opinion, from separable models that can score every point of a grid. Empty if they cannot."""
        trials, problem, goal = self.trials, self.trials.problem, self.belief.goal
        if not (goal and problem.goal.is_plain and problem.space.shape):
            return trials.points[:0]
        output, features = goal.link.output, problem.features_of(goal.link.output)
        _, inputs, values = trials.table(output, features)
        if problem.screened_outputs.intersection(features):  # a linear goal has closed-form moments
            guide = linear_link(output, features, fit_linear_model(inputs, goal.transform(values)))
        else:
            guide = Link(output, features, _separable(inputs, goal.transform(values)[:, None])[0])
        emulator = chain_up(trials, guide, _separable)
        if emulator is None or not can_scan(problem.space, emulator):
            return trials.points[:0]
        limits = {name: limit for name, limit in self.belief.limits.items() if name in problem.limits}
        return scan_grid(
            problem.space, emulator, replace(self.worth.acquisition, limits=limits), count + len(trials.all)
        )


def _separable(inputs: FloatArray, responses: FloatArray) -> list[Posterior]:
    return fit_each(inputs, responses, "squared_exponential")
