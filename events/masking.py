"""Hiding literal secrets in text that is about to be stored, logged or sent.

Code is never hidden: a person must be able to see everything that a command would run.
"""

import re
from collections.abc import Callable, Iterator
from itertools import islice

from events.connection_strings import address_passwords
from events.edits import Span, TrackedText, merged
from events.patterns import lazily
from events.secret_signs import (
    has_long_word,
    is_expression,
    is_key_like,
    lower_ascii,
    may_be_secret,
    random_literals,
)

MASK = "[masked]"

_MAX_REMEMBERED = 32
_SHORTEST_REMEMBERED = 6


class _Clues:
    """What lower-case text must hold for a slow pattern to match. Most text holds none of it.

    A clue is a word, and perhaps a pattern for what follows. Python finds a lone word far faster
    than it tries alternatives.
    """

    def __init__(self, words: str, followed: dict[str, str]) -> None:
        clues = dict.fromkeys(words.split("|"), "") | followed
        self._patterns = {word: lazily(re.escape(word) + rest) for word, rest in clues.items()}

    def are_in(self, lower: str) -> bool:
        for word in self._patterns:
            if word in lower and self._patterns[word].search(lower, lower.index(word)):
                return True
        return False

    def lines(self, lower: str) -> list[Span]:
        """Those that hold a clue, which are all that a slow pattern need be tried on."""
        lines, length = [], len(lower)
        for word, pattern in self._patterns.items():
            at = 0 if word in lower else length
            while at < length and (clue := pattern.search(lower, at)):
                start = max(lower.rfind("\n", at, clue.start()) + 1, at)
                at = lower.find("\n", clue.end()) + 1 or length
                lines.append((start, at))
        return merged(lines)


