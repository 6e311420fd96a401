"""What the first `pagr up` recommends. Nothing is turned on without a yes."""

import textwrap
from pathlib import Path

from events.errors import PagrError
from events.rule_patterns import LOCAL_WORK, PRESETS
from events.standing import WrittenRule
from pagr.cli.login_service import offer_login_service
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.setting_names import QUESTIONS_CAUTION, SANDBOX_CAUTION, SETTINGS
from pagr.state.home import Home
from pagr.state.role import Role
from pagr.state.rule_file import RuleFile
from pagr.system.terminal import confirm, done, is_interactive, say, warn

_TIER_A = """\
Recommended: smart approvals. They allow Tier A (reads, tests, builds and ordinary edits in the
project) for you. Such requests are never texted, so without them they wait in the terminal and
the dashboard, and are denied when they expire. Tests and builds run code that the agent wrote."""
_QUESTIONS = """\
An agent also waits when it asks you a question or proposes a plan. You can answer those from your
phone while you are away (`pagr away`). At other times you are only told that one is waiting."""
_SEND_QUESTIONS = "pagr settings set send-questions on"
_SMART_ON = "pagr settings set smart-approvals on"
_ADD_PRESET = f"pagr rules add allow {LOCAL_WORK} --everywhere"


def is_first_up(home: Home) -> bool:
    """Ask before `pagr up` has written anything."""
    if _marker(home).exists():
        return False
    # Any start makes the keys. So does `pagr connect`, but that registers no project.
    used = home.projects if Role.of(home).remote_url else home.secrets
    return not used.exists()


def recommend(home: Home, yes: bool, foreground: bool = False) -> bool:
    """Whether Pagr is to start at login. If it is interrupted, the next `pagr up` asks again."""
    at_login = False
    if is_interactive() and not yes:
        offer_smart_approvals(home, yes)
        _offer_local_work(home)
        _offer_questions(home)
        at_login = not foreground and offer_login_service(home)
    else:
        wanted = {_SMART_ON: _lacks_smart_approvals(home), _ADD_PRESET: _lacks_local_work(home)}
        if commands := [f"`{command}`" for command, is_wanted in wanted.items() if is_wanted]:
            say(f"Recommended, and left off: {' and '.join(commands)}.")
    _marker(home).touch(0o600)
    return at_login


def offer_smart_approvals(home: Home, yes: bool) -> None:
    if _lacks_smart_approvals(home):
        say(f"\n{_TIER_A}\n{SANDBOX_CAUTION}")
        if confirm("Turn smart approvals on?", False, yes):
            GatewayAdmin(home).change_settings(SETTINGS["smart-approvals"].to(True))
            done("smart approvals are on")


def _offer_local_work(home: Home) -> None:
    if not _lacks_local_work(home):
        return
    say(f"\nRecommended: the rule {LOCAL_WORK}. In every project, it allows these with no text:")
    for allowed in PRESETS[LOCAL_WORK]:
        say(textwrap.fill(allowed, 80, initial_indent="  - ", subsequent_indent="    "))
    if not confirm(f"Allow {LOCAL_WORK}?", False, assume_default=False):
        say(f"To add it later: {_ADD_PRESET}")
        return
    try:
        RuleFile(home).edit(add=[WrittenRule("allow", LOCAL_WORK)], remove=[])
    except PagrError as error:
        warn(f"{LOCAL_WORK} was not added. {error.message} {error.hint}")
    else:
        done(f"added {LOCAL_WORK} to {home.rules}. `pagr rules remove` undoes this.")


def _offer_questions(home: Home) -> None:
    gateway = GatewayAdmin(home)
    if Role.of(home).remote_url or gateway.settings().send_questions:
        return
    say(f"\n{_QUESTIONS}\n{textwrap.fill(QUESTIONS_CAUTION, 96)}")
    if confirm("Always send questions and plans?", False, assume_default=False):
        gateway.change_settings(SETTINGS["send-questions"].to(True))
        done("questions and plans are always sent")
    else:
        say(f"To send them later: {_SEND_QUESTIONS}")


def _lacks_smart_approvals(home: Home) -> bool:
    """On a paired machine the choice is the gateway's."""
    if Role.of(home).remote_url:
        return False
    return not GatewayAdmin(home).settings().policy.smart_approvals_tier_a


def _lacks_local_work(home: Home) -> bool:
    """Whoever brought rules along that name it, to any effect, has chosen already."""
    try:
        return all(rule.pattern != LOCAL_WORK for rule in RuleFile(home).load())
    except PagrError:
        return False  # Nothing could be added, and the bridge reports the file.


def _marker(home: Home) -> Path:
    return home.root / "asked-about-smart-approvals"
