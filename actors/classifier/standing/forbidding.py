"""Whether a deny or an ask rule applies. It sees through wrappers, and errs towards applying."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from actors.classifier.judging.trace import Run, Trace
from actors.classifier.rules.catalogue import find_program
from actors.classifier.standing import local_work, targets
from actors.classifier.standing.index import Matcher, Rules, program_key
from events.actions import Action, Fetch, Place, RunCommand, UseTool
from events.containment import folded
from events.patterns import lazily
from events.rule_patterns import LOCAL_WORK, WEB_SEARCH
from events.standing import Effect

_AUTHORITY = lazily(r"://([^/?#\s]{1,600})")
_MAX_WORDS = 64


def matching(
    rules: Rules, effect: Effect, action: Action, trace: Trace, place: Place
) -> Iterator[Matcher]:
    for run in trace.runs:
        yield from _for_run(rules, effect, run, place)
    for path in dict.fromkeys(path for spellings in trace.changed for path in spellings):
        yield from targets.for_path(rules, effect, path, place)
    match action:
        case UseTool(name, arguments):
            yield from targets.for_tool(rules, effect, name)
            yield from _for_addresses(rules, effect, arguments)
        case Fetch(target) if "://" in target:
            yield from _for_addresses(rules, effect, target)
        case Fetch():
            yield from rules.find(effect, "preset", WEB_SEARCH)
        case RunCommand() if any(map(local_work.is_git_or_forge_work, trace.runs)):
            yield from rules.find(effect, "preset", LOCAL_WORK)


def _for_run(rules: Rules, effect: Effect, run: Run, place: Place) -> Iterator[Matcher]:
    argv = run.argv
    # A program that Pagr does not know may be a wrapper.
    for at, word in enumerate(argv[: _MAX_WORDS if run.is_opaque else 1]):
        for matcher in rules.find(effect, "command", program_key(word)):
            wanted = [expand_home(one, place) for one in matcher.pattern.words[1:]]
            if _has(argv[at + 1 :], wanted, word) or (not at and _has(run.args, wanted, word)):
                yield matcher
    if any("network_access" in cause.rule.hints for cause in run.causes):
        addresses = (arg if "://" in arg else f"://{arg}" for arg in argv[1:_MAX_WORDS])
        yield from _for_addresses(rules, effect, " ".join(addresses))


def expand_home(word: str, place: Place) -> str:
    return place.home + word[1:] if word == "~" or word.startswith("~/") else word


def _has(args: list[str], wanted: list[str], program: str) -> bool:
    """The pattern's flags may be anywhere, and other flags may come between its words."""
    if args[: len(wanted)] == wanted:
        return True
    flags = {arg.partition("=")[0] for arg in args if arg.startswith("-")}.union(args)
    letters = {char for arg in args if re.fullmatch("-[A-Za-z]+", arg) for char in arg[1:]}
    for flag in (word for word in wanted if word.startswith("-")):
        if flag not in flags and (flag[:2] == "--" or not letters.issuperset(flag[1:])):
            return False
    words = [_as_named(word) for word in wanted if not word.startswith("-")]
    rows = find_program(program_key(program))
    readings = rows.words(args)[:2] if rows else ([arg for arg in args if arg[:1] != "-"],)
    return any([*map(_as_named, given[: len(words)])] == words for given in readings)


def _as_named(word: str) -> str:
    return word.removeprefix("./").removesuffix("/")


def _for_addresses(rules: Rules, effect: Effect, text: str) -> Iterator[Matcher]:
    """Whatever any program might take for the host."""
    for authority in dict.fromkeys(_AUTHORITY.findall(text)[:_MAX_WORDS]):
        for host in re.split(r"""[@\\:"']""", folded(unquote(authority))):
            yield from targets.for_host(rules, effect, host.rstrip("."))
