"""Costly runs to come within 2 % of the best, and picks among real experiments, beside BoTorch.

This takes hours. Set CAMPAIGNS_FOLDER to keep each finished search there, and carry on later.
"""

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import fusionline as fl
from benchmarks import chains, peer_search, two_tests
from benchmarks.common import PUBLIC_DATA, on_all_cores, print_table, timed
from fusionline.search.campaign import campaign
from fusionline.search.paper import double_loop
from fusionline.study.runner import ChainRun, open_runner
from fusionline.study.searching import answer, costs, problem_of

SEEDS, CAP, CLOSE, RUNS_FOR_BEST = range(10), 150, 0.98, 5000
POOLS = {"crossed_barrel": (1, 100), "p3ht": (1, 50), "perovskite": (-1, 30)}  # the goal's sign, and the picks
TOP_SHARE = 0.05


def kept(folder, function, *arguments):
    path = Path(folder) / f"{'-'.join(map(str, (function.__name__, *arguments)))}.json"
    if not path.exists():
        path.write_text(json.dumps(function(folder, *arguments)))
    return json.loads(path.read_text())


def load(folder, name):
    place = Path(folder) / f"{name}-{os.getpid()}"
    if name != "weld":
        return fl.Study.load(chains.write_study(name, place))
    path = fl.new("weld-creep", place)  # without its tolerances, which the peers cannot take
    path.write_text(path.read_text(encoding="utf-8").replace(", tolerance_pct = 10", ""), encoding="utf-8")
    return fl.Study.load(path)


def sound_merit(study, chain):
    return -np.inf if chain.broken_limits(study.file.limits) else chain.outputs.get(study.file.goal.output, -np.inf)


def best_known(folder, name):
    """By an evolution strategy that uses no model."""
    study, rng = load(folder, name), np.random.default_rng(0)
    space, found, screens = study.space, {}, study.upstream_of(study.file.goal.output)
    units = rng.random((1000, len(space.variables)))
    with open_runner(study, workers=1) as runner:
        while len(found) < RUNS_FOR_BEST:
            for unit in units:
                values = space.values(space.from_unit(unit[None])[0])
                if (key := tuple(values.values())) not in found and len(found) < RUNS_FOR_BEST:
                    is_sound = not runner.run([values], screens)[0].broken_limits(study.file.limits)
                    found[key] = sound_merit(study, runner.run([values])[0]) if is_sound else -np.inf, unit
            ranked = sorted(found.values(), key=lambda each: -each[0])
            first, second, third = np.array([unit for _, unit in ranked[:40]])[rng.integers(40, size=(3, 100))]
            jumps = (rng.random(first.shape) < 0.25) * rng.normal(0, 0.2 if name == "weld" else 0.02, first.shape)
            units = np.clip(first + 0.6 * (second - third) + jumps, 0, 1)
    return float(ranked[0][0])


def botorch(folder, name, seed):
    """Costly and cheap runs until it comes close. It models the weld's life in logarithms, as we do."""
    import torch

    torch.manual_seed(seed)
    study, target = load(folder, name), CLOSE * kept(folder, best_known, name)
    space, output, (limit,) = study.space, study.file.goal.output, [*study.file.limits.items()] or [None]
    width, tried, merits, slacks = len(space.variables), [], [], []
    units = torch.quasirandom.SobolEngine(width, scramble=True, seed=seed).draw(2 * width + 2).double().numpy()
    with open_runner(study, workers=1) as runner:
        while len(tried) < CAP:
            for point in space.from_unit(units):
                (chain,) = runner.run([space.values(point)])
                tried.append(point)
                merits.append(chain.outputs.get(output, np.nan))
                if limit:
                    value, bounds = chain.outputs.get(limit[0], np.nan), limit[1]
                    slacks.append(value - bounds.min if bounds.max is None else bounds.max - value)
                if sound_merit(study, chain) >= target:
                    return len(tried), len(tried)
            modelled = np.log(merits) if name == "weld" else np.array(merits)
            units = peer_search.proposed(space.to_unit(np.array(tried)), modelled, np.array(slacks) if limit else None)
    return CAP, CAP


def ours(folder, name, seed, method="default"):
    """Costly and cheap runs until it comes close, with all of the last batch. Stopping short counts as the cap."""
    study, target = load(folder, name), CLOSE * kept(folder, best_known, name)
    problem, budget = problem_of(study), study.file.search
    search = (
        double_loop(problem, budget, seed)
        if method == "paper"
        else campaign(problem, budget, seed, partial(costs, study))
    )
    with open_runner(study, workers=1) as runner, suppress(StopIteration):
        request = next(search)
        while True:
            results = answer(runner, request)
            cheap, costly = runner.runs.values()
            chains = [ChainRun({}, dict(result.outputs)) for result in results]
            if any(sound_merit(study, chain) >= target for chain in chains):
                return costly, cheap
            request = search.send(results)
    return CAP, cheap


