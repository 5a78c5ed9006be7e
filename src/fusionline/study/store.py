"""Every run of a study, in SQLite."""

import json
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from fusionline.core.errors import InputError
from fusionline.study.disk import NO_ROOM, disk_full
from fusionline.study.solver import Run, Timed
from fusionline.study.stage import canonical_text

ENDING = ".runs.sqlite"
FORMAT_VERSION = 1
WAIT_FOR_LOCK_S = 60
WAIT_QUIETLY_S = 2
NOT_ASSESSED = "not assessed"  # kept among a run's artefacts

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS runs (
    key TEXT PRIMARY KEY,
    stage TEXT NOT NULL,
    inputs TEXT NOT NULL,
    outputs TEXT NOT NULL,
    artefacts TEXT NOT NULL,
    problem TEXT,
    seconds REAL NOT NULL,
    finished TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);
CREATE TABLE IF NOT EXISTS points (
    position INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    point TEXT NOT NULL
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# Made when first needed, so that a store which lacks it can be read without a write.
_FILES = "CREATE TABLE IF NOT EXISTS files (version TEXT, name TEXT, digest TEXT NOT NULL, PRIMARY KEY (version, name))"
_PUT = """
INSERT OR REPLACE INTO runs (key, stage, inputs, outputs, artefacts, problem, seconds)
SELECT ?, ?, ?, ?, ?, ?, ? WHERE NOT EXISTS (SELECT 1 FROM runs WHERE key = ? AND problem IS NULL)
"""


@dataclass(frozen=True)
class StoredRun:
    key: str
    inputs: dict[str, Any]
    timed: Timed


class RunStore:
    """Each run is committed as it arrives, so an interruption loses only those in flight.

    It keeps SQLite's rollback journal, since a write-ahead log does not work on network file systems.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._explained("open"):
            self._database = sqlite3.connect(path, timeout=WAIT_FOR_LOCK_S, isolation_level=None)
        try:
            self._prepare()
        except InputError:
            self.close()
            raise

    def _prepare(self) -> None:
        with self._explained("open"):
            self._last_write_s = self._path.stat().st_mtime
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise InputError(f"{self._path}: a newer fusionline wrote this run store. Upgrade fusionline.")
            if not self._database.execute("PRAGMA table_info(points)").fetchall():
                self._database.executescript(_SCHEMA)

    def get(self, key: str) -> Timed | None:
        with self._explained("read"):
            query = "SELECT outputs, artefacts, problem, seconds FROM runs WHERE key = ?"
            row = self._database.execute(query, (key,)).fetchone()
        return None if row is None else _timed(*row)

    def runs_of(self, stage: str) -> list[StoredRun]:
        """Under any key, the oldest first."""
        with self._explained("read"):
            query = "SELECT key, inputs, outputs, artefacts, problem, seconds FROM runs WHERE stage = ? ORDER BY rowid"
            rows = self._database.execute(query, (stage,)).fetchall()
        return [StoredRun(key, json.loads(inputs), _timed(*rest)) for key, inputs, *rest in rows]

    def put(self, key: str, stage: str, inputs: Mapping[str, Any], run: Run, seconds: float) -> None:
        """It may replace a failed run, never a successful one."""
        with self._explained("take the run"):
            artefacts = run.artefacts | ({NOT_ASSESSED: run.not_assessed} if run.not_assessed else {})
            texts = map(_as_json, (inputs, run.outputs, artefacts))
            self._database.execute(_PUT, (key, stage, *texts, run.problem, seconds, key))

    def last_finished_s(self, stage: str) -> float | None:
        """The latest time, since the epoch, at which the stage's last run can have ended."""
        with self._explained("read"):
            query = "SELECT strftime('%s', max(finished)) FROM runs WHERE stage = ?"
            (whole_s,) = self._database.execute(query, (stage,)).fetchone()
        return None if whole_s is None else min(int(whole_s) + 1, self._last_write_s)

    def first_digests(self, version: str) -> dict[str, str]:
        """By name, each file that this version of a solver has read, as it was the first time."""
        with self._explained("read"):
            if not self._database.execute("PRAGMA table_info(files)").fetchall():
                return {}
            return dict(self._database.execute("SELECT name, digest FROM files WHERE version = ?", (version,)))

    def keep_first_digests(
        self, version: str, digests: Mapping[str, str], replacing: Collection[str]
    ) -> dict[str, str]:
        """Gives the digests that now stand for these names. An earlier one stays, unless it is among `replacing`."""
        with self._explained("take the run"), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.execute(_FILES)
            for name, digest in digests.items():
                conflict = "REPLACE" if name in replacing else "IGNORE"
                self._database.execute(f"INSERT OR {conflict} INTO files VALUES (?, ?, ?)", (version, name, digest))
            query = "SELECT digest FROM files WHERE version = ? AND name = ?"
            return {name: self._database.execute(query, (version, name)).fetchone()[0] for name in digests}

    def remember(self, points: Iterable[Mapping[str, Any]]) -> None:
        rows = [(canonical_text(point), _as_json(dict(point))) for point in points]
        with self._explained("take the points"), self._database:
            self._database.execute("BEGIN IMMEDIATE")
            self._database.executemany("INSERT OR IGNORE INTO points (key, point) VALUES (?, ?)", rows)

    def points(self) -> list[dict[str, Any]]:
        with self._explained("read"):
            rows = self._database.execute("SELECT point FROM points ORDER BY position").fetchall()
        return [json.loads(point) for (point,) in rows]

    @contextmanager
    def turn_to_compute(self, on_waiting: Callable[[], None]) -> Iterator[None]:
        """One command at a time. The operating system frees the lock if its holder dies."""
        lock = FileLock(self._path.with_suffix(".lock"))
        with self._explained("lock"):
            try:
                lock.acquire(timeout=WAIT_QUIETLY_S)
            except Timeout:
                on_waiting()
                lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def close(self) -> None:
        self._database.close()

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            # SQLite reports a quota as a failed write.
            is_full = getattr(error, "sqlite_errorcode", None) in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_WRITE)
            if is_full or getattr(error, "errno", None) in NO_ROOM:
                raise disk_full(self._path) from None
            raise InputError(f"{self._path}: the run store does not {action}: {error}.") from None


def _timed(outputs: str, artefacts: str, problem: str | None, seconds: float) -> Timed:
    made = json.loads(artefacts)
    not_assessed = made.pop(NOT_ASSESSED, {})
    return Run(json.loads(outputs), made, problem, not_assessed), seconds


def _as_json(values: Mapping[str, Any]) -> str:
    return json.dumps(values, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value))
