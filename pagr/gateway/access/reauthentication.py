"""Asking for the password on the command line."""

import sys
import time

import typer

from events.errors import Refused
from pagr.gateway.access import passwords
from pagr.gateway.store.database import Store
from pagr.system.terminal import is_interactive


def read_password(question: str, from_stdin: bool, twice: bool = False) -> str:
    if from_stdin:
        return sys.stdin.readline(4 * passwords.MAX_LENGTH).rstrip("\r\n")
    if not is_interactive():
        hint = "Run this in a terminal, or pass --stdin and pipe the password in."
        raise Refused("This needs a password, and there is no terminal to ask in.", hint)
    return str(typer.prompt(question, hide_input=True, confirmation_prompt=twice))


def reauthenticate(store: Store, from_stdin: bool) -> None:
    """Does nothing while there is neither a password nor a passkey."""
    stored = store.credentials.password_hash()
    if stored is None:
        if store.credentials.passkeys():
            hint = "Make the change in the dashboard's Settings, or set a password there first."
            raise Refused("This needs your passkey.", hint)
        return
    typed = read_password("Current password", from_stdin)
    attempt = store.attempts.begin("command line", passwords.GUESSES, time.time_ns() // 1_000_000)
    if not passwords.matches(stored, typed):
        hint = (
            "With --stdin, the current password is the first line." if from_stdin else "Try again."
        )
        raise Refused("That is not the current password.", hint)
    store.attempts.forgive(attempt)
