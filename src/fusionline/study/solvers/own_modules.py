"""Give each function stage its own modules, so that two studies can each have a `helper.py`."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

from fusionline.study.solvers.places import full_path, is_users

_ALWAYS_SHARED = {"__main__", "__mp_main__", "fusionline"}


class OwnModules:
    """Installed packages are shared by the whole process. The user's own are in `sys.modules` only while in use."""

    def __init__(self, home: Path, folder: Path, neighbours: Collection[str]) -> None:
        """`neighbours` are the modules in `folder`. They come before any installed ones of the same name."""
        self._home = home
        self._neighbours = {*neighbours} - _ALWAYS_SHARED
        self._search_path = [str(folder), *sys.path]
        self._modules: dict[str, ModuleType] = {}
        self._shared: set[str] = set()

    @contextmanager
    def in_place(self) -> Iterator[None]:
        others_modules = self._take_out()
        others_search_path = sys.path[:]
        sys.modules.update(self._modules)
        sys.path[:] = self._search_path
        try:
            yield
        finally:
            self._modules = self._take_out()
            self._search_path = sys.path[:]
            sys.modules.update(others_modules)
            sys.path[:] = others_search_path

    def _take_out(self) -> dict[str, ModuleType]:
        names = sys.modules.copy().keys() - self._shared
        package_of = {name: name.partition(".")[0] for name in names}
        own = {package for package in {*package_of.values()} if self._is_users(package)}
        own -= {package_of[name] for name in names if package_of[name] in own and _is_compiled(name)}
        self._shared |= {name for name in names if package_of[name] not in own}
        return {name: sys.modules.pop(name) for name in names if package_of[name] in own}

    def _is_users(self, package: str) -> bool:
        if package in self._neighbours:
            return True
        if package in _ALWAYS_SHARED or package in self._shared:
            return False
        spec = getattr(sys.modules.get(package), "__spec__", None)
        if spec is None:
            return False
        places = [spec.origin] if spec.has_location else spec.submodule_search_locations or ()
        return any(is_users(full_path(place), self._home) for place in places)


def _is_compiled(name: str) -> bool:
    """Such a module can be loaded only once in a process."""
    return str(getattr(sys.modules.get(name), "__file__", "")).endswith(tuple(EXTENSION_SUFFIXES))
