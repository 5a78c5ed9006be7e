"""Answers on standard output; progress, notes and errors on standard error."""

import io
import json
import logging
import math
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from fusionline.core.errors import InputError, InputWarning
from fusionline.core.words import readable

NO_ANSWER, BAD_INPUT, INTERRUPTED = 1, 2, 130
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")  # users' text must not steer the terminal


class Console:
    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json

    def answer(self, data: Mapping[str, Any], *lines: str) -> None:
        """`data` is for programs and `lines` for people."""
        print(json.dumps(_plain(data), allow_nan=False) if self._as_json else _CONTROL.sub("?", "\n".join(lines)))

    def note(self, text: str) -> None:
        print(_CONTROL.sub("?", text), file=sys.stderr)

    def fail(self, message: str, code: int) -> typer.Exit:
        self.note(message)
        if self._as_json:
            self.answer({"error": message})
        return typer.Exit(code)

    @contextmanager
    def progress(self) -> Iterator[Callable[[str, int, int], None]]:
        """A bar on a terminal, and a line for each finished batch anywhere else."""
        from rich import progress
        from rich.console import Console as RichConsole

        terminal = RichConsole(stderr=True)
        columns = (
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
        )
        with progress.Progress(
            *columns,
            console=terminal,
            transient=True,
            redirect_stdout=False,
            disable=not terminal.is_terminal,
        ) as bar:
            task = bar.add_task("starting", total=None)

            def update(label: str, done: int, total: int) -> None:
                bar.update(task, description=_CONTROL.sub("?", label), completed=done, total=total)
                if done == total and not terminal.is_terminal:
                    self.note(f"{label}: {total} done")

            yield update


@contextmanager
def verb(as_json: bool) -> Iterator[Console]:
    """Turns bad input into one message and exit code 2."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    console, log = Console(as_json), logging.getLogger("fusionline")
    log.handlers = [logging.StreamHandler(sys.stderr)]
    log.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", InputWarning)
            warnings.showwarning = lambda message, *_: console.note(f"Note: {message}")
            yield console
    except InputError as error:
        raise console.fail(f"Error: {error}", BAD_INPUT) from None
    except BrokenPipeError:  # as after `| head`. Typer ends quietly.
        raise
    except OSError as error:
        raise console.fail(f"Error: {_file_problem(error)}", BAD_INPUT) from None
    except KeyboardInterrupt:
        raise console.fail("Stopped. Finished runs are kept: give the same command to carry on.", INTERRUPTED) from None
    finally:
        log.handlers = []


def _file_problem(error: OSError) -> str:
    problem = f"{error.filename2 or error.filename or 'a file'}: {str(error.strerror or error).rstrip('.')}."
    if isinstance(error, PermissionError) and sys.platform == "win32":
        return f"{problem} If it is open in Excel or another program, close it there and give the command again."
    return problem


def columns(rows: Iterable[Sequence[object]]) -> str:
    """Rows as indented text: the first column to the left, the others to the right."""
    cells = [[readable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  " + "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    if isinstance(value, float) and not math.isfinite(value):
        return None
    return str(value) if isinstance(value, Path) else value
