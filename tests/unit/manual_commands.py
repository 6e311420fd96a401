"""Finds the commands in a piece of the manual, and has their real parsers judge them. None is run.

A line of a shell block must be complete. Inline code may leave arguments out, and may be a
synopsis, with `[optional]` parts, `a|b` alternatives and `PLACEHOLDERS`.
"""

import argparse
import contextlib
import importlib.util
import io
import itertools
import re
import runpy
import shlex
import sys
from functools import cache
from pathlib import Path
from unittest import mock

import typer

from events.errors import PagrError
from events.rule_patterns import usual_form
from pagr.audit.times import parse_time
from pagr.cli.app import app
from pagr.gateway.setting_names import find_setting
from tests.unit.manual import ROOT

PAGR = typer.main.get_command(app)

_OPERATORS = {"&&", "||", "|", ";", "&", "(", ")", "$("}
_WORD = re.compile(
    r"""\#.* | && | \|\| | \$\( | [;()]
    | (?: '[^']*' | "(?:\\.|[^"\\])*" | \\. | (?!&& | \|\| | \$\()[^\s;()] )+""",
    re.VERBOSE,
)


class Wrong(Exception):
    pass


def commands_in(snippet):
    """The words of each simple command, from its program on, in every form that a synopsis has."""
    groups = itertools.groupby(_words(snippet), _OPERATORS.__contains__)
    for words in (list(group) for is_operator, group in groups if not is_operator):
        for form in itertools.product(*(_alternatives(word, snippet) for word in words)):
            yield from _unwrapped(list(form), snippet)


def _words(snippet):
    words = [word for word in _WORD.findall(snippet.text) if not word.startswith("#")]
    if snippet.is_script:  # There, even a bar with no space around it is a pipe.
        parts = (
            [word] if re.search("""['"]""", word) else re.split(r"(\|+)", word) for word in words
        )
        return list(filter(None, itertools.chain(*parts)))
    return words


def _alternatives(word, snippet):
    if re.search("""['"\\\\]""", word):
        with contextlib.suppress(ValueError):  # Such as the apostrophe in a reply.
            return shlex.split(word)
    return [word] if snippet.is_script else word.strip("[]").split("|")


def _unwrapped(words, snippet):
    words = list(itertools.dropwhile(re.compile(r"\w+=|(sudo|env|time|exec)$").match, words))
    redirect = next((at for at, word in enumerate(words) if re.match(r"\d?[<>]", word)), None)
    words = words[:redirect]
    if words[:1] == ["ssh"] and len(words) > 2:
        remote = words[2] if len(words) == 3 else shlex.join(words[2:])
        yield from commands_in(snippet._replace(text=remote))
    elif words and words[0] and not words[0].endswith("/"):
        is_folder = "/" in words[0] and "bin/" not in words[0]  # Such as `~/.local/share/pagr`.
        yield words if is_folder else [Path(words[0]).name, *words[1:]]


def check(words, is_complete):
    """Whose parser accepted the command, or None for another program's. Raises `Wrong`."""
    match words:
        case ["pagr", *args]:
            _check_pagr(args, is_complete)
            return "pagr"
        case ["python" | "python3", "-I", "-m", "_pagr_start", *args]:
            return check(["pagr", *args], is_complete)
        case ["just", *args]:
            _check_recipe(args, is_complete)
            return "just"
        case ["python" | "python3", "-m", module, *args] if module.startswith("tools."):
            _check_tool(module, args, is_complete)
            return "tool"
        case ["pytest", *args] | ["python" | "python3", "-m", "pytest", *args]:
            _check_pytest(args)
            return "pytest"
        case ["bash", script] if not script.startswith("-"):
            if not (ROOT / script).is_file():
                raise Wrong(f"there is no script {script}")
            return "script"
    return None


def _is_placeholder(word):
    return re.fullmatch(r"[A-Z][A-Z_]+(\.\w+)?…?|N|…", word) is not None


def subcommand(args):
    """The names that lead to the command, the command, and the arguments that are left for it."""
    path, command = [], PAGR
    while args and hasattr(command, "commands") and not re.match("-|…", args[0]):
        if args[0] not in command.commands:
            raise Wrong(f"there is no subcommand {args[0]}")
        path, command, args = [*path, args[0]], command.commands[args[0]], args[1:]
    return tuple(path), command, args


def _check_pagr(args, is_complete):
    path, command, args = subcommand([word for word in args if word != "…"])
    if is_complete and not args and hasattr(command, "commands") and command.no_args_is_help:
        raise Wrong("a subcommand is missing")
    given = _parse(command, args, is_complete)
    try:
        for name in ("since", "until", "before"):
            for value in given.get(name, ()):
                parse_time(value, 10**12)
        if path == ("settings", "set"):
            for name in given.get("name", ()):
                setting = find_setting(name)
                for value in given.get("value", ()):
                    setting.parse(name, value)
        if path == ("rules", "add") and (pattern := given.get(command.params[1].name)):
            # This command takes an unknown option for a part of its pattern.
            if options := [word for word in pattern if word.startswith("--")]:
                raise Wrong(f"No such option: {options[0]}")
            usual_form(" ".join(pattern))
    except (PagrError, ValueError) as error:
        raise Wrong(str(error)) from None


