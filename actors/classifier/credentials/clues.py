"""A quick test for whether a text is worth reading word by word. Nearly every command fails it."""

import re
import string

from actors.classifier.credentials import programs, stores
from events.patterns import lazily
from events.secret_signs import lower_ascii, names_a_secret

_ENDING = (
    r"(?:word|wd|phrase|code|d|ential|orization|(?:ion)?id|nature|smanager)?s?"
    r"(?:[_-]?(?:\d|confirmation|value|string|b64|base(?:64)?|plaintext|hash))?(?![a-z_])"
)
# What introduces a value: `=`, `: `, a call's bracket, a tag's end, or a string as in SQL.
_INTRODUCES = r"""['"\]]{0,40}+ {0,8}+(?:=(?!=)|: ?+(?:['"]|\S{6}))|\(b?['"]|>| (?:= )?[en]?['"]"""
_STEMS = (
    "token|secret|pass|pw|_pat|cred|cookie|key|auth|sig|sess|bearer|jwt|psk|vault|sensitive|masked"
    "|secure|--private"
)
_EACH_STEM = _STEMS.split("|")
_NAME = lazily(rf"(?:{_STEMS}){_ENDING}({_INTRODUCES})?")
_OTHERS = {
    "identified ": lazily("identified (?:by|with|as) "),
    "cookie:": lazily("cookie:"),
    "authorization:": lazily("authorization:"),
    "h ": lazily(r"""h (?<=[-sl]h )\$?['"]?[\w-]{0,40}?(?:auth|token|key|secret|pass)[\w-]*+:"""),
    "crypt": lazily(r"crypt(?:\(|\.hash)"),
    "hash": lazily(r"hash(?:::make|pw)"),
    "user(": lazily(r"create_(?:super)?user\("),
    "login": lazily(r"""login(?:\(['"]| [^\n]{0,200}?<)|\|[^\n|]{1,60}? login\b"""),
    "authenticate(": lazily(r"""authenticate\(['"]"""),
    "stdin": lazily(r"(?:pass|token|secret|key)[a-z]{0,6}-?stdin|stdin-?pass"),
    "@": lazily(r"://[^\s/:]{0,256}+:[^\n]{1,256}?@|@(?:tcp\(|unix\(|/\w)|jdbc:"),
}
_NAME_AND_VALUE = lazily(r"""(?:token|secret|password|api_?key)[\]'"]{1,3}, ?['"]""")
_TWO_STRINGS = lazily(r""",(?<=[\]'"],) ?['"]""")  # Far quicker to look for.
_SEPARATORS = bytes(
    byte if chr(byte).isalnum() or chr(byte) in "_-." else ord(" ") for byte in range(128)
).ljust(256)
_NAME_CHARACTERS = string.ascii_lowercase + string.digits + "_.-"
_NO_LITERAL = lazily(r"""["]?\$(?:\(|\w++"?(?:\s|\Z))| ?\d{1,3}\b[,\s]""")
_COMMAND_START = lazily(r"&& |\| ")
_PROSE_WORD = lazily(r" (?:the|to|for|and|of|is|with|that|when|in|must|if) ")
_NEARBY = 120


def may_hold_secrets(text: str) -> bool:
    unescaped = text.replace("\\", "")
    lower = lower_ascii(unescaped)
    if programs.may_apply(_words(lower), unescaped):
        return True
    for clue in _OTHERS:
        if clue in lower and _OTHERS[clue].search(lower):
            return True
    if "(" in lower and _TWO_STRINGS.search(lower) and _NAME_AND_VALUE.search(lower):
        return True
    for stem in _EACH_STEM:  # noqa: SIM110 (a generator would double its time)
        if stem in lower and _has_a_value(stem, lower):
            return True
    return False


def _has_a_value(stem: str, lower: str) -> bool:
    at = 0
    while (at := lower.find(stem, at)) >= 0:
        name = _NAME.match(lower, at)
        if name and _is_in_a_position(name):
            return True
        at = name.end() if name else at + 1
    return False


def _words(lower: str) -> list[bytes]:
    return lower.encode().translate(_SEPARATORS).split()


def _is_in_a_position(stem: re.Match[str]) -> bool:
    """Whether a value follows the name, or it is a flag, or its command may store something."""
    lower, start = stem.string, stem.start()
    end = stem.start(1) if stem[1] else stem.end()
    before = lower[max(start - _NEARBY, 0) : start].rpartition("\n")[2]
    prefix = before[len(before.rstrip(_NAME_CHARACTERS)) :]
    if stem[0].startswith(("key", "sig", "auth")) and not (
        before.endswith(("?", "&", "--"))
        or prefix.endswith(("_", ".", "x-"))
        or names_a_secret(prefix + lower[start:end])
        or stem[0].startswith(("auth=", "auth("))
    ):
        return False
    if stem[0].startswith("pass: ") and not prefix:  # As a test reports.
        return False
    if stem[1]:
        return not _NO_LITERAL.match(lower, stem.end())
    if prefix.startswith("-") or stem[0].startswith("-"):
        return True
    if before.lstrip()[:2] in ("- ", "* ", "# ", "##"):  # A line of a message.
        return False
    before = _COMMAND_START.split(before)[-1]
    if len(_PROSE_WORD.findall(before)) > 1:
        return False
    command = before + lower[start : end + 32].partition("\n")[0]
    if stem[0] == "password" and stores.CHANGES_A_PASSWORD.search(command):
        return True
    return "git add " not in command and not stores.SETTING_WORDS.isdisjoint(_words(command))
