"""`python -m tools.fuzz [NAME...] --minutes N`. Exits 1 on any finding."""

import argparse
import multiprocessing
import sys
from pathlib import Path

from tools.fuzz import NAMES
from tools.fuzz.session import fuzz


def main() -> int:
    parser = argparse.ArgumentParser(description="Fuzz Pagr's parsers with atheris.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    parser.add_argument("--minutes", type=float, default=10, help="of CPU time, for each")
    parser.add_argument("--folder", type=Path, default=Path(".fuzz"), help="for what is found")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no {min(unknown)!r}; choose from {', '.join(NAMES)}")
    failed = False
    for name in options.names or NAMES:
        # libFuzzer starts once in a process, and never returns.
        arguments = (name, options.minutes * 60, options.folder / name)
        session = multiprocessing.get_context("spawn").Process(target=fuzz, args=arguments)
        session.start()
        session.join()
        if session.exitcode:
            print(f"{name} failed. Its inputs and libFuzzer's log are in {options.folder / name}.")
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
