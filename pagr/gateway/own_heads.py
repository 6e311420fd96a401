"""How the CLI and doctor reach the heads that this machine's gateway keeps, wherever it runs.

Libraries are imported where they are used: most machines need only the database, or only HTTP.
"""

import sqlite3
from pathlib import Path

from events.errors import NotPaired, PagrError, Refused
from events.wire.heads import KeptHead, KeptHeads, LogHead
from pagr.audit.witness import NoAnswer, Witness
from pagr.gateway.store.stamp import read_stamp
from pagr.state.config_file import read_config
from pagr.state.home import Home
from pagr.system.faults import database_fault

_WHY: dict[type[PagrError], NoAnswer] = {NotPaired: "not_paired", Refused: "too_old"}


def ask_gateway(home: Home) -> Witness:
    """Ask before the log is read, or a running bridge could report a head past what was read."""
    url = None
    try:
        url = read_config(home).api_url
        return Witness(url, _ask_remote(home, url, ()) if url else _read_own(home))
    except PagrError as error:
        return Witness(url, KeptHeads(), _WHY.get(type(error), "unreachable"), error)


def accept_lost(home: Home, lost: list[KeptHead]) -> None:
    heads = tuple(LogHead(kept.seq, kept.hash) for kept in lost)
    if url := read_config(home).api_url:
        _ask_remote(home, url, heads)
    else:
        from pagr.gateway.admin import GatewayAdmin

        GatewayAdmin(home).accept_lost_heads(heads)


def _read_own(home: Home) -> KeptHeads:
    if not (home.database.exists() or read_stamp(home)):
        raise _not_paired()
    from pagr.gateway.admin import GatewayAdmin

    try:
        return GatewayAdmin(home).own_heads()
    except sqlite3.Error as error:
        raise database_fault(error, home.database) from error
    except OSError as error:
        message = f"{home.database} cannot be opened: {error.strerror}."
        raise PagrError(message, "Run `pagr doctor`.") from error


def _ask_remote(home: Home, url: str, accept: tuple[LogHead, ...]) -> KeptHeads:
    import trio

    from pagr.net import tls
    from pagr.net.heads import ask_for_heads
    from pagr.state.identity import Identity

    identity = Identity(home)
    if (pairing := identity.load()) is None:
        raise _not_paired()
    ca_file = identity.config().ca_file
    trust = tls.client_context(Path(ca_file)) if ca_file and Path(ca_file).exists() else None
    return trio.run(ask_for_heads, url, pairing, trust, accept)


def _not_paired() -> NotPaired:
    hint = "`pagr up` starts one here, and `pagr connect URL` pairs with another."
    return NotPaired("This machine has no gateway.", hint)
