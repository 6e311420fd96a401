"""`pagr log`."""

import sys
from itertools import chain
from typing import Annotated

import typer

from events.errors import Refused
from pagr.cli.output import JsonFlag, done, print_json, say
from pagr.home import Home

app = typer.Typer(help="Read and check the event log.", no_args_is_help=True)


@app.command()
def tail(
    count: Annotated[int, typer.Option("-n", "--lines", min=0, help="How many events.")] = 20,
    follow: Annotated[bool, typer.Option("-f", "--follow", help="Keep printing new ones.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Print the newest events: as words in a terminal, as JSON lines in a pipe."""
    from pagr.audit.tail import Tail
    from pagr.cli.log_lines import print_line

    reader, as_json = Tail(Home.locate().event_log), as_json or not sys.stdout.isatty()
    lines = reader.last(count)
    if not (lines or follow or as_json) and count:
        say("The log is empty. `pagr up` begins it.")
    for line in chain(lines, reader.follow() if follow else ()):
        print_line(line, as_json)


@app.command()
def verify(as_json: JsonFlag = False) -> None:
    """Check the hash chain. Exits 1 and names the first bad record if it is broken."""
    from pagr.audit.chain import read_chain
    from pagr.locks import is_held

    home, count, last = Home.locate(), 0, None
    for record in read_chain(home.event_log, lambda: is_held(home, "bridge")):
        count, last = count + 1, record
    if as_json:
        print_json({"records": count, "head": last.head if last else None})
    elif last:
        done(f"{count} records are intact. The last is {last.seq}, with hash {last.hash}")
    else:
        say("The log is empty.")


@app.command("set-aside")
def set_aside() -> None:
    """Keep the log under another name, so that the bridge can begin a new one."""
    import time

    from pagr.locks import hold_for_life

    home = Home.locate()
    if not home.event_log.exists():
        raise Refused("There is no log to set aside.", "`pagr up` begins one.")
    home.create()
    hold_for_life(home, "bridge")
    kept = home.event_log.rename(home.root / f"log-set-aside-{time.time_ns() // 1_000_000}")
    done(f"the log is kept in {kept}. Run `pagr up` to begin a new one.")
