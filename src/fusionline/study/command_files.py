"""The files that a command reads: found and fingerprinted once, then laid out afresh for each run."""

import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from fusionline.core.encoding import encoding_of
from fusionline.core.errors import InputError
from fusionline.core.files import existing_file
from fusionline.study.command_table import CommandKeys
from fusionline.study.command_template import filled
from fusionline.study.solver import Arguments, CannotRun, edited_meanwhile
from fusionline.study.solvers.digests import digest_of
from fusionline.study.solvers.programs import find_program
from fusionline.study.solvers.sources import local_sources

SCRIPT_ENDINGS = (".bat", ".cmd", ".jl", ".js", ".m", ".pl", ".ps1", ".py", ".r", ".sh", ".tcl")


@dataclass(frozen=True)
class CommandFiles:
    """Names are relative to `home`, the study's folder, wherever they can be."""

    home: Path
    templates: Mapping[str, tuple[str, str]]  # text and encoding
    digests: Mapping[str, str]  # of the files that are not filled in
    copied: Collection[str]

    @classmethod
    def load(cls, keys: CommandKeys, home: Path, results: Collection[str]) -> Self:
        templates = {name_within(name): _decoded(existing_file(home / name).read_bytes()) for name in keys.templates}
        listed = {_relative(path, home) for name in keys.files for path in _files_in(home / name_within(name))}
        if stale := {*templates, *listed}.intersection(results):
            raise InputError(
                f"'{min(stale)}' is both put in a run's folder and read as its result, so an old result could pass "
                "for a new one. Let the program write another file."
            )
        assert keys.command
        for script in keys.command[1:2]:
            if script.lower().endswith(SCRIPT_ENDINGS) and not script.startswith("-") and "{{" not in script:
                existing_file(home / script)
        named = [{*_named_by(word, home)} for word in keys.command]
        watched = listed.union(*named).difference(templates, results)
        copied = [*filter(_is_within, watched & listed.union(*named[1:]))]  # the program runs from where it is
        return cls(home, templates, {name: digest_of(home / name) for name in watched}, copied)

    def lay_out(self, folder: Path, values: Arguments) -> None:
        for name, digest in self.digests.items():
            if digest_of(self.home / name) != digest:
                raise edited_meanwhile(self.home / name)
        for name in (*self.copied, *self.templates):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if name in self.templates:
                text, encoding = self.templates[name]
                (folder / name).write_bytes(filled(text, values).encode(encoding, "surrogateescape"))
            else:
                shutil.copyfile(self.home / name, folder / name)
            shutil.copymode(self.home / name, folder / name)

    def program(self, word: str, folder: Path) -> str:
        """Its full path. One that belongs to the study runs from `folder`, where it may have been filled in."""
        found = find_program(word, self.home)
        if found is None and sys.platform == "win32" and (self.home / word).is_file():
            raise CannotRun(
                f"Windows cannot start '{word}' by itself. Put the program that runs it first, as in "
                '["python", "model.py"].'
            )
        if found is None:
            raise CannotRun(
                f"the program '{word}' is not on the PATH or beside the study, or may not be executed. Install it, "
                "or give its full path."
            )
        name = _relative(found, self.home)
        return str(folder / name if name in self.templates else found)

    def located(self, word: str) -> str:
        """A file above the study's folder is not copied, so the program needs its full path."""
        name = _path_in(word)
        is_above = Path(name).as_posix() in self.digests and not _is_within(name)
        return f"{word.removesuffix(name)}{self.home / name}" if is_above else word


def name_within(name: str) -> str:
    if not _is_within(name):
        raise InputError(f"'{name}' leads out of the folder. Give a path within it.")
    return Path(name).as_posix()


def _is_within(name: str) -> bool:
    return bool(Path(name).parts) and not Path(name).anchor and ".." not in Path(name).parts


def _relative(path: Path, home: Path) -> str:
    return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [existing_file(path)]
    return [each for each in path.rglob("*") if each.is_file() and "__pycache__" not in each.parts]


def _path_in(word: str) -> str:
    return word.partition("=")[2] if word.startswith("-") else word


def _named_by(word: str, home: Path) -> Iterator[str]:
    """The file that `word` or `--option=word` names, and the neighbours that a Python script imports.

    A full path counts only if it is a script's. Others may be logs: see `outside_files`.
    """
    with suppress(OSError, ValueError, SyntaxError):  # most words are not paths, and some scripts are Python 2
        name = Path(_path_in(word))
        path = home / name
        if path.is_file() and (not name.is_absolute() or name.suffix.lower() in SCRIPT_ENDINGS):
            yield _relative(path, home)
            if path.suffix == ".py":
                yield from (_relative(source, home) for source in local_sources(path))


def _decoded(data: bytes) -> tuple[str, str]:
    """So that every byte outside a placeholder comes back as it was, in any code page."""
    found = encoding_of(data) or ""
    encoding = found if found.startswith("utf-16") else "utf-8"
    return data.decode(encoding, "surrogateescape"), encoding
