"""The runs that people do, in SQLite beside the study. Every version of an entry is kept."""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from fusionline.core.errors import InputError
from fusionline.search.space import Value

FORMAT_VERSION, ENDING = 2, ".lab.sqlite"
WAIT_FOR_LOCK_S = 600

RunMark = Literal["", "failed", "dropped", "screened"]  # the last is a point that only computed stages saw


@dataclass(frozen=True)
class Measurement:
    inputs: dict[str, Value]
    outputs: dict[str, float] = field(default_factory=dict)
    mark: RunMark = ""
    note: str = ""

    @property
    def has_outcome(self) -> bool:
        return bool(self.outputs) or self.mark == "failed"


@dataclass(frozen=True)
class Entry:
    name: str
    measurements: list[Measurement]  # one, or its replicates
    asked: list[str] = field(default_factory=list)  # the stages that have been suggested
    confirmed: list[str] = field(default_factory=list)  # what rows with the status 'ok' have said, to count it once


class Place(NamedTuple):
    """Where a measurement is kept."""

    name: str
    replicate: int


class Ledger:
    def __init__(self, versions: Iterable[Entry] = ()) -> None:
        self.entries: dict[str, Entry] = {}
        self.histories: dict[Place, list[Measurement]] = defaultdict(list)  # each ends with the present version
        self.suggested: list[list[str]] = []  # the stages of each suggestion, in order
        self.unsaved: dict[str, Entry] = {}
        self._counts = Counter[str]()  # of names, by their first letter
        for entry in versions:
            self._keep(entry)

    @property
    def measurements(self) -> list[tuple[Entry, Measurement]]:
        return [(entry, each) for entry in self.entries.values() for each in entry.measurements]

    def new_name(self, inputs: Mapping[str, Value], prefix: str = "R") -> str:
        """A number, and a check on the inputs so that another study's sheet is not taken for this one's."""
        number = 1 + self._counts[prefix]
        return f"{prefix}{number:03}-{hashlib.sha256(repr(sorted(inputs.items())).encode()).hexdigest()[:3]}"

    def put(self, entry: Entry) -> None:
        if self.entries.get(entry.name) != entry:
            self.unsaved[entry.name] = entry
            self._keep(entry)

    def _keep(self, entry: Entry) -> None:
        before = self.entries.get(entry.name)
        if before is None:
            self._counts[entry.name[0]] += 1
        if entry.asked != (before.asked if before else []):
            self.suggested.append(entry.asked)
        self.entries[entry.name] = entry
        for replicate, measurement in enumerate(entry.measurements):
            history = self.histories[Place(entry.name, replicate)]
            if history[-1:] != [measurement]:
                history.append(measurement)


def read_ledger(path: Path) -> Ledger:
    """As the last command to finish left it, without waiting for one that is at work. Changes to it are not saved."""
    if not path.exists():
        return Ledger()
    with _connected(path) as database:
        return Ledger(_versions(path, database))


@contextmanager
def open_ledger(path: Path) -> Iterator[Ledger]:
    """One transaction: another writer waits, and an error or an interruption changes nothing."""
    with _connected(path) as database:
        database.execute("BEGIN IMMEDIATE")  # which keeps writers out, but not readers
        ledger = Ledger(_versions(path, database))
        yield ledger
        database.execute(
            "CREATE TABLE IF NOT EXISTS versions "
            "(position INTEGER PRIMARY KEY, entry TEXT NOT NULL, written TEXT DEFAULT CURRENT_TIMESTAMP)"
        )
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        texts = [(json.dumps(asdict(entry)),) for entry in ledger.unsaved.values()]
        database.executemany("INSERT INTO versions (entry) VALUES (?)", texts)
        database.execute("COMMIT")


def is_being_written(path: Path) -> bool:
    if not path.exists():
        return False
    with _connected(path, wait_s=0) as database:
        try:
            database.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            return error.sqlite_errorcode == sqlite3.SQLITE_BUSY
    return False


@contextmanager
def _connected(path: Path, wait_s: float = WAIT_FOR_LOCK_S) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(path, timeout=wait_s, isolation_level=None)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"{path}: the records cannot be read or written: {error}. Nothing was changed.") from None


def _versions(path: Path, database: sqlite3.Connection) -> list[Entry]:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: a newer fusionline wrote these records. Upgrade fusionline.")
    if not version:  # the first command has yet to finish
        return []
    rows = database.execute("SELECT entry FROM versions ORDER BY position").fetchall()
    return [_entry(text) for (text,) in rows]


def _entry(text: str) -> Entry:
    """Format 1 has no `confirmed`. Its `origins` and `superseded` only repeat what the earlier versions hold."""
    saved = json.loads(text)
    measurements = [Measurement(**each) for each in saved["measurements"]]
    return Entry(saved["name"], measurements, saved["asked"], saved.get("confirmed", []))
