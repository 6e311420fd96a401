"""`python -m tools.release install COMMIT`, or `fixture COMMIT`."""

import argparse
import sys
import tempfile
from pathlib import Path

from tools.drivers.namespace import CHECKOUT
from tools.release.fixture import write_fixture
from tools.release.installing import Environment, build_release, why_unavailable


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.release")
    parser.add_argument(
        "job",
        choices=("install", "fixture"),
        help="install it in .releases/, or have it write its fixture in tests/golden/",
    )
    parser.add_argument("commit", help="the release's short hash")
    options = parser.parse_args()
    if cause := why_unavailable(options.commit):
        sys.exit(cause)
    if options.job == "install":
        with tempfile.TemporaryDirectory() as temporary:
            built = build_release(options.commit, Path(temporary))
            print(Environment(CHECKOUT / ".releases" / options.commit, built).pagr)
        return
    target = CHECKOUT / f"tests/golden/release-{options.commit}"
    if target.exists():
        sys.exit(f"{target} exists, and a release's fixture is written only once.")
    write_fixture(options.commit, target)
    print(target)


if __name__ == "__main__":
    main()
