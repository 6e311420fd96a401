"""`pagr log`."""

import sys
import time
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from events.errors import BadUsage, Refused
from pagr.cli.log_source import LogOption, open_log
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, confirm, done, print_json, say

app = typer.Typer(help="Read, check and prune the event log.", no_args_is_help=True)


@app.command()
def tail(
    count: Annotated[int, typer.Option("-n", "--lines", min=0, help="How many events.")] = 20,
    follow: Annotated[bool, typer.Option("-f", "--follow", help="Keep printing new ones.")] = False,
    words: Annotated[bool, typer.Option("--words", help="Print words, even in a pipe.")] = False,
    log: LogOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the newest events: as words in a terminal, as JSON lines in a pipe."""
    from pagr.audit.chain import segments
    from pagr.audit.tail import Tail
    from pagr.cli.log_lines import print_line

    folder = open_log(log).folder
    reader, as_json = Tail(folder), as_json or not (words or sys.stdout.isatty())
    if not (follow or as_json or segments(folder)):
        say("The log is empty. `pagr up` begins it.")
    for line in chain(reader.last(count), reader.follow() if follow else ()):
        print_line(line, as_json)


@app.command()
def verify(
    head: Annotated[
        list[str] | None,
        typer.Option(
            "--head", metavar="HEAD", help="One noted earlier, which the log must hold. May repeat."
        ),
    ] = None,
    heads: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A file of such heads, or - for standard input."),
    ] = None,
    gateway: Annotated[
        bool | None,
        typer.Option(
            "--gateway/--no-gateway",
            help="Insist on the check against the gateway's heads, or skip it.",
            show_default=False,
        ),
    ] = None,
    log: LogOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Check the hash chain, and the heads that you and the gateway keep. Exits 1 if one fails."""
    from pagr.cli import log_heads

    noted = log_heads.gather_heads(head or [], heads or [])
    log_heads.verify(open_log(log), noted, gateway, as_json)


@app.command("head")
def show_head(log: LogOption = None, as_json: JsonFlag = False) -> None:
    """Print the log's head, to keep elsewhere for `pagr log verify --head`."""
    from pagr.cli.log_heads import print_head

    print_head(open_log(log), as_json)


@app.command()
def accept(
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Accept without asking.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Go on with a log that lacks the gateway's heads, as after a restore. It leaves a record."""
    from pagr.cli import log_heads

    log_heads.accept(open_log(None), yes, as_json)


@app.command()
def prune(
    before: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Only segments wholly before this time or age (90d)."),
    ] = None,
    keep: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Keep the newest N segments.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Delete without asking.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Delete the oldest segments for good. The newest is always kept."""
    from pagr.audit import prune as pruning
    from pagr.audit.describe import counted
    from pagr.audit.times import parse_time
    from pagr.system.files import locked

    if before is None and keep is None:
        raise BadUsage("Say what to prune.", "Add --before 90d, or --keep 10 for ten segments.")
    home, now_ms = Home.locate(), time.time_ns() // 1_000_000
    before_ms = None if before is None else parse_time(before, now_ms)
    plan = pruning.plan_prune(home.event_log, before_ms, keep or 1)
    if plan is None:
        if as_json:
            print_json({"deleted": [], "bytes": 0, "through": None})
        else:
            say("Nothing to prune: only whole segments go, and never the newest.")
        return
    size = f"{plan.size // 1024:,} KiB, through record {plan.through.seq}"
    what = f"{counted(len(plan.files), 'segment')} ({size})"
    if not (yes or confirm(f"Delete {what} for good?", default=False, assume_default=False)):
        raise Refused("Nothing was deleted.", f"Add --yes to delete {what}.")
    home.create()
    with locked(home.lock("prune")):
        pruning.prune(plan, now_ms)
    if as_json:
        deleted = [path.name for path in plan.files]
        print_json({"deleted": deleted, "bytes": plan.size, "through": plan.through})
    else:
        done(f"deleted {what}.")


@app.command("set-aside")
def set_aside() -> None:
    """Keep the log under another name, so that the bridge can begin a new one."""
    from pagr.services.locks import hold_for_life, is_held

    home = Home.locate()
    if not home.event_log.exists():
        raise Refused("There is no log to set aside.", "`pagr up` begins one.")
    if is_held(home, "bridge"):
        raise Refused("The bridge is writing this log.", "Stop it first with `pagr down`.")
    home.create()
    hold_for_life(home, "bridge")
    kept = home.event_log.rename(home.root / f"log-set-aside-{time.time_ns() // 1_000_000}")
    done(f"the log is kept in {kept}. Run `pagr up` to begin a new one.")
    say("A gateway that keeps its head will report it missing, until you run `pagr log accept`.")
