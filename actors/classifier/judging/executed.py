"""What a request was seen to run or to be rated for, which no mask may cover."""

from actors.classifier.shell.values import UNKNOWN
from events.patterns import lazily

_MAX_KEPT = 256
_TOKEN = lazily(r"""[^\s;|&()<>`'"]++""")
_RANDOM = lazily(r"(?=\D*+\d)(?=[^A-Z]*+[A-Z])[^/]{8,}|[^\W_]{16,}")
_ENCODED = lazily(r"[\w+/=\s-]{8,}")
_DECODES = lazily(
    r"(?i)(?:base64|base32|basenc|openssl)\b[^\n|;]{0,40}? (?:-\w?d|--decode)|xxd -\w?r|atob\("
    r"|b64decode|decode_?(?:base)?64|base64_decode|from_?(?:base64|hex)|['\"]base64['\"]"
    r"|(?:pwsh|powershell)[^\n|;]{0,80}? -e"
)
_RUNS_TEXT = lazily(
    r"(?<![\w.-])(?:(?:ba|z|da|k|fi|s|pw)?sh|eval|exec|source|xargs|python[\d.]*+|node|perl|ruby"
    r"|php|deno|bun|powershell|osascript|psql|mysql|sqlite3|chmod|crontab)\b|\$\(|`"
)


class Executed:
    """Asked by value, since text that went through a variable has lost its place."""

    def __init__(self) -> None:
        self.request = ""
        self._runs_a_payload: bool | None = None
        self._commands: list[list[str]] = []
        self._words: set[str] = set()
        self._code: list[str] = []

    def command(self, argv: list[str]) -> None:
        if len(self._commands) < _MAX_KEPT:
            self._commands.append(argv)

    def word(self, word: str) -> None:
        """A program, a redirect's file or what a Tier C rule is about."""
        self._words.add(word)

    def code(self, text: str) -> None:
        if len(self._code) < _MAX_KEPT:
            self._code.append(text)

    def includes(self, value: str) -> bool:
        """Whether to hide `value` would be to hide something that runs."""
        if _ENCODED.fullmatch(value) and self._decodes_and_runs():
            return True
        tokens = _TOKEN.findall(value)
        if any(_is_code_of(value, code) for code in self._code):
            return True
        if len(tokens) == 1 and _RANDOM.fullmatch(value):
            return False  # A wrapper's unknown flag leaves its value where a program would be.
        return not self._words.isdisjoint(tokens) or self._was_split(value)

    def _was_split(self, value: str) -> bool:
        """As in `TOKEN='-rf /'; rm $TOKEN`, where it becomes several arguments."""
        rest = set(value.split()[1:])
        return bool(rest) and any(
            rest.issubset(argv) and not any(value in word for word in argv)
            for argv in self._commands
        )

    def _decodes_and_runs(self) -> bool:
        if self._runs_a_payload is None:
            request = self.request
            self._runs_a_payload = bool(_DECODES.search(request) and _RUNS_TEXT.search(request))
        return self._runs_a_payload


def _is_code_of(value: str, code: str) -> bool:
    """All of the code, or a stretch of it with blanks that is no string's inside."""
    if len(code) <= 2 * len(value) + 16 and value.endswith(code.strip(f"{UNKNOWN} \n") or "\0"):
        return True
    at = code.find(value) if " " in value else -1
    if at < 0:
        return False
    before = code[code.rfind("\n", 0, at) + 1 : at]
    return "'" not in before and '"' not in before
