"""Prints the parameters of each callable named on standard input, as "module:name".

It is run as a script, so that it can describe any build.
"""

import inspect
import json
import sys
from contextlib import suppress
from importlib import import_module


def parameters_of(path: str) -> list[tuple[str, bool]] | None:
    """Those that can be given by position, each with whether it must be."""
    module, _, name = path.partition(":")
    found = getattr(import_module(module), name, None)
    with suppress(ValueError):  # A class that is written in C may have no signature.
        if inspect.isclass(found) or inspect.isfunction(found):
            return [
                (one.name, one.default is one.empty)
                for one in inspect.signature(found).parameters.values()
                if one.kind <= one.POSITIONAL_OR_KEYWORD
            ]
    return None


if __name__ == "__main__":
    json.dump({path: parameters_of(path) for path in sys.stdin.read().split()}, sys.stdout)
