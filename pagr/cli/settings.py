"""`pagr settings`."""

from typing import Annotated

import typer

from events.errors import PagrError
from pagr.cli.access import StdinFlag
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, print_table, say, warn

app = typer.Typer(help="Show or change the settings.")


@app.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand:
        return
    from pagr.gateway.admin import GatewayAdmin
    from pagr.gateway.setting_names import SETTINGS, spell
    from pagr.gateway.settings import Settings
    from pagr.state.policy_file import PolicyFile
    from pagr.state.role import Role

    home = Home.locate()
    policy = PolicyFile(home).load()  # If it cannot be read, no settings shown would be in force.
    role, shown = Role.of(home), SETTINGS
    if role.has_gateway:
        settings = GatewayAdmin(home).settings()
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
    value: Annotated[str, typer.Argument(help="on, off, seconds (or 30m, 12h) or an address.")],
    from_stdin: StdinFlag = False,
) -> None:
    """Change a setting. Returns once the bridge has it."""
    from pagr.cli.where import need_own_gateway
    from pagr.gateway import setting_names as names
    from pagr.gateway.admin import GatewayAdmin
    from pagr.services import calls
    from pagr.state.policy_file import PolicyFile

    home, setting = Home.locate(), names.find_setting(name)
    need_own_gateway(home, "the settings")
    parsed = setting.parse(name, value)
    PolicyFile(home).load()  # The bridge will not replace a file that it cannot read.
    new = GatewayAdmin(home).change_settings(setting.to(parsed), from_stdin)
    pushed = calls.PUSH_SETTINGS.if_running(home)
    if pushed and pushed.problems:
        message = f"The setting is saved, but the bridge refused it: {pushed.problems[0]}."
        raise PagrError(message, "`pagr status` says more. Then run `pagr up`.")
    done(f"{name} is {names.spell(parsed)}")
    if parsed and setting.caution:
        say(setting.caution)
    if name in ("high-risk-by-text", "public-url") and new.has_unreachable_links:
        warn(names.LOOPBACK_LINKS)
    if name == "approval-timeout" and (caution := GatewayAdmin(home).timeout_caution()):
        warn(caution)
    if not (pushed and pushed.bridges):
        warn("No bridge is connected. Each gets the setting when it connects.")
