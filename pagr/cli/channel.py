"""`pagr channel`."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from events.errors import Refused
from pagr.gateway.channels import known
from pagr.gateway.channels.spec import ChannelSpec
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, print_table, say

if TYPE_CHECKING:
    from pagr.gateway.admin import GatewayAdmin

_KINDS = [spec.kind for spec in known.specs()]

if TYPE_CHECKING:
    Kind = StrEnum
else:
    Kind = StrEnum("Kind", {kind.upper(): kind for kind in _KINDS})


def _add_command(spec: ChannelSpec) -> Callable[..., None]:
    """The spec's command with its first parameter filled in, so that Typer sees only options."""

    def command(*arguments: object, **options: object) -> None:
        from pagr.cli.linking import TerminalLinker

        spec.add(TerminalLinker(Home.locate(), spec), *arguments, **options)

    _, *options = inspect.signature(spec.add, eval_str=True).parameters.values()
    vars(command)["__signature__"] = inspect.Signature(options)
    return command


app = typer.Typer(help="Link the phone that Pagr texts.", no_args_is_help=True)
add = typer.Typer(help="Link a channel.", no_args_is_help=True)
app.add_typer(add, name="add")
for _spec in known.specs():
    add.command(_spec.kind, help=_spec.add.__doc__)(_add_command(_spec))


@app.command("list")
def list_channels(as_json: JsonFlag = False) -> None:
    """Show each channel and whether it works."""
    from pagr.services import calls

    admin, gateway = _own_gateway(), calls.GATEWAY_STATUS.if_running(Home.locate())
    channels = admin.channels(gateway.channel_problems if gateway else None)
    if as_json:
        print_json(channels)
    elif channels:
        rows = ((c.kind, "yes" if c.linked else "no", c.problem or "") for c in channels)
        print_table(("CHANNEL", "LINKED", "PROBLEM"), rows)
        for unlinked in (c.kind for c in channels if not c.linked and c.kind in _KINDS):
            say(f"To finish linking, run `pagr channel add {unlinked}`.")
    else:
        kinds = f"{', '.join(_KINDS[:-1])} or {_KINDS[-1]}"
        say(f"No channels yet. Run `pagr channel add` with {kinds}.")


@app.command()
def test(kind: Annotated[Kind | None, typer.Argument(help="Defaults to all.")] = None) -> None:
    """Send a test message."""
    from pagr.services import calls

    admin = _own_gateway()
    kinds = [kind.value] if kind else [c.kind for c in admin.channels() if c.linked]
    if not kinds:
        raise Refused("No channel is linked.", f"Link one with `pagr channel add {_KINDS[0]}`.")
    for name in kinds:
        calls.TEST_CHANNEL(Home.locate(), kind=name)
        done(f"sent a test message on {name}")


@app.command()
def remove(kind: Kind) -> None:
    """Unlink a channel and forget its token."""
    _own_gateway().remove_channel(kind)
    done(f"removed {kind}")


def describe_channels(home: Home, gateway_status: dict[str, Any]) -> list[dict[str, Any]]:
    from msgspec.structs import asdict

    from pagr.gateway.admin import GatewayAdmin

    return list(map(asdict, GatewayAdmin(home).channels(gateway_status.get("channelProblems"))))


def _own_gateway() -> "GatewayAdmin":
    from pagr.cli.where import need_own_gateway
    from pagr.gateway.admin import GatewayAdmin

    home = Home.locate()
    need_own_gateway(home, "the channels")
    return GatewayAdmin(home)


def __getattr__(name: str) -> Callable[..., None]:
    """Each set-up command by its kind, for the released import paths."""
    if spec := known.find(name):
        return _add_command(spec)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
