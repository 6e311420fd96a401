"""Flags that are harmless only with some values.

`--reporter=dot` picks a built-in format, but `--reporter=./x.js` loads a script and
`--cov-report=html:docs` writes a folder. A row cannot tell these apart.
"""

import re
from collections.abc import Iterator, Mapping

from actors.classifier.judging.arguments import parse_arguments
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import UNKNOWN_FLAG
from actors.classifier.judging.rows import Entry
from actors.classifier.judging.table import Handler
from actors.classifier.shell.origins import within

# From flags, as `-f|--format`, to a pattern for their values. Its group `file` is written.
Choices = Mapping[str, str]


def limited(choices: Choices) -> Handler:
    return lambda call: follow_limited(call, choices)


def follow_limited(call: Call, choices: Choices) -> None:
    found = call.program.find(call.args) if call.program else None
    if not found:
        call.follow_table()
        return
    call.follow(*found)
    if found[0].row.rule.tier == "A":
        check_values(call, found[0], choices)


def check_values(call: Call, entry: Entry, choices: Choices) -> None:
    for pattern, value in _limited_values(call.args, entry, choices):
        choice = re.fullmatch(pattern, value)
        if not choice:
            call.note(UNKNOWN_FLAG)
        elif file := choice.groupdict().get("file"):
            call.treat("write", within(value, file))


def _limited_values(args: list[str], entry: Entry, choices: Choices) -> Iterator[tuple[str, str]]:
    given = " ".join([arg for arg in args if arg.startswith("-")])
    if not given:
        return
    patterns = {
        name: pattern
        for names, pattern in choices.items()
        for name in names.split("|")
        if name in entry.flags
    }
    if not any(name.lstrip("-") in given for name in patterns):
        return
    # With its own name for a role, each flag's values can be told from the others'.
    tagged = {name: entry.flags[name]._replace(role=name) for name in patterns}
    for name, value in parse_arguments(args, entry.flags | tagged).values:
        if name in patterns:
            yield patterns[name], value
    for arg in args:  # A switch may take a value too, if it is attached.
        name, equals, value = arg.partition("=")
        if equals and name in patterns and not tagged[name].takes_value:
            yield patterns[name], within(arg, value)
