"""The SQL, commands and code in a tool's arguments, handed to the engine that judges a script's."""

import re
import shlex

from actors.classifier.judging import embedded
from actors.classifier.judging.invocation import Invocation
from actors.classifier.judging.state import Shell
from actors.classifier.judging.tool_arguments import Argument, escaped
from actors.classifier.judging.tool_names import word_set
from actors.classifier.rules.tools.call import ToolCall
from actors.classifier.shell.origins import written
from actors.classifier.shell.values import NOTHING
from events.patterns import lazily

_STATEMENT = lazily(r"(?:'[^']*+'|--[^\n]*+|/\*[^*]*+\*/|[^;])++")
_LOOKS_LIKE_SQL = lazily(
    r"(?i)(?:\s++|--[^\n]*+|/\*[^*]*+\*/)*+"
    r"(?:select|with|insert|update|delete|drop|truncate|alter|create|begin|do|set|use|match|db)\b"
)
_SEARCHES = word_set("search docs documentation lookup research")
_SHELLS = word_set("shell bash sh zsh terminal ssh command")
_ARGV = word_set("command cmd argv args arguments entrypoint")
_FOLDER = word_set("cwd workdir working_dir working_directory")
_PROGRAMS = word_set("aws gcloud az kubectl helm terraform docker git gh glab npm wrangler fly")


def is_sql(call: ToolCall, argument: Argument) -> bool:
    if argument.role == "query":
        is_search = call.tool.has(_SEARCHES) or call.service == "docs"
        return not is_search and (
            call.service == "database" or bool(_LOOKS_LIKE_SQL.match(argument.text))
        )
    return argument.role == "sql" or (
        call.service == "database" and argument.role in ("command", "code")
    )


def judge_sql(argument: Argument, shell: Shell) -> None:
    """A statement at a time, so that the one that set the tier is marked and survives a cut."""
    shell.budget.spend(len(argument.text) // 16)
    at, done = argument.span[0], 0
    for found in _STATEMENT.finditer(argument.text):
        shell.budget.spend(8)
        start = at + len(escaped(argument.text[done : found.start()]))
        at, done = start + len(escaped(found[0])), found.end()
        if statement := found[0].strip():
            start += len(escaped(found[0][: found[0].index(statement)]))
            span = start, start + len(escaped(statement))
            shell.part, shell.where = written(statement, span), (span,)
            embedded.judge_sql(Invocation(shell, "", [], NOTHING), shell.part)


def judge_code(call: ToolCall, code: str, shell: Shell) -> None:
    shell.budget.spend(len(code) // 16)
    if call.tool.mentions(_SHELLS) or call.language in _SHELLS:
        shell.discard(shell.run_inner(code, shell.folders))
    else:
        embedded.judge_code(Invocation(shell, call.language, [], NOTHING), code)


def enter_folder(call: ToolCall, shell: Shell) -> None:
    for folder in call.under(_FOLDER)[:1]:
        path = re.sub("^~(?=/|$)", lambda _: shell.place.home, folder.text[:4096])
        shell.folders = Invocation(shell, "", [], NOTHING).folders_after(path)


def judge_command(call: ToolCall, command: str, shell: Shell) -> None:
    shell.discard(shell.run_inner(command, shell.folders))
    program = _own_program(call)
    if program and command.split(maxsplit=1)[:1] != [program]:
        shell.discard(shell.run_inner(f"{program} {command}", shell.folders))


def judge_argv(call: ToolCall, shell: Shell) -> None:
    """A command that comes as a list of words, or as a program and its `args`."""
    lines: dict[tuple[str, ...], list[Argument]] = {}
    for word in call.arguments:
        if word.key in _ARGV and word.role in ("command", "other"):
            lines.setdefault(word.parents, []).append(word)
    for words in lines.values():
        words.sort(key=lambda word: word.role != "command")
        has_program = words[0].role == "command"
        if len(words) > 1 if has_program else _own_program(call):
            # `args` may be one string of several words.
            join = shlex.join if len(words) > 1 + has_program else " ".join
            line = join([word.text for word in words])
            span = min(word.span[0] for word in words), max(word.span[1] for word in words)
            shell.part, shell.where = written(line, span), (span,)
            judge_command(call, written(line, span), shell)


def _own_program(call: ToolCall) -> str | None:
    """A tool such as `run_gcloud_command` leaves its program's name out."""
    return next((word for word in call.tool.words if word in _PROGRAMS), None)
