"""Each module of the release still imports, with the public names that it defined."""

import json
import subprocess
import sys
from importlib import import_module

from events.moved import MOVED
from tests.compatibility.released import lines_of
from tools.release import parameters
from tools.release.public_names import public_names

# Dead code that was deleted on purpose, as "module" or "module:name".
DROPPED = {
    "events.excerpts:folder_pattern",
    "pagr.gateway.conversation.wording:status",
}

# These are internal: not in a module that docs/architecture.md offers to programs.
CALLED_DIFFERENTLY = {
    "actors.classifier.preview:Redactor",
    "actors.classifier.preview:build",
    "pagr.agents.codex.results:Results",
    "pagr.cli.log:verify",
}

RELEASED = {each["module"]: each["names"] for each in lines_of("public-names.jsonl")}


def missing_from(path, names):
    try:
        module = import_module(path)
    except ModuleNotFoundError:
        return [path]
    return [f"{path}:{name}" for name in names if not hasattr(module, name)]


def test_only_the_names_listed_as_dropped_are_gone():
    missing = {gone for path, names in RELEASED.items() for gone in missing_from(path, names)}
    assert missing == DROPPED


def test_a_released_call_by_position_still_fits(released_build, tmp_path):
    paths = {f"{module}:{name}" for module, names in RELEASED.items() for name in names} - DROPPED
    printed = subprocess.check_output(
        [sys.executable, "-P", parameters.__file__],
        input=" ".join(paths).encode(),
        env={"PYTHONPATH": str(released_build), "HOME": str(tmp_path)},
    )
    released = {path: was for path, was in json.loads(printed).items() if was}

    def fits(was, now):
        names = [name for name, _ in now]
        has_moved = any(
            name in names and names.index(name) != at for at, (name, _) in enumerate(was)
        )
        needs_more = sum(needed for _, needed in now) > sum(needed for _, needed in was)
        return len(now) >= len(was) and not has_moved and not needs_more

    unfit = {
        path for path, was in released.items() if not fits(was, parameters.parameters_of(path))
    }
    assert unfit == CALLED_DIFFERENTLY


def test_no_newer_name_hides_one_that_moved():
    def described(module, name):
        found = getattr(import_module(module), name)
        return getattr(found, "__qualname__", found)  # Commands are made anew for each import.

    for old, new in MOVED.items():
        (module, _, name), (new_module, _, new_name) = old.partition(":"), new.partition(":")
        if name:
            assert described(module, name) == described(new_module, new_name or name), old


def test_a_module_in_a_package_that_was_once_a_module_can_be_imported_first():
    script = "import pagr.gateway.bridges.orders; from pagr.gateway.bridges import Bridges"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_list_has_what_a_module_defines_or_exports(tmp_path):
    (tmp_path / "pagr").mkdir()
    (tmp_path / "pagr/__init__.py").write_text(
        "from a import imported, exported\n"
        "__all__ = ['exported']\n"
        "ONE, (TWO, _hidden) = 1, [x for x in 'ab']\n"
        "typed: int = 3\n"
        "if TYPE_CHECKING:\n    Unreal = int\n"
        "if ONE:\n    class Kind:\n        field = 1\n"
        "async def run():\n    local = 1\n"
    )
    assert public_names(tmp_path) == {"pagr": ["Kind", "ONE", "TWO", "exported", "run", "typed"]}
