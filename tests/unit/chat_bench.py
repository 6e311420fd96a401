"""A gateway with one linked chat, on trio's clock, with no bridge and no service."""

import itertools
import os
import sqlite3

import trio
from msgspec.structs import replace

from actors.ports import Entropy
from actors.wakeup import Wakeup
from events.moments import Moment, to_iso
from events.policy import Policy
from events.wire.reports import Resolution, Session
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.channels.base import Channel, ChannelError, Heard, Sent, Traits
from pagr.gateway.chat.worker import ChannelWorker
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Inbound
from pagr.gateway.store.database import Store
from pagr.gateway.store.devices import Device
from pagr.gateway.store.runs import StoredRun
from tests.samples import PROJECT, prompt

SITE = replace(PROJECT, project_id="proj_" + "c" * 32, display_name="site")


class Report:
    def __init__(self, payload, at):
        self.payload, self.at = payload, at


class Bench(Channel):
    def __init__(self, nursery, seconds_each=1, policy=None, max_size=4096, **traits):
        self.traits = Traits(len, max_size, seconds_each, has_buttons=True, **traits)
        self.store, entropy = Store(sqlite3.connect(":memory:")), Entropy(os.urandom)
        self.store.owner.establish(entropy, policy or Policy())
        self.context = Context(self.store, self, entropy, 4242)
        self.store.devices.save(Device("laptop", "laptop", "key", False))
        self.store.devices.replace_projects("laptop", [PROJECT, SITE])
        self.context.online["laptop"] = Wakeup()
        self.store.channels.offer_link("chat", "{}", "code", 0)
        self.store.channels.link("chat", "me")
        self.texts, self.buttons, self.is_down = [], {}, False
        self.edits, self.seconds_to_send = {}, 0
        self._inbound, self._arrived, self._numbers = [], Wakeup(), itertools.count(1)
        self._nursery, self._worker = nursery, trio.CancelScope()
        self.restart()

    def restart(self):
        async def run(scope):
            with scope:
                await ChannelWorker(self.context, "chat", self).run()

        self._worker.cancel()
        self._worker = trio.CancelScope()
        self._nursery.start_soon(run, self._worker)

    @property
    def ms(self):
        return 10_000_000 + round(trio.current_time() * 1000)

    def now(self):
        return Moment(self.ms, self.ms, "boot")

    async def send(self, person, message):
        await trio.sleep(self.seconds_to_send)
        if self.is_down:
            raise ChannelError("no connection")
        self.texts.append("".join(span.text for span in message.text))
        self.buttons = dict(message.buttons) or self.buttons
        return Sent(str(len(self.texts)), self.ms)

    async def edit(self, person, ref, text):
        self.edits[ref] = "".join(span.text for span in text)

    async def poll(self, cursor):
        start = int(cursor or 0)
        await self._arrived.until(lambda: len(self._inbound) > start)
        return Heard(self._inbound[start:], str(len(self._inbound)))

    def ask(self, tier="B", seconds=600, preview=None, **fields):
        """A request that expires as it would at a bridge."""
        number = next(self._numbers)
        asked = replace(
            prompt(number, preview or f"job-{number}", tier),
            requested_at=to_iso(self.ms),
            expires_at=to_iso(self.ms + seconds * 1000),
            **fields,
        )
        self.report(asked)
        self._nursery.start_soon(self._expire, asked, seconds)
        return asked

    async def shown(self, *args, **options):
        asked = self.ask(*args, **options)
        await trio.sleep(3)
        return asked

    def end(self, asked, outcome="allowed", by="text"):
        delivery = "confirmed" if by == "text" else None
        self.report(
            Resolution(asked.approval_id, outcome, decided_by=by, delivery=delivery, request=asked)
        )

    def run(self, project=PROJECT, status="working", mark="1"):
        session_id = f"ses_{project.project_id[-31:]}{mark}"
        session = Session(session_id, project.project_id, "claude", status, to_iso(0), to_iso(0))
        session = replace(session, project_name=project.display_name, turn=1)
        self.store.runs.save(StoredRun("laptop", "chat", session))
        return session_id

    def say(self, text, service_ms=None, **fields):
        at = service_ms or self.ms
        self._inbound.append(Inbound(str(len(self._inbound)), "me", text, at, **fields))
        self._arrived.notify()

    async def exchange(self, text, **fields):
        before = len(self.texts)
        self.say(text, **fields)
        await trio.sleep(5)
        return "\n".join(self.texts[before:])

    def answer(self, asked):
        return self.store.approvals.answer(asked.approval_id)

    def stopped(self):
        return [order.session_id for order in self.store.runs.orders() if order.verb == "stop"]

    def holding(self, words):
        return [text for text in self.texts if words in text]

    async def _expire(self, asked, seconds):
        await trio.sleep(seconds)
        if self.store.approvals.find(asked.approval_id).outcome is None:
            self.end(asked, "timed_out", "timeout")

    def report(self, payload):
        Reports(self.context, "laptop").take(Report(payload, to_iso(self.ms)))
