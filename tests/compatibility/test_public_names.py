"""Each module of the release still imports, with the public names that it defined."""

import subprocess
import sys
from importlib import import_module

from tests.compatibility.released import lines_of
from tools.release.public_names import public_names

# Dead code that was deleted on purpose, as "module" or "module:name".
DROPPED = {
    "events.excerpts:folder_pattern",
    "pagr.gateway.conversation.wording:status",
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
