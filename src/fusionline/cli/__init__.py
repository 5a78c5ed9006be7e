"""The `fusionline` command: parse, call a workflow, print."""

from fusionline.cli.app import app


def main() -> None:
    # On Windows, Typer would take `welds[1].csv` for a pattern, and read `welds1.csv`.
    app(prog_name="fusionline", windows_expand_args=False)
