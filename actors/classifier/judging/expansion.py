"""From words to the arguments that a program would be given."""

import posixpath
import re
from itertools import groupby

from actors.classifier.judging import common
from actors.classifier.judging.state import Shell
from actors.classifier.shell import patterns
from actors.classifier.shell.origins import made_from, spans_of
from actors.classifier.shell.values import DOWNLOADED, UNKNOWN, UNKNOWN_VALUE
from actors.classifier.shell.words import Part, Word, WordReader
from events.patterns import lazily

_MAX_ALTERNATIVES = 16
_USUAL_VALUES = {"TMPDIR": "/tmp", "SHELL": "/bin/sh", "BASH": "/bin/bash"}
_DEFAULTED = lazily(r"(\w+):?[-=]")
_PROCESS = lazily(r"[<>]\(")
_ZSH_QUALIFIER = lazily(r"""[./@N]*+e([:'"])(.+)\1""")  # `*(e:'command':)` runs the command.
_REVEALS_VALUE = lazily(r"\w++(?!:?\+)")


def expand(word: Word, shell: Shell) -> list[str]:
    """A loop's variable gives one argument for each of its values."""
    if word.parts is None:
        if not patterns.HAS_PATTERN.search(word.source):
            return [word.source]
        return _in_place_of(word, _expand_patterns(word.source, word.source, shell))
    if len(word.parts) == 1 and word.parts[0].quoted and word.parts[0].kind == "text":
        shell.budget.spend(2 + len(word.source) // 32)
        return [word.parts[0].text]
    if ("{" in word.source or "~" in word.source) and _has_empty_quotes(word.parts):
        shell.note(common.UNKNOWN_EXPANSION)  # They leave no mark on the shape, yet they count.
    arguments = []
    splits = any(part.kind != "text" and not part.quoted for part in word.parts)
    for value, shape in _substitute(word.parts, shell):
        spans = (
            [field.span() for field in re.finditer(r"\S+", shape)] if splits else [(0, len(value))]
        )
        shell.budget.spend(len(spans))
        for start, end in spans:
            arguments += _expand_patterns(value[start:end], shape[start:end], shell)
    return _in_place_of(word, arguments)


def expand_text(word: Word, shell: Shell) -> list[str]:
    """The values of an assignment or heredoc, which are neither split nor matched to files."""
    choices = _substitute(word.parts or (Part("text", word.source, False),), shell)
    home = shell.place.home
    values = ((patterns.expand_tilde(*choice, home) or choice)[0] for choice in choices)
    return [made_from(word.source, value) for value in values]


def _in_place_of(word: Word, arguments: list[str]) -> list[str]:
    for argument in arguments:
        if isinstance(argument, patterns.Matched):
            argument.spans = spans_of(word.source)
    return [made_from(word.source, argument) for argument in arguments]


def _has_empty_quotes(parts: tuple[Part, ...]) -> bool:
    runs = groupby(parts, key=lambda part: part.quoted)
    return any(quoted and not any(part.text for part in run) for quoted, run in runs)


def _substitute(parts: tuple[Part, ...], shell: Shell) -> list[patterns.Shaped]:
    columns = [[part.text] if part.kind == "text" else _values(part, shell) for part in parts]
    choices = []
    for row in range(min(max(map(len, columns), default=1), _MAX_ALTERNATIVES)):
        pieces = [column[min(row, len(column) - 1)] for column in columns]
        shell.budget.spend(len(pieces) + sum(map(len, pieces)) // 32)
        shape = "".join(
            "_" * len(piece) if part.quoted or UNKNOWN in piece else piece
            for part, piece in zip(parts, pieces, strict=True)
        )
        choices.append(("".join(pieces), shape))
    return choices


def _values(part: Part, shell: Shell) -> list[str]:
    if part.kind == "variable":
        return _variable(part.text, shell)
    if part.kind == "opaque":
        return _opaque(part.text, shell)
    if part.kind == "backticks" and shell.only_text:
        return [UNKNOWN_VALUE]  # In prose, backticks mark a name.
    shell.note(common.SUBSTITUTION)
    output = shell.capture(part.text)
    if output.downloaded:
        return [DOWNLOADED]
    if part.kind == "process" and output.gist:
        shell.mention_text(output.gist)
        return [shell.saved.save_as_pipe(output)]
    if output.text is None or part.kind == "process":
        return [UNKNOWN_VALUE]
    return [output.text.rstrip("\n")]


def _variable(name: str, shell: Shell) -> list[str]:
    if name in shell.variables:
        values = shell.variables[name]
        if len(values) > _MAX_ALTERNATIVES:
            return [*values[: _MAX_ALTERNATIVES - 1], UNKNOWN_VALUE]
        return values
    if name == "HOME":
        return [shell.place.home]
    if name == "PWD":
        return [folder or UNKNOWN_VALUE for folder in shell.folders]
    if name == "?":
        return ["0"]
    shell.note(common.UNKNOWN_EXPANSION)
    return [_USUAL_VALUES.get(name) or f"{UNKNOWN}${{{name}}}"]


def _opaque(source: str, shell: Shell) -> list[str]:
    shell.note(common.UNKNOWN_EXPANSION)
    inner = source = made_from(source, _PROCESS.sub("$(", source))
    if qualifier := _ZSH_QUALIFIER.match(source):
        shell.capture(qualifier[2].strip("'\""))
    if "$" in source or "`" in source:
        if shell.may_unwrap:
            with shell.deeper():
                inner = expand_text(WordReader(source, shell.budget).expandable(), shell)[0]
        else:
            shell.scan_loosely(source)
    if source[:1] in ("=", "~") and source[1:] in shell.variables:  # zsh splits or globs it.
        return _variable(source[1:], shell)
    if defaulted := _DEFAULTED.match(inner):
        return [*_variable(defaulted[1], shell), inner[defaulted.end() :]]
    name = _REVEALS_VALUE.match(source)
    return [f"{UNKNOWN}${{{name[0]}}}" if name else UNKNOWN_VALUE]


def _expand_patterns(value: str, shape: str, shell: Shell) -> list[str]:
    if not patterns.HAS_PATTERN.search(shape):
        return [value]
    too_long = len(shape) > patterns.MAX_PATTERN_LENGTH
    if not too_long and (braces := shape.count("{")):
        shell.budget.spend((braces + shape.count(",")) * 2 ** min(braces, 5) // 2)
    words = None if too_long else patterns.expand_braces(value, shape)
    if shape[0] == "=" and value[1:2].isalpha():  # zsh reads `=ls` as the program's path.
        shell.note(common.UNKNOWN_EXPANSION)
        return [f"{UNKNOWN_VALUE}/{value[1:]}"]
    if words is None:
        shell.note(common.UNKNOWN_EXPANSION)
        return [value + UNKNOWN]
    shell.budget.spend(len(words) * 4)
    arguments: list[str] = []
    for word in words:
        expanded = patterns.expand_tilde(*word, shell.place.home)
        if expanded is None:
            shell.note(common.UNKNOWN_EXPANSION)
            arguments.append(UNKNOWN + word[0])
        elif patterns.IS_GLOB.search(expanded[1]) and UNKNOWN not in expanded[0]:
            arguments += _glob(*expanded, shell)
        elif expanded[0]:
            arguments.append(expanded[0])
    return arguments


def _glob(value: str, shape: str, shell: Shell) -> list[str]:
    matches: list[str] = []
    for folder in () if shell.only_text else shell.folders:

        def entries(path: str, base: str | None = folder) -> tuple[str, ...] | None:
            return None if base is None else shell.paths.entries(posixpath.join(base, path))

        found = patterns.expand_glob(value, shape, entries)
        if found is None:
            shell.note(common.UNKNOWN_EXPANSION)
        matches += found or ()
    return [patterns.Matched(match, value) for match in dict.fromkeys(matches or [value])]
