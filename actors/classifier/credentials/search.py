"""Reading a request's words for secrets, and those of every script inside it.

This is a reading of its own, apart from judging: a secret is as secret in a wrapper that no rule
knows, in a heredoc that is only saved, and in a command that is too broken to run.
"""

from collections.abc import Iterator
from contextlib import suppress

from actors.classifier.credentials import programs, stores, values
from actors.classifier.credentials.clues import may_hold_secrets
from actors.classifier.credentials.spelling import Spelled, unquote
from actors.classifier.shell import parsing
from actors.classifier.shell.budget import Budget, OutOfBudget
from actors.classifier.shell.origins import spans_of, written
from actors.classifier.shell.script import Command, Operator
from actors.classifier.shell.words import Word
from events.patterns import lazily
from events.secret_signs import is_expression, names_a_secret

_MAX_DEPTH = 8
_PARAGRAPH = lazily(r"(?:[^\n]++\n?)++")
_JSON_STRING = lazily(r'"((?:[^"\\]++|\\.)*+)"?')
_MAY_BE_A_SCRIPT = lazily(r"[\s=]")
_LONG_TEXT = 400
_PRINTERS = ("echo", "printf", "yes", "print")
_ECHO_FLAG = lazily(r"-[neE]{1,3}|--")
_ONLY_FORMAT = lazily(r"(?:%[sb]|\\n|\W)*+")
_QUOTED_AFTER_NAME = lazily(r"[\w.:/-]++=")
_FEEDS_ON = frozenset(("cat", "tr", "base64", "head", "tee"))


def find_secrets(text: str) -> list[Spelled]:
    if not may_hold_secrets(text):
        return []
    return _until_spent(_in_scripts([Spelled.whole(text)], Budget()))


def find_secrets_in_json(text: str) -> list[Spelled]:
    """Any string among a tool's arguments may be a command or code."""
    return _until_spent(_in_strings(Spelled.whole(text), Budget()))


def _until_spent(secrets: Iterator[Spelled]) -> list[Spelled]:
    found: list[Spelled] = []
    with suppress(OutOfBudget):  # The masker of plain text has the rest.
        found.extend(secrets)
    return found


def _in_strings(document: Spelled, budget: Budget) -> Iterator[Spelled]:
    for source in document.matches(_JSON_STRING):
        string = unquote(source, [], budget, "json")
        if may_hold_secrets(string.text):
            yield from values.in_code(string)
            yield from _in_scripts([string], budget)


def _in_scripts(scripts: list[Spelled], budget: Budget) -> Iterator[Spelled]:
    for _ in range(_MAX_DEPTH):
        readings, scripts = [_Reading(script, budget) for script in scripts], []
        for reading in readings:
            yield from reading.secrets()
            scripts += reading.inner_scripts()


