"""The way into Pagr for the `pagr` command and for the daemons that it starts.

A repository can hold packages named `pagr`, `actors` or `events`, and an agent can write them.
Isolated mode keeps them off the import path. The wheel installs this file as `_pagr_start`,
because until then even `import pagr` is unsafe.
"""

import os
import sys


def main() -> None:
    if os.environ.get("PYTHONPATH") and not sys.flags.isolated:
        os.execv(sys.executable, [sys.executable, "-I", __file__, *sys.argv[1:]])
    if __name__ == "__main__":
        _restore_own_installation()

    if sys.argv[1:] in (["daemon", "supervise"], ["daemon", "supervise", "--background"]):
        from contextlib import suppress

        from events.errors import PagrError
        from pagr.services.supervisor import supervise

        # It runs all day, and the CLI would double its memory. That only has to word a failure.
        with suppress(PagrError, OSError):
            supervise("--background" in sys.argv)
            return

    import gc

    gc.set_threshold(10_000)  # Importing makes many objects, and no garbage.

    from pagr.cli.app import run

    run()


def _restore_own_installation() -> None:
    """Isolated mode also drops the folder that `pip install --user` installs into."""
    folder = os.path.dirname(os.path.abspath(__file__))
    if folder not in sys.path:
        import site

        site.addsitedir(folder)


if __name__ == "__main__":
    main()
