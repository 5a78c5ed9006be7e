"""How a search went, for any study."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from fusionline.core.words import label, with_unit
from fusionline.report.page import Block, Grid, Json, Plot, Section, Text
from fusionline.report.traces import BLUE, COLOURS, GREY, INK, axis, colour_bar, diagonal, dots, hover, inert, line
from fusionline.search.comparison import Comparison
from fusionline.search.outcome import SearchResult
from fusionline.search.problem import Trial
from fusionline.surrogates.linear import Selection

TOP_MODELS, MOST_ROUNDS_DRAWN = 20, 4
SIGNED_COLOURS = [[0, "#0b5d8f"], [0.5, "#f7f7f7"], [1, "#c0302b"]]


def trial_values(search: SearchResult, trial: Trial) -> dict[str, object]:
    return {**search.trials.problem.space.values(trial.point), **trial.outputs}


def trial_hover(search: SearchResult, trial: Trial) -> str:
    problem = search.trials.problem
    values = trial_values(search, trial)
    return hover(
        {
            name: values.get(name)
            for name in (problem.goal.output, *problem.goal.outputs, *problem.limits, *problem.space.variables)
        }
    )


def finished_by_round(search: SearchResult) -> list[list[Trial]]:
    """The trials that gave the goal, with the initial design as round 0."""
    output, trials = search.trials.problem.goal.output, search.trials
    picked = [[trials.at(pick.point) for pick in each.picks] for each in search.rounds]
    return [[trial for trial in group if trial and output in trial.outputs] for group in (search.initial, *picked)]


def progress_section(
    search: SearchResult, runs: Mapping[str, int], failures: Mapping[str, list[str]], follows_paper: bool
) -> Section:
    counts = ", ".join(f"{count} of '{name}'" for name, count in runs.items())
    blocks: list[Block] = [Text(f"It stopped because {search.stopped_because}. Runs: {counts}.")]
    blocks += [
        Text(f"{len(problems)} runs of '{name}' failed. The first: {problems[0]}")
        for name, problems in failures.items()
        if problems
    ]
    blocks.append(_results_by_round(search))
    if search.rounds:
        tables = {5: _rounds_table(search), 6: _picks_table(search)}
        blocks += [_as_in_paper(table, number) if follows_paper else table for number, table in tables.items()]
    return Section("How the search went", blocks)


def _as_in_paper(table: Grid, number: int) -> Grid:
    return replace(table, caption=f"{table.caption} (the paper's Table {number})")


def _results_by_round(search: SearchResult) -> Plot:
    trials, output = search.trials, search.trials.problem.goal.output
    groups = finished_by_round(search)
    chances = {pick.point.tobytes(): pick.chance for each in search.rounds for pick in each.picks}
    placed = [
        (number + 0.5 * ((at + 0.5) / len(group) - 0.5), trial)
        for number, group in enumerate(groups)
        for at, trial in enumerate(group)
    ]

    def some(name: str, kept: list[tuple[float, Trial]], **marker: object) -> Json:
        hovers = [trial_hover(search, trial) for _, trial in kept]
        return dots([x for x, _ in kept], [trial.outputs[output] for _, trial in kept], name, hovers, **marker)

    sound = [(x, trial) for x, trial in placed if trials.is_sound(trial)]
    added = [(x, trial) for x, trial in sound if x > 0.5]
    bests = [*(each.best_before for each in search.rounds), search.best]
    traces = [
        line(
            np.arange(len(bests)),
            [best.outputs[output] if best else np.nan for best in bests],
            "best so far",
            INK,
            1,
        ),
        some("initial design", [(x, trial) for x, trial in sound if x < 0.5], color=GREY),
        some(
            "breaks a limit",
            [(x, trial) for x, trial in placed if not trials.is_sound(trial)],
            color=GREY,
            symbol="x-thin-open",
        ),
        some(
            "proposed",
            added,
            color=[chances.get(trial.point.tobytes()) for _, trial in added],
            colorscale="Viridis",
            cmin=0,
            cmax=1,
            size=9,
            colorbar=colour_bar("chance given beforehand"),
        ),
    ]
    caption = "Results by round. The colour is the chance that the model gave of beating the best so far."
    return Plot(caption, traces, {"xaxis": axis("round"), "yaxis": axis(output)})


def _rounds_table(search: SearchResult) -> Grid:
    problem = search.trials.problem
    output, rows = problem.goal.output, []
    features = problem.features_of(output) if search.rounds[0].goal_model.selection else ()
    bests = [*(each.best_before for each in search.rounds[1:]), search.best]
    for number, (each, finished, best) in enumerate(
        zip(search.rounds, finished_by_round(search)[1:], bests, strict=True), 1
    ):
        selection = each.goal_model.selection
        linear = [*selection.models[0].weights.round(2), round(selection.probabilities[0], 3)] if selection else []
        better = sum(_beats(search, trial, each.best_before) for trial in finished)
        rows.append(
            (
                number,
                *linear,
                each.steps,
                each.screened,
                len(each.picks),
                better,
                best.outputs[output] if best else None,
            )
        )
    header = [
        "round",
        *map(label, features),
        *(["model's probability"] if features else []),
        "steps",
        "points screened",
        "points run in full",
        "better than before",
        f"best {label(output)}",
    ]
    caption = "Each round" + (
        ", with the standardised coefficients of its most probable linear model" if features else ""
    )
    return Grid(caption, header, rows, scrolls=True)


def _beats(search: SearchResult, trial: Trial, best: Trial | None) -> bool:
    goal = search.trials.problem.goal
    if not search.trials.is_sound(trial):
        return False
    return best is None or bool(
        goal.aims[0].merit(trial.outputs[goal.output]) > goal.aims[0].merit(best.outputs[goal.output])
    )


def _picks_table(search: SearchResult) -> Grid:
    problem = search.trials.problem
    output = problem.goal.output
    factors = [name for name in problem.features_of(output) if name in problem.screened_outputs]
    names = [*dict.fromkeys([*problem.space.variables, *factors, *problem.limits])]
    rows, bold = list[tuple[object, ...]](), []
    for number, each in enumerate(search.rounds, 1):
        for pick in each.picks:
            trial = search.trials.at(pick.point)
            assert trial
            if _beats(search, trial, each.best_before):
                bold.append(len(rows))
            values = trial_values(search, trial)
            shown = [
                round(value, 3)
                if name in factors and isinstance(value := values.get(name), float)
                else values.get(name)
                for name in names
            ]
            rows.append((number, *shown, round(pick.chance, 3), pick.predicted, values.get(output)))
    header = [
        "round",
        *map(label, names),
        "chance of beating the best",
        f"predicted {label(output)}",
        label(output),
    ]
    return Grid(
        "Every point that was run in full; bold ones beat the best so far",
        header,
        rows,
        bold,
        folded=True,
    )


def linear_models_section(search: SearchResult) -> Section:
    problem = search.trials.problem
    features = [inert(label(name)) for name in problem.features_of(problem.goal.output)]
    shown = np.linspace(1, len(search.rounds), MOST_ROUNDS_DRAWN).round()
    plots = [
        _top_models(number, each.goal_model.selection, features)
        for number, each in enumerate(search.rounds, 1)
        if each.goal_model.selection and number in shown
    ]
    in_logs = any(each.goal_model.logarithmic for each in search.rounds)
    target = label(problem.goal.output) + " or its logarithm" * in_logs
    text = (
        f"Every subset of the factors gives a linear model of {target}. Each column is one of the {TOP_MODELS} most "
        "probable, "
        "with its standardised coefficients (blue is negative, red positive, blank unused) above its posterior "
        "probability."
    )
    return Section("Which factors explain the result", [Text(text), *plots])


def _top_models(number: int, selection: Selection, features: list[str]) -> Plot:
    weights = np.array([model.weights for model in selection.models[:TOP_MODELS]]).T
    ranks = np.arange(1, weights.shape[1] + 1)
    traces: list[Json] = [
        {
            "type": "heatmap",
            "x": ranks,
            "y": features,
            "z": np.where(weights == 0, np.nan, weights),
            "zmin": -1,
            "zmax": 1,
            "colorscale": SIGNED_COLOURS,
            "xgap": 1,
            "ygap": 1,
            "hoverongaps": False,
            "hovertemplate": "%{y}: %{z:.2f}<extra></extra>",
            "colorbar": {"thickness": 8, "len": 0.7, "y": 1, "yanchor": "top", "outlinewidth": 0},
        },
        {
            "type": "bar",
            "x": ranks,
            "y": selection.probabilities[:TOP_MODELS],
            "yaxis": "y2",
            "marker": {"color": GREY},
            "name": "",
            "showlegend": False,
        },
    ]
    layout = {
        "xaxis": axis("model's rank", anchor="y2", showgrid=False),
        "yaxis": {"domain": (0.34, 1), "autorange": "reversed", "showgrid": False, "tickfont": {"size": 11}},
        "yaxis2": axis("probability", domain=(0, 0.27), nticks=3),
    }
    return Plot(f"Round {number}", traces, layout, 320, half_width=True)


def accuracy_section(search: SearchResult, comparison: Comparison, follows_paper: bool) -> Section:
    output = search.trials.problem.goal.output
    layout = {"xaxis": axis(f"actual {output}"), "yaxis": axis(f"predicted {output}")}
    actual = [trial.outputs[output] for trial in comparison.trials]
    first = comparison.scores[0]
    hovers = [trial_hover(search, trial) for trial in comparison.trials]
    left_out = [diagonal(actual, first.left_out), dots(actual, first.left_out, hovers=hovers, color=BLUE)]
    ahead = [diagonal(actual)]
    for number, (each, finished) in enumerate(zip(search.rounds, finished_by_round(search)[1:], strict=True), 1):
        predicted = {pick.point.tobytes(): pick.predicted for pick in each.picks}
        ahead.append(
            dots(
                [trial.outputs[output] for trial in finished],
                [predicted.get(trial.point.tobytes(), np.nan) for trial in finished],
                f"round {number}" if len(search.rounds) <= len(COLOURS) else "",
                **({} if len(search.rounds) <= len(COLOURS) else {"color": BLUE}),
            )
        )
    error = float(np.sqrt(np.mean((first.left_out - actual) ** 2)))
    rows = [
        (
            each.name,
            round(each.free_energy, 1),
            *np.round([each.rmse, each.leave_one_out_rmse, each.leave_one_out_rmse / max(each.rmse, 1e-9)], 3),
        )
        for each in comparison.scores
    ]
    blocks: list[Block] = [
        Plot("Each proposal, as predicted before it was run.", ahead, layout, half_width=True),
        Plot(
            f"{first.name} model, each run predicted without it: the error is {with_unit(output, error, 2)} "
            "(root mean square).",
            left_out,
            layout,
            half_width=True,
        ),
    ]
    if follows_paper:
        header = ("model", "free energy", "RMSE", "leave-one-out RMSE", "their ratio")
        blocks += [
            _as_in_paper(Grid("Models of the standardised goal; lower is better", header, rows), 7),
            Text(
                "As in the paper, a tandem model's free energy is that of its predictions at the runs that trained "
                "it, which flatters it beside the direct models' marginal likelihoods. The leave-one-out error is the "
                "fair comparison."
            ),
        ]
    return Section("How well the models predict", blocks)
