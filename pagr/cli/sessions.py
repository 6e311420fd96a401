"""`pagr sessions`: the runs that were started by text, and the owner's switch for them."""

import typer

from events.errors import PagrError
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, print_table, say, warn

app = typer.Typer(help="List the runs that were started by text, or turn starting them off.")


@app.callback(invoke_without_command=True)
def sessions(context: typer.Context, as_json: JsonFlag = False) -> None:
    if context.invoked_subcommand is None:
        _list(Home.locate(), as_json)


@app.command()
def disable() -> None:
    """Stop every started run, and start no more. No gateway can undo this."""
    from pagr.services import calls

    calls.OBEY_SWITCH.if_running(_set_switch(False))
    done("starting agents is off on this machine, and no started run is at work.")


@app.command()
def enable() -> None:
    """Let your channels and dashboard start agents in this machine's projects."""
    _set_switch(True)
    done("starting agents is on.")


def _set_switch(on: bool) -> Home:
    from pagr.state.run_switch import Switch

    home = Home.locate()
    home.create()
    Switch(home).set(on)
    return home


def _list(home: Home, as_json: bool) -> None:
    from msgspec.structs import replace

    from events.decide import BRIDGE_DIED
    from events.moments import from_iso
    from events.text import one_line
    from events.wire.sessions import session_of
    from pagr.audit.describe import short_id
    from pagr.audit.latest import latest_book
    from pagr.audit.times import local_time
    from pagr.services.locks import is_held
    from pagr.state.run_switch import Switch

    try:
        enabled = Switch(home).is_on()
    except PagrError as error:
        warn(f"{error.message} {error.hint}")
        enabled = False
    book = latest_book(home.event_log)
    runs = [session_of(run, book) for run in book.runs.values()]
    if not is_held(home, "bridge"):  # The next bridge will record the same.
        dead = {"status": "failed", "active_turn": False, "result": BRIDGE_DIED}
        runs = [replace(run, **dead) if run.active_turn else run for run in runs]
    if as_json:
        print_json({"enabled": enabled, "sessions": runs})
        return
    rows = [
        [
            local_time(from_iso(run.updated_at)),
            short_id(run.session_id),
            run.project_name,
            run.provider,
            run.status.replace("_", " "),
            one_line(run.task_summary or "", 40),
            one_line(run.result or "", 60),
        ]
        for run in runs
    ]
    if rows:
        print_table(["LAST HEARD", "RUN", "PROJECT", "AGENT", "STATUS", "TASK", "RESULT"], rows)
    else:
        say("No run has been started by text or from the dashboard.")
    if not enabled:
        say("Starting agents is off on this machine. `pagr sessions enable` turns it on.")