def pool(name):
    """The designs with their replicates averaged, signed so that more is better."""
    frame = fl.read_table(PUBLIC_DATA / "campaigns" / f"{name}.csv")
    designs = frame.groupby([*frame.columns[:-1]], as_index=False).mean()
    return designs.iloc[:, :-1], POOLS[name][0] * designs.iloc[:, -1].to_numpy()


def share_of_top(merits, picks):
    top = np.argsort(-merits)[: round(TOP_SHARE * len(merits))]
    return 100 * float(np.isin(top, picks).mean())


def botorch_picks(folder, name, seed):
    designs, merits = pool(name)
    unit = ((designs - designs.min()) / (designs.max() - designs.min())).to_numpy()
    picks = np.random.default_rng(seed).choice(len(unit), 2, replace=False).tolist()
    while len(picks) < POOLS[name][1]:
        left = np.setdiff1d(np.arange(len(unit)), picks)
        picks.append(left[peer_search.picked(unit[picks], merits[picks], unit[left])])
    return share_of_top(merits, picks)


def our_picks(folder, name, seed):
    """Through suggest and record, from the same two random starts."""
    designs, merits = pool(name)
    with TemporaryDirectory() as place:
        designs.to_csv(Path(place) / "designs.csv", index=False)
        text = 'candidates = "designs.csv"\n[[stages]]\nname = "test"\nmanual = true\noutputs = ["merit"]\n'
        (path := Path(place) / "study.toml").write_text(text + '[goal]\nmaximize = "merit"\n')
        study, picks = fl.Study.load(path), np.random.default_rng(seed).choice(len(merits), 2, replace=False).tolist()
        fl.record(study, designs.iloc[picks].assign(merit=merits[picks]))
        while len(picks) < POOLS[name][1]:
            rows = fl.suggest(study, n=1, seed=seed)
            picks.append(int((designs - rows[designs.columns].iloc[0]).abs().sum(axis=1).argmin()))
            fl.record(study, rows.assign(merit=merits[picks[-1]]))
    return share_of_top(merits, picks)


def suggestion_seconds():
    """At 200 runs of 10 variables, models fitted afresh. Ours also reads and writes its records."""
    rows = []
    for seed in SEEDS:
        unit = np.random.default_rng(seed).random((200, 10))
        merits = np.sin(4 * unit[:, :5]).sum(axis=1) - ((unit - 0.4) ** 2).sum(axis=1)
        with TemporaryDirectory() as place:
            text = "".join(f"x{at} = {{ low = 0, high = 1 }}\n" for at in range(10))
            (path := Path(place) / "study.toml").write_text(
                f'[variables]\n{text}[[stages]]\nname = "test"\nmanual = true\noutputs = ["merit"]\n'
                '[goal]\nmaximize = "merit"\n[search]\nmax_runs = 300\n'
            )
            fl.record(path, pd.DataFrame(unit).add_prefix("x").assign(merit=merits))
            rows.append(
                [
                    timed(each)[1]
                    for each in (partial(fl.suggest, path, n=1), partial(peer_search.proposed, unit, merits, count=1))
                ]
            )
    mine, theirs = np.median(rows, axis=0)
    print_table(("a suggestion", "ours, s", "BoTorch, s", "ratio"), [("median", mine, theirs, theirs / mine)])


def two_tests_by_hand():
    def cost(states_costs, seed):
        with TemporaryDirectory() as place:
            return two_tests.cost_to_come_close(two_tests.write_study(place, states_costs), seed)

    medians = [np.median([cost(states_costs, seed) for seed in SEEDS]) for states_costs in (True, False)]
    print_table(("two tests by hand", "cost, choosing the test", "always doing both"), [("median", *medians)])


def tables(folder):
    def over_seeds(function, name, *more):
        return np.array(on_all_cores(lambda seed: kept(folder, function, name, seed, *more), SEEDS))

    rows = []
    for name in ("weld", *chains.STUDIES):
        best = kept(folder, best_known, name)
        for method, runs in (
            ("default", over_seeds(ours, name)),
            ("paper", over_seeds(ours, name, "paper")),
            ("BoTorch", over_seeds(botorch, name)),
        ):
            rows.append((name, best, method, *np.median(runs, axis=0), int((runs[:, 0] < CAP).sum())))
    print_table(("problem", "best known", "method", "costly runs", "cheap runs", "seeds that got there"), rows)
    if PUBLIC_DATA.is_dir():
        rows = [
            (name, picks, *(over_seeds(each, name).mean() for each in (our_picks, botorch_picks)))
            for name, (_, picks) in POOLS.items()
        ]
        print_table(("experiments", "picks", "% of the best 5 % found", "by BoTorch"), rows)


def main():
    suggestion_seconds()
    two_tests_by_hand()
    with TemporaryDirectory() as scratch:
        tables(os.environ.get("CAMPAIGNS_FOLDER", scratch))
