"""Opening the gateway's TCP port."""

import errno
import os
import socket
from contextlib import ExitStack

from events.errors import Refused

LOOPBACK = "127.0.0.1"


def listen(host: str, port: int) -> list[socket.socket]:
    """Loopback is always among them: the local sign-in link and our own bridge use it."""
    try:
        found = socket.getaddrinfo(LOOPBACK if host == "localhost" else host, port)
    except (OSError, UnicodeError):
        raise _not_ours(host) from None
    family, address = found[0][0], str(found[0][4][0])
    with ExitStack() as opened:
        try:
            first = socket.create_server((address, port), family=family, backlog=1024)
            listening = [opened.enter_context(first)]
            if address not in (LOOPBACK, "0.0.0.0"):
                listening.append(
                    socket.create_server((LOOPBACK, first.getsockname()[1]), backlog=1024)
                )
        except OSError as error:
            if error.errno in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
                raise _not_ours(host) from None
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
            message = f"Port {port} cannot be used: {os.strerror(error.errno).lower()}."
            raise Refused(message, "Choose another `--port`.") from None
        opened.pop_all()
    return listening


def _not_ours(host: str) -> Refused:
    return Refused(f'"{host}" is not an address of this machine.', "Choose another `--host`.")
