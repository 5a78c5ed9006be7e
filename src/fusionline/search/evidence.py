"""A model of each output that a search needs: linear or a Gaussian process, whichever the evidence prefers."""

from dataclasses import dataclass, field

import numpy as np

from fusionline.core.arrays import FloatArray
from fusionline.search.goals import Limit
from fusionline.search.models import FEWEST_ROWS, GoalModel, linear_link
from fusionline.search.problem import Trials
from fusionline.surrogates.chain import Emulator, Link
from fusionline.surrogates.fitting import fit_posterior, refitted
from fusionline.surrogates.linear import fit_linear_model, select_linear_model
from fusionline.surrogates.posterior import Posterior

ALWAYS_TUNED_BELOW, RETUNED_AFTER = 40, 1.3  # rows; beyond that, length scales are tuned anew as the rows grow so much
PRICE_OF_A_LENGTH_SCALE = 1.0  # in log likelihood (Akaike)
LOG_MUST_GAIN = 2.0
MOST_FACTORS_TO_SELECT = 8
CLEAR_OF_A_GUARD = 0.25  # of the span of its results
SUCCEEDS = Limit(min=0)  # between a failure's −1 and a success's 1


@dataclass(frozen=True)
class Belief:
    emulator: Emulator
    goal: GoalModel | None  # of the first goal; None until every goal has results enough
    limits: dict[str, Limit]  # those that can be modelled, in the models' scale, and the stages that can fail


@dataclass
class Modeller:
    _tuned: dict[str, tuple[bytes, Posterior]] = field(default_factory=dict)

    def belief(self, trials: Trials) -> Belief:
        problem = trials.problem
        failing = {
            stage.success: SUCCEEDS for stage in problem.stages if any(stage.name in each.failed for each in trials.all)
        }
        watched = {name: limit for name, limit in problem.limits.items() if _is_in_question(trials, name)}
        wanted, links, goal = {*problem.goal.outputs, *watched, *failing}, [], None
        read = {name for stage in problem.stages for name in stage.features}
        for stage in reversed(problem.stages):
            for output in (name for name in (stage.success, *reversed(stage.outputs)) if name in wanted):
                features = problem.features_of(output)
                _, inputs, values = trials.table(output, features)
                if len(values) < FEWEST_ROWS:
                    continue
                if output == problem.goal.output:
                    may_log = problem.goal.is_plain and output not in read
                    goal = self._goal_model(
                        output, features, inputs, values, may_log, bool(problem.screened_outputs & {*features})
                    )
                    links.append(goal.link)
                else:
                    links.append(self._link(output, features, inputs, values, may_be_linear=output not in failing))
                wanted.update(links[-1].features)
        known, usable = set(problem.space.columns(trials.points[:0])), []
        for link in reversed(links):
            if known.issuperset(link.features):
                known.add(link.output)
                usable.append(link)
        goal = goal if known.issuperset(problem.goal.outputs) else None
        limits = {name: limit for name, limit in {**watched, **failing}.items() if name in known}
        if goal and goal.link.output in limits:
            limits[goal.link.output] = goal.transform_limit(limits[goal.link.output])
        return Belief(Emulator(tuple(usable)), goal, limits)

    def _goal_model(
        self,
        output: str,
        features: tuple[str, ...],
        inputs: FloatArray,
        values: FloatArray,
        may_log: bool,
        is_tandem: bool,
    ) -> GoalModel:
        """On the variables themselves, a few runs fit a plane by chance; on upstream outputs one is expected."""
        may_be_linear = is_tandem or len(values) > 2 * len(features) + 2
        link, logarithmic = self._link(output, features, inputs, values, may_be_linear), False
        if may_log and (values > 0).all():
            logged = self._link(output, features, inputs, np.log(values), may_be_linear, "log ")
            jacobian = np.log(_merged(inputs, values)[1]).sum()
            if logged.model.free_energy + jacobian + LOG_MUST_GAIN * (not is_tandem) < link.model.free_energy:
                link, logarithmic = logged, True
        response, may_select = np.log(values) if logarithmic else values, len(features) <= MOST_FACTORS_TO_SELECT
        return GoalModel(link, logarithmic, select_linear_model(inputs, response) if is_tandem and may_select else None)

    def _link(
        self,
        output: str,
        features: tuple[str, ...],
        inputs: FloatArray,
        values: FloatArray,
        may_be_linear: bool,
        prefix: str = "",
    ) -> Link:
        process = self._process(prefix + output, inputs, values)
        if may_be_linear and np.diag((linear := fit_linear_model(*_merged(inputs, values))).covariance).any():
            is_simpler = linear.free_energy < process.free_energy + PRICE_OF_A_LENGTH_SCALE * len(features)
            return linear_link(output, features, linear) if is_simpler else Link(output, features, process)
        return Link(output, features, process)

    def _process(self, name: str, inputs: FloatArray, values: FloatArray) -> Posterior:
        """Tuning is the slow part, so with many rows it is reused while they grow a little."""
        count = len(values)
        if count > ALWAYS_TUNED_BELOW and name in self._tuned:
            count = int(
                ALWAYS_TUNED_BELOW * RETUNED_AFTER ** int(np.log(count / ALWAYS_TUNED_BELOW) / np.log(RETUNED_AFTER))
            )
        key = inputs[:count].tobytes() + values[:count].tobytes()
        if self._tuned.get(name, (None,))[0] != key:
            self._tuned[name] = key, fit_posterior(inputs[:count], values[:count], "matern")
        tuned = self._tuned[name][1]
        return tuned if count == len(values) else refitted(tuned, inputs, values)


def _is_in_question(trials: Trials, output: str) -> bool:
    """A solver's own limit needs no model while every run stays well clear of it."""
    if output not in trials.problem.guards:
        return True
    margins = trials.problem.limits[output].margin(trials.table(output, [])[2])
    return bool(len(margins) and margins.min() < CLEAR_OF_A_GUARD * np.ptp(margins))


def _merged(inputs: FloatArray, values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Replicates as their mean, as a Gaussian process takes them, so that evidence compares."""
    settings, setting = np.unique(inputs, axis=0, return_inverse=True)
    return settings, np.bincount(setting.ravel(), values) / np.bincount(setting.ravel())
