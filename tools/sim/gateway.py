"""The shipped gateway, without its web server, as a process that is killed and started again."""

import trio

from actors.transport.uplink.pairing import Pairing
from events.policy import Policy
from events.signing import Signer
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context
from pagr.gateway.settings import Settings
from pagr.gateway.store.devices import Device
from tools.sim.chat import PERSON, Chat, ChatChannel
from tools.sim.clocks import MachineClock
from tools.sim.database import Database
from tools.sim.network import End, Network
from tools.sim.stage import Life, Stage
from tools.sim.trace import Setting

_DOWN_SECONDS = (0.1, 1, 5, 40)


class Gateway:
    def __init__(
        self,
        stage: Stage,
        clock: MachineClock,
        network: Network,
        chat: Chat,
        database: Database,
        embedded: bool,
    ) -> None:
        self._stage = stage
        self._clock = clock
        self._network = network
        self._chat = chat
        self._life = Life(0)
        self._database = database
        self._store = database.open()
        self._store.owner.establish(stage.entropy, Policy())
        self._store.channels.offer_link("chat", "{}", "unused", 0)
        self._store.channels.link("chat", PERSON)
        self._open()
        self.notary = self._bridges.notary
        key, device_id = Signer(stage.entropy.random_bytes(32)), stage.entropy.new_id("dev")
        self._store.devices.save(Device(device_id, "laptop", key.public_key, embedded))
        self.pairing = Pairing(device_id, "ws://gateway", self.notary.server_keys, key, True)

    async def run(self) -> None:
        while True:
            self._life = Life(self._life.number + 1)
            self._open()
            with self._life.scope:
                await self._live(self._life)
            await trio.sleep(self._stage.chance.choice(_DOWN_SECONDS))

    def kill(self) -> None:
        if self._life.alive:
            self._life.end()
            self._store = self._database.open()

    def save_settings(self, policy: Policy) -> Setting:
        delay = self._stage.chance.choice((0, 0, 10))
        away, sends = (self._stage.chance.random() < share for share in (0.4, 0.7))
        self._store.owner.save_settings(Settings(policy, delay, away, send_questions=sends))
        setting = Setting(
            self._stage.time.now(),
            policy.smart_approvals_tier_a,
            policy.approval_timeout_seconds,
            policy.high_risk_by_text,
            sends_words=away or sends,
        )
        self._stage.trace.settings.append(setting)
        return setting

    async def push_settings(self, setting: Setting) -> None:
        """As `pagr settings set` does. It tells the person when a bridge has confirmed."""
        life, context = self._life, self._context
        context.outbox_changed.notify()
        with trio.move_on_after(10):
            problems = await self._bridges.push_settings()
            if life.alive and context.online and not problems:
                setting.confirmed = self._stage.time.now()

    def remove_project(self, name: str) -> bool:
        """As the Projects page does, if it is being served and lists that project."""
        listed = self._store.devices.namesakes(name) if self._life.alive else []
        for device_id, project in listed:
            Reports(self._context, device_id).remove_project(project.project_id)
            self._stage.trace.removal_asked.setdefault(name, self._stage.time.now())
        return bool(listed)

    def revoke(self) -> None:
        """As the Machines page does, if it is being served."""
        if self._life.alive and not self._stage.trace.revoked:
            self._bridges.revoke(self.pairing.device_id)
            self._stage.trace.revoked = self._stage.time.now()

    def _open(self) -> None:
        self._context = Context(self._store, self._clock, self._stage.entropy)
        self._bridges = Bridges(self._context)

    async def _live(self, life: Life) -> None:
        async with trio.open_nursery() as nursery:
            ChannelWorkers(self._context, nursery, lambda _: ChatChannel(self._chat, life)).reload()
            self._network.listener = life, lambda link: nursery.start_soon(self._serve, link)
            await trio.sleep_forever()

    async def _serve(self, link: End) -> None:
        try:
            await self._bridges.serve(link)
        finally:
            link.hang_up()
