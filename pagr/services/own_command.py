"""The command line that runs this same installation of Pagr."""

import sys
from importlib import import_module


def own_command(*arguments: str) -> list[str]:
    start = import_module("_pagr_start").__file__ or ""  # The name that `start.py` is installed as.
    return [sys.executable, "-I", start, *arguments]
