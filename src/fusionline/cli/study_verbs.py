"""The verbs that work on any study."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import fusionline as fl
from fusionline.cli.console import NO_ANSWER, columns, verb
from fusionline.cli.options import (
    AsJson,
    Changes,
    Decimal,
    RetryFailed,
    Scheduler,
    Seed,
    Sheet,
    StudyPath,
    Workers,
    assignments,
)
from fusionline.core.errors import InputError
from fusionline.core.words import not_assessed_lines


def new(
    template: Annotated[
        str, Argument(help="pipe-weld, plate-weld, weld-creep, am-strength, lab, solver or inspection")
    ],
    folder: Annotated[Path, Argument(metavar="DIR", help="Where to write study.toml.")],
    as_json: AsJson = False,
) -> None:
    """Start a study from a template."""
    with verb(as_json) as console:
        path = fl.new(template, folder)
        console.answer({"study": path}, f"Wrote {path}")


def simulate(
    study: StudyPath,
    changes: Changes = None,
    table: Annotated[Path | None, Option(help="Run once for each row of this table.")] = None,
    out: Annotated[Path | None, Option(help="With --table: the .csv or .xlsx file for the results.")] = None,
    vtu: Annotated[
        Path | None, Option(metavar="DIR", help="Write a weld's fields as VTU files into this folder.")
    ] = None,
    sheet: Sheet = None,
    decimal: Decimal = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    retry_failed: RetryFailed = False,
    as_json: AsJson = False,
) -> None:
    """Run a study once at its nominal values, or once for each row of a table."""
    with verb(as_json) as console:
        values = assignments(changes)
        if table and vtu:
            raise InputError("--vtu is for one run, so it does not go with --table.")
        if table:
            with console.progress() as progress:
                done = fl.simulate_table(
                    study,
                    table,
                    values,
                    sheet=sheet,
                    decimal=decimal,
                    out=out,
                    workers=workers,
                    scheduler=scheduler,
                    retry_failed=retry_failed,
                    progress=progress,
                )
            rows = done.rows.astype(object).where(done.rows.notna(), None).to_dict("records")
            summary = f"Of {len(rows)} rows, {done.rows.iloc[:, -2].sum()} ran and met the limits."
            console.answer({"rows": rows, "cards": done.cards, "table": done.table}, summary, f"Results: {done.table}")
            return
        if out or sheet or decimal:
            raise InputError("--out, --sheet and --decimal need --table.")
        run = fl.simulate(study, values, vtu=vtu, scheduler=scheduler, retry_failed=retry_failed)
        console.answer(
            {**run.outputs, **vars(run)},
            run.summary,
            *(f"Breaks a limit: {broken}." for broken in run.broken_limits if broken not in run.summary),
            *(f"Caution: {each}" for each in run.cautions),
            columns(run.outputs.items()),
            *not_assessed_lines(run.not_assessed),
            *(f"Material card: {card}" for card in run.cards),
            *(f"Fields: {path}" for path in run.vtu),
            f"Report: {run.report}",
        )
        for stage, problem in run.problems.items():
            console.note(f"Stage '{stage}': {problem}")
        if run.problems:
            raise Exit(NO_ANSWER)


def optimize(
    study: StudyPath,
    seed: Seed = 0,
    method: Annotated[str, Option(help="'default', or 'paper' for the tandem paper's own.")] = "default",
    max_runs: Annotated[int | None, Option(help="Of the goal's stage; by default the study's, or 150.")] = None,
    max_minutes: Annotated[float | None, Option(help="Start no new run after this long.")] = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    retry_failed: RetryFailed = False,
    as_json: AsJson = False,
) -> None:
    """Search a study's variables for its goal, within its limits."""
    with verb(as_json) as console:
        loaded = fl.Study.load(study)
        with console.progress() as progress:
            found = fl.optimize(
                loaded,
                seed=seed,
                method=method,
                max_runs=max_runs,
                max_minutes=max_minutes,
                workers=workers,
                scheduler=scheduler,
                retry_failed=retry_failed,
                progress=progress,
            )
        lines = [found.summary, *(f"Caution: {each}" for each in found.cautions)]
        if found.best:
            names = dict.fromkeys([*loaded.file.variables, *loaded.limits, *loaded.file.goal.outputs])
            rows: list[tuple[object, ...]] = [("", "best", "best initial")]
            rows += [(name, found.best[name], (found.initial_best or {}).get(name)) for name in names]
            # The initial best knows nothing of tolerances, so it would flatter itself.
            lines.append(columns([row[:2] for row in rows] if found.under_tolerances else rows))
        lines.append(
            f"Runs: {', '.join(f'{count} {stage}' for stage, count in found.runs.items())}. It stopped because "
            f"{found.stopped_because}."
        )
        lines += [
            f"{len(problems)} runs of '{stage}' failed. The first: {problems[0]}"
            for stage, problems in found.failures.items()
            if problems
        ]
        lines += [f"Material card: {card}" for card in found.cards]
        data = {name: value for name, value in vars(found).items() if name != "trials"}
        console.answer(data, *lines, f"Report: {found.report}")
        if not found.best:
            raise Exit(NO_ANSWER)


def qualify(
    study: StudyPath,
    minimum: Annotated[float, Option(help="The least value that the property must have.")],
    part: Annotated[Path | None, Option(help="A scan path, a hatch, or a table or mesh of cooling rates.")] = None,
    changes: Changes = None,
    out: Annotated[Path | None, Option(help="The .csv or .xlsx file to write. The other files go beside it.")] = None,
    seed: Seed = 0,
    sheet: Sheet = None,
    decimal: Decimal = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Map a property, and the chance of falling short, over a part."""
    with verb(as_json) as console:
        values = assignments(changes)
        with console.progress() as progress:
            done = fl.qualify(
                study, part, minimum=minimum, set=values, out=out, seed=seed, sheet=sheet, decimal=decimal,
                workers=workers, progress=progress,
            )  # fmt: skip
        console.answer(
            {name: value for name, value in vars(done).items() if name != "locations"},
            done.summary,
            *done.cautions,
            f"Results: {done.table}",
            *([f"Fields: {done.vtu}"] if done.vtu else []),
            f"Report: {done.report}",
        )
        if not done.weakest:
            raise Exit(NO_ANSWER)
