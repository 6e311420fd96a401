"""`pagr rules remove`."""

from events.errors import PagrError, Refused
from events.standing import StandingRule
from pagr.cli.rules_source import (
    EDIT_PATIENCE_SECONDS,
    ask_bridge,
    rule_json,
    rule_line,
    saved_rules,
)
from pagr.services import calls
from pagr.state.home import Home
from pagr.state.project_file import ProjectFile
from pagr.state.rule_file import RuleFile
from pagr.state.rule_set import RuleSet
from pagr.system.terminal import done, print_json

_IDS_SHOWN = 5


def remove_rule(home: Home, start: str, as_json: bool) -> None:
    bridge = ask_bridge(home)
    temporary = {rule.id: rule for rule in bridge.temporary} if bridge else {}
    try:
        saved = saved_rules(home)
    except PagrError:
        if start not in temporary:  # Such a rule needs no file.
            raise
        saved = RuleSet((), ProjectFile(home).load())
    rule = _starting_with(start, temporary | saved.rules)
    if rule.id in saved.rules:
        RuleFile(home, EDIT_PATIENCE_SECONDS).edit([], saved.spellings[rule.id])
    if rule.id in temporary:
        calls.REMOVE_RULE(home, id=rule.id)
    elif bridge:
        ask_bridge(home)
    if as_json:
        print_json(rule_json(rule, saved))
    else:
        done(f"removed the rule {rule_line(rule, saved)}")


def _starting_with(start: str, rules: dict[str, StandingRule]) -> StandingRule:
    ids = [rule_id for rule_id in rules if start and rule_id.startswith(start.lower())]
    if len(ids) > 1:
        shown = ", ".join(ids[:_IDS_SHOWN]) + "…" * (len(ids) > _IDS_SHOWN)
        raise Refused(f'{len(ids):,} rules start with "{start}".', f"Give more of the id: {shown}")
    if not ids:
        alike = [rule.id for rule in rules.values() if rule.pattern == start][:_IDS_SHOWN]
        hint = f"That pattern's id is {' or '.join(alike)}." if alike else ""
        raise Refused(
            f'No rule has the id "{start}".', hint or "`pagr rules list` shows their ids."
        )
    return rules[ids[0]]
