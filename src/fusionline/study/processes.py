"""Processes that do not outlive their purpose. Run as a script, this file is a program's watchdog."""

import math
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path
from typing import IO

import psutil

POLL_S = 0.25

# Ctrl-C is for us alone: a program that it reached would look like a failed run. Elsewhere a new session does this.
_OWN_GROUP: int = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)

# A worker that outlives its client sets this, to say when nobody waits for the result any more.
is_abandoned: ContextVar[Callable[[], bool]] = ContextVar("is_abandoned", default=lambda: False)


def run_program(
    words: str | Sequence[str], folder: Path, output: IO[bytes], errors: IO[bytes], time_limit_s: float | None
) -> int | None:
    """Its exit code, or None if it was stopped. However this process ends, the program and its children end too."""
    deadline = time.monotonic() + (time_limit_s or math.inf)
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        [sys.executable, "-P", __file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
        creationflags=_OWN_GROUP,
    ) as watchdog:
        assert watchdog.stdin is not None
        program = subprocess.Popen(
            words,
            cwd=folder,
            stdin=quiet,
            stdout=output,
            stderr=errors,
            start_new_session=True,
            creationflags=_OWN_GROUP,
        )
        try:
            watchdog.stdin.write(b"%d" % program.pid)
            while (left_s := deadline - time.monotonic()) > 0 and not is_abandoned.get()():
                with suppress(subprocess.TimeoutExpired):
                    return program.wait(min(left_s, POLL_S))
            return None
        finally:
            _end_tree(program.pid)
            watchdog.kill()
            program.wait()


def end_with(parent_id: int) -> None:
    """From now on, end this process and its children once the parent is gone."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_id)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_S)
        with suppress(psutil.Error):
            for child in psutil.Process().children():
                _end_tree(child.pid)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _end_tree(root_id: int) -> None:
    """Descent finds the children that left the process group, and the group finds those that lost their parent."""
    with suppress(psutil.Error):
        root = psutil.Process(root_id)
        for process in (root, *root.children(recursive=True)):
            with suppress(psutil.Error):
                process.kill()
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(root_id, signal.SIGKILL)


if __name__ == "__main__":
    _end_tree(int(sys.stdin.read()))  # the read ends when the operating system closes a dead parent's pipe
