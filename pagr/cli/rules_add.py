"""`pagr rules add`."""

import os
import re
import shlex
from contextlib import suppress
from difflib import get_close_matches

from actors.registry.rule_scopes import as_written
from events.errors import BadUsage, Refused
from events.rule_patterns import usual_form
from events.standing import MAX_REASON_LENGTH, Effect, WrittenRule, new_rule
from pagr.cli import rules_advice
from pagr.cli.rules_source import (
    EDIT_PATIENCE_SECONDS,
    ask_bridge,
    rule_json,
    rule_line,
    saved_rules,
)
from pagr.state.home import Home, user_home
from pagr.state.rule_file import RuleFile
from pagr.state.rule_set import RuleSet, Scope
from pagr.system.filesystem import LocalFilesystem
from pagr.system.terminal import done, print_json, say, warn

_EXAMPLE = "For example: pagr rules add allow 'uv run pytest'"
_OWN_OPTIONS = ("--everywhere", "--project", "--reason")
_OTHER_PLACES = "Run this in a project, or add --project NAME or --everywhere."
_HOLDERS_OF_A_PATTERN = (
    re.compile(r"(?:Bash|Edit|Write|WebFetch)\((?:domain:)?(.+)\)"),  # A rule of Claude Code's.
    re.compile(r"https?://([\w.-]+)[/?#:]\S*"),
)


def add_rule(
    home: Home,
    effect: Effect,
    words: list[str],
    project: str | None,
    everywhere: bool,
    reason: str,
    as_json: bool,
) -> None:
    pattern, reason = _pattern_of(words), " ".join(reason.split())
    if len(reason) > MAX_REASON_LENGTH or not reason.isprintable():
        message = f"A reason is plain text of at most {MAX_REASON_LENGTH} characters."
        raise BadUsage(message, "Shorten it, and leave out control characters.")
    saved = saved_rules(home)
    scope = None if everywhere else _scope(project, saved)
    rule = new_rule(effect, pattern, scope.id if scope else None, reason=reason)
    known = saved.rules.get(rule.id)
    if known:  # Under whatever heading the file has it.
        headings = [written.project for written in saved.spellings[rule.id]]
    else:
        headings = [_heading(scope, saved) if scope else None]
    wanted = [WrittenRule(effect, pattern, heading, reason) for heading in dict.fromkeys(headings)]
    RuleFile(home, EDIT_PATIENCE_SECONDS).edit(wanted, [])
    if as_json:
        print_json(rule_json(known if known and not reason else rule, saved))
    else:
        is_reworded = known and reason not in ("", known.reason)
        verb = "gave a new reason to" if is_reworded else "already have" if known else "added"
        done(f"{verb} the rule {rule_line(rule, saved)}")
        say("It matches:")
        for sense in rules_advice.senses(rule):
            say(f"  - {sense}")
        say(f"Remove it with `pagr rules remove {rule.id}`.")
    for note in rules_advice.notes(rule, saved, home):
        warn(note)
    if dropped := rules_advice.dropped_wildcard(words[-1], rule):
        warn(dropped)
    ask_bridge(home)


def _pattern_of(words: list[str]) -> str:
    if len(words) > 1:
        _check_unquoted(words)
        words = [
            shlex.quote(word) if re.search(r"""[\s'"\\]|\A\Z""", word) else word for word in words
        ]
    text = " ".join(words)
    if text.startswith("-"):
        raise BadUsage(f"{text.split()[0]} is not an option, and cannot start a pattern.", _EXAMPLE)
    try:
        return usual_form(text)
    except ValueError as problem:
        raise BadUsage(f"The pattern {problem}.", _hint_for(text)) from None


def _hint_for(text: str) -> str:
    for form in _HOLDERS_OF_A_PATTERN:
        if held := form.fullmatch(text):
            with suppress(ValueError):
                return f"Give just this: {shlex.quote(usual_form(held[1]))}"
    return _EXAMPLE


def _check_unquoted(words: list[str]) -> None:
    """Either slip would give a rule that quietly matches nothing."""
    for flag in (word.partition("=")[0] for word in words if word.startswith("--")):
        meant = get_close_matches(flag, _OWN_OPTIONS, 1, 0.85)
        if flag == "--global" and " " in words[0]:
            meant = ["--everywhere"]
        if meant and flag not in _OWN_OPTIONS:  # One of those can only have come after `--`.
            hint = f"Write {meant[0]}, or quote the whole pattern if that is part of it."
            raise BadUsage(f"{flag} is not an option.", hint)
    if all(map(os.path.lexists, words)) and not (
        os.path.isfile(words[0]) and os.access(words[0], os.X_OK)
    ):
        hint = "Quote the pattern, as in: pagr rules add deny 'docs/**'"
        raise BadUsage("These are names of files, as if the shell had expanded a glob.", hint)


def _scope(ref: str | None, saved: RuleSet) -> Scope:
    disk = LocalFilesystem()
    if ref is None:
        if scope := saved.scope_at(here := disk.resolve(os.getcwd())):
            return scope
        raise Refused(f"{here} is in no project or repository.", _OTHER_PLACES)
    path = os.path.expanduser(ref)
    try:
        return saved.scope(saved.catalog.find(ref).project_id)
    except Refused:
        if not os.path.isdir(path):
            if "/" not in ref:
                raise
            raise Refused(
                f"{ref} is not a folder.", "Give a project's name, id or folder."
            ) from None
    folder = disk.resolve(os.path.abspath(path))
    if scope := saved.scope_at(folder):
        return scope
    if objection := saved.catalog.refused.objection(folder, disk):
        raise Refused(f"{folder} cannot be a project: it is {objection}.", _OTHER_PLACES)
    return saved.scope(folder)


def _heading(scope: Scope, saved: RuleSet) -> str:
    """The one that the file already has for this project, if any."""
    for rule in saved.rules.values():
        if rule.project_id == scope.id and (heading := saved.spellings[rule.id][0].project):
            return heading
    return as_written(scope.root or scope.id, user_home())
