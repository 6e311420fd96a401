"""`pagr channel`."""

from contextlib import closing
from enum import StrEnum
from typing import Annotated, Any

import typer

from events.errors import Refused
from pagr.cli.link_ntfy import ntfy
from pagr.cli.link_sms import sms
from pagr.cli.link_telegram import telegram
from pagr.cli.output import JsonFlag, done, print_json, print_table, say
from pagr.home import Home

app = typer.Typer(help="Link the phone that Pagr texts.", no_args_is_help=True)
add = typer.Typer(help="Link a channel.", no_args_is_help=True)
app.add_typer(add, name="add")
add.command()(telegram)
add.command()(ntfy)
add.command()(sms)


class Kind(StrEnum):
    TELEGRAM = "telegram"
    NTFY = "ntfy"
    SMS = "sms"


@app.command("list")
def list_channels(as_json: JsonFlag = False) -> None:
    """Show each channel and whether it works."""
    from pagr import control
    from pagr.cli.where import need_own_gateway

    home = Home.locate()
    need_own_gateway(home, "the channels")
    channels = describe_channels(home, control.call_if_running(home, "gateway", "status") or {})
    if as_json:
        print_json(channels)
    elif channels:
        rows = ((c["kind"], "yes" if c["linked"] else "no", c["problem"] or "") for c in channels)
        print_table(("CHANNEL", "LINKED", "PROBLEM"), rows)
        for unlinked in (c["kind"] for c in channels if not c["linked"]):
            say(f"To finish linking, run `pagr channel add {unlinked}`.")
    else:
        say("No channels yet. Run `pagr channel add` with telegram, ntfy or sms.")


@app.command()
def test(kind: Annotated[Kind | None, typer.Argument(help="Defaults to all.")] = None) -> None:
    """Send a test message."""
    from pagr import control
    from pagr.cli.where import need_own_gateway

    home = Home.locate()
    need_own_gateway(home, "the channels")
    kinds = (
        [kind.value] if kind else [c["kind"] for c in describe_channels(home, {}) if c["linked"]]
    )
    if not kinds:
        raise Refused("No channel is linked.", "Link one with `pagr channel add telegram`.")
    for name in kinds:
        control.call(home, "gateway", "channels.test", patience=40, kind=name)
        done(f"sent a test message on {name}")


@app.command()
def remove(kind: Kind) -> None:
    """Unlink a channel and forget its token."""
    from pagr import control
    from pagr.cli.where import need_own_gateway
    from pagr.gateway.local import open_store

    home = Home.locate()
    need_own_gateway(home, "the channels")
    with closing(open_store(home)) as store:
        if store.channels.find(kind) is None:
            raise Refused(
                f"There is no {kind} channel.", "`pagr channel list` shows what there is."
            )
        store.channels.remove(kind)
    control.call_if_running(home, "gateway", "channels.reload")
    done(f"removed {kind}")


def describe_channels(home: Home, gateway_status: dict[str, Any]) -> list[dict[str, Any]]:
    if not home.database.exists():
        return []
    from pagr.gateway.store.database import Store

    problems = gateway_status.get("channelProblems", {})
    with closing(Store.open(home.database)) as store:
        return [
            {
                "kind": record.kind,
                "linked": bool(record.person),
                "problem": problems.get(record.kind),
            }
            for record in store.channels.all()
        ]
