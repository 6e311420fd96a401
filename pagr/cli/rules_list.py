"""`pagr rules list`."""

from events.rule_patterns import LOCAL_WORK, PRESETS
from events.standing import StandingRule
from pagr.cli.rules_source import ask_bridge, rule_json, saved_rules
from pagr.state.home import Home
from pagr.state.rule_set import RuleSet
from pagr.system.terminal import print_json, print_table, say


def print_rules(home: Home, as_json: bool) -> None:
    bridge = ask_bridge(home)  # First, or a rule that is being saved could be in neither.
    saved = saved_rules(home)
    temporary = [rule for rule in bridge.temporary if rule.id not in saved.rules] if bridge else []
    rules = [*saved.rules.values(), *temporary]
    uses = {rule.id: bridge.uses.get(rule.id, 0) for rule in rules} if bridge else {}
    if as_json:
        print_json([rule_json(rule, saved, uses.get(rule.id)) for rule in rules])
        return
    if rules:
        rows = (
            (r.id, r.effect, r.pattern, _where(r, saved), str(uses.get(r.id, "-")), r.reason)
            for r in rules
        )
        print_table(("ID", "EFFECT", "PATTERN", "WHERE", "USES", "REASON"), rows)
        say(f"\nThey are kept in {home.rules}.")
        if not bridge:
            say("Uses, and rules for one session, are shown while the bridge runs.")
        if any(r.project_id and not saved.scope(r.project_id).is_registered for r in rules):
            say("A rule counts only in a registered project. See `pagr project list`.")
    else:
        say("No rules yet. Reply `always` to a prompt, or run `pagr rules add allow PATTERN`.")
    _print_presets({rule.pattern for rule in rules})


def _where(rule: StandingRule, saved: RuleSet) -> str:
    if rule.project_id is None:
        return "everywhere"
    scope = saved.scope(rule.project_id)
    if not scope.is_registered:
        return f"{scope.name} (not registered)"
    if rule.session_id:
        return f"{scope.name} (session {rule.session_id[:12]})"
    return scope.name + " (not saved yet)" * bool(rule.until)


def _print_presets(patterns: set[str]) -> None:
    for preset, contents in PRESETS.items():
        if preset in patterns:
            say(f"\n{preset} holds:")
        elif preset == LOCAL_WORK:
            say(f"\n{preset} is not in use. `pagr rules add allow {preset} --everywhere` allows:")
        else:
            continue
        for line in contents:
            say(f"  - {line}")
