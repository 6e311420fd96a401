"""Looking for Tier C in text that cannot be followed as a script."""

import re
from collections.abc import Iterator

from actors.classifier.judging.expansion import expand
from actors.classifier.judging.invocation import Invocation
from actors.classifier.judging.state import Shell
from actors.classifier.shell.origins import Written, made_from, piece, spans_of
from actors.classifier.shell.values import NOTHING, Stream
from actors.classifier.shell.words import Word
from events.edits import Span, merged
from events.patterns import lazily
from events.verdict import MAX_PREVIEW_UNITS

_MAX_WORDS_AFTER_A_PROGRAM = 24
_COMMAND_START = lazily(
    r"[;|&(][ \t]*+(?:(?:then|do|else|if|[{!]|\w++=\S*+)[ \t]++){0,4}+([\w./-]++)(?![(:,=])"
)
# Source code is full of these. As commands, they need more than plain words to do harm.
_ALSO_KEYWORDS = frozenset(
    ("return", "export", "type", "break", "continue", "local", "readonly", "true", "false", "test")
)
_REACHES_OUT = lazily(r"""[<>$`\\]| -|['"][^'"]*[;|&]""")
_SEGMENT = lazily(r"(\|?)((?:[^\n;&|()`]++|(?<=\\)\n)++)")
_LINE = lazily(r"(?:[^\n]++|(?<=\\)\n)++")
_REDIRECT = lazily(r"(?<![=<-])>>?[ \t]*+([^\s<>]++)")
_QUOTING = str.maketrans("", "", "'\"\\")


def read_lines(shell: Shell, text: str) -> None:
    """Read each line as commands on its own, so that an apostrophe in prose hides nothing."""
    risky: dict[str, list[Span]] = {}  # By line, what was marked in it.
    marked = shell.findings.spans["C"]
    for found in _LINE.finditer(text):
        line = found[0].replace("\\\n", "")
        if line not in risky:
            risky[line], before = [], len(marked)
            if _names_a_program(shell, line):
                source = piece(text, *found.span())
                shell.discard(shell.run(made_from(source, line)))
                risky[line] = _offsets(marked[before:], source, line)
        else:
            for start, end in risky[line]:
                if len(line) != len(found[0]):  # It is broken over lines in its own way.
                    start, end = 0, len(found[0])
                _mark_repeat(shell, text, (found.start() + start, found.start() + end))


def _names_a_program(shell: Shell, line: str) -> bool:
    names = _COMMAND_START.findall(f";{line}")
    shell.budget.spend(len(names) // 4)
    for name in set(names):
        if shell.knows(name.rpartition("/")[2]) and (
            name not in _ALSO_KEYWORDS or _REACHES_OUT.search(line)
        ):
            return True
    return False


def _offsets(marks: list[Span], source: str, line: str) -> list[Span]:
    """Where `marks` are in `line`. Unless it was written just so, they are all of it."""
    if isinstance(source, Written) and source.verbatim and source == line:
        at = source.span[0]
        if all(at <= start and end <= at + len(line) for start, end in marks):
            return [(start - at, end - at) for start, end in merged(marks)]
    return [(0, len(line))] if marks else []


def looks_like_code(call: Invocation) -> bool:
    """In text, a lone `env` or `shutdown := …` is a name in some other language."""
    if not call.args:
        return not call.stdin.downloaded
    return call.args[0] in ("=", ":=", "+=", "==", ":")


def scan_words(shell: Shell, text: str, stdin: Stream) -> None:
    """The last resort: ignore all quoting, and let any word that names a program start one."""
    output, is_risky = stdin, dict[str, bool]()
    marked = shell.findings.spans["C"]
    for number, (segment, found) in enumerate(_segments(text)):
        shell.budget.spend()
        stream = output if found[1] or number == 0 else NOTHING
        if segment in is_risky and not stream.downloaded:
            if is_risky[segment]:
                _mark_repeat(shell, text, found.span(2))
            continue
        source, before = piece(text, *found.span(2)), len(marked)
        shell.where = spans_of(source)
        if not shell.only_text:
            shell.part = made_from(source, segment.strip())
        for target in _REDIRECT.findall(segment):
            for path in _arguments(shell, [target]):
                shell.touch(path, "write")
        output = _scan_segment(shell, _REDIRECT.sub("", segment).split(), stream)
        if not output.downloaded:
            is_risky[segment] = len(marked) > before


def _segments(text: str) -> Iterator[tuple[str, re.Match[str]]]:
    for found in _SEGMENT.finditer(text):
        if segment := found[2].replace("\\\n", "").translate(_QUOTING):
            yield segment, found


def _mark_repeat(shell: Shell, text: str, span: Span) -> None:
    """A repeat is not judged again. Far more of them than a preview can hold are left out."""
    marked = shell.findings.spans["C"]
    if len(marked) < MAX_PREVIEW_UNITS:
        marked += spans_of(piece(text, *span))


def _scan_segment(shell: Shell, words: list[str], stdin: Stream) -> Stream:
    shell.budget.spend(len(words) // 4)
    downloaded, judged = stdin.downloaded, set()
    for at, word in enumerate(words):
        if "=" in word:
            shell.assign([word])
        elif shell.knows(word.rpartition("/")[2]):
            command = tuple(words[at : at + _MAX_WORDS_AFTER_A_PROGRAM])
            if command not in judged:
                judged.add(command)
                call = shell.invoke([word, *_arguments(shell, list(command[1:]))], stdin)
                downloaded = downloaded or call.output.downloaded
    return Stream(downloaded=downloaded)


def _arguments(shell: Shell, words: list[str]) -> list[str]:
    unknown = (re.sub(r"\$\{?(\w*)\}?", "\0${\\1}", word) for word in words)
    home = shell.place.home
    return [
        argument
        for word in unknown
        for argument in expand(Word(word.replace("\0${HOME}", home), None), shell)
    ]