_SHAPE_CLUES = _Clues(
    "_pat|pat-|sk-|k_live|k_test|whsec|xox|xapp|akia|asia|aiza|ya29|npm_|hf_|pat_|_v1_|pypi-"
    "|hvs.|sg.|eyj",
    {"gh": "[pousr]_", ":": r"(?<=\d:)[\w-]{34}"},
)
_POSITION_CLUES = _Clues(
    "hooks.slack|/webhooks/|bearer|authorization| pass:|-stdin|with-token|secret |sudo -s",
    {"://": r"[\w-]{20,256}+@", "curl": r"[^\n]{0,300}? --?u"},
)
_INTRODUCTION_CLUES = _Clues(
    "mysql|mariadb|sshpass|docker login|redis-cli|secret set|_access_key|_session_token|_authtoken"
    "|identified by|password(",
    {"--": "[a-z-]{0,24}?(?:token|secret|pass|key)"}
    | dict.fromkeys(
        ("token", "secret", "pass", "pwd", "pat", "credential", "cookie", "key", "auth", "sig"),
        r"""\w{0,6}(?:[=:'"\\]|[ \t][='])""",
    ),
)
_KNOWN_SHAPE = lazily(
    r"""(?<![A-Za-z0-9_-])(?:
        gh[pousr]_[A-Za-z0-9]{16,} | github_pat_\w{20,} | glpat-[\w-]{16,}
      | sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{8,} | whsec_\w{16,}
      | (?:xox[a-z]|xapp)-[\w-]{10,} | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w-]{20,}
      | (?:npm|hf|shpat|do[opr]_v1)_[A-Za-z0-9]{30,} | pypi-[\w-]{40,} | hvs\.[\w-]{20,}
      | SG\.[\w-]{16,}+\.[\w-]{16,} | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
    ) | (?<![0-9])[0-9]{6,12}:[\w-]{34,}""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = lazily(
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n)++)"
    r"(?:[A-Za-z0-9+/=]{16,}+(?:\s|\\n)*+)++(?:[A-Za-z0-9+/]{1,15}+=++(?:\s|\\n)*+)?"
)
_PLAIN = r"""[^\s'"`$;|&<>()\\]"""
_BY_POSITION = lazily(
    r"(https?://)[\w-]{20,256}+(?=@)"
    rf"|(hooks\.slack\.com/services/|discord\.com/api/webhooks/){_PLAIN}++"
    rf"|((?i:\bbearer|authorization['\"]?: *+['\"]?(?:basic|token)) ++)(?=[^\s]{{4}})"
    rf"(?:\d{{1,12}}+\|(?=\w{{16}}))?{_PLAIN}++"
    rf"|(\bcurl\b[^\n;|]{{0,300}}? (?:-u|--user)[ =]?['\"]?[\w.@-]{{0,100}}+:){_PLAIN}++"
    rf"|((?<= )(?:-pass(?:in|out|word)? )pass:){_PLAIN}++"
    rf"""|(\b(?:echo|printf) (?:-n |['"]?%s['"]? )?[\\'"]{{0,64}}+){_PLAIN}++"""
    r"""(?=[\\'"]{0,64}+ ?\|[^\n;|]{0,200}?"""
    r"""(?:-stdin|with-token|secret (?:set|put|create)|sudo -S))"""
)
_NAME = (
    r"(?=[TSPCAKtspcak_-])(?i:token|secret|pass(?:word|wd|phrase)|(?<![a-z])pass(?!:)|[_;-]pwd"
    r"|[_-]pat|credentials?|cookie|(?:api|access|private|secret|auth|account)[_-]?key|_key(?:_base)?"
    r"|[_-]auth|signature(?!:)|(?<=[?&])(?:sig|key))"
)
_INTRODUCTION = lazily(
    rf"""{_NAME}(?:=(?!=)|\\?['"][ \t]{{0,8}}[:=][ \t]{{0,8}}|:[ \t]{{1,8}}(?=\S{{8}})"""
    r"""(?![A-Za-z]*+[\s'"])|[ \t]=[ \t](?=['"]))"""
    r"|--(?<![\w-]--)(?<!set --)(?!no-|with-)"
    r"[a-z-]{0,24}?(?:token|secret|pass(?:word|phrase)?|-key)[ \t]{1,8}(?![-/.~])"
    r"""|\('[\w#.-]{0,40}?(?i:token|secret|password|api_?key)', ?(?=')"""
    r"|\b(?:mysql\w*|mariadb)\b[^\n;|&]{0,200}? -p"
    r"|\b(?:sshpass|docker login)\b[^\n;|&]{0,200}? -p ?+|\bredis-cli\b[^\n;|&]{0,200}? -a "
    r"|\bsecret set [^\n;|&]{0,200}? (?:-b|--body)[ =]"
    r"|(?i:_(?:secret_access_key|session_token|authtoken) (?=\S{16}))"
    r"""|(?i:(?:password|identified by) (?=')|set_?password\((?=['"]))"""
)
_VALUE = lazily(rf"""(\\?['"]|)({_PLAIN}++)""")
# Behind the quotes of a string within a string, as in '"'"'value'"'"' or '\''value'\''.
_NESTED_VALUE = lazily(rf"""[\\'"]{{3,64}}+({_PLAIN}++)""")
_SECRET_ASSIGNMENT = lazily(rf"""(?:TOKEN|SECRET|PASSWORD|_KEY)=[\\'"]{{0,64}}+({_PLAIN}++)""")
_QUOTED_VALUE = lazily(r"""(')([^'\n]{1,512}+)'|(")((?:[^"\n`$\\]|\\["\\]){1,512}+)["]""")
_OPEN_SUBSTITUTION = lazily(r"""sed [^\n]*['" ;]s([/#])(?:(?!\1).)*+(?:\1(?:(?!\1).)*+)?\Z""")
_QUOTING = lazily(r"""\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|(?<!\S)#[^\n]*+|<<""", re.DOTALL)


def mask_secrets(text: str) -> str:
    """Takes time in proportion to the text's length. Masking twice changes nothing more."""
    return Masker().mask(text)


class Masker:
    """Remembers what it hid: a secret can turn up again without the name that gave it away."""

    def __init__(self, must_show: Callable[[str], bool] | None = None) -> None:
        """`must_show` tells a value that is known to run, however like a secret it looks."""
        self._must_show = must_show
        self._hidden: dict[str, None] = {}
        self._clueless = ""  # No excerpt of this can hold a clue either.

    def mask(self, text: str) -> str:
        tracked = TrackedText(text)
        self.hide(tracked)
        return tracked.text

    def hide(self, tracked: TrackedText) -> None:
        if tracked.text not in self._clueless:
            self._follow_clues(tracked)
        # Only what looks like a key, or `PASSWORD=terraform; terraform destroy` would hide code.
        for secret in filter(is_key_like, self._hidden):
            tracked.replace(secret, MASK)

    def _follow_clues(self, tracked: TrackedText) -> None:
        has_clue = "PRIVATE KEY" in tracked.text
        if has_clue:
            keys = _PRIVATE_KEY.finditer(tracked.text)
            tracked.edit([(key.end(1), key.end(), f"{MASK}\n") for key in keys])
        lower = lower_ascii(tracked.text)
        if has_long_word(tracked.text) and _SHAPE_CLUES.are_in(lower):
            found = _matches(_KNOWN_SHAPE, tracked.text, _SHAPE_CLUES.lines(lower))
            tracked.edit([(*token.span(), MASK) for token in found])
            lower, has_clue = lower_ascii(tracked.text), True
        if "@" in lower and self._mask(tracked, list(address_passwords(tracked.text))):
            lower, has_clue = lower_ascii(tracked.text), True
        if _POSITION_CLUES.are_in(lower):
            found = _matches(_BY_POSITION, tracked.text, _POSITION_CLUES.lines(lower))
            self._mask(tracked, [(each.end(each.lastindex or 0), each.end()) for each in found])
            lower, has_clue = lower_ascii(tracked.text), True
        if _INTRODUCTION_CLUES.are_in(lower):
            self._mask(
                tracked,
                _named_values(tracked.text, _INTRODUCTION_CLUES.lines(lower)),
            )
            has_clue = True
        if self._mask(tracked, random_literals(tracked.text)):
            has_clue = True
        if not has_clue and len(tracked.text) > len(self._clueless):
            self._clueless = tracked.text

    def learn(self, text: str) -> None:
        """Note the secret variables in text that is too long to mask, at a fraction of the cost."""
        for found in islice(_SECRET_ASSIGNMENT.finditer(text), _MAX_REMEMBERED):
            if may_be_secret(found[1]):
                self._remember(found[1])

    def mask_name(self, name: str) -> str:
        """For a path or other name, which cannot be code and so can lose any secret."""
        for secret in self._hidden:
            name = name.replace(secret, MASK)
        return self.mask(name)

    def _runs(self, value: str) -> bool:
        return self._must_show is not None and self._must_show(value)

    def _remember(self, secret: str) -> None:
        if len(self._hidden) < _MAX_REMEMBERED and len(secret) >= _SHORTEST_REMEMBERED:
            self._hidden[secret] = None

    def _mask(self, tracked: TrackedText, spans: list[Span]) -> bool:
        if not spans:
            return False
        edits = []
        for start, end in merged(spans):
            value = tracked.text[start:end]
            if may_be_secret(value) and not self._runs(value):
                self._remember(value)
                edits.append((start, end, MASK))
        tracked.edit(edits)
        return True


def _matches(pattern: re.Pattern[str], text: str, lines: list[Span]) -> Iterator[re.Match[str]]:
    for start, end in lines:
        yield from pattern.finditer(text, start, end)


def _named_values(text: str, lines: list[Span]) -> list[Span]:
    spans, at = [], 0
    quotes = _OpeningQuotes(text)
    for start, end in lines:
        while introduction := _INTRODUCTION.search(text, max(at, start), end):
            at = introduction.end()
            value = _NESTED_VALUE.match(text, at)
            if not value:
                value = _QUOTED_VALUE.match(text, at)
                # A quote that closes a string is followed by code, however like a value it looks.
                if not value or not (quotes.opens_at(at) or _is_json(text, at, value)):
                    value = _VALUE.match(text, at)
            if value and not is_expression(text, at):
                spans.append(_within_substitution(text, *value.span(value.lastindex or 0)))
                at = spans[-1][1]
    return spans


def _within_substitution(text: str, start: int, end: int) -> Span:
    """In sed's `s/KEY=old/KEY=new/`, a value ends with its half."""
    opened = _OPEN_SUBSTITUTION.search(text, max(start - 200, 0), start)
    closed = text.find(opened[1], start, end) if opened else -1
    return start, end if closed < 0 else closed


def _is_json(text: str, at: int, value: re.Match[str]) -> bool:
    follows_a_key = text[max(at - 3, 0) : at].rstrip().endswith('":')
    return follows_a_key and not re.search(r"[';|<>]|&&|& ", value[0])


class _OpeningQuotes:
    """Where the shell would open a string. Asked in rising order, it reads the text once."""

    def __init__(self, text: str) -> None:
        self._tokens = _QUOTING.finditer(text)
        self._start = -1
        self._lost = False

    def opens_at(self, index: int) -> bool:
        while self._start < index and not self._lost:
            token = next(self._tokens, None)
            if token is None or token[0] == "<<":  # Quotes in a heredoc need not pair up.
                self._lost = True
            else:
                self._start = token.start()
        return self._start == index
