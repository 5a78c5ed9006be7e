"""What a study's results depend on, read from its files without running any of its code."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from fusionline.core.spec import read_toml
from fusionline.study.calibration.saved import ENDING
from fusionline.study.execution.watch import digest_now
from fusionline.study.file import FORMAT_VERSION
from fusionline.study.simulators import SIMULATORS, load_simulator
from fusionline.study.solvers.sources import local_sources

NO_EFFECT = ("cost", "exact", "features", "retries", "time_limit_s")  # keys of a stage that change no result


def changed_parts(path: Path, before: Mapping[str, str], watched: Mapping[str, str]) -> list[str]:
    """What differs from an earlier signature, and from the earlier digests of the files that the runs used."""
    now = signature(path)
    changed = [name for name in {**before, **now} if before.get(name) != now.get(name)]
    return changed + [name for name, digest in watched.items() if digest_now(name, path.parent.resolve()) != digest]


def signature(path: Path) -> dict[str, str]:
    """A digest for each stage, each file that a stage names, and the calibration, under a name for a message."""
    folder, parts = path.parent, dict[str, bytes]()
    for stage in read_toml(path, FORMAT_VERSION).get("stages", ()):
        table = {key: value for key, value in stage.items() if key not in NO_EFFECT}
        if stage.get("simulator") in SIMULATORS:
            table["version"] = load_simulator(stage["simulator"], folder).version
        parts[f"stage '{stage.get('name')}'"] = json.dumps(table, sort_keys=True, default=str).encode()
        for text in _texts(table):
            for named in filter(Path.is_file, {folder / text, folder / text.rpartition(":")[0]}):
                parts |= {source.name: content for source, content in _contents(named).items()}
    calibration = path.with_name(path.stem + ENDING)
    parts["the calibration"] = calibration.read_bytes() if calibration.is_file() else b""
    return {name: hashlib.sha256(content).hexdigest() for name, content in parts.items()}


def _contents(path: Path) -> dict[Path, bytes]:
    """Of a file, and of the modules that it imports."""
    try:
        return local_sources(path) if path.suffix == ".py" else {path: path.read_bytes()}
    except SyntaxError:  # some solvers' scripts are Python 2
        return {path: path.read_bytes()}


def _texts(value: Any) -> Iterator[str]:
    """Those short enough to name a file."""
    if isinstance(value, str) and 0 < len(value) < 200:
        yield value
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _texts(item)
