"""Find a program, and start it, in the way of each operating system."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

BATCH_ENDINGS = (".bat", ".cmd")
WINDOWS_ENDINGS = (".com", ".exe", *BATCH_ENDINGS)  # PATHEXT lists others too, which only a shell can start
_INTERPRETER = re.compile(r"(python[\d.]*w?|py|sh|bash|dash|zsh|env|cmd|powershell|pwsh)(\.exe)?", re.IGNORECASE)


def find_program(word: str, home: Path) -> Path | None:
    """In the study's folder, or else on the PATH."""
    places = [home / word] if Path(word).parent.name else [home / word, word]
    endings: Sequence[str] = [""]
    if sys.platform == "win32" and not word.lower().endswith(WINDOWS_ENDINGS):
        endings = WINDOWS_ENDINGS
        if len(places) > 1:  # each folder in turn, with every ending
            places = [Path(folder, word) for folder in (home, *os.get_exec_path())]
    found = (shutil.which(f"{place}{ending}") for place in places for ending in endings)
    return next((Path(each).absolute() for each in found if each), None)


def solvers_among(words: Iterable[str]) -> set[str]:
    """Without Python and the shells, whose routine updates should not cost a campaign its runs."""
    return {word for word in words if not _INTERPRETER.fullmatch(Path(word).name)}


def is_batch_file(program: str) -> bool:
    return program.lower().endswith(BATCH_ENDINGS)


def command_line(words: Sequence[str]) -> str | Sequence[str]:
    """Windows hands a batch file to cmd, which would take the & of a folder such as R&D for the command's end."""
    if sys.platform == "win32" and is_batch_file(words[0]):
        shell = Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe")
        arguments = [
            f'"{word}"' if "&" in word or "^" in word else subprocess.list2cmdline([word]) for word in words[1:]
        ]
        line = " ".join([f'"{words[0]}"', *arguments])
        return f'"{shell}" /d /v:off /s /c "{line}"'  # with /s, cmd removes only the outer quotes
    return words
