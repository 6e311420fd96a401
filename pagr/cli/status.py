"""`pagr status`."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from events.errors import NotPaired, PagrError
from events.text import one_line
from pagr.cli.diffs import state_in_words
from pagr.gateway.channels.known import specs
from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, print_table, say, warn

if TYPE_CHECKING:
    from events.policy import Policy
    from pagr.services.calls import GatewayStatus, PendingSummary
    from pagr.state.role import Role

_AWAKE_FOR = {"work": "for an agent's work", "away": "while you are away and it is on mains power"}


def status(as_json: JsonFlag = False) -> None:
    """Show what is running and what is waiting. Exits 3 if stopped, and 4 if not paired."""
    from pagr.gateway.admin import GatewayAdmin
    from pagr.services import calls, locks, restarts
    from pagr.services.processes import last_error, why_silent
    from pagr.state.diff_switch import DiffSwitch
    from pagr.state.role import Role, Service
    from pagr.system.faults import lack_of_room

    home = Home.locate()
    bridge = calls.BRIDGE_STATUS.if_running(home)
    gateway = calls.GATEWAY_STATUS.if_running(home)
    faults = [lack_of_room(home.root)]
    role, channels = Role(remote_url=None, served=None, is_paired=True), None
    public_url = None
    try:
        role = Role.of(home)
        failing = gateway.channel_problems if gateway else None
        channels = GatewayAdmin(home).channels(failing) if role.has_gateway else []
        public_url = GatewayAdmin(home).settings().public_url if gateway else None
    except PagrError as fault:  # The rest is worth most when something is broken.
        faults.append(fault)
    if role.has_gateway and not gateway:
        silent = why_silent(home, "gateway", role.start_command)
        faults.insert(1, silent if locks.is_held(home, "gateway") else last_error(home, "gateway"))
    if role.has_bridge:
        faults += _unreadable_files(home)
    link = None
    if bridge and not bridge.connected:
        from pagr.services.link_trouble import link_trouble

        link = link_trouble(role, bridge.link_problem)
    troubles = [f"{fault.message} {fault.hint}" for fault in faults if fault]
    problems = [
        *troubles,
        *(bridge.problems if bridge else ()),
        *_doctors_problems(home, role, log_is_lost=bool(bridge and bridge.log_is_lost)),
        *(_log_alarm(home) if role.has_bridge and role.has_gateway else ()),
        *_exposure_problems(home, role, gateway),
        *(_hook_problems(home) if role.has_bridge else ()),
    ]
    kinds = Counter(item.kind for item in (bridge.pending if bridge else ()))
    shows_diffs = DiffSwitch(home).is_on()
    report = {
        "bridge": {
            "pid": bridge and bridge.pid,
            "connected": bool(bridge and bridge.connected),
            "problem": link and f"{link.message} {link.hint}",
        },
        "gateway": {
            "url": role.remote_url or (gateway and gateway.url),
            "pid": gateway and gateway.pid,
            "bridges": gateway and gateway.bridges,
            "publicUrl": public_url,
        },
        "supervisor": {"pid": next(iter(locks.named(home, "supervisor")), None)},
        "restarts": restarts.noted(home),
        "channels": channels,
        "policy": bridge and bridge.policy,
        "pending": bridge.pending if bridge else [],
        "waiting": {f"{kind}s": kinds[kind] for kind in ("approval", "question", "plan")},
        "diffs": shows_diffs,
        "awakeFor": bridge and bridge.awake_for,
        "problems": list(dict.fromkeys(problems)),
    }
    service: Service = "bridge" if role.has_bridge else "gateway"
    is_running = bridge if role.has_bridge else gateway
    if as_json:
        print_json(report)
    elif is_running:
        _print_services(report, is_refused=isinstance(link, NotPaired))
        _print_troubles(report, role.has_gateway)
        if role.has_bridge and bridge:
            _print_guards(home, bridge.policy)
            say(state_in_words(shows_diffs))
            if bridge.awake_for:
                say(f"Pagr is keeping this machine awake {_AWAKE_FOR[bridge.awake_for]}.")
            _print_pending(bridge.pending, kinds)
    if not is_running:
        silence = why_silent(home, service, role.start_command)
        for trouble in dict.fromkeys(troubles):
            if not (as_json or trouble in f"{silence.message} {silence.hint}"):
                warn(trouble)
        raise silence
    if isinstance(link, NotPaired):
        raise link


def _unreadable_files(home: Home) -> Iterator[PagrError]:
    """Those that people edit by hand."""
    from pagr.agents import known
    from pagr.state.agent_file import read_agents
    from pagr.state.rule_file import RuleFile

    names = [spec.name for spec in known.specs()]
    for read in (RuleFile(home).load, lambda: read_agents(home, names)):
        try:
            read()
        except PagrError as fault:
            yield fault


def _doctors_problems(home: Home, role: "Role", log_is_lost: bool) -> Iterator[str]:
    """Those of its checks that take no time."""
    from pagr.doctor import projects, step_up
    from pagr.doctor.storage import lost_log

    findings = [lost_log(home)] if log_is_lost else []
    with suppress(PagrError):  # The bridge reports a registry that cannot be read.
        findings += projects.registry_findings(home) if role.has_bridge else ()
    with suppress(PagrError):  # A database that cannot be used is reported with the channels.
        findings += step_up.findings(home) if role.has_gateway else ()
    for finding in findings:
        if finding.state == "problem":
            yield one_line(f"{finding.message} {finding.fix}")


def _log_alarm(home: Home) -> Iterator[str]:
    """Only of a gateway on this machine, since a status never waits for the network."""
    from pagr.gateway.own_heads import ask_gateway

    if alarm := ask_gateway(home).alarm():
        yield alarm


def _exposure_problems(home: Home, role: "Role", gateway: "GatewayStatus | None") -> Iterator[str]:
    from pagr.doctor import tailnet

    try:
        for finding in tailnet.findings(home, role, gateway):
            if finding.state in ("problem", "warning"):
                yield one_line(f"{finding.message} {finding.fix}")
    except PagrError as error:
        yield f"Your phone may not reach the dashboard. {error.message} {error.hint}"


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
    from pagr.services.restarts import UNSUPERVISED

    bridge, gateway = report["bridge"], report["gateway"]
    if bridge["pid"] is None:
        done(f"the gateway is running at {gateway['url']} (process {gateway['pid']})")
        say(f"Machines connected: {gateway['bridges']}. The dashboard shows what is waiting.")
        return
    done(f"the bridge is running (process {bridge['pid']})")
    if bridge["connected"]:
        done("connected to the gateway" + (f" at {gateway['url']}" if gateway["url"] else ""))
    elif not is_refused:  # That ends the command as its error.
        warn(bridge["problem"])
    if gateway["publicUrl"]:
        say(f"The dashboard's public address is {gateway['publicUrl']}.")
    if report["supervisor"]["pid"] is None:
        warn(" ".join(UNSUPERVISED))


def _print_troubles(report: dict[str, Any], has_gateway: bool) -> None:
    channels = report["channels"] if has_gateway else None  # Also None if they cannot be read.
    for channel in channels or []:
        if channel.problem:
            warn(f"{channel.kind}: {channel.problem}")
        elif channel.local_only:
            say(f"{channel.kind} reaches only a browser on this computer.")
        elif channel.linked:
            done(f"{channel.kind} is linked")
    if channels is not None and not any(one.linked and not one.local_only for one in channels):
        warn(f"No phone is linked. Run `pagr channel add {specs()[0].kind}`.")
    for restart in report["restarts"]:
        warn(restart.in_words())
    for problem in report["problems"]:
        warn(problem)


def _print_guards(home: Home, policy: "Policy") -> None:
    """Only for agents whose hooks are in place: without them nothing is guarded."""
    from pagr.agents import known

    notes = {spec.name: spec.after_up(policy) for spec in known.specs()}
    for agent in known.present_agents():
        with suppress(PagrError):  # It is among the problems.
            if notes.get(agent.name) and agent.is_installed(home):
                say(f"\n{notes[agent.name]}")


def _print_pending(pending: "list[PendingSummary]", kinds: Counter[str]) -> None:
    say()
    if not pending:
        say("Nothing is waiting for an answer.")
        return
    rows = (
        (item.approval_id[:12], item.tier, item.project, one_line(item.preview, 70))
        for item in pending
    )
    print_table(("WAITING", "TIER", "PROJECT", "REQUEST"), rows)
    if kinds["question"] or kinds["plan"]:
        counts = (f"{count} {kind}{'s' * (count > 1)}" for kind, count in sorted(kinds.items()))
        say(f"\nWaiting: {', '.join(counts)}.")
