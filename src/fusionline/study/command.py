"""A user's program, as a solver for a stage."""

import hashlib
import json
import locale
import re
import secrets
import signal
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from fusionline.core.errors import InputError, did_you_mean
from fusionline.study import disk
from fusionline.study.command_files import CommandFiles, name_within
from fusionline.study.command_results import read_output
from fusionline.study.command_table import Reading
from fusionline.study.command_template import filled, placeholder_names
from fusionline.study.file import StageTable
from fusionline.study.processes import is_abandoned, run_program
from fusionline.study.solver import Arguments, CannotRun, FileUse, Run
from fusionline.study.solvers.file_use import Touches, UsersCode
from fusionline.study.solvers.outside_files import outside_files
from fusionline.study.solvers.programs import command_line, find_program, is_batch_file, solvers_among
from fusionline.study.solvers.sources import files_named

RUNS_FOLDER, INPUTS, OUTPUT_LOG, ERROR_LOG = "runs", "run.inputs.json", "run.stdout.log", "run.stderr.log"
LOG_TAIL_BYTES = 4096
_SPECIAL_IN_BATCH_FILES = re.compile(r'[&|<>^%!"\r\n]')


@dataclass(frozen=True)
class CommandSolver(UsersCode):
    """Each attempt has a new folder, so whatever is read there was written by that attempt."""

    words: Sequence[str]
    files: CommandFiles
    readings: Mapping[str, tuple[str, Reading]]  # by output: the file, and where in it
    runs_folder: Path
    time_limit_s: float | None
    retries: int
    version: str
    accepts: Sequence[str]
    requires: Sequence[str]
    outside: frozenset[Path]  # what its scripts and templates use where it lies, without a copy
    artefacts: Mapping[str, Sequence[str]] = field(default_factory=dict)
    is_quick: bool = False

    @classmethod
    def load(cls, table: StageTable, folder: Path) -> Self:
        assert table.command and table.outputs
        readings = dict.fromkeys(table.outputs, Reading()) | table.read
        if unknown := readings.keys() - table.outputs:
            raise InputError(f"read.{min(unknown)} is not an output. {did_you_mean(min(unknown), table.outputs)}")
        places = {name: (name_within(how.file or table.results or OUTPUT_LOG), how) for name, how in readings.items()}
        files = CommandFiles.load(table, folder, {file for file, _ in places.values()})
        files.program(table.command[0], folder)
        texts = [*table.command[1:], *(text for text, _ in files.templates.values())]
        names = [*dict.fromkeys(name for text in texts for name in placeholder_names(text))]
        rules = {name: (file, how.model_dump(exclude_defaults=True)) for name, (file, how) in places.items()}
        recipe = json.dumps([table.command, files.templates, files.digests, rules], sort_keys=True)
        return cls(
            table.command,
            files,
            places,
            folder / RUNS_FOLDER / re.sub(r"\W", "_", table.name),
            table.time_limit_s,
            table.retries,
            version=hashlib.sha256(recipe.encode()).hexdigest(),
            accepts=[*dict.fromkeys([*names, *(table.inputs or ())])],
            requires=names,
            outside=outside_files(table.command, files),
        )

    @property
    def outputs(self) -> Sequence[str]:
        return [*self.readings]

    @property
    def home(self) -> Path:
        return self.files.home

    def likely_files(self, settings: Arguments) -> set[Path]:
        programs = (find_program(word, self.home) for word in solvers_among(self._programs()))
        return {*self.outside, *self._given_files(settings), *filter(None, programs)}

    @contextmanager
    def noting_files(self, arguments: Arguments) -> Iterator[FileUse]:
        use, touches = FileUse(programs=self._programs()), Touches(self.home)
        touches.may_read([*self.outside, *self._given_files(arguments)])
        yield use
        touches.add_to(use)

    def _programs(self) -> set[str]:
        """The first word, and the solver that a launcher starts, as in `mpirun ccx` or `sh -c "ccx job"`."""
        later = {each for word in self.words[1:] for each in (word, *word.split()[:1]) if "{{" not in each}
        later -= {*self.files.digests, *self.files.templates}
        return {self.words[0], *(word for word in later if find_program(word, self.home))}

    def _given_files(self, arguments: Arguments) -> set[Path]:
        """Those that a setting or a variable names by their full path."""
        paths = (Path(value) for value in arguments.values() if isinstance(value, str))
        return files_named([str(path) for path in paths if path.is_absolute()], self.home)

    def check(self, arguments: Arguments) -> None:
        if all(name in arguments for name in self.requires):
            for text in (*self.words[1:], *(text for text, _ in self.files.templates.values())):
                filled(text, arguments)

    def __call__(self, arguments: Arguments) -> Run:
        for _ in range(1 + self.retries):
            run = self._attempt(arguments)
            if run.problem is None or is_abandoned.get()():
                break
        return run

    def _attempt(self, arguments: Arguments) -> Run:
        folder = self.runs_folder / f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(4)}"
        try:
            folder.mkdir(parents=True)
            (folder / INPUTS).write_text(json.dumps(dict(arguments), indent=2, default=str), encoding="utf-8")
            self.files.lay_out(folder, arguments)
            with (folder / OUTPUT_LOG).open("wb") as output, (folder / ERROR_LOG).open("wb") as errors:
                code = run_program(self._command_line(folder, arguments), folder, output, errors, self.time_limit_s)
            disk.probe(folder)  # even after a success, since a result that is cut short can still be a number
        except OSError as error:
            if error.errno in disk.NO_ROOM:
                raise disk.disk_full(folder) from None
            raise CannotRun(f"{self.words[0]} could not be run in {folder}: {error}.") from None
        run = self._results(folder) if code == 0 else Run(problem=self._ending(code, folder))
        if run.problem is None:
            return run
        too_large = hasattr(signal, "SIGXFSZ") and code == -signal.SIGXFSZ
        if too_large or disk.mentions_full_disk(_tail(folder / ERROR_LOG) + _tail(folder / OUTPUT_LOG)):
            raise disk.disk_full(folder)
        return Run(run.outputs, problem=f"{run.problem}. Its logs are in {folder.relative_to(self.files.home)}")

    def _command_line(self, folder: Path, arguments: Arguments) -> str | Sequence[str]:
        program = self.files.program(self.words[0], folder)
        texts = (filled(word, arguments) for word in self.words[1:])
        if is_batch_file(program) and any(map(_SPECIAL_IN_BATCH_FILES.search, texts)):
            raise CannotRun(
                f"{self.words[0]} is a batch file, and Windows would read & | < > ^ % ! or a quote in its arguments "
                "as code. Pass such text in a template."
            )
        return command_line([program, *(filled(self.files.located(word), arguments) for word in self.words[1:])])

    def _ending(self, code: int | None, folder: Path) -> str:
        if code is None:
            return f"it was stopped at the time limit of {self.time_limit_s or 0:g} s"
        ending = f"it ended with exit code {code}" if code > 0 else f"it was ended by signal {-code}"
        last_line = _tail(folder / ERROR_LOG).strip().rpartition("\n")[2]
        return f"{ending} ({last_line:.200})" if last_line else ending

    def _results(self, folder: Path) -> Run:
        outputs, problems = {}, []
        for name, (file, reading) in self.readings.items():
            try:
                outputs[name] = read_output(name, reading, folder / file)
            except InputError as error:
                problems.append(f"no {name} from {file}: {str(error).removeprefix(f'{folder / file}: ').rstrip('.')}")
        return Run(outputs, problem="; ".join(problems) or None)


def _tail(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - LOG_TAIL_BYTES))
        return file.read().decode(locale.getencoding(), errors="replace")
