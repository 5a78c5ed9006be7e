"""The verbs, in the order that `--help` lists them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from fusionline.cli import calibrate_verb, inspect_verb, lab_verbs, model_verbs, study_verbs, weld_verbs, window_verb
from fusionline.core.encoding import stated

Encoding = Annotated[str | None, typer.Option(help="The encoding of text files that are not Unicode, such as cp1250.")]

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _with_encoding(verb: Callable[..., None]) -> Callable[..., None]:
    """Any verb may come upon a text file, so each takes --encoding."""

    @wraps(verb)
    def run(encoding: str | None, **options: Any) -> None:
        with stated(encoding):
            verb(**options)

    signature = inspect.signature(verb)
    option = inspect.Parameter("encoding", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Encoding)
    run.__signature__ = signature.replace(parameters=[*signature.parameters.values(), option])  # type: ignore[attr-defined]
    run.__annotations__ = verb.__annotations__ | {"encoding": Encoding}
    return run


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(version("fusionline"))
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Process, structure and property of welds and printed metal."""


for _verb in (
    study_verbs.new,
    study_verbs.simulate,
    study_verbs.optimize,
    window_verb.window,
    lab_verbs.suggest,
    lab_verbs.record,
    lab_verbs.status,
    model_verbs.emulate,
    model_verbs.predict,
    calibrate_verb.calibrate,
    study_verbs.qualify,
    inspect_verb.inspect,
    weld_verbs.creep,
):
    app.command()(_with_encoding(_verb))

_material = typer.Typer(help="List, show and fit material cards.", no_args_is_help=True, rich_markup_mode=None)
for _card_verb in (weld_verbs.material_list, weld_verbs.material_show, weld_verbs.material_fit):
    _material.command(_card_verb.__name__.removeprefix("material_"))(_with_encoding(_card_verb))
app.add_typer(_material, name="material")
