"""A gateway with more machines than it may open files: it raises the limit, or says so."""

import os
import subprocess
from contextlib import closing, contextmanager

import msgspec
import trio

from actors.ports import Entropy
from actors.transport.uplink.handshake import SignInRefused, sign_in
from actors.transport.uplink.pairing import Pairing
from events.signing import Signer
from pagr.bridge.websocket import _ClientLink
from pagr.gateway.bridges.envelopes import KEY_ID
from pagr.gateway.channels.telegram.channel import TelegramConfig
from pagr.gateway.store.devices import Device
from pagr.gateway.store.opening import open_store
from pagr.net.websocket import open_websocket
from pagr.services import control
from pagr.state.home import Home
from tools.drivers.scratch import PAGR, wait_until
from tools.fakes.fake_telegram import PERSON, FakeTelegram

FILES, MACHINES = 64, 70
KEY = Signer(bytes(32))


class Gateway:
    def __init__(self, home, keys):
        self.home, self.refusals, self.links = home, [], {}
        self._url = wait_until(self.status, "the gateway", 60)["url"].replace("http", "ws")
        self._keys = keys

    def status(self):
        return control.call_if_running(self.home, "gateway", "status")

    async def has_online(self, count):
        def is_so():
            return self.status()["bridges"] == count

        await trio.to_thread.run_sync(wait_until, is_so, f"{count} bridges")

    async def connect(self, number, task_status):
        pairing = Pairing(f"dev_{number:032x}", f"{self._url}/v1/bridge", self._keys, KEY, True)
        async with open_websocket(pairing.gateway_url, None, 60, 1 << 20) as connection:
            try:
                await sign_in(_ClientLink(connection), pairing, "1", Entropy(os.urandom))
            except SignInRefused as refusal:
                self.refusals.append(refusal.error)
                task_status.started()
                return
            self.links[number] = connection
            task_status.started()
            await trio.sleep_forever()


@contextmanager
def serving(scratch, telegram, limit):
    home = Home(scratch.state)
    with closing(open_store(home)) as store, store.transaction():
        for number in range(MACHINES):
            store.devices.save(Device(f"dev_{number:032x}", "desk", KEY.public_key, False))
        config = msgspec.json.encode(TelegramConfig(telegram.url, telegram.token, 50))
        store.channels.offer_link("telegram", config.decode(), "", 0)
        store.channels.link("telegram", str(PERSON))
        keys = {KEY_ID: Signer(store.owner.signing_seed()).public_key}
    command = ["sh", "-c", f'ulimit {limit} && exec "$0" gateway serve --port 0', PAGR]
    with subprocess.Popen(command, env=scratch.env, stdout=subprocess.DEVNULL) as process:
        try:
            yield Gateway(home, keys)
        finally:
            process.terminate()


async def test_a_low_soft_limit_serves_them_all(scratch, nursery):
    with FakeTelegram() as telegram, serving(scratch, telegram, f"-Sn {FILES}") as gateway:
        for number in range(MACHINES):
            await nursery.start(gateway.connect, number)
        await gateway.has_online(MACHINES)


async def test_a_low_hard_limit_is_told_once_and_leaves_the_rest_working(scratch, nursery, capfd):
    room = FILES // 2
    with FakeTelegram() as telegram, serving(scratch, telegram, f"-n {FILES}") as gateway:
        for number in range(MACHINES):
            await nursery.start(gateway.connect, number)
        assert gateway.refusals == ["rate_limited"] * (MACHINES - room)
        await gateway.has_online(room)
        await trio.to_thread.run_sync(telegram.wait_for, f"enough for {room} machines")

        await gateway.links[0].aclose()
        await gateway.has_online(room - 1)
        gateway.refusals.clear()
        for number in (MACHINES - 1, 1):  # One takes the free place, and one replaces its own link.
            await nursery.start(gateway.connect, number)
        assert gateway.refusals == []
    assert capfd.readouterr().err.count("ulimit -n") == 1
