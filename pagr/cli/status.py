"""`pagr status`."""

from collections.abc import Iterator
from typing import Any

from events.errors import NotRunning, PagrError
from pagr.cli.output import JsonFlag, done, print_json, print_table, say, warn
from pagr.home import Home


def status(as_json: JsonFlag = False) -> None:
    """Show what is running and what is waiting. Exits 3 if the bridge is not running."""
    from pagr import control
    from pagr.cli.channel import describe_channels
    from pagr.faults import lack_of_room
    from pagr.processes import last_error

    home = Home.locate()
    bridge = control.call_if_running(home, "bridge", "status") or {}
    gateway = control.call_if_running(home, "gateway", "status") or {}
    faults = [lack_of_room(home.root), None if gateway else last_error(home, "gateway")]
    try:
        channels = describe_channels(home, gateway)
    except PagrError as fault:  # The rest is worth most when something is broken.
        channels = None
        faults.append(fault)
    troubles = dict.fromkeys(f"{fault.message} {fault.hint}" for fault in faults if fault)
    report = {
        "bridge": {"pid": bridge.get("pid"), "connected": bridge.get("connected", False)},
        "gateway": {"url": gateway.get("url"), "pid": gateway.get("pid")},
        "channels": channels,
        "pending": bridge.get("pending", []),
        "problems": [*troubles, *bridge.get("problems", []), *_hook_problems(home)],
    }
    if as_json:
        print_json(report)
    elif bridge:
        _print_report(report, bridge["linkProblem"])
    if not bridge:
        if error := last_error(home, "bridge"):
            raise NotRunning(f"The bridge is not running. {error.message}", error.hint)
        raise NotRunning("The bridge is not running.", "Start it with `pagr up`.")


def _hook_problems(home: Home) -> Iterator[str]:
    from pagr.agents.known import present_agents

    for agent in present_agents():
        try:
            if not agent.is_installed(home):
                fix = f"Run `pagr hook install {agent.name}`."
                yield f"{agent.title}'s hooks are missing or out of date. {fix}"
        except PagrError as error:
            yield f"{agent.title}'s hooks cannot be checked. {error.message} {error.hint}"


def _print_report(report: dict[str, Any], link_problem: str | None) -> None:
    done(f"the bridge is running (process {report['bridge']['pid']})")
    if report["bridge"]["connected"]:
        done(f"connected to the gateway at {report['gateway']['url']}")
    else:
        warn(f"Nothing is texted: {link_problem or 'still connecting'}. Run `pagr up`.")
    channels = report["channels"]  # None if the database cannot be read.
    for channel in channels or []:
        if channel["problem"]:
            warn(f"{channel['kind']}: {channel['problem']}")
        elif channel["linked"]:
            done(f"{channel['kind']} is linked")
    if channels is not None and not any(channel["linked"] for channel in channels):
        warn("No phone is linked. Run `pagr channel add telegram`.")
    for problem in report["problems"]:
        warn(problem)
    say()
    if not report["pending"]:
        say("Nothing is waiting for an answer.")
        return
    from events.text import one_line

    rows = (
        (item["approvalId"][:12], item["tier"], item["project"], one_line(item["preview"], 70))
        for item in report["pending"]
    )
    print_table(("WAITING", "TIER", "PROJECT", "REQUEST"), rows)
