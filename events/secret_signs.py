"""What tells a secret from an ordinary value: its name, its look, and its not being code."""

import re

from events.edits import Span
from events.patterns import lazily

_CAMEL_HUMP = lazily(r"(?<=[a-z0-9])(?=[A-Z])")
_SECRET_NAME = lazily(
    r"""(?: token | secret | pass(?:word|wd|phrase|code) | credentials?
      | (?:store|key|require|db|admin|root|user)pass
      | (?<![a-z])(?:pass|pwd|pw|psk|creds|cookies?|jwt|bearer|authorization) | masterauth
      | _(?:pat|auth) | sess(?:ion)?id | shared_access_signature | key_base
      | (?:api|access|private|secret|auth|account|master|admin|app|application|licen[cs]e|shared
          |encryption|signing|subscription|functions|service|role|deploy|write|unseal)_?key
    )(?:_?(?:\d|confirmation|value|string|b64|base64|plaintext))?\Z""",
    re.VERBOSE,
)
_SWITCH = lazily(r"(?:no|with|without|ask|skip|show|use|prompt|print|is|has|max|min)_")
_NOT_SECRET = lazily(
    r"(?i:true|false|null|none|nil|undefined|yes|no)|\d{1,3}|[-*.…]*+|\$\{?[A-Z_]++\}?|<[\w -]++>"
    r"|(?:\.\.?|~)/.*|/(?:[a-z]{3,12}|Users)(?:/[\w./ -]*+)?|(?:file|op)://.*"
    r"|@(?:-|[\w-]*+[./][\w./-]*+)"
    r"|\[(?:masked|project)\].*|\[(?:project:|worktree:|main|another)(?: .*)?"
    r"|\[\d++ (?:line|char).*",
    re.DOTALL,
)
_CODE = lazily(
    r"""[a-z_]{3}\((?:['"][^()]{0,200}+|[a-z_.]{0,40}+)\)"""  # A call.
    r"|\$\([a-z./][^()]{0,200}+\)|`[a-z./][^` ]{0,200}+ [^`]{0,200}+`|[#$]\{[\w ]{1,40}+[}.(:]"
    r"|(?:\A|[;|&\n]) ?[a-z][a-z0-9-]{1,20}+ (?:--?[a-z]|[/~]|\.\.?/|https?:)"  # A command line.
    r"|\| ?(?:ba|z)?sh\b"
    r"|(?i:\b(?:(?:drop|alter|truncate) (?:table|database|schema|user)|delete from|insert into"
    r"|update \w{1,64}+ set|flush(?:all|db))\b)"
)
_EXPRESSION = lazily(
    r"""[a-z_][A-Za-z_.]{0,80}+(?:\(|\[['"a-z])|(?:os|process|self|settings|config|env)\.[A-Za-z]"""
)
_KEY_LIKE = lazily(r"(?=\D*+\d)(?:(?=[^a-z]*+[a-z])(?=[^A-Z]*+[A-Z])[\w+=-]{12,}|[^\W_]{16,})")

_LONG_RUN = lazily(r"[\w+/-]{20,}+={0,2}", re.ASCII)
_SYLLABLE = lazily(r"[A-Z]?[a-z]++|[A-Z]+(?![a-z])|[0-9]++")
_PLAIN_WORD = lazily(r"(?:\A|[/_-])(?:[a-z]{4,}+|[A-Z]{5,}+|[A-Z][a-z]{4,}+)(?![^/_-])")
_CAPITALISED_WORD = lazily(r"[A-Z](?=[a-z]{0,2}[aeiou])[a-z]{3,}+")
_UNBROKEN = lazily(r"[A-Za-z0-9]{24,}+")
_HEX = lazily(r"(?:0x)?[0-9a-fA-F]++")
# How GitHub, Stripe and model providers write an object's id, and how a checksum is written.
_ID = lazily(
    r"[A-Z]{1,6}_[kl][A-Za-z]|MD[A-Za-z0-9]{1,2}[O6]|sha\d{1,3}-|AAAA[BCE]|(?:toolu|msg|req|call"
    r"|resp|run|thread|asst|session|chatcmpl|file|org|user|team|prj|dpl|cus|sub|price|prod|acct|evt"
    r"|pi|pm|ch|in|cs)[_-](?!.{0,40}_secret_)"
)
_CALLED_AN_ID = lazily(
    r"(?:(?:(?<![a-zA-Z])(?i:id|uuid|sha\d*|hash|digest|checksum|commit|rev|etag|cursor|after|h1)"
    r"""|[a-z]I[dD])s?[\\'"]{0,2}[ =:]{1,3}[\\'"]{0,2}|base64,|[~*]|\w\.)\Z"""
)
_EXTENSION = lazily(r"\.[a-z]{1,5}\b")
_IN_A_RUN = bytes(
    ord("x" if chr(byte).isalnum() or chr(byte) in "+/_-" else " ") for byte in range(128)
).ljust(256)
_IN_A_WORD = _IN_A_RUN[: ord("/")] + b" " + _IN_A_RUN[ord("/") + 1 :]
_CLASSES = bytes(
    ord("0" if chr(byte).isdigit() else "a" if chr(byte).isalpha() else " ") for byte in range(128)
).ljust(256)


