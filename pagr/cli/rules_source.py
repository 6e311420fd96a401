"""Where `pagr rules` finds the rules: in the file, and with a running bridge."""

from events.errors import PagrError
from events.standing import StandingRule
from pagr.services import calls
from pagr.services.control import RESTART_AFTER_UPGRADE
from pagr.state.home import Home
from pagr.state.project_file import ProjectFile
from pagr.state.rule_file import RuleFile
from pagr.state.rule_set import RuleSet
from pagr.system.terminal import warn

EDIT_PATIENCE_SECONDS = 10


def saved_rules(home: Home) -> RuleSet:
    return RuleSet(RuleFile(home).load(), ProjectFile(home).load())


def ask_bridge(home: Home) -> calls.RulesInForce | None:
    """It also reads the file again. None if no bridge answers."""
    try:
        return calls.RULES_IN_FORCE.if_running(home)
    except PagrError as error:
        if error.hint == RESTART_AFTER_UPGRADE:
            warn(
                "The running bridge is of an earlier release, so no rule counts yet."
                " Restart it with `pagr up`."
            )
        else:
            warn(f"{error.message} {error.hint}")
        return None


def rule_json(rule: StandingRule, saved: RuleSet, uses: int | None = None) -> dict[str, object]:
    """Scripts rely on these keys: add, but never rename or remove."""
    scope = saved.scope(rule.project_id) if rule.project_id else None
    return {
        "id": rule.id,
        "effect": rule.effect,
        "pattern": rule.pattern,
        "project": scope.name if scope else None,
        "session": rule.session_id,
        "reason": rule.reason or None,
        "uses": uses,
        "projectId": scope.id if scope and scope.is_registered else None,
        "registered": scope.is_registered if scope else None,
        "saved": rule.until is None,
    }


def rule_line(rule: StandingRule, saved: RuleSet) -> str:
    where = f"in {saved.scope(rule.project_id).name}" if rule.project_id else "everywhere"
    session = ", for one session" * bool(rule.session_id)
    return f"{rule.id}: {rule.effect} `{rule.pattern}` {where}{session}"
