"""`pagr away` and `pagr back`."""

from typing import TYPE_CHECKING

from events.errors import Refused
from pagr.state.home import Home
from pagr.system.terminal import done, say, warn

if TYPE_CHECKING:
    from pagr.gateway.settings import Settings


def away() -> None:
    """Have every request texted at once, and agents' questions and plans too."""
    settings = _set_away(True)
    done("you are away, so requests are texted at once. `pagr back` undoes this.")
    say("Agents' questions and plans now go to your phone too, in their own words, masked.")
    if not settings.policy.smart_approvals_tier_a:
        warn(
            "Smart approvals are off, and Tier A (reads, tests, ordinary edits) is not texted, so"
            " it waits unseen and is denied when it times out."
            " To have it allowed: pagr settings set smart-approvals on"
        )


def back() -> None:
    """Give the terminal's own prompt its head start again."""
    settings = _set_away(False)
    delay = settings.text_delay_seconds
    done(f"welcome back. A prompt in the terminal has {delay} s before it is texted.")
    if not settings.wants_inquiries:
        say("New questions and plans are only announced: their words stay on the machine.")


def _set_away(is_away: bool) -> "Settings":
    from msgspec.structs import replace

    from pagr.gateway.admin import GatewayAdmin
    from pagr.services import calls
    from pagr.state.role import Role

    home = Home.locate()
    role = Role.of(home)
    if not role.has_gateway:
        raise Refused(
            f"This machine is paired with {role.remote_url}, which decides when to text you.",
            'Text it "away" or "back", or use the switch in its dashboard\'s Settings.',
        )
    settings = GatewayAdmin(home).change_settings(lambda old: replace(old, away=is_away))
    calls.PUSH_SETTINGS.if_running(home)
    return settings
