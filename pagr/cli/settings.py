"""`pagr settings`."""

from contextlib import closing
from typing import Annotated

import typer

from events.errors import PagrError
from pagr.cli.output import JsonFlag, done, print_json, print_table, say, warn
from pagr.home import Home

app = typer.Typer(help="Show or change the settings.")


@app.callback(invoke_without_command=True)
def show(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand:
        return
    from pagr.cli.setting_names import SETTINGS, spell
    from pagr.gateway.local import open_store
    from pagr.policy_file import PolicyFile

    home = Home.locate()
    PolicyFile(home).load()  # If it cannot be read, these settings are not the ones in force.
    with closing(open_store(home)) as store:
        settings = store.owner.settings()
    if as_json:
        print_json({name: setting.read(settings) for name, setting in SETTINGS.items()})
    else:
        rows = ((name, spell(s.read(settings)), s.meaning) for name, s in SETTINGS.items())
        print_table(("SETTING", "VALUE", "MEANING"), rows)


@app.command("set", context_settings={"ignore_unknown_options": True})
def set_setting(
    name: Annotated[str, typer.Argument(help="A name that `pagr settings` lists.")],
    value: Annotated[str, typer.Argument(help="on, off or a number of seconds.")],
) -> None:
    """Change a setting. Returns once the bridge has it."""
    from pagr import control
    from pagr.cli.setting_names import find_setting, spell
    from pagr.gateway.local import open_store
    from pagr.policy_file import PolicyFile

    home, setting = Home.locate(), find_setting(name)
    parsed = setting.parse(name, value)
    PolicyFile(home).load()  # The bridge will not replace a file that it cannot read.
    with closing(open_store(home)) as store, store.transaction():
        store.owner.save_settings(setting.write(store.owner.settings(), parsed))
    pushed = control.call_if_running(home, "gateway", "settings.push")
    if pushed and pushed["problems"]:
        message = f"The setting is saved, but the bridge refused it: {pushed['problems'][0]}."
        raise PagrError(message, "`pagr status` says more. Then run `pagr up`.")
    done(f"{name} is {spell(parsed)}")
    if parsed and setting.caution:
        say(setting.caution)
    if not (pushed and pushed["bridges"]):
        warn("No bridge is connected. The setting takes effect after `pagr up`.")
