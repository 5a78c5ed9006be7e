"""The verbs, in the order that `--help` lists them."""

from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperOption

from fusionline.cli import calibrate_verb, inspect_verb, lab_verbs, model_verbs, study_verbs, weld_verbs, window_verb
from fusionline.core import encoding

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


class _Verb(TyperCommand):
    """Any verb may come upon a text file, so each takes --encoding."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        about = "The encoding of text files that are not Unicode, such as cp1250."
        self.params.append(TyperOption(param_decls=["--encoding"], metavar="NAME", help=about))

    def invoke(self, ctx: Any) -> Any:
        with encoding.stated(ctx.params.pop("encoding")):
            return super().invoke(ctx)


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
    app.command(cls=_Verb)(_verb)

_material = typer.Typer(help="List, show and fit material cards.", no_args_is_help=True, rich_markup_mode=None)
for _card_verb in (weld_verbs.material_list, weld_verbs.material_show, weld_verbs.material_fit):
    _material.command(_card_verb.__name__.removeprefix("material_"), cls=_Verb)(_card_verb)
app.add_typer(_material, name="material")
