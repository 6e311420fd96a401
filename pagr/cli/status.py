"""`pagr status`."""

from collections.abc import Iterator
from typing import Any

from events.errors import NotPaired, NotRunning, PagrError
from pagr.cli.output import JsonFlag, done, print_json, print_table, say, warn
from pagr.home import Home


def status(as_json: JsonFlag = False) -> None:
    """Show what is running and what is waiting. Exits 3 if stopped, and 4 if not paired."""
    from pagr import control
    from pagr.cli.channel import describe_channels
    from pagr.faults import lack_of_room
    from pagr.processes import last_error
    from pagr.role import Role

    home = Home.locate()
    bridge = control.call_if_running(home, "bridge", "status") or {}
    gateway = control.call_if_running(home, "gateway", "status") or {}
    faults = [lack_of_room(home.root)]
    role, channels = Role(remote_url=None, served=None, is_paired=True), None
    try:
        role = Role.of(home)
        channels = describe_channels(home, gateway) if role.has_gateway else []
    except PagrError as fault:  # The rest is worth most when something is broken.
        faults.append(fault)
    if role.has_gateway and not gateway:
        faults.insert(1, last_error(home, "gateway"))
    link = None
    if bridge and not bridge["connected"]:
        from pagr.link_trouble import link_trouble

        link = link_trouble(role, bridge["linkProblem"])
    troubles = dict.fromkeys(f"{fault.message} {fault.hint}" for fault in faults if fault)
    report = {
        "bridge": {
            "pid": bridge.get("pid"),
            "connected": bridge.get("connected", False),
            "problem": link and f"{link.message} {link.hint}",
        },
        "gateway": {
            "url": role.remote_url or gateway.get("url"),
            "pid": gateway.get("pid"),
            "bridges": gateway.get("bridges"),
        },
        "channels": channels,
        "pending": bridge.get("pending", []),
        "problems": [
            *troubles,
            *bridge.get("problems", []),
            *(_hook_problems(home) if role.has_bridge else ()),
        ],
    }
    service: control.Service = "bridge" if role.has_bridge else "gateway"
    is_running = bridge if role.has_bridge else gateway
    if as_json:
        print_json(report)
    elif is_running:
        _print_services(report, is_refused=isinstance(link, NotPaired))
        _print_troubles(report, role.has_gateway)
        if role.has_bridge:
            _print_pending(report)
    if not is_running:
        if error := last_error(home, service):
            raise NotRunning(f"The {service} is not running. {error.message}", error.hint)
        raise NotRunning(f"The {service} is not running.", f"Start it with `{role.start_command}`.")
    if isinstance(link, NotPaired):
        raise link


def _hook_problems(home: Home) -> Iterator[str]:
    from pagr.agents.known import present_agents

    for agent in present_agents():
        try:
            if not agent.is_installed(home):
                fix = f"Run `pagr hook install {agent.name}`."
                yield f"{agent.title}'s hooks are missing or out of date. {fix}"
        except PagrError as error:
            yield f"{agent.title}'s hooks cannot be checked. {error.message} {error.hint}"


def _print_services(report: dict[str, Any], is_refused: bool) -> None:
    bridge, gateway = report["bridge"], report["gateway"]
    if bridge["pid"] is None:
        done(f"the gateway is running at {gateway['url']} (process {gateway['pid']})")
        say(f"Machines connected: {gateway['bridges']}. The dashboard shows what is waiting.")
        return
    done(f"the bridge is running (process {bridge['pid']})")
    if bridge["connected"]:
        done(f"connected to the gateway at {gateway['url']}")
    elif not is_refused:  # That ends the command as its error.
        warn(bridge["problem"])


def _print_troubles(report: dict[str, Any], has_gateway: bool) -> None:
    channels = report["channels"] if has_gateway else None  # Also None if they cannot be read.
    for channel in channels or []:
        if channel["problem"]:
            warn(f"{channel['kind']}: {channel['problem']}")
        elif channel["linked"]:
            done(f"{channel['kind']} is linked")
    if channels is not None and not any(channel["linked"] for channel in channels):
        warn("No phone is linked. Run `pagr channel add telegram`.")
    for problem in report["problems"]:
        warn(problem)


def _print_pending(report: dict[str, Any]) -> None:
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
