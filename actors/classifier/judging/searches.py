"""Telling a search for secret values from a search for the code that handles them."""

from events.patterns import lazily

_SEARCHERS = frozenset(("grep", "egrep", "fgrep", "rg", "ag", "ack", "git"))
_NAME = r"secret|passw(?:or)?d|passphrase|token|credential|(?:api|access|private|account|_).?.?key"
_MENTIONS = lazily(rf"{_NAME}|\bpwd|_pass\b|database_url|connection.?string")
# The name, and then what stands between it and its value.
_ASSIGNS = lazily(
    rf"(?:{_MENTIONS.pattern})[\w\"')\]]{{0,24}}(?:\\s[*+?]?| [*?]?|\.\*)?[\[(]?[=:](?![=:](?!\]))"
)
_SHAPES = lazily(
    r"PRIVATE.KEY|BEGIN.{1,12}(?:KEY|RSA|SSH|PGP)|A[KS]IA|AIza|[sr]k_(?:live|test|\()|\bsk-|whsec_"
    r"|gh(?:[pousr]|\[\w+\])_|github_pat|glpat-|xox[a-z\[]|\beyJ|Bearer (?:\[|\\|\.)|://.{0,40}:.{0,40}@"
)
_READS_HIDDEN_FILES = lazily(r"--(?:hidden|no-ignore.*|unrestricted|untracked)|-u+|-\.|\./?")


def hunts_for_secrets(pattern: str, program: str, args: list[str]) -> bool:
    """A bare name counts only where the search passes through files such as `.env`."""
    if program not in _SEARCHERS:
        return False
    pattern = pattern[:500]
    if _SHAPES.search(pattern):
        return True
    lower = pattern.lower()
    if not _MENTIONS.search(lower):
        return False
    if _ASSIGNS.search(lower):
        return True
    return any(map(_READS_HIDDEN_FILES.fullmatch, args)) and not any(
        arg.startswith(("--include", "--type")) for arg in args
    )
