"""One real gateway, and 3,000 stand-in bridges that each have a request waiting for its reply."""

import gc
import math
import os
import re
import resource
import statistics
import subprocess
import time
from contextlib import closing
from random import Random

import msgspec
import trio
from msgspec.structs import replace

from actors.ports import Entropy
from actors.transport.uplink.guard import authenticate
from actors.transport.uplink.handshake import sign_in
from actors.transport.uplink.pairing import Pairing
from events.moments import to_iso
from events.projects import Project
from events.signing import Signer
from events.verdict import Hints, preview_hash
from events.wire import frames, reports
from events.wire.commands import RespondToApproval
from events.wire.heads import ReportedHead
from pagr.bridge.websocket import dial
from pagr.gateway.bridges.envelopes import KEY_ID
from pagr.gateway.channels.telegram.channel import TelegramConfig
from pagr.gateway.store.devices import Device
from pagr.gateway.store.opening import open_store
from pagr.services import control
from pagr.state.home import Home
from pagr.system.clock import wall_ms
from tools.bench.measure import Bench, megabytes, p99, report
from tools.drivers.scratch import PAGR, Scratch, wait_until
from tools.fakes.fake_telegram import PERSON, FakeTelegram
from tools.fakes.telegram_rules import Json

_BRIDGES = 3000
_RUNS = 3
_REPLIES = 1000  # In each run. They span two rounds of heartbeats, and of the gateway's pings.
_REPLIES_A_SECOND = 25
_CONNECTING = 8  # At once.
_LOST_SECONDS = 5  # After the last reply.
_USUAL_OPEN_FILES = 1024
_ENTROPY = Entropy(os.urandom)


class _Bridge:
    """It signs in, reports, beats and checks signatures as a real one does, but keeps no log."""

    def __init__(self, name: str, pairing: Pairing) -> None:
        self.name = name
        self.pairing = pairing
        self.project = Project(_ENTROPY.new_id("proj"), name)
        self._head = ReportedHead(1, os.urandom(32).hex())
        self._obeyed: set[str] = set()  # A resend is only acknowledged again.
        self.replied_at: float | None = None
        self.decisions: list[tuple[float, str, str]] = []  # When, for which approval, and what.

    def wait_ms(self) -> float:
        """Endless, unless it was sent the right decision once, and after the reply."""
        match self.decisions, self.replied_at:
            case [(at, self.prompt.approval_id, "allow")], float(replied_at) if at > replied_at:
                return (at - replied_at) * 1000
        return math.inf

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        async with dial(self.pairing.gateway_url) as self._link, trio.open_nursery() as nursery:
            await sign_in(self._link, self.pairing, "bench", _ENTROPY)
            await self.ask()
            await self._tell(reports.MachineState(working=True))
            pending = (self.prompt.approval_id,)
            hello = reports.Hello("bench", 1, "linux", (), (self.project,), (), pending)
            await self._tell(replace(hello, understands=frames.UNDERSTOOD))
            nursery.start_soon(self._beat)
            await self._obey()  # The settings, which follow a hello.
            task_status.started()
            while True:
                await self._obey()

    async def ask(self) -> None:
        self.prompt, self.replied_at, self.decisions = _prompt(self.project), None, []
        await self._tell(self.prompt)

    async def _beat(self) -> None:
        while True:
            await trio.sleep(frames.HEARTBEAT_SECONDS)
            await self._tell(reports.Heartbeat(0))

    async def _obey(self) -> None:
        frame = frames.frame_for_bridge(await self._link.receive())
        if not isinstance(frame, frames.CommandFrame):
            await self._link.send(frames.encode_frame(frames.Pong()))
            return
        body = authenticate(frame.envelope, self.pairing, wall_ms())
        if isinstance(body, RespondToApproval) and body.idempotency_key not in self._obeyed:
            self._obeyed.add(body.idempotency_key)
            answer, prompt = body.payload, self.prompt
            self.decisions.append((time.perf_counter(), answer.approval_id, answer.decision))
            ending = reports.Resolution(prompt.approval_id, "allowed", "text", prompt, "confirmed")
            await self._tell(ending)
        await self._tell(reports.Ack(body.command_id, "completed"))

    async def _tell(self, payload: reports.Payload) -> None:
        if isinstance(payload, reports.Prompt | reports.Resolution):  # Its log would have grown.
            self._head = ReportedHead(self._head.seq + 1, os.urandom(32).hex())
        device_id, at = self.pairing.device_id, to_iso(wall_ms())
        event = reports.report(payload, _ENTROPY.token(), device_id, at, self._head)
        await self._link.send(frames.encode_frame(frames.EventFrame(event)))


