"""Hiding literal secrets in text that is about to be stored, logged or sent.

Code is never hidden: a person must be able to see everything that a command would run.
"""

import re
from itertools import islice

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
        self._patterns = {word: re.compile(re.escape(word) + rest) for word, rest in clues.items()}

    def are_in(self, lower: str) -> bool:
        for word in self._patterns:  # noqa: SIM110 (a generator would double its time)
            if word in lower and self._patterns[word].search(lower):
                return True
        return False


_SHAPE_CLUES = _Clues(
    "_pat|pat-|sk-|k_live|k_test|whsec|xox|xapp|akia|asia|aiza|ya29|npm_|hf_|pat_|_v1_|pypi-"
    "|hvs.|sg.|eyj",
    {"gh": "[pousr]_", ":": r"(?<=\d:)[\w-]{34}"},
)
_POSITION_CLUES = _Clues(
    "hooks.slack|/webhooks/|bearer|authorization| pass:|-stdin|with-token|secret |sudo -s",
    {"://": r"\S{1,520}?@", "curl": r"[^\n]{0,300}? --?u"},
)
_INTRODUCTION_CLUES = _Clues(
    "mysql|mariadb|sshpass|docker login|redis-cli|secret set|_access_key|_session_token|_authtoken"
    "|identified by",
    {"--": "[a-z-]{0,24}?(?:token|secret|pass|key)"}
    | dict.fromkeys(
        ("token", "secret", "pass", "pwd", "pat", "credential", "cookie", "key", "auth", "sig"),
        r"""\w{0,6}(?:[=:'"\\]|[ \t][='])""",
    ),
)
_KNOWN_SHAPE = re.compile(
    r"""(?<![A-Za-z0-9_-])(?:
        gh[pousr]_[A-Za-z0-9]{16,} | github_pat_\w{20,} | glpat-[\w-]{16,}
      | sk-(?=[\w-]{0,200}[0-9A-Z])[\w-]{20,} | [sr]k_(?:live|test)_\w{8,} | whsec_\w{16,}
      | (?:xox[a-z]|xapp)-[\w-]{10,} | A[KS]IA[A-Z0-9]{16} | AIza[\w-]{30,} | ya29\.[\w-]{20,}
      | (?:npm|hf|shpat|do[opr]_v1)_[A-Za-z0-9]{30,} | pypi-[\w-]{40,} | hvs\.[\w-]{20,}
      | SG\.[\w-]{16,}+\.[\w-]{16,} | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*
    ) | (?<![0-9])[0-9]{6,12}:[\w-]{34,}""",
    re.VERBOSE | re.ASCII,
)
_PRIVATE_KEY = re.compile(
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----(?:\s|\\n)++)"
    r"(?:[A-Za-z0-9+/=]{16,}+(?:\s|\\n)*+)++(?:[A-Za-z0-9+/]{1,15}+=++(?:\s|\\n)*+)?"
)
_PLAIN = r"""[^\s'"`$;|&<>()\\]"""
_BY_POSITION = re.compile(
    r"""(://[^\s/:@'"`$;|&]{0,256}+:)(?:(?!\$[({A-Z])[^\s/@'"`;|<>()]){1,256}+(?=@)"""
    rf"|(https?://)[\w-]{{20,256}}+(?=@)"
    rf"|(hooks\.slack\.com/services/|discord\.com/api/webhooks/){_PLAIN}++"
    rf"|((?i:\bbearer|authorization['\"]?: *+['\"]?(?:basic|token)) ++)(?=[^\s]{{4}}){_PLAIN}++"
    rf"|(\bcurl\b[^\n;|]{{0,300}}? (?:-u|--user)[ =]?['\"]?[\w.@-]{{0,100}}+:){_PLAIN}++"
    rf"|((?<= )(?:-pass(?:in|out|word)? )pass:){_PLAIN}++"
    rf"""|(\b(?:echo|printf) (?:-n |['"]?%s['"]? )?[\\'"]{{0,64}}+){_PLAIN}++"""
    r"""(?=[\\'"]{0,64}+ ?\|[^\n;|]{0,200}?"""
    r"""(?:-stdin|with-token|secret (?:set|put|create)|sudo -S))"""
)
_NAME = (
    r"(?=[TSPCAKtspcak_-])(?i:token|secret|pass(?:word|wd|phrase)|(?<![a-z])pass(?!:)|[_-]pwd"
    r"|[_-]pat|credentials?|cookie|(?:api|access|private|secret|auth)[_-]?key|_key(?:_base)?"
    r"|[_-]auth|signature(?!:)|(?<=[?&])(?:sig|key))"
)
_INTRODUCTION = re.compile(
    rf"""{_NAME}(?:=(?!=)|\\?['"][ \t]{{0,8}}[:=][ \t]{{0,8}}|:[ \t]{{1,8}}(?=\S{{8}})"""
    r"""(?![A-Za-z]*+[\s'"])|[ \t]=[ \t](?=['"]))"""
    r"|--(?<![\w-]--)[a-z-]{0,24}?(?:token|secret|pass(?:word|phrase)?|-key)[ \t]{1,8}(?![-/.~])"
    r"|\b(?:mysql\w*|mariadb)\b[^\n;|&]{0,200}? -p"
    r"|\b(?:sshpass|docker login)\b[^\n;|&]{0,200}? -p ?+|\bredis-cli\b[^\n;|&]{0,200}? -a "
    r"|\bsecret set [^\n;|&]{0,200}? (?:-b|--body)[ =]"
    r"|(?i:_(?:secret_access_key|session_token|authtoken) (?=\S{16}))"
    r"|(?i:(?:password|identified by) (?='))"
)
_VALUE = re.compile(rf"""(\\?['"]|)({_PLAIN}++)""")
# Behind the quotes of a string within a string, as in '"'"'value'"'"' or '\''value'\''.
_NESTED_VALUE = re.compile(rf"""[\\'"]{{3,64}}+({_PLAIN}++)""")
_SECRET_ASSIGNMENT = re.compile(rf"""(?:TOKEN|SECRET|PASSWORD|_KEY)=[\\'"]{{0,64}}+({_PLAIN}++)""")
_KEY_LIKE = re.compile(r"(?=\D*+\d)(?:(?=[^a-z]*+[a-z])(?=[^A-Z]*+[A-Z])[\w+=-]{12,}|[^\W_]{16,})")
_QUOTED_VALUE = re.compile(r"""(')([^'\n]{1,512}+)'|(")([^"\n`$\\]{1,512}+)["]""")
_QUOTING = re.compile(r"""\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?|(?<!\S)#[^\n]*+|<<""", re.DOTALL)
_NOT_SECRET = re.compile(
    r"(?i)true|false|null|none|\d{1,3}|(?:\.\.?|~)/.*|\[(?:masked|project)\].*"
)


