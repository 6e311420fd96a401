"""Serves released import paths from the table in `moved`, loading nothing until a name is used."""

import sys
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from events.moved import MOVED

_OLD_MODULES = {old.partition(":")[0] for old in MOVED}


def _look_up(module: str, folders: Sequence[str], name: str) -> object:
    """A module that became a package has modules in its `folders`, which Python imports itself."""
    is_within = folders and name[0] != "_" and PathFinder.find_spec(f"{module}.{name}", folders)
    new = MOVED.get(f"{module}:{name}") or (None if is_within else MOVED.get(module))
    if new is None or (name.startswith("__") and name != "__all__"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    path, _, new_name = new.partition(":")
    if name == "__all__":  # For `import *`.
        renamed = (old.partition(":")[2] for old in MOVED if old.startswith(f"{module}:"))
        return [each for each in (*dir(import_module(path)), *renamed) if each[0] != "_"]
    return getattr(import_module(path), new_name or name)


class _Loader(SourceFileLoader):
    """With no path, the module has nothing of its own left."""

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module, folders = ModuleType(spec.name), spec.submodule_search_locations or ()
        vars(module)["__getattr__"] = partial(_look_up, spec.name, folders)
        return module

    def exec_module(self, module: ModuleType) -> None:
        if self.path:
            super().exec_module(module)


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _OLD_MODULES:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec is None or spec.origin is None:  # An upgrade can leave an empty folder behind.
            return ModuleSpec(name, _Loader(name, ""), is_package=True)
        spec.loader = _Loader(name, spec.origin)
        return spec


def serve_old_imports() -> None:
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