def names_a_secret(name: str) -> bool:
    """Whether the value of this variable, flag, header or field is a secret."""
    name = name[-64:].lstrip("-")
    words = re.sub("[^a-z0-9]", "_", _CAMEL_HUMP.sub("_", name).lower()).rstrip("_")
    if _SWITCH.match(words):
        return False
    return bool(_SECRET_NAME.search(words)) or name.endswith("_KEY")


def may_be_secret(value: str) -> bool:
    """Not a switch's setting, a path, a placeholder, a mask, or anything that reads as code."""
    return not (_NOT_SECRET.fullmatch(value) or _CODE.search(value))


def is_expression(text: str, at: int) -> bool:
    """Whether an unquoted value is a call, a subscript or an attribute in some language."""
    return bool(_EXPRESSION.match(text, at))


def is_key_like(value: str) -> bool:
    """Too unlike a word to turn up twice by chance."""
    return bool(_KEY_LIKE.fullmatch(value))


def lower_ascii(text: str) -> str:
    """For finding clues, at the same indexes. One emoji makes a text far slower to search."""
    return (text if text.isascii() else text.encode("ascii", "replace").decode()).lower()


def has_long_word(text: str) -> bool:
    """A quick test that any token of a known shape passes, and most paths fail."""
    return b"x" * 15 in text.encode("ascii", "replace").translate(_IN_A_WORD)


def random_literals(text: str) -> list[Span]:
    """Long runs that look drawn at random, except hashes, ids and the parts of a path."""
    encoded = text.encode("ascii", "replace")
    runs = encoded.translate(_IN_A_RUN)
    if b"x" * 20 not in runs:
        return []
    classes = encoded.translate(_CLASSES)
    if b"0a" not in classes and b"a" * 24 not in classes:
        return []
    spans, end = [], 0
    while (start := runs.find(b"x" * 20, end)) >= 0 and (run := _LONG_RUN.match(text, start)):
        end = run.end()
        if (
            (classes.find(b"0a", start, end) >= 0 or classes.find(b"a" * 24, start, end) >= 0)
            and (literal := _random_part(run[0].rstrip("=")))
            and not _ID.match(run[0])
            and not _CALLED_AN_ID.search(text, max(start - 16, 0), start)
            and not _EXTENSION.match(text, end)
        ):
            at = start + run[0].index(literal)
            spans.append((at, end if run[0].rstrip("=").endswith(literal) else at + len(literal)))
    return spans


def _random_part(run: str) -> str:
    if not _PLAIN_WORD.search(run) and run[0] != "-" and _has_random_case(run):
        return run
    if "/" in run:
        return ""
    for part in map(str, _UNBROKEN.findall(run)):  # Behind a vendor's prefix, or in one case.
        # In one case, anything shorter is as likely to be a ULID or a CUID.
        one_case = len(part) >= 28 and not _HEX.fullmatch(part) and _is_choppy(part, 3.5)
        if _has_random_case(part) or (one_case and (part.islower() or part.isupper())):
            return part
    return ""


def _has_random_case(run: str) -> bool:
    upper, lower = sum(map(str.isupper, run)), sum(map(str.islower, run))
    in_words = sum(map(len, _CAPITALISED_WORD.findall(run)))
    return min(upper, lower) * 7 >= len(run) > in_words * 2.4 and _is_choppy(run, 2.7)


def _is_choppy(run: str, longest_mean: float) -> bool:
    """A name's syllables average four characters or more, and those of random text two."""
    syllables = _SYLLABLE.findall(run)
    return sum(map(len, syllables)) < longest_mean * len(syllables)
