"""Reading the text of `rules.toml`. Each ValueError says what is wrong, and on which line."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any, get_args

from events.rule_patterns import usual_form
from events.standing import MAX_REASON_LENGTH, MAX_RULES, Effect, WrittenRule

EVERYWHERE, PROJECT = "everywhere", "project"


class _Misplaced(Exception):
    """`word` is how to find the place, since TOML's reader keeps no positions."""

    def __init__(self, word: str, problem: str) -> None:
        self.word = word
        self.problem = problem


def read_rules(text: str) -> tuple[WrittenRule, ...]:
    try:
        rules = tuple(dict.fromkeys(_rules_in(tomllib.loads(text))))
    except tomllib.TOMLDecodeError as error:
        last = f"line {len(text.rstrip().splitlines())}, its end"
        raise ValueError(str(error).replace("end of document", last)) from None
    except _Misplaced as error:
        raise ValueError(error.problem + _line_of(error.word, text)) from None
    if len(rules) > MAX_RULES:
        raise ValueError(f"it has {len(rules):,} rules, and the limit is {MAX_RULES:,}")
    return rules


def read_entry(effect: Effect, entry: object, project: str | None) -> WrittenRule:
    reason: object = ""
    match entry:
        case str(pattern):
            pass
        case {"pattern": str(pattern), **rest} if rest.keys() <= {"reason"}:
            reason = rest.get("reason", "")
        case _:
            word = next(iter(entry.values()), effect) if isinstance(entry, dict) else entry
            raise _Misplaced(str(word), 'a rule is "…" or { pattern = "…", reason = "…" }')
    if not isinstance(reason, str) or len(reason) > MAX_REASON_LENGTH:
        raise _Misplaced(pattern, f"a reason is text of at most {MAX_REASON_LENGTH} characters")
    try:
        return WrittenRule(effect, usual_form(pattern), project, reason)
    except ValueError as problem:
        raise _Misplaced(pattern, f"a pattern {problem}") from None


def _rules_in(document: dict[str, Any]) -> Iterator[WrittenRule]:
    for name, table in document.items():
        if name == EVERYWHERE:
            yield from _rules_for(None, table)
        elif name == PROJECT and isinstance(table, dict):
            for project, lists in table.items():
                yield from _rules_for(project, lists)
        else:
            raise _Misplaced(name, f'rules go under [{EVERYWHERE}] or [{PROJECT}."FOLDER"]')


def _rules_for(project: str | None, lists: object) -> Iterator[WrittenRule]:
    if not isinstance(lists, dict) or project == "":
        raise _Misplaced(
            project or EVERYWHERE, f'a heading is [{EVERYWHERE}] or [{PROJECT}."FOLDER"]'
        )
    for effect, entries in lists.items():
        if effect not in get_args(Effect):
            raise _Misplaced(effect, "the lists are called allow, ask and deny")
        if not isinstance(entries, list):
            raise _Misplaced(str(entries), f'{effect} is a list, as in {effect} = ["…"]')
        for entry in entries:
            yield read_entry(effect, entry, project)


def _line_of(word: str, text: str) -> str:
    """The word in quotes is likelier to be meant. Quotes within it may have been escaped."""
    start = re.escape(re.split(r"""['"\\\n\t]""", word)[0])
    for form in (f"""["']{re.escape(word)}["']""", rf"(?<!\w){start}(?!\w)", start):
        if found := re.search(rf"(?m)^(?![ \t]*#).*{form}", text):
            line = text.count("\n", 0, found.start()) + 1
            return f" (at line {line})"
    return ""
