"""The modules of a build, and the public names that each defines."""

import ast
from collections.abc import Iterator
from pathlib import Path

_PACKAGES = ("actors", "events", "pagr")


def public_names(built: Path) -> dict[str, list[str]]:
    modules = {}
    for path in (path for package in _PACKAGES for path in (built / package).rglob("*.py")):
        module = ".".join(path.relative_to(built).with_suffix("").parts).removesuffix(".__init__")
        names = set(_defined(ast.parse(path.read_bytes())))
        modules[module] = sorted(name for name in names if _is_public(name))
    return dict(sorted(modules.items()))


def _is_public(name: str) -> bool:
    return not name.startswith("_") or name == "__version__"


def _defined(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            yield name
        case ast.Name(id=name, ctx=ast.Store()):
            yield name
        case ast.Assign(targets=[ast.Name(id="__all__")], value=listed):
            yield from ast.literal_eval(listed)
        case ast.If(test=ast.Name(id="TYPE_CHECKING")) | ast.comprehension():
            pass  # Their names are not the module's when it runs.
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _defined(child)
