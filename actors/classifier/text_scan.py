"""Looking for Tier C in text that cannot be followed as a script."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from actors.classifier.shell.expansion import expand
from actors.classifier.shell.values import NOTHING, Stream
from actors.classifier.shell.words import Word

if TYPE_CHECKING:
    from actors.classifier.call import Call
    from actors.classifier.interpreter import Shell

_MAX_WORDS_AFTER_A_PROGRAM = 24
_COMMAND_START = re.compile(
    r"(?:^|[;|&(])[ \t]*+(?:(?:then|do|else|if|[{!]|\w++=\S*+)[ \t]++){0,4}+([\w./-]++)(?![(:,=])"
)
_SEGMENT = re.compile(r"(\|?)([^\n;&|()`]++)")
_REDIRECT = re.compile(r"(?<![=<-])>>?[ \t]*+([^\s<>]++)")
_QUOTING = str.maketrans("", "", "'\"\\")


def read_lines(shell: Shell, text: str) -> None:
    """Read each line as commands on its own, so that an apostrophe in prose hides nothing."""
    for line in dict.fromkeys(text.replace("\\\n", "").split("\n")):
        names = _COMMAND_START.findall(line)
        shell.budget.spend(len(names) // 4)
        if any(shell.knows(name.rpartition("/")[2]) for name in set(names)):
            shell.discard(shell.run(line))


def looks_like_code(call: Call) -> bool:
    """In text, a lone `env` or `shutdown := …` is a name in some other language."""
    if not call.args:
        return not call.stdin.downloaded
    return call.args[0] in ("=", ":=", "+=", "==", ":")


def scan_words(shell: Shell, text: str, stdin: Stream) -> None:
    """The last resort: ignore all quoting, and let any word that names a program start one."""
    plain = text.replace("\\\n", "").translate(_QUOTING)
    output, judged = stdin, set()
    for number, found in enumerate(_SEGMENT.finditer(plain)):
        shell.budget.spend()
        segment = found[2]
        stream = output if found[1] or number == 0 else NOTHING
        if segment in judged and not stream.downloaded:
            continue
        if not shell.only_text:
            shell.part = segment.strip()
        for target in _REDIRECT.findall(segment):
            for path in _arguments(shell, [target]):
                shell.touch(path, "write")
        output = _scan_segment(shell, _REDIRECT.sub("", segment).split(), stream)
        if not output.downloaded:
            judged.add(segment)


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
