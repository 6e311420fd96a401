"""The owner's password. Hashing is slow on purpose, so it is kept apart from the database."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from events.errors import BadUsage
from pagr.gateway.store.attempts import Limits
from pagr.gateway.store.database import Store

MIN_LENGTH = 8
MAX_LENGTH = 1024
GUESSES: Limits = ((5, 60), (20, 3600))

_HASHER = PasswordHasher()


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        cause = "short" if len(password) < MIN_LENGTH else "long"
        hint = f"Use {MIN_LENGTH} to {MAX_LENGTH:,} characters."
        raise BadUsage(f"That password is too {cause}.", hint)
    return _HASHER.hash(_normalised(password))


def matches(password_hash: str, password: str) -> bool:
    try:
        return _HASHER.verify(password_hash, _normalised(password))
    except VerificationError:
        return False


def replace_password(store: Store, password_hash: str) -> None:
    """Whoever knew the old one is signed out, and no earlier sign-in link works."""
    with store.transaction():
        store.tokens.end_access(keep_sessions=not store.credentials.password_hash())
        store.credentials.save_password_hash(password_hash)


def _normalised(password: str) -> bytes:
    """A phone and a terminal can spell one accented letter in two ways."""
    return unicodedata.normalize("NFC", password).encode(errors="surrogateescape")