def mask_secrets(text: str) -> str:
    """Takes time in proportion to the text's length. Masking twice changes nothing more."""
    return Masker().mask(text)


class Masker:
    """Remembers what it hid: a secret can turn up again without the name that gave it away."""

    def __init__(self) -> None:
        self._hidden: dict[str, None] = {}
        self._clueless = ""  # No excerpt of this can hold a clue either.

    def mask(self, text: str) -> str:
        if text not in self._clueless:
            text = self._follow_clues(text)
        # Only what looks like a key, or `PASSWORD=terraform; terraform destroy` would hide code.
        for secret in filter(_KEY_LIKE.fullmatch, self._hidden):
            text = text.replace(secret, MASK)
        return text

    def _follow_clues(self, text: str) -> str:
        has_clue = "PRIVATE KEY" in text
        if has_clue:
            text = _PRIVATE_KEY.sub(rf"\1{MASK}\n", text)
        lower = text.lower()
        if _SHAPE_CLUES.are_in(lower):
            text, has_clue = _KNOWN_SHAPE.sub(MASK, text), True
            lower = text.lower()
        if _POSITION_CLUES.are_in(lower):
            text, has_clue = _BY_POSITION.sub(self._mask_after_group, text), True
            lower = text.lower()
        if _INTRODUCTION_CLUES.are_in(lower):
            return self._mask_named_values(text)
        if not has_clue and len(text) > len(self._clueless):
            self._clueless = text
        return text

    def learn(self, text: str) -> None:
        """Note the secret variables in text that is too long to mask, at a fraction of the cost."""
        for found in islice(_SECRET_ASSIGNMENT.finditer(text), _MAX_REMEMBERED):
            if not _NOT_SECRET.fullmatch(found[1]):
                self._remember(found[1])

    def mask_name(self, name: str) -> str:
        """For a path or other name, which cannot be code and so can lose any secret."""
        for secret in self._hidden:
            name = name.replace(secret, MASK)
        return self.mask(name)

    def _remember(self, secret: str) -> None:
        if len(self._hidden) < _MAX_REMEMBERED and len(secret) >= _SHORTEST_REMEMBERED:
            self._hidden[secret] = None

    def _mask_after_group(self, found: re.Match[str]) -> str:
        kept = found[found.lastindex or 0]
        self._remember(found[0].removeprefix(kept))
        return kept + MASK

    def _mask_named_values(self, text: str) -> str:
        pieces, done, at = [], 0, 0
        quotes = _OpeningQuotes(text)
        while introduction := _INTRODUCTION.search(text, at):
            at = introduction.end()
            value = _NESTED_VALUE.match(text, at)
            if not value:
                value = _QUOTED_VALUE.match(text, at)
                # A quote that closes a string is followed by code, however like a value it looks.
                if not value or not (quotes.opens_at(at) or _is_json(text, at, value)):
                    value = _VALUE.match(text, at)
            if value:
                start, at = value.span(value.lastindex or 0)
                if not _NOT_SECRET.fullmatch(text, start, at):
                    self._remember(text[start:at])
                    pieces += [text[done:start], MASK]
                    done = at
        return "".join([*pieces, text[done:]])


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