def _parse(command, args, is_complete):
    """Each parameter's values, without placeholders. No callback runs, since some of them act."""
    context = typer.Context(command, **command.context_settings)
    params = command.get_params(context)
    takes_value = {name for p in params if not getattr(p, "is_flag", True) for name in p.opts}
    if not is_complete and args and args[-1] in takes_value:
        args = [*args, "VALUE"]
    given = {}
    try:
        found, extra, _ = command.make_parser(context).parse_args(list(args))
        if extra:
            raise Wrong(f"{extra[0]} is one argument too many")
        for param in params:
            value = found.get(param.name)
            values = value if isinstance(value, list | tuple) else [value]
            values = [each for each in values if isinstance(each, str)]
            if not values and param.required and is_complete:
                raise Wrong(f"{param.name} is missing")
            given[param.name] = list(itertools.filterfalse(_is_placeholder, values))
            if values and given[param.name] == values and not param.callback:
                param.process_value(context, value)
    except typer.TyperException as error:
        raise Wrong(error.format_message()) from None
    return given


def _check_recipe(args, is_complete):
    if not args or args == ["--list"]:
        return
    name, *args = args
    recipe = rf"^{re.escape(name)}( \*args)?:\n((?: .*\n)+)"
    found = re.search(recipe, (ROOT / "justfile").read_text(), re.MULTILINE)
    if not found:
        raise Wrong(f"there is no recipe {name}")
    if args and not found[1]:
        raise Wrong(f"{name} takes no arguments")
    for line in found[2].splitlines():
        before, takes_args, _ = line.partition("{{ args }}")
        program, *words = shlex.split(before)
        check([Path(program).name, *words, *(args if takes_args else ())], is_complete)


def _check_tool(module, args, is_complete):
    parser = _parser_of(module)
    if parser is None:
        # With no parser, the only usage is in its docstring.
        usage = re.search(rf"python -m {re.escape(module)}([^`\n]*)", _source(module))
        if len(args) != len(usage[1].split() if usage else ()) and (args or is_complete):
            raise Wrong(f"{module} takes other arguments")
    elif not isinstance(parser, argparse.ArgumentParser):
        _parse(parser, args, is_complete)
    elif args or is_complete:
        args = ["1" if word == "N" else word for word in args]
        try:
            with contextlib.redirect_stderr(io.StringIO()) as complaint:
                options = parser.parse_args(args)
        except SystemExit as stop:
            if stop.code:
                raise Wrong(complaint.getvalue().splitlines()[-1]) from None
            return
        # The names of benchmarks and the like are no argparse choices, but the help lists them.
        listed = re.findall(r"[\w-]+", re.sub(r"-\n\s+", "-", parser.format_help()))
        for name in itertools.filterfalse(_is_placeholder, getattr(options, "names", ())):
            if name not in listed:
                raise Wrong(f"{module} has no {name}")


def _source(module):
    path = ROOT / module.replace(".", "/")
    for file in (path / "__main__.py", path.with_suffix(".py")):
        if file.is_file():
            return file.read_text()
    raise Wrong(f"there is no module {module}")


class _Reached(BaseException):
    """Stops a tool as it begins to parse its arguments, and carries its parser out."""


@cache
def _parser_of(module):
    if not re.search(r"\.parse_args\(|typer\.run\(", _source(module)):
        return None

    def stop(parser, *_):
        raise _Reached(parser)

    def stop_typer(function):
        tool = typer.Typer(add_completion=False)
        tool.command()(function)
        stop(typer.main.get_command(tool))

    is_package = importlib.util.find_spec(module).submodule_search_locations
    file = importlib.util.find_spec(f"{module}.__main__" if is_package else module).origin
    with (
        mock.patch.object(argparse.ArgumentParser, "parse_args", stop),
        mock.patch.object(typer, "run", stop_typer),
        mock.patch.object(sys, "argv", [module, "--help"]),
    ):
        try:
            runpy.run_path(file, run_name="__main__")
        except _Reached as reached:
            return reached.args[0]
    raise Wrong(f"{module} never parsed its arguments")


def _check_pytest(args):
    """Its flags are left to the pytest that is running, whose parser has the plugins' too."""
    sources = ""
    for path, *names in (word.split("::") for word in args if word.startswith("tests")):
        if not (ROOT / path).exists():
            raise Wrong(f"there is no {path}")
        files = [ROOT / path] if path.endswith(".py") else (ROOT / path).rglob("test_*.py")
        sources += "".join(file.read_text() for file in files)
        if names and f"def {names[-1]}(" not in sources:
            raise Wrong(f"{path} has no {names[-1]}")
    for flag, value in itertools.pairwise(args):
        for word in set(re.findall(r"\w+", value)) - {"and", "or", "not"}:
            if flag == "-k" and sources and word not in sources:
                raise Wrong(f"no test is named {word}")
            if flag == "-m" and f'"{word}: ' not in (ROOT / "pyproject.toml").read_text():
                raise Wrong(f"there is no marker {word}")
