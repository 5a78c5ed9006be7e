"""The files that a command uses where they lie, since they are not copied into its run's folder."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from fusionline.study.command_files import SCRIPT_ENDINGS, CommandFiles
from fusionline.study.solvers.places import full_path, is_users
from fusionline.study.solvers.sources import files_named, local_sources, paths_named, texts_in

# A full path, or one that leads up. In quotes or to the line's end, it may hold spaces.
_START = r"(?<![\w./\\:])(?:[A-Za-z]:[\\/]|\.\.[\\/]|\\\\|/)"
_PATHS = (re.compile(rf"""{_START}[^\s"',;<>|]+"""), re.compile(rf"""{_START}[^\r\n"',;<>|]+"""))
RUN_FOLDER_DEPTH = ("runs", "stage", "attempt")


def outside_files(words: Sequence[str], files: CommandFiles) -> frozenset[Path]:
    """Found by the paths in its words, templates and scripts."""
    known = {name: full_path(files.home / name) for name in (*files.digests, *files.templates)}
    scripts = {name: known[name] for name in files.digests if name.lower().endswith(SCRIPT_ENDINGS)}
    texts = [
        *words[1:],
        *(text for text, _ in files.templates.values()),
        *(script.read_text(encoding="locale", errors="replace") for script in scripts.values()),
    ]
    names = {name.strip() for text in texts for pattern in _PATHS for name in pattern.findall(text)}
    found = paths_named(names, [files.home.joinpath(*RUN_FOLDER_DEPTH)])
    for name, script in scripts.items():
        if script.suffix == ".py":
            with suppress(SyntaxError, ValueError):  # some scripts are Python 2
                found |= _used_by(script, is_copied=name in files.copied)
    return frozenset(path for path in found - {*known.values()} if path.is_file() and is_users(path, files.home))


def _used_by(script: Path, is_copied: bool) -> set[Path]:
    """A script that runs where it lies can reach the files around it. A copy needs their full paths."""
    texts = texts_in(local_sources(script))
    if is_copied:
        texts = {text for text in texts if Path(text).is_absolute()}
    folders = _folders([*texts, *os.getenv("PYTHONPATH", "").split(os.pathsep)], script.parent)
    return {*local_sources(script, folders), *files_named(texts, script.parent)}


def _folders(texts: Iterable[str], start: Path) -> list[Path]:
    return [path for path in paths_named(texts, [start]) if path.is_dir() and path.name and is_users(path, start)]
