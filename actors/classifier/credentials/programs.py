"""Applying the table of positions to one command."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from actors.classifier.credentials.positions import POSITIONS, Position, word_set
from actors.classifier.credentials.spelling import Spelled
from events.patterns import lazily

_SWITCHES = "sSLfkivqrox"  # The usual letters before a flag in a bundle.
_FLAG = lazily(r"-(?<![\w-]-)([\w-]{1,32})")
_NEAR = 24  # Words from a program to its subcommand.
_ANOTHER_PROGRAM = frozenset(("ssh", "scp", "sftp", "rsync"))  # Whose `-p` is no password.
# No table has every program's flags. These take a value nearly everywhere.
_TAKES_A_VALUE = word_set(
    """-a --app -s --stack -p --project -n --namespace --name -e --env --environment --context -R
    -r --repo --repos --scope --org -o -c --config --stage --region --profile --type --id --site
    --service -u --user -m --cwd -C --vault-name --vault-id -mount -method --location --remote
    --visibility"""
)


class _Indexed:
    def __init__(self, position: Position) -> None:
        self.programs, *self.following = (
            frozenset(word.split("|")) for word in position.command.split()
        )
        self.places, self.part = position.places.split(), position.part

    def may_be_in(self, words: list[bytes], text: str) -> bool:
        for step in self._steps:
            if step.isdisjoint(words):
                return False
        return self._flags is None or any(
            found.startswith(self._flags, skipped)
            for found in _FLAG.findall(text)
            for skipped in range(min(len(found) - len(found.lstrip(_SWITCHES)), 4) + 1)
        )

    def is_near(self, program: bytes, words: list[bytes]) -> bool:
        """In prose, `vault` and `login` can be paragraphs apart."""
        return not self._steps or any(
            word == program and not self._steps[0].isdisjoint(words[at + 1 : at + _NEAR])
            for at, word in enumerate(words)
        )

    @cached_property
    def _steps(self) -> list[frozenset[bytes]]:
        """A text's words end at a colon."""
        return [
            frozenset(word.lower().rpartition(":")[2].encode() for word in step)
            for step in self.following
        ]

    @cached_property
    def _flags(self) -> tuple[str, ...] | None:
        """Without their first dash. None unless every place is a flag."""
        if not all(place.startswith("-") for place in self.places):
            return None
        return tuple(place[1:].rstrip("+") for place in self.places)


_BY_PROGRAM = defaultdict[str, list[_Indexed]](list)
for _row in map(_Indexed, POSITIONS):
    for _program in _row.programs:
        _BY_PROGRAM[_program.lower()].append(_row)
_PROGRAMS = frozenset(_BY_PROGRAM)
_PROGRAM_WORDS = frozenset(program.encode() for program in _PROGRAMS)


def may_apply(words: list[bytes], text: str) -> bool:
    """Whether a text with these lower-case words could hold any position."""
    for program in _PROGRAM_WORDS.intersection(words):
        for row in _BY_PROGRAM[program.decode()]:
            if row.may_be_in(words, text) and row.is_near(program, words):
                return True
    return False


def by_position(words: list[Spelled], fed: list[Spelled]) -> Iterator[Spelled]:
    """The program may be any word, so that no wrapper has to be known."""
    seen = set()
    for at, word in enumerate(words):
        program = word.text.rpartition("/")[2].lower().removesuffix(".exe")
        if program in _PROGRAMS and program not in seen:
            seen.add(program)
            for row in _BY_PROGRAM[program]:
                for value in _values(row, words[at + 1 :], fed):
                    yield from value.matches(row.part) if row.part else (value,)


def operands(words: list[Spelled]) -> list[Spelled]:
    found, is_value = list[Spelled](), False
    for at, word in enumerate(words):
        if word.text == "--":
            return found + words[at + 1 :]
        if not is_value and not word.text.startswith("-"):
            found.append(word)
        is_value = word.text in _TAKES_A_VALUE
    return found


def _values(row: _Indexed, args: list[Spelled], fed: list[Spelled]) -> Iterator[Spelled]:
    after = 0
    for step in row.following:
        matches = (at for at in range(after, len(args)) if _is_one_of(args[at].text, step))
        if not (after := next(matches, -1) + 1):
            return
    for place in row.places:
        if place == "<":
            yield from fed
        elif place == "<1":
            yield from (text.cut(0, _first_line(text.text)) for text in fed[:1])
        elif place == "$":
            yield from operands(args[after:])[-1:]
        elif place[0].isdigit():
            number = int(place[0])
            yield from operands(args[after:])[number - 1 : None if "+" in place else number]
        else:
            yield from _flag_values(place, args)


def _is_one_of(word: str, choices: frozenset[str]) -> bool:
    return word in choices or (not word.startswith("-") and word.lower() in choices)


def _first_line(text: str) -> int:
    return len(text.partition("\n")[0].partition("\\n")[0])


def _flag_values(place: str, args: list[Spelled]) -> Iterator[Spelled]:
    flag = place.rstrip("+")
    for at, arg in enumerate(args):
        text = arg.text
        if text in _ANOTHER_PROGRAM and at > 1:
            return
        if text == flag or (flag == place and _ends_a_bundle(text, flag)):
            if flag == place:
                yield from (value for value in args[at + 1 : at + 2] if value.text[:2] != "--")
        elif text.startswith(f"{flag}="):
            yield arg.cut(len(flag) + 1)
        elif text.startswith(flag) and (flag != place or _may_be_joined(text, flag)):
            yield arg.cut(len(flag))


def _ends_a_bundle(text: str, flag: str) -> bool:
    """As `-su` does for `-u`."""
    letters = text[1:]
    return (
        len(flag) == 2
        and text[:1] == "-"
        and len(letters) <= 5
        and letters.endswith(flag[1])
        and set(letters[:-1]) <= set(_SWITCHES)
    )


def _may_be_joined(text: str, flag: str) -> bool:
    """`-port` and `-precision` are flags of their own."""
    return len(flag) == 2 and flag[0] == "-" and not (text[1:].isalpha() and text.islower())
