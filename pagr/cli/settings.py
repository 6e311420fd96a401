"""`pagr settings`."""

from contextlib import closing
from typing import Annotated

import typer

from events.errors import PagrError
from pagr.cli.access import StdinFlag
from pagr.cli.output import JsonFlag, done, print_json, print_table, say, warn
from pagr.home import Home

app = typer.Typer(help="Show or change the settings.")


@app.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand:
        return
    from pagr.gateway.local import open_store
    from pagr.gateway.setting_names import SETTINGS, spell
    from pagr.gateway.settings import Settings
    from pagr.policy_file import PolicyFile
    from pagr.role import Role

    home = Home.locate()
    policy = PolicyFile(home).load()  # If it cannot be read, no settings shown would be in force.
    role, shown = Role.of(home), SETTINGS
    if role.has_gateway:
        with closing(open_store(home)) as store:
            settings = store.owner.settings()
    else:
        settings = Settings(policy)  # The bridge is sent only what it enforces.
        shown = {name: s for name, s in SETTINGS.items() if hasattr(policy, s.field)}
    if as_json:
        print_json({name: setting.read(settings) for name, setting in shown.items()})
        return
    rows = ((name, spell(s.read(settings)), s.meaning) for name, s in shown.items())
    print_table(("SETTING", "VALUE", "MEANING"), rows)
    if not role.has_gateway:
        say(f"\nThese came from the gateway. Change them at {role.remote_url}/settings.")


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_setting(
    name: Annotated[str, typer.Argument(help="A name that `pagr settings` lists.")],
    value: Annotated[str, typer.Argument(help="on, off, a number of seconds or an address.")],
    from_stdin: StdinFlag = False,
) -> None:
    """Change a setting. Returns once the bridge has it."""
    from pagr import control
    from pagr.cli.reauthentication import reauthenticate
    from pagr.cli.where import need_own_gateway
    from pagr.gateway import setting_names as names
    from pagr.gateway.local import open_store
    from pagr.policy_file import PolicyFile

    home, setting = Home.locate(), names.find_setting(name)
    need_own_gateway(home, "the settings")
    parsed = setting.parse(name, value)
    PolicyFile(home).load()  # The bridge will not replace a file that it cannot read.
    with closing(open_store(home)) as store:
        old = store.owner.settings()
        names.check_step_up_is_possible(old, setting.write(old, parsed), store.credentials.count())
        if names.ends_step_up(old, setting.write(old, parsed)):
            reauthenticate(store, from_stdin)
        with store.transaction():
            new = setting.write(store.owner.settings(), parsed)
            store.owner.save_settings(new)
    pushed = control.call_if_running(home, "gateway", "settings.push")
    if pushed and pushed["problems"]:
        message = f"The setting is saved, but the bridge refused it: {pushed['problems'][0]}."
        raise PagrError(message, "`pagr status` says more. Then run `pagr up`.")
    done(f"{name} is {names.spell(parsed)}")
    if parsed and setting.caution:
        say(setting.caution)
    if name in ("high-risk-by-text", "public-url") and new.has_unreachable_links:
        warn(names.LOOPBACK_LINKS)
    if not (pushed and pushed["bridges"]):
        warn("No bridge is connected. Each gets the setting when it connects.")
