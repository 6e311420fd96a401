"""Each service's last restart by the supervisor, kept until the next `pagr up`.

A restart that left no trace would hide its cause, such as a log that was deleted.
"""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import get_args

from events.base import Value
from events.errors import PagrError
from events.moments import to_iso
from pagr.state.home import Home
from pagr.state.role import Service
from pagr.system.clock import wall_ms
from pagr.system.files import read_json, write_json

UNSUPERVISED = ("Nothing restarts Pagr after a crash.", "Run `pagr up`, without --foreground.")


class Restart(Value, frozen=True):
    service: str
    at: str
    cause: str

    def in_words(self) -> str:
        when = datetime.fromisoformat(self.at).astimezone().strftime("%a %H:%M")
        return f"The {self.service} was restarted on {when}. {self.cause}"


def note(home: Home, service: Service, cause: str) -> None:
    with suppress(OSError):
        write_json(_path(home, service), Restart(service, to_iso(wall_ms()), cause))


def noted(home: Home) -> list[Restart]:
    found = []
    for service in get_args(Service):
        with suppress(PagrError):
            found.append(read_json(_path(home, service), Restart, ""))
    return [restart for restart in found if restart]


def forget(home: Home) -> None:
    for service in get_args(Service):
        _path(home, service).unlink(missing_ok=True)


def _path(home: Home, service: Service) -> Path:
    return home.diagnostics / f"{service}.restart"