def _prompt(project: Project) -> reports.Prompt:
    approval, session = map(_ENTROPY.new_id, ("apr", "ses"))
    preview = project.display_name
    return reports.Prompt(
        approval_id=approval,
        session_id=session,
        project_id=project.project_id,
        provider="claude",
        provider_request_id=_ENTROPY.token(),
        action_type="command_execution",
        preview=preview,
        preview_hash=preview_hash(preview),
        hints=Hints(),
        expires_at=to_iso(wall_ms() + 3_600_000),
        tier="B",
        reasons=(),
        project_name=preview,
        requested_at=to_iso(wall_ms()),
        dialog_open=False,
    )


class _Phone:
    """It has the number of each bridge's prompt, until that is answered."""

    def __init__(self) -> None:
        self.codes: dict[str, str] = {}
        self.telegram = FakeTelegram(on_text=self._read)

    def approve(self, bridge: _Bridge) -> None:
        bridge.replied_at = time.perf_counter()
        self.telegram.say(f"yes {self.codes.pop(bridge.name)}")

    def _read(self, method: str, message: Json) -> None:
        if method == "sendMessage":
            self.codes.update(re.findall(r"(job-\d+)\n#(\d+)", message["text"]))


def run(bench: Bench) -> None:
    phone = _Phone()
    home, keys = Home(bench.scratch.state), [Signer(os.urandom(32)) for _ in range(_BRIDGES)]
    devices = [Device(_ENTROPY.new_id("dev"), "bench", key.public_key, False) for key in keys]
    with phone.telegram as telegram:
        with closing(open_store(home)) as store, store.transaction():
            for device in devices:
                store.devices.save(device)
            config = msgspec.json.encode(TelegramConfig(telegram.url, telegram.token, 1000))
            store.channels.offer_link("telegram", config.decode(), "", 0)
            store.channels.link("telegram", str(PERSON))
            server_keys = {KEY_ID: Signer(store.owner.signing_seed()).public_key}
        with _start_gateway(bench.scratch) as gateway:
            gc.disable()  # A pause of this process would pass for one of the gateway's.
            try:
                status = wait_until(
                    lambda: control.call_if_running(home, "gateway", "status"), "the gateway"
                )
                url = status["url"].replace("http", "ws") + "/v1/bridge"
                bridges = [
                    _Bridge(f"job-{number}", Pairing(device.id, url, server_keys, key, True))
                    for number, (device, key) in enumerate(zip(devices, keys, strict=True))
                ]
                trio.run(_measure, bridges, phone, gateway.pid)
            finally:
                gateway.kill()  # Its home is thrown away.
                gc.enable()


def _start_gateway(scratch: Scratch) -> subprocess.Popen[bytes]:
    """Under the soft limit on open files that most shells have. This process needs more."""
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (_USUAL_OPEN_FILES, hard))
    command = [PAGR, "gateway", "serve", "--port", "0"]
    gateway = subprocess.Popen(command, env=scratch.env, stdout=subprocess.DEVNULL)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))
    return gateway


async def _measure(bridges: list[_Bridge], phone: _Phone, gateway_pid: int) -> None:
    """The runs share a gateway, so that what builds up in one would show in the next."""
    async with trio.open_nursery() as links:

        async def connect(some: list[_Bridge]) -> None:
            for bridge in some:
                await links.start(bridge.run)

        async with trio.open_nursery() as connecting:
            for first in range(_CONNECTING):
                connecting.start_soon(connect, bridges[first::_CONNECTING])
        each = f"{_RUNS} runs of {_REPLIES:,} replies, {_REPLIES_A_SECOND} a second"
        report(f"{len(bridges):,} bridges, each with a request", each)
        for number in range(1, _RUNS + 1):
            for bridge in bridges:
                if bridge.replied_at or bridge.decisions:
                    await bridge.ask()
            await trio.to_thread.run_sync(
                wait_until, lambda: len(phone.codes) == len(bridges), "the prompts", 300
            )
            await _approve(Random(number).sample(bridges, _REPLIES), phone)
            peak = f"gateway's peak {megabytes(gateway_pid, 'VmHWM'):.0f} MB"
            report(f"reply to decision, run {number}", f"{_figures(bridges)}, {peak}")
        links.cancel_scope.cancel()


async def _approve(bridges: list[_Bridge], phone: _Phone) -> None:
    began, edits = trio.current_time(), len(phone.telegram.edits) + len(bridges)
    for place, bridge in enumerate(bridges):
        await trio.sleep_until(began + place / _REPLIES_A_SECOND)  # However slow the last was.
        phone.approve(bridge)
    with trio.move_on_after(_LOST_SECONDS):
        while len(phone.telegram.edits) < edits:  # noqa: ASYNC110
            await trio.sleep(0.1)


def _figures(bridges: list[_Bridge]) -> str:
    """A decision that comes twice, unasked or to another bridge counts as lost too."""
    waits = [bridge.wait_ms() for bridge in bridges if bridge.replied_at or bridge.decisions]
    median, slowest, lost = statistics.median(waits), max(waits), waits.count(math.inf)
    return f"median {median:.1f} ms, p99 {p99(waits):.0f} ms, slowest {slowest:.0f} ms, {lost} lost"
