"""The part of a git remote's URL that may leave the machine."""

import re

from events.patterns import lazily

_HOST = r"(?P<host>\w[\w.-]{0,252}|\[[0-9A-Fa-f:.]{2,45}\])"
# An `@` after the host may end a password that holds a slash, so such a URL yields nothing.
_PATH = r"(?P<path>[^@?#;:\\\x00-\x1f]{0,300})(?:[?#;][^@]*)?"
_URL = lazily(rf"(?:[\w+.-]+::)?[\w+.-]+://(?:[^/]*@)?{_HOST}(?::\d*)?/{_PATH}")
_SCP_STYLE = lazily(rf"(?:[^/:]*@)?{_HOST}:(?!//){_PATH}")
_THIS_MACHINE = lazily(r"localhost|127\.[\d.]+|\[::1\]")
_LOCAL = lazily(r"([\w+.-]+::)?file:|[a-z]:/", re.IGNORECASE)  # Or a Windows drive.


def host_and_name(url: str) -> tuple[str | None, str | None]:
    """As in `("github.com", "acme/checkout-api")`. A remote that is a local path has neither."""
    found = _URL.fullmatch(url) or _SCP_STYLE.fullmatch(url)
    if not found or _LOCAL.match(url):
        return None, None
    host = found["host"].lower()
    if _THIS_MACHINE.fullmatch(host):
        return None, None
    return host, found["path"].strip("/").removesuffix(".git").rstrip("/") or None
