"""A short name for a session, which tells two in one repository apart."""

from hashlib import sha256

# No vowels, so that it spells no word, and no digits, so that it is no request's number.
_LETTERS = "bcdfghjkmnpqrstvwxz"
_LENGTH = 4


def session_tag(session_id: str) -> str:
    digest = sha256(session_id.encode(errors="replace")).digest()
    return "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:_LENGTH])
