"""What Pagr says about the person's rules. A pattern is an agent's text, so it is set as code."""

from collections.abc import Iterable, Sequence

from events.options import ALWAYS, NEVER, SESSION
from events.rule_patterns import in_words
from events.standing import RULES_FILE, TEMPORARY_SECONDS
from events.text import one_line
from events.wire.reports import ListedRule
from pagr.gateway.conversation.model import MachineRules, Request, Span, Text

NOTHING_DONE = "Nothing was done."

_MOST_NAMED = 3
_MOST_LISTED = 15
_BRIEFLY = 80
_WHOLE = 400  # More than a pattern can be: nobody must agree to one that was cut.
_ID_SHOWN = 6


def _nothing_done(why: str) -> Text:
    return (Span(f"{NOTHING_DONE} {why}"),)


HOW_TO_FORGET = _nothing_done('Send "rules" to list them, and then "forget" with a rule\'s id.')
NO_SUCH_RULE = _nothing_done('No rule that Pagr lists here has that id. Send "rules" to see them.')
NOTHING_TO_UNDO = _nothing_done(
    '"undo" only removes a rule that your last answer has just added.'
    ' For another, send "rules", and then "forget" with its id.'
)
NOT_BY_SMS = _nothing_done(
    "A deny or ask rule cannot be removed by SMS, which can be forged."
    " Use the dashboard, or `pagr rules remove`."
)
TOO_OLD = _nothing_done("That message reached Pagr too late to remove a rule. Send it again.")
VERBS = {
    ALWAYS.id: "always allow",
    SESSION.id: "stop this session asking about",
    NEVER.id: "never allow",
}


def usage(is_forgeable: bool) -> list[str]:
    allowing = '"always" or "session" also allows the like from then on, and '
    return [
        f'{"" if is_forgeable else allowing}"never" denies the like from then on.',
        '"rules" lists your rules, and "forget ID" removes one.',
    ]


def named(rules: Sequence[ListedRule]) -> str:
    """As in "your rule “git push …”"."""
    quoted = [f"“{one_line(in_words(rule.pattern), _BRIEFLY)}”" for rule in rules[:_MOST_NAMED]]
    more = f" and {len(rules) - _MOST_NAMED} more" * (len(rules) > _MOST_NAMED)
    return f"your rule{'s' * (len(rules) > 1)} {', '.join(quoted)}{more}" if rules else "a rule"


def asked_by(request: Request) -> Text:
    patterns = [rule.pattern for rule in request.prompt.asked_by[:_MOST_NAMED]]
    return (Span("\nYour rule asks: "), *_patterns(patterns)) if patterns else ()


def on_offer(request: Request) -> Text:
    patterns = request.prompt.offers.allow
    is_offered = patterns and request.decision_of(ALWAYS.id)
    return (Span("\nAlways: "), *_patterns(patterns, _WHOLE)) if is_offered else ()


def cannot_allow(request: Request, is_forgeable: bool) -> Text:
    if request.prompt.tier == "C":
        why = "It is Tier C, which no rule can allow."
    elif request.prompt.asked_by:
        why = "A rule of yours says to ask about it every time."
    elif not request.decision_of(ALWAYS.id):
        why = "Pagr has no rule to offer for it."
    elif is_forgeable:
        why = "A rule that allows cannot be added by SMS, which can be forged."
    else:
        why = "What asked has no session."
    return _nothing_done(f"#{request.code} still waits for approve or deny. {why}")


def none_added(request: Request) -> Text:
    return (Span(f"No rule was added: Pagr has none to offer for #{request.code}."),)


def added(request: Request) -> Text:
    """Only what the bridge has reported."""
    rules = () if request.decided_by == "rule" else request.rules
    project = one_line(request.prompt.project_name, 40)
    spans: list[Span] = []
    for rule in rules:
        where = f"this session in {project}" if rule.for_session else project
        spans += Span(f"\nRule for {where}: "), *_rule(rule, _WHOLE)
        spans.append(Span(f'\nTo remove it, send "forget {rule.rule_id[:_ID_SHOWN]}".'))
    return tuple(spans)


def not_saved(request: Request, cause: str) -> Text:
    hours = TEMPORARY_SECONDS // 3600
    text = f"The rule from #{request.code} could not be saved, so it lasts {hours} hours at most."
    return (Span(f"{text} Its machine said: {one_line(cause, 200)}"),)


def removal(rule: ListedRule, failure: str | None) -> Text:
    return Span(f"{failure}\nThe rule: " if failure else "Removed the rule: "), *_rule(rule)


def unreadable(machines: Sequence[MachineRules]) -> Text:
    return tuple(
        Span(
            f"\n⚠️ {RULES_FILE} on {one_line(machine.name, 40)} cannot be read, so nothing is"
            " allowed automatically there. `pagr status` on that machine says why."
        )
        for machine in machines
        if machine.listing.unreadable
    )


def listing(machines: Sequence[MachineRules]) -> Text:
    """The newest of each machine's."""
    holders = [machine for machine in machines if machine.listing.total]
    if not holders:
        return Span("No machine has told Pagr of any rule."), *unreadable(machines)
    spans, hidden = [Span("Your rules:")], sum(machine.listing.total for machine in holders)
    for machine in holders[:_MOST_LISTED]:
        if len(machines) > 1 or not machine.is_online:
            state = "" if machine.is_online else " (offline, as last heard)"
            spans.append(Span(f"\nOn {one_line(machine.name, 40)}{state}:"))
        for rule in machine.listing.rules[::-1][: max(_MOST_LISTED // len(holders), 1)]:
            spans += _line(machine, rule, _ID_SHOWN)
            hidden -= 1
    if hidden > 0:
        spans.append(Span(f"\n…and {hidden:,} more, which `pagr rules list` shows."))
    return *spans, Span('\nTo remove one, send "forget" and its id.'), *unreadable(machines)


def which_rule(matches: Sequence[tuple[MachineRules, ListedRule]]) -> Text:
    spans = list(_nothing_done('More than one rule has that id. Send "forget ID on MACHINE":'))
    for machine, rule in matches[:_MOST_LISTED]:
        spans += *_line(machine, rule, len(rule.rule_id)), Span(f" · {one_line(machine.name, 40)}")
    return tuple(spans)


def forget_by_id(matches: Sequence[tuple[MachineRules, ListedRule]]) -> Text:
    spans = list(_nothing_done('To remove a rule, send "forget" and its id:'))
    for machine, rule in matches[:_MOST_LISTED]:
        spans += _line(machine, rule, _ID_SHOWN)
    return tuple(spans)


def undo_unquoted(rules: Sequence[ListedRule]) -> Text:
    return _nothing_done(f'To remove {named(rules)}, send "undo" by itself, not as a reply.')


def _line(machine: MachineRules, rule: ListedRule, id_length: int) -> Text:
    where = "everywhere"
    if rule.project_id:
        where = one_line(machine.project_names.get(rule.project_id, "one project"), 40)
    facts = f" · {where}{', one session' * rule.for_session} · used {rule.uses:,}×"
    return Span(f"\n{rule.rule_id[:id_length]} "), *_rule(rule), Span(facts)


def _rule(rule: ListedRule, most: int = _BRIEFLY) -> Text:
    return Span(f"{rule.effect} "), *_patterns([rule.pattern], most)


def _patterns(patterns: Iterable[str], most: int = _BRIEFLY) -> Text:
    shown = (Span(one_line(in_words(pattern), most) or " ", "code") for pattern in patterns)
    return tuple(span for one in shown for span in (Span(" and "), one))[1:]
