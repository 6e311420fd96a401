"""One real gateway, and 1,000 stand-in bridges that each have a request waiting for its reply."""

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

from actors.ports import Entropy, Link
from actors.transport.uplink.guard import authenticate
from actors.transport.uplink.handshake import sign_in
from actors.transport.uplink.pairing import Pairing
from events.moments import to_iso
from events.signing import Signer
from events.verdict import Hints, preview_hash
from events.wire import frames, reports
from events.wire.commands import RespondToApproval
from pagr.bridge.websocket import dial
from pagr.gateway.bridges.envelopes import KEY_ID
from pagr.gateway.channels.telegram.channel import TelegramConfig
from pagr.gateway.store.devices import Device
from pagr.gateway.store.opening import open_store
from pagr.services import control
from pagr.services.processes import wait_for
from pagr.state.home import Home
from pagr.system.clock import wall_ms
from tools.bench.measure import Bench, megabytes, p99, report
from tools.drivers.scratch import PAGR
from tools.fakes.fake_telegram import PERSON, FakeTelegram

_BRIDGES = 1000
_REPLIES_A_SECOND = 25
_ENTROPY = Entropy(os.urandom)


class _Bridge:
    """It signs in and checks signatures as a real one does, but keeps no log."""

    def __init__(self, number: int, pairing: Pairing) -> None:
        self.number = number
        self.pairing = pairing
        self.decisions: list[tuple[float, str]] = []

    async def run(self, task_status: trio.TaskStatus[None]) -> None:
        async with dial(self.pairing.gateway_url) as link:
            await sign_in(link, self.pairing, "bench", _ENTROPY)
            prompt = _prompt(f"job-{self.number}")
            await self._tell(link, reports.Hello("bench", 1, "linux", (), (), (), ()))
            await self._tell(link, prompt)
            task_status.started()
            while True:
                frame = frames.frame_for_bridge(await link.receive())
                if not isinstance(frame, frames.CommandFrame):
                    await link.send(frames.encode_frame(frames.Pong()))
                    continue
                body = authenticate(frame.envelope, self.pairing, wall_ms())
                await self._tell(link, reports.Ack(body.command_id, "completed"))
                if isinstance(body, RespondToApproval):
                    is_ours = body.payload.approval_id == prompt.approval_id
                    self.decisions.append((time.perf_counter(), body.payload.decision * is_ours))
                    ending = reports.Resolution(
                        prompt.approval_id, "allowed", "text", prompt, "confirmed"
                    )
                    await self._tell(link, ending)

    async def _tell(self, link: Link, payload: reports.Payload) -> None:
        event = reports.report(payload, _ENTROPY.token(), self.pairing.device_id, to_iso(wall_ms()))
        await link.send(frames.encode_frame(frames.EventFrame(event)))


def _prompt(preview: str) -> reports.Prompt:
    approval, session, project = map(_ENTROPY.new_id, ("apr", "ses", "proj"))
    return reports.Prompt(
        approval_id=approval,
        session_id=session,
        project_id=project,
        provider="claude",
        provider_request_id=_ENTROPY.token(),
        action_type="command_execution",
        preview=preview,
        preview_hash=preview_hash(preview),
        hints=Hints(),
        expires_at=to_iso(wall_ms() + 600_000),
        tier="B",
        reasons=(),
        project_name=preview,
        requested_at=to_iso(wall_ms()),
        dialog_open=False,
    )


def run(bench: Bench) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    home, keys = Home(bench.scratch.state), [Signer(os.urandom(32)) for _ in range(_BRIDGES)]
    devices = [Device(_ENTROPY.new_id("dev"), "bench", key.public_key, False) for key in keys]
    with FakeTelegram() as telegram:
        with closing(open_store(home)) as store, store.transaction():
            for device in devices:
                store.devices.save(device)
            config = msgspec.json.encode(TelegramConfig(telegram.url, telegram.token, 1000))
            store.channels.offer_link("telegram", config.decode(), "", 0)
            store.channels.link("telegram", str(PERSON))
            server_keys = {KEY_ID: Signer(store.owner.signing_seed()).public_key}
        command = [PAGR, "gateway", "serve", "--port", "0"]
        with subprocess.Popen(command, env=bench.scratch.env, stdout=subprocess.DEVNULL) as gateway:
            try:
                status = wait_for(lambda: control.call_if_running(home, "gateway", "status"), 30)
                url = status["url"].replace("http", "ws") + "/v1/bridge"
                bridges = [
                    _Bridge(number, Pairing(device.id, url, server_keys, key, True))
                    for number, (device, key) in enumerate(zip(devices, keys, strict=True))
                ]
                trio.run(_answer_all, bridges, telegram)
                report("the gateway's memory", f"{megabytes(gateway.pid, 'VmHWM'):.0f} MB")
            finally:
                gateway.terminate()


async def _answer_all(bridges: list[_Bridge], telegram: FakeTelegram) -> None:
    async with trio.open_nursery() as nursery:
        for bridge in bridges:
            await nursery.start(bridge.run)
        await trio.to_thread.run_sync(wait_for, lambda: len(telegram.sent) >= len(bridges), 300)
        prompts, replied = list(telegram.sent), {}
        Random(1).shuffle(prompts)
        for prompt in prompts:
            number, code = re.findall(r"job-(\d+)\n#(\d+)", prompt["text"])[0]
            replied[int(number)] = time.perf_counter()
            telegram.say(f"yes {code}")
            await trio.sleep(1 / _REPLIES_A_SECOND)
        await trio.sleep(5)
        nursery.cancel_scope.cancel()
    right = [bridge for bridge in bridges if [word for _, word in bridge.decisions] == ["allow"]]
    waits = [(bridge.decisions[0][0] - replied[bridge.number]) * 1000 for bridge in right]
    report("decisions that reached their own bridge once", f"{len(right):,} of {len(bridges):,}")
    figures = f"median {statistics.median(waits):.1f} ms, p99 {p99(waits):.0f} ms"
    report(f"reply to decision, {_REPLIES_A_SECOND} replies a second", figures)
