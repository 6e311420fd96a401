"""A pattern is refused in words or kept as it reads, and a rule does what it was offered to do."""

from collections.abc import Iterator

from actors.classifier.standing.assessment import Assessment, classify_and_assess
from actors.classifier.standing.index import RuleIndex, Rules
from events.actions import AccessFiles, Action, Fetch, FileAccess, RunCommand, UseTool
from events.rule_patterns import in_words, read_pattern, usual_form
from events.standing import Effect, new_rule
from tools.fuzz.project import PLACE, SHELL_WORDS, Disk, commands

WORDS = (*SHELL_WORDS, "**/", "*.", "[a-z]", "mcp__", "https://", "@local-work", " …", ":*", "./")


def seeds() -> Iterator[str]:
    """A pattern, and on the next line a request."""
    for command in list(commands())[::8]:
        yield f"{' '.join(command.split()[:2])}\n{command}"
    yield from ("docs/**\n+docs/a/b.md", "*.md\n+../a.md", "~/notes/[ab]?\n+/home/dev/notes/a1")
    yield from ("*.python.org\nhttps://docs.python.org/3", "https://docs.rs/\nhttps://a@docs.rs:1")
    yield from ("mcp__git__get_*\nmcp__git__get_issue", "@local-work\nuv run pytest -q | tail")


def check(text: str) -> None:
    typed, _, request = text.partition("\n")
    in_words(typed)
    try:
        pattern = usual_form(typed)
    except ValueError:
        return
    read_pattern(pattern)
    assert usual_form(pattern) == pattern
    action = _action(request)
    unruled = _assess(action, "allow")
    allowed = _assess(action, "allow", pattern)
    assert allowed.verdict == unruled.verdict
    if allowed.ruling:
        assert allowed.ruling.effect == "allow" and allowed.verdict.tier != "C"
        assert read_pattern(pattern).preset or _effect(action, "deny", pattern) == "deny"
    offers = unruled.offers
    assert all(usual_form(one) == one for one in (*offers.allow, *offers.deny))
    assert not offers.allow or _effect(action, "allow", *offers.allow) == "allow"
    assert not offers.deny or _effect(action, "deny", *offers.deny) == "deny"


def _action(request: str) -> Action:
    if request.startswith("+"):
        return AccessFiles((FileAccess(request[1:], "edit"),))
    if request.startswith("mcp__"):
        return UseTool(request, "{}")
    return Fetch(request) if request.startswith("http") else RunCommand(request)


def _assess(action: Action, effect: Effect, *patterns: str) -> Assessment:
    index = RuleIndex(new_rule(effect, pattern, None) for pattern in patterns)
    found = classify_and_assess(action, PLACE, Disk(), Rules([index], "project", "session"))
    assert found.verdict.reasons[0].rule != "request.fault"
    assert not found.ruling or found.ruling.rule_ids  # Or a fault has been made into an "ask".
    return found


def _effect(action: Action, effect: Effect, *patterns: str) -> Effect | None:
    ruling = _assess(action, effect, *patterns).ruling
    return ruling.effect if ruling else None
