"""What can be told of a user's Python files without running them."""

import ast
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from fusionline.study.solvers.places import full_path

LONGEST_PATH = 260


def local_sources(path: Path, other_folders: Iterable[Path] = ()) -> dict[Path, bytes]:
    """The file, and the modules and packages that it imports, directly or not, from its own or the other folders."""
    folders = [path.parent, *other_folders]
    found: dict[Path, bytes] = {}
    unread = {path}
    while unread:
        source = unread.pop()
        found[source] = source.read_bytes()
        for name in _imported_names(ast.parse(found[source], source.name)):
            for folder in folders:
                beside = folder / name.partition(".")[0]
                candidates = (beside.with_suffix(".py"), *beside.rglob("*.py"))
                unread.update(each for each in candidates if each.is_file() and each not in found)
    return found


def _imported_names(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module


def texts_in(sources: Mapping[Path, bytes]) -> set[str]:
    """Their string literals."""
    nodes = (node for source in sources.values() for node in ast.walk(ast.parse(source)))
    return {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}


def paths_named(texts: Iterable[object], folders: Iterable[Path]) -> set[Path]:
    """The existing files and folders that the texts name, in full or from one of the folders."""
    names = [text for text in texts if isinstance(text, str) and 0 < len(text) <= LONGEST_PATH and text.isprintable()]
    paths = {full_path(folder / name) for folder in folders for name in names}
    return {path for path in paths if os.path.exists(path)}  # noqa: PTH110 (Path.exists raises for some texts)


def files_named(texts: Iterable[object], folder: Path) -> set[Path]:
    """A file may be named in two parts, as in `here / "data" / "k.txt"`."""
    texts = [*texts]
    folders = {folder, *filter(Path.is_dir, paths_named(texts, [folder]))}
    return {*filter(Path.is_file, paths_named(texts, folders))}
