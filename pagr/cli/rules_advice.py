"""What a new rule will match, and what about it may surprise the person."""

import re
from collections.abc import Iterator

from actors.classifier.core import classify_with_masker
from actors.classifier.judging.trace import Trace
from actors.classifier.standing import forbidding
from actors.classifier.standing.heads import does_anything, head_of, is_open_ended
from actors.classifier.standing.index import Rules
from events.actions import AccessFiles, Action, Fetch, FileAccess, Place, RunCommand, UseTool
from events.rule_patterns import PRESETS, Pattern, read_pattern
from events.standing import Effect, StandingRule
from pagr.cli.rules_source import rule_line
from pagr.state.home import Home, user_home
from pagr.state.rule_set import RuleSet, unscoped
from pagr.system.filesystem import LocalFilesystem

_STRICTER: dict[Effect, tuple[Effect, ...]] = {
    "allow": ("deny", "ask"),
    "ask": ("deny",),
    "deny": (),
}
# Pagr sees what these do, and not their names.
_OWN_TOOLS = {
    "Bash": "a command's first words",
    **dict.fromkeys(("Edit", "Write", "MultiEdit", "apply_patch"), "a glob such as 'src/**'"),
    "WebFetch": "a host",
    "WebSearch": "@web-search",
}
_ANY_ROOT = "/project"


def senses(rule: StandingRule) -> Iterator[str]:
    pattern = read_pattern(rule.pattern)
    if pattern.preset:
        yield from PRESETS[pattern.preset]
    if pattern.words and rule.effect == "allow":
        yield (
            f"commands that start with `{rule.pattern}`, unless a redirect, a variable,"
            " a substitution or another flag is a reason of its own to ask"
        )
    elif pattern.words:
        yield f"commands that run `{rule.pattern}`, even behind a wrapper or with other flags"
    if pattern.path:
        if rule.effect == "allow":
            yield f"edits to files that match `{pattern.path}`"
        else:
            yield f"changes to files that match `{pattern.path}`, but not reading them"
    if pattern.host:
        yield f"fetches from {pattern.host}"
    if pattern.tool.startswith("mcp__") and pattern.tool.count("__") == 1:
        yield f"calls of any tool of `{pattern.tool}`"
    elif pattern.tool:
        yield f"calls of a tool named `{pattern.tool}`"


def notes(rule: StandingRule, saved: RuleSet, home: Home) -> Iterator[str]:
    pattern = read_pattern(rule.pattern)
    scope = saved.scope(rule.project_id) if rule.project_id else None
    if scope and not scope.is_registered:
        yield f"{scope.name} is not registered, so the rule waits until `pagr project add` there."
    if instead := _OWN_TOOLS.get(rule.pattern):
        yield f"An agent's own {rule.pattern} tool is matched by what it does. Give {instead}."
    if any("*" in word for word in pattern.words[1:]):
        yield "A `*` among a command's words is no wildcard: it matches only a `*`."
    if rule.effect == "allow" and pattern.path and not pattern.path.strip("*/"):
        yield "This matches every file: any edit that is not Tier C. It allows no command."
    root = (scope and scope.root) or _ANY_ROOT
    place, examples = Place(root, root, user_home(), str(home.root)), []
    for action in _examples(rule.pattern, pattern):
        examples.append((action, trace := Trace()))
        verdict = classify_with_masker(action, place, LocalFilesystem(), findings=trace)[0]
        if rule.effect == "allow" and verdict.tier == "C":
            yield (
                f"As it stands this is Tier C: it {verdict.reasons[0].phrase}. An allow never"
                " applies to Tier C, so you will still be asked about that."
            )
            break
        if rule.effect == "allow" and _is_wide(pattern, trace):
            yield (
                'This is as wide as "run anything": what it leaves open could run or change'
                " anything. Pagr never offers such a rule, and a longer pattern is safer."
            )
    if stricter := _overriding(rule, saved, examples, place):
        yield f"It is overridden by the rule {rule_line(stricter, saved)}."


def dropped_wildcard(typed: str, rule: StandingRule) -> str | None:
    """`deploy:*` ends as Claude Code's rules do, but it also reads as every `deploy:` script."""
    words = read_pattern(rule.pattern).words
    if len(words) < 2 or not typed.strip().endswith(":*"):
        return None
    return (
        f"The final `:*` was dropped: this matches the whole word `{words[-1]}`, and not"
        f" `{words[-1]}:other`. Each such name needs a rule of its own."
    )


def _examples(text: str, pattern: Pattern) -> Iterator[Action]:
    """The plainest requests that the pattern stands for, in its likely senses."""
    if pattern.path:
        path = re.sub(r"\*+|\?|(?<=/)\Z", "x", pattern.path)
        yield AccessFiles((FileAccess(path, "edit"),))
    elif pattern.words:
        yield RunCommand(text)
    elif pattern.tool:
        yield UseTool(pattern.tool.replace("*", "x"), "{}")
    if pattern.host:
        yield Fetch(f"https://{pattern.host.replace('*', 'x')}/")


def _is_wide(pattern: Pattern, trace: Trace) -> bool:
    if trace.runs:
        last = trace.runs[-1]
        takes_any_command = is_open_ended(last.argv) or not (last.is_opaque or head_of(last))
        return takes_any_command or any(map(does_anything, trace.runs))
    return pattern.tool.rstrip("*_") == "mcp"


def _overriding(
    rule: StandingRule, saved: RuleSet, examples: list[tuple[Action, Trace]], place: Place
) -> StandingRule | None:
    """A rule for everywhere may be overridden in any one project."""
    for effect in _STRICTER[rule.effect]:
        rivals = [
            other
            for other in saved.rules.values()
            if other.effect == effect
            and (rule.project_id is None or other.project_id in (None, rule.project_id))
        ]
        for other in rivals:
            if other.pattern == rule.pattern:
                return other
        held = Rules([unscoped(rivals)], "", None)
        for action, trace in examples:
            if matcher := next(forbidding.matching(held, effect, action, trace, place), None):
                return saved.rules[matcher.rule.id]
    return None
