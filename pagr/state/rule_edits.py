"""Changing the text of `rules.toml`, with the person's comments and layout kept."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import AoT, InlineTable

from events.standing import WrittenRule
from pagr.state.rule_text import EVERYWHERE, PROJECT, read_entry, read_rules

_NEW_FILE = """\
# Your standing answers to Pagr. Edit freely: a change counts from the next request.
# Under [everywhere] or [project."FOLDER"], list patterns as allow, ask or deny.
# Deny beats ask, which beats allow, and allow never applies to Tier C.
"""

Meaning = tuple[str, str, str | None]


def meaning(rule: WrittenRule) -> Meaning:
    return rule.effect, rule.pattern, rule.project


def edited(
    text: str, had: Sequence[WrittenRule], put: Sequence[WrittenRule], remove: Sequence[WrittenRule]
) -> str | None:
    """None unless it reads back as exactly the rules wanted. One that is put again is replaced."""
    touched = set(map(meaning, (*put, *remove)))
    wanted = {*(rule for rule in had if meaning(rule) not in touched), *put}
    # In some layouts tomlkit writes what means something else. The second way avoids those known.
    for is_plain in (True, False):
        with suppress(TOMLKitError, ValueError):
            result = _edited(text.replace("\r\n", "\n") or _NEW_FILE, put, remove, is_plain)
            if set(read_rules(result)) == wanted:
                return result.replace("\n", "\r\n" if "\r\n" in text else "\n")
    return None


def _edited(
    text: str, put: Sequence[WrittenRule], remove: Sequence[WrittenRule], is_plain: bool
) -> str:
    document = tomlkit.parse(text if is_plain else _with_headings(text, put))
    for rule in remove:
        entries = _list_for(rule, document)
        for at in reversed(_places_of(rule, entries)):
            del entries[at]
    for rule in put:
        entries = _list_for(rule, document)
        places = _places_of(rule, entries)
        for at in places:
            entries[at] = _entry_for(rule, entries)
        if not places:
            entries.insert(len(entries) if is_plain else 0, _entry_for(rule, entries))
    return tomlkit.dumps(document)


def _with_headings(text: str, rules: Sequence[WrittenRule]) -> str:
    """At the very end, a new heading cannot capture a dotted key that follows it."""
    projects = tomlkit.parse(text).get(PROJECT, {})
    if not isinstance(projects, InlineTable):
        for project in dict.fromkeys(rule.project for rule in rules):
            if project is not None and project not in projects:
                text = f"{text.rstrip()}\n\n[{tomlkit.key([PROJECT, project]).as_string()}]\n"
    return text


def _list_for(rule: WrittenRule, document: Any) -> Any:
    if rule.project is None:
        table = document.setdefault(EVERYWHERE, tomlkit.table())
    else:
        projects = document.setdefault(PROJECT, tomlkit.table(is_super_table=True))
        new = tomlkit.inline_table() if isinstance(projects, InlineTable) else tomlkit.table()
        table = projects.setdefault(rule.project, new)
    entries = tomlkit.array().multiline(not isinstance(table, InlineTable))
    return table.setdefault(rule.effect, entries)


def _places_of(rule: WrittenRule, entries: Any) -> list[int]:
    read = (read_entry(rule.effect, entry, rule.project) for entry in entries.unwrap())
    return [at for at, one in enumerate(read) if one.pattern == rule.pattern]


def _entry_for(rule: WrittenRule, entries: object) -> object:
    if not (rule.reason or isinstance(entries, AoT)):
        return rule.pattern
    entry = tomlkit.table() if isinstance(entries, AoT) else tomlkit.inline_table()
    entry.update({"pattern": rule.pattern} | ({"reason": rule.reason} if rule.reason else {}))
    return entry
