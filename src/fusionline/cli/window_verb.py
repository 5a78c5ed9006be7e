"""The verb that maps where a study's limits hold."""

from typing import Annotated

from typer import Exit, Option

import fusionline as fl
from fusionline.cli.console import NO_ANSWER, columns, verb
from fusionline.cli.options import AsJson, Changes, Scheduler, Seed, StudyPath, Workers, assignments


def window(
    study: StudyPath,
    x: Annotated[str | None, Option(metavar="NAME", help="The variable across; by default the first.")] = None,
    y: Annotated[str | None, Option(metavar="NAME", help="The variable upwards; by default the next.")] = None,
    changes: Changes = None,
    runs: Annotated[int | None, Option(help="More give sharper edges; by default about 70 to 100.")] = None,
    seed: Seed = 0,
    workers: Workers = None,
    scheduler: Scheduler = None,
    as_json: AsJson = False,
) -> None:
    """Map where all limits hold under the tolerances, and find the point deepest inside."""
    with verb(as_json) as console:
        with console.progress() as progress:
            found = fl.window(
                study, x, y, assignments(changes), runs=runs, seed=seed, workers=workers, scheduler=scheduler,
                progress=progress,
            )  # fmt: skip
        lines = [found.summary]
        if found.recommended:
            rows = [
                (name, found.recommended[name], side["low"], side["low_limit"], side["high"], side["high_limit"])
                for name, side in found.bounds.items()
            ]
            lines.append(columns([("", "deepest", "from", "bounded by", "to", "bounded by"), *rows]))
        console.answer(
            {name: value for name, value in vars(found).items() if name != "cells"},
            *lines,
            *(f"Caution: {each}" for each in found.cautions),
            f"Results: {found.table}",
            f"Report: {found.report}",
        )
        if not found.recommended:
            raise Exit(NO_ANSWER)
