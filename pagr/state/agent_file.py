"""`agents.toml`: the ACP agents that the person added. Pagr only ever reads it."""

import os
import re
import tomllib
from collections.abc import Collection

from events.errors import PagrError
from events.wire.reports import MAX_ADDED_AGENTS
from pagr.state.home import Home
from pagr.state.written_text import read_text

_MAX_BYTES = 1 << 20
_HINT = (
    'An entry is a line such as [goose], then command = ["goose", "acp"].'
    " Correct it, then run `pagr down` and `pagr up`."
)


def read_agents(home: Home, taken: Collection[str]) -> dict[str, list[str]]:
    """Each one's command, by name. Raises PagrError, which names the line or key."""

    def unreadable(cause: str) -> PagrError:
        return PagrError(f"{home.agents} cannot be read: {cause}.", _HINT)

    if os.path.islink(home.agents):  # Only in the Pagr home is a write to it Tier C.
        raise unreadable("it is a link, and must be a plain file")
    text = read_text(home.agents, _MAX_BYTES, unreadable)
    try:
        entries = tomllib.loads(text)
        if len(entries) > MAX_ADDED_AGENTS:
            raise ValueError(f"it has {len(entries)} agents, and the limit is {MAX_ADDED_AGENTS}")
        return {name: _command(name, entry, taken) for name, entry in entries.items()}
    except ValueError as error:
        last = f"line {len(text.rstrip().splitlines())}, its end"
        raise unreadable(str(error).replace("end of document", last)) from None
    except RecursionError:
        raise unreadable("it is nested too deeply") from None


def _command(name: str, entry: object, taken: Collection[str]) -> list[str]:
    if not isinstance(entry, dict):
        raise ValueError(f"{name!r} is not under an agent's name")
    if not re.fullmatch("[a-z]{1,20}", name):
        raise ValueError(f"a name is 1 to 20 lower-case letters, unlike {name!r}")
    if name in taken:
        raise ValueError(f"Pagr already has an agent called {name}")
    if unknown := sorted(entry.keys() - {"command"}):
        raise ValueError(f"[{name}] takes only command, and has {unknown[0]!r}")
    words = entry.get("command")
    if not isinstance(words, list) or not all(isinstance(w, str) and "\0" not in w for w in words):
        raise ValueError(f"{name}.command is not a list of words in quotes")
    program = os.path.expanduser(words[0]) if words else ""
    if not program or ("/" in program and not os.path.isabs(program)):
        raise ValueError(f"{name}.command does not begin with a program's name or full path")
    return [program, *words[1:]]
