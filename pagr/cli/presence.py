"""`pagr away` and `pagr back`."""

from contextlib import closing

from events.errors import Refused
from pagr.cli.output import done
from pagr.home import Home


def away() -> None:
    """Have every request texted at once, with no head start for the terminal."""
    _set_away(True)
    done("you are away, so requests are texted at once. `pagr back` undoes this.")


def back() -> None:
    """Give the terminal's own prompt its head start again."""
    done(f"welcome back. A prompt in the terminal has {_set_away(False)} s before it is texted.")


def _set_away(is_away: bool) -> int:
    """Returns the text delay."""
    from msgspec.structs import replace

    from pagr import control
    from pagr.gateway.local import open_store
    from pagr.role import Role

    home = Home.locate()
    role = Role.of(home)
    if not role.has_gateway:
        raise Refused(
            f"This machine is paired with {role.remote_url}, which decides when to text you.",
            'Text it "away" or "back", or use the switch in its dashboard\'s Settings.',
        )
    with closing(open_store(home)) as store, store.transaction():
        settings = replace(store.owner.settings(), away=is_away)
        store.owner.save_settings(settings)
    control.call_if_running(home, "gateway", "settings.push")
    return settings.text_delay_seconds
