"""The verbs of a campaign by hand."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import fusionline as fl
from fusionline.cli.console import NO_ANSWER, columns, verb
from fusionline.cli.options import AsJson, Decimal, Seed, Sheet, StudyPath, Workers


def suggest(
    study: StudyPath,
    count: Annotated[int | None, Option("-n", help="How many runs; by default the study's batch, or 4.")] = None,
    out: Annotated[
        Path | None, Option(help="The .csv or .xlsx file to write; by default a new one beside the study.")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Write the next runs to a spreadsheet."""
    with verb(as_json) as console:
        loaded = fl.Study.load(study)
        with console.progress() as progress:
            rows = fl.suggest(
                loaded, count, out=out or loaded.beside("-from-{}.csv"), seed=seed, workers=workers, progress=progress
            )
        if rows.empty:
            raise console.fail("Nothing is left to suggest.", NO_ANSWER)
        shown, path = rows.filter(["run_id", "to_do", *loaded.file.variables]), rows.attrs["table"]
        listed = columns([[*shown.columns], *shown.to_numpy(object)])
        console.answer(
            {"rows": rows.to_dict("records"), "table": path}, listed, f"Fill in the results, and record: {path}"
        )


def record(
    study: StudyPath,
    table: Annotated[Path, Argument(metavar="FILE", help="A filled sheet, or a table of your own earlier runs.")],
    sheet: Sheet = None,
    decimal: Decimal = None,
    as_json: AsJson = False,
) -> None:
    """Enter results. Recording a file twice adds nothing, and an old sheet undoes nothing."""
    with verb(as_json) as console:
        counts = vars(fl.record(study, table, sheet=sheet, decimal=decimal))
        console.answer(counts, f"Rows: {', '.join(f'{count} {what}' for what, count in counts.items())}.")


def status(
    study: StudyPath,
    out: Annotated[Path | None, Option(help="Write every run to this .csv or .xlsx file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show how far a study has got, and export its runs."""
    with verb(as_json) as console:
        done = fl.status(study, out=out)
        lines = [done.summary, *([columns(done.best.items())] if done.best else []), *([f"Runs: {out}"] if out else [])]
        console.answer(
            {name: value for name, value in vars(done).items() if name != "runs"}, *lines, f"Report: {done.report}"
        )
