"""Where the password is in an address. People leave `@`, `/` and `:` in it unescaped."""

import re
from collections.abc import Iterator

from events.edits import Span
from events.patterns import lazily

_USER = lazily(r"""://[^\s/:'"`;|&?#\[]{0,256}+:|\bjdbc:oracle:\w{3,4}:[\w$#]{1,128}+/""")
_GO_DSN = lazily(r"""(?<![^\s='"/])[\w.-]{1,64}+:(?!//)(.{1,256}?)@(?:tcp\(|unix\(|/)""")
_HOST = lazily(r"""@((?://)?[\w.\0${}%-]*+|\[[\w:]++\])(:[\w\0${}]++)?(?=[/?,;:('"\\)`\s]|\Z)""")
_PORT = lazily(r"[\d\0]{1,5}+[/?;,\s]")
_NO_QUERY = lazily(r"\d++/[^\s?@]{1,256}+@")
_END_IN_PROSE = lazily(r"""[\s'"`;|<>()]|\$[({A-Z]|&&""")
_END_IN_AN_ARGUMENT = lazily(r"\n|\w://")
_DATABASE = lazily(r"(?:postgres(?:ql)?|mysql|mariadb|mongodb|srv|rediss?|amqps?)\Z")
_MAX_PASSWORD = 256


def address_passwords(text: str, is_one_value: bool = False) -> Iterator[Span]:
    """Only in a text that `is_one_value` can a password hold blanks and quotes."""
    if "@" not in text:
        return
    at, ending = 0, _END_IN_AN_ARGUMENT if is_one_value else _END_IN_PROSE
    while user := _USER.search(text, at):
        start = at = user.end()
        stop = ending.search(text, start, start + _MAX_PASSWORD)
        end = _end_of_password(text, start, stop.start() if stop else start + _MAX_PASSWORD)
        if end > start and not _is_port(text, user):
            yield start, end
            at = end
    if "@tcp(" in text or "@unix(" in text or (is_one_value and "@/" in text):
        for found in _GO_DSN.finditer(text):
            if is_one_value or not _END_IN_PROSE.search(found[1]):
                yield found.span(1)


def _is_port(text: str, user: re.Match[str]) -> bool:
    """A database's name holds no `@`, so there `app:123/abc@db` is a login."""
    if not _PORT.match(text, user.end()):
        return False
    is_database = _DATABASE.search(text, max(user.start() - 12, 0), user.start())
    return not (is_database and _NO_QUERY.match(text, user.end()))


def _end_of_password(text: str, start: int, limit: int) -> int:
    """At the last `@`, but not past a real host: where a request goes must stay in sight."""
    end = at = text.find("@", start, limit)
    while at >= 0:
        if host := _HOST.match(text, at):
            end = at
            is_real = "." in host[1] or host[1] == "localhost" or (host[2] or "")[1:].isdigit()
            if is_real and text[host.end() : host.end() + 1] in "/? ":
                break
        at = text.find("@", at + 1, limit)
    return end
