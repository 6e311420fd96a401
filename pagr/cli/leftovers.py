"""What `pagr uninstall` leaves on this machine, found by looking."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

from pagr.agents import known
from pagr.cli import on_path
from pagr.services import own_files
from pagr.state.home import Home

# Where `pagr --install-completion` writes.
_COMPLETIONS = (
    "~/.bash_completions/pagr.sh",
    "~/.zfunc/_pagr",
    "~/.config/fish/completions/pagr.fish",
)


def leftovers(home: Home) -> Iterator[tuple[Path, str]]:
    """Each path, with what it is."""
    kept = dict.fromkeys(own_files.log_folders(home), "the audit log, which --delete-log deletes")
    kept |= {home.rules: "your rules", home.stopped: "a note that goes with the audit log"}
    for path in sorted(home.root.iterdir()) if home.root.is_dir() else ():
        foreign = "holds files that are not Pagr's" if path.is_dir() else "not Pagr's"
        yield path, kept.get(path, foreign)
    for agent in known.installations().values():
        if (backup := agent.backup_path()).exists():
            yield backup, f"{agent.title}'s settings as they were before Pagr changed them"
    for name in _COMPLETIONS:
        if (path := Path(name).expanduser()).exists():
            yield path, "shell completion, with any line that loads it in your shell's settings"
    if (shared := home.spare_lock("bridge").parent).is_dir():
        yield shared, "a temporary folder that every PAGR_HOME of yours shares"
    if link := on_path.own_link():
        yield link, "a link to the program, with any PATH line that you added for it"
    if sys.prefix != sys.base_prefix:
        yield Path(sys.prefix), "the program's environment: delete it, or use what installed it"
    elif os.path.exists(on_path.program()):
        yield on_path.program(), "the program, which `pip uninstall pagr` removes"
