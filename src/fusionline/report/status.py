"""The report of `status`."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from fusionline.core.words import label, split_unit, with_unit
from fusionline.report.optimization import answer_blocks
from fusionline.report.page import Block, Grid, Notice, Plot, Section, write_page
from fusionline.report.search_sections import trial_hover
from fusionline.report.study_record import settings_grid
from fusionline.report.traces import BLUE, GREY, axis, dots
from fusionline.search.outcome import SearchResult
from fusionline.study.campaigns.standing import Standing
from fusionline.study.lab import entered_outputs
from fusionline.study.study import Study

MOST_LISTED = 300


def headline(standing: Standing, counts: Mapping[str, int]) -> str:
    search = standing.search
    runs = f"Runs: {', '.join(f'{count:,} {status}' for status, count in counts.items()) or 'none yet'}."
    if search.best is None and search.trials.sound:
        return f"Some runs read within the limits, but none is expected to stay within them when repeated. {runs}"
    if search.best is None:
        return f"There is no result within the limits yet. {runs}"
    goals = search.trials.problem.goal.outputs
    which = "A balanced run on the front" if search.front else "The best run so far"
    found = f"{which} has {_in_words(search.best.outputs, goals)}."
    if expected := _in_words(standing.expected, goals):
        found += f" Allowing for scatter, expect {expected} there."
    return f"{found} {runs}"


def cautions(standing: Standing) -> list[str]:
    """Why a run that looks better than the best is not."""
    trials, lines = standing.search.trials, []
    limits, goals = trials.problem.limits, trials.problem.goal.outputs
    for name, limit in limits.items():
        broken = [trial for trial in trials.all if name in trials.broken_by_replicates(trial)]
        if hidden := [trial for trial in broken if limit.allows(trial.outputs[name])]:
            readings = [each.outputs[name] for trial in hidden for each in trial.replicates if name in each.outputs]
            worst = readings[int(limit.margin(readings).argmin())]
            settings = "1 setting is" if len(hidden) == 1 else f"{len(hidden)} settings are"
            lines.append(
                f"{settings} ruled out by a replicate, though the mean passes: {_in_words({name: worst}, [name])} "
                f"must be {limit}."
            )
    if lucky := standing.lucky:
        names = [name for name in dict.fromkeys([*goals, *limits]) if name in standing.expected_of_lucky]
        lines.append(
            f"A run with {_in_words(lucky.outputs, dict.fromkeys([*goals, *names]))} was probably lucky: from all the "
            f"results, expect {_in_words(standing.expected_of_lucky, names)} there. Repeat it to find out."
        )
    return lines


def _in_words(values: Mapping[str, float], names: Iterable[str]) -> str:
    return " and ".join(f"{split_unit(name)[0]} {with_unit(name, values[name], 4)}" for name in names if name in values)


def write_status_report(
    path: Path, study: Study, standing: Standing, counts: Mapping[str, int], rows: pd.DataFrame, notes: list[str]
) -> Path:
    search = standing.search
    answer: list[Block] = [*map(Notice, [*notes, *cautions(standing)])]
    answer += [*answer_blocks(search), _in_order(search)] if search.best else []
    sections = [Section("", answer)] if answer else []
    is_by_hand = rows[entered_outputs(study)].notna().any(axis=1)
    listed = rows[is_by_hand | (rows["status"] != "screened")][-MOST_LISTED:]
    caption = f"The last {MOST_LISTED}" if len(listed) == MOST_LISTED else "All but those screened by computer alone"
    sections += [
        Section(
            "The runs", [Grid(caption, [*map(label, rows.columns)], listed.to_numpy(object).tolist(), scrolls=True)]
        ),
        Section("The study", [settings_grid(study)]),
    ]
    return write_page(path, study.title, headline(standing, counts), sections, {"study": study.path.name})


def _in_order(search: SearchResult) -> Plot:
    trials, output = search.trials, search.trials.problem.goal.output
    done, traces = [trial for trial in trials.all if output in trial.outputs], []
    for name, colour, is_sound in (("within the limits", BLUE, True), ("fails or breaks a limit", GREY, False)):
        rows = [at for at, trial in enumerate(done) if trials.is_sound(trial) == is_sound]
        hovers = [trial_hover(search, done[at]) for at in rows]
        traces.append(dots(np.add(rows, 1), [done[at].outputs[output] for at in rows], name, hovers, color=colour))
    return Plot(
        "Results in order. Replicates are shown as their mean, but each must meet the limits.",
        traces,
        {"xaxis": axis("run"), "yaxis": axis(output)},
    )