class _Reading:
    def __init__(self, script: Spelled, budget: Budget) -> None:
        self._script = script
        self._budget = budget
        self._inner: list[Spelled] = []  # What it substitutes.
        self._suspect: list[Spelled] = []  # Text that is already known to hold a clue.

    def inner_scripts(self) -> list[Spelled]:
        """After `secrets`: whatever may be a script in its turn, and is worth reading."""
        return self._suspect + [each for each in self._inner if may_hold_secrets(each.text)]

    def secrets(self) -> Iterator[Spelled]:
        printed: list[Spelled] = []
        is_piped, depth = False, 0
        for step in self._steps():
            if not isinstance(step, Command):
                is_piped = step == "|" or (is_piped and step in ("(", "begin"))
                depth += (step in ("(", "begin")) - (step in (")", "end") and depth > 0)
                continue
            words = [self._value(word) for word in step.words]
            given = list(self._redirected(step))
            fed = given or (printed if is_piped else [])
            yield from self._in_command(step, words, fed)
            for value in given:
                yield from self._in_text(value)
            output = _printed(words, fed)
            # All that a group prints goes down its pipe, as in `(echo a; echo a) | passwd`.
            printed = [*printed[-8:], *output] if depth and not is_piped else output

    def _in_command(
        self, command: Command, words: list[Spelled], fed: list[Spelled]
    ) -> Iterator[Spelled]:
        self._budget.spend(len(words))
        yield from programs.by_position(words, fed)
        yield from stores.stored(words, fed)
        previous = ""
        for source, word in zip(command.words, words, strict=True):
            is_value_quoted = bool(source.parts and _QUOTED_AFTER_NAME.match(source.source))
            if not self._is_called(source):
                yield from values.in_argument(word, previous, is_value_quoted)
            if is_value_quoted:
                name, _, _ = word.text.partition("=")
                if not names_a_secret(name):
                    yield from self._in_text(word.cut(len(name) + 1))
            elif source.parts:
                yield from self._in_text(word)
            previous = word.text

    def _in_text(self, text: Spelled) -> Iterator[Spelled]:
        whole = text.text
        if len(whole) <= 8 or whole.isidentifier():
            return
        # One line of a long message should not have all of it read as a script.
        is_prose = len(whole) > _LONG_TEXT and "<<" not in whole
        for part in text.matches(_PARAGRAPH) if is_prose else (text,):
            self._budget.spend(1 + len(part.text) // 64)
            if may_hold_secrets(part.text):
                self._budget.spend(part.text.count("'") + part.text.count('"'))
                yield from values.in_code(part)
                if _MAY_BE_A_SCRIPT.search(part.text):
                    self._suspect.append(part)

    def _is_called(self, word: Word) -> bool:
        """`token=read_token()` is code in some other language."""
        text = self._script.text
        equals = word.source.find("=")
        return equals > 0 and any(
            is_expression(text, start + equals + 1) for start, _ in spans_of(word.source)
        )

    def _redirected(self, command: Command) -> Iterator[Spelled]:
        for redirect in command.redirects:
            if redirect.operator == "<<<":
                yield self._value(redirect.target)
            elif redirect.operator == "<" and redirect.target.source.startswith("<("):
                yield from self._process_output(redirect.target)
            elif redirect.heredoc:
                for start, end in spans_of(redirect.heredoc.body):
                    body = self._script.cut(start, end - redirect.heredoc.body.endswith("\n"))
                    expands = redirect.heredoc.expands
                    yield unquote(body, self._inner, self._budget, "<<") if expands else body

    def _process_output(self, word: Word) -> list[Spelled]:
        """What `<(echo …)` prints."""
        substituted: list[Spelled] = []
        for span in spans_of(word.source):
            unquote(self._script.cut(*span), substituted, self._budget)
        self._inner += substituted
        for script in substituted[:1]:
            reading = _Reading(script, self._budget)
            for step in reading._steps()[:1]:
                if isinstance(step, Command):
                    return _printed(list(map(reading._value, step.words)), [])
        return []

    def _steps(self) -> list[Command | Operator]:
        text = self._script.text
        return parsing.scan(written(text, (0, len(text)), verbatim=True), self._budget).steps

    def _value(self, word: Word) -> Spelled:
        for span in spans_of(word.source):
            source = self._script.cut(*span)
            return unquote(source, self._inner, self._budget) if word.parts else source
        # A word that is wholly in quotes has the place of its inside.
        inside = spans_of(word.parts[0].text) if word.parts else ()
        return self._script.cut(*inside[0]) if inside else Spelled.whole("")


def _printed(words: list[Spelled], fed: list[Spelled]) -> list[Spelled]:
    program = words[0].text.rpartition("/")[2] if words else ""
    if program not in _PRINTERS:
        return fed if program in _FEEDS_ON else []
    args = [word for word in words[1:] if not _ECHO_FLAG.fullmatch(word.text)]
    if program == "printf" and args[1:] and _ONLY_FORMAT.fullmatch(args[0].text):
        return args[1:]
    return args
