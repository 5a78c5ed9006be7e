"""The one guard before every output: a file is replaced only if it is ours, of the same kind, and not edited since.

Each folder that we write to has a small file of receipts: what each output is, and a digest of it.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from fusionline.core.errors import InputError
from fusionline.core.files import PathLike, file_digest, write_text

RECEIPTS = ".fusionline-outputs.json"


@dataclass(frozen=True)
class Kind:
    name: str  # as a message says it: "a report"
    endings: tuple[str, ...]
    # Whether a file that has no receipt is such an output and unedited: release 0.1 wrote none, and files get moved.
    is_recognised: Callable[[Path], bool]
    is_to_fill_in: bool = False  # then `is_recognised` always decides, by whether all that it holds has been recorded


def require_replaceable(path: Path, kind: Kind, inputs: Iterable[PathLike] = ()) -> None:
    """Call it before the work, so that a refusal comes at once. `writing` checks again."""
    if path.suffix.lower() not in kind.endings:
        raise InputError(f"{path}: the name of {kind.name} must end in {' or '.join(kind.endings)}.")
    if not path.exists():
        return
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file for the output.")
    if any(Path(each).exists() and path.samefile(each) for each in inputs):
        raise InputError(f"{path}: this is an input file. Choose another name for the output.")
    if problem := _why_not(path, kind):
        raise InputError(f"{path} {problem}, so it is not replaced. Rename or delete it, or choose another output.")


@contextmanager
def writing(path: Path, kind: Kind) -> Iterator[None]:
    """Around the write itself."""
    require_replaceable(path, kind)
    yield
    with FileLock(path.with_name(f"{RECEIPTS}.lock")):
        receipts = {name: each for name, each in _receipts(path).items() if path.with_name(name).exists()}
        write_text(path.with_name(RECEIPTS), json.dumps(receipts | {path.name: [kind.name, file_digest(path)]}))


def holding(*marks: bytes) -> Callable[[Path], bool]:
    """Recognises a file by texts that only our own have."""

    def is_recognised(path: Path) -> bool:
        content = path.read_bytes()
        return all(mark in content for mark in marks)

    return is_recognised


def _why_not(path: Path, kind: Kind) -> str | None:
    name, digest = _receipts(path).get(path.name, (None, None))
    is_unedited = digest is not None and digest == file_digest(path)
    if is_unedited and name != kind.name:
        return f"holds {name}, not {kind.name}"
    if kind.is_to_fill_in:
        return None if kind.is_recognised(path) else "holds entries that have not been recorded"
    if name == kind.name:
        return None if is_unedited else "has been changed since fusionline wrote it"
    return None if kind.is_recognised(path) else f"is not {kind.name} as fusionline writes it"


def _receipts(path: Path) -> dict[str, list[str]]:
    try:
        receipts: dict[str, list[str]] = json.loads(path.with_name(RECEIPTS).read_bytes())
    except (OSError, ValueError):  # without them, files are still recognised by their contents
        return {}
    return receipts
