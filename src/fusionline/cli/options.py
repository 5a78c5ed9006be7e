"""Arguments and options that several verbs share."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fusionline.core.errors import InputError

StudyPath = Annotated[Path, Argument(metavar="STUDY", help="A study file, or the folder that holds study.toml.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same answer.")]
Workers = Annotated[int | None, Option(min=1, help="Processes to run at once; by default one for each core.")]
Sheet = Annotated[str | None, Option(help="A workbook's sheet, by name or position.")]
Missing = Annotated[list[str] | None, Option(help="A further text that means no value; repeat it for several.")]
Decimal = Annotated[str | None, Option(help="The decimal mark, '.' or ',', where the table leaves it open.")]
Changes = Annotated[list[str] | None, Option("--set", metavar="NAME=VALUE", help="Change a variable or a setting.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Send the runs to this Dask scheduler.")]
RetryFailed = Annotated[bool, Option("--retry-failed", help="Run stored failures again.")]


def assignments(changes: list[str] | None) -> dict[str, Any]:
    return dict(map(_assignment, changes or ()))


def _assignment(text: str) -> tuple[str, Any]:
    """NAME=VALUE, with the value as in a study file, except that text needs no quotes."""
    name, equals, value = text.rpartition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, not '{text}'.")
    try:
        return name.strip(), tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        try:
            return name.strip(), float(value)  # such as .5, which TOML does not allow
        except ValueError:
            return name.strip(), value.strip()
