"""The real waiters and ledger rules, with no disk, beside a fake app-server with no socket."""

import itertools
import json
import math
from contextlib import asynccontextmanager

import trio
from msgspec.structs import replace

from actors.mailbox import Mailbox
from actors.transport.port import RequestHistory
from actors.transport.waiting.waiters import Waiters
from events.book import Book
from events.decide import decide
from events.inquiries import Inquiry
from events.lifecycle import outcome_of
from events.messages import Due, NotTaken, Respond, ToLedger, ToRegistry
from events.moments import Moment
from events.stored import ApprovalEvent, ProjectRegistered, tag_of
from pagr.agents.codex.rpc import Client
from pagr.agents.codex.server import Server
from pagr.agents.codex.waits import Waits
from pagr.agents.lines import Disconnected
from tests.samples import PROJECT, rated

ROOT = "/home/sam/api"
THREAD, TURN = "thread-1", "turn-1"
COMMAND = "item/commandExecution/requestApproval"
WAITING = {"type": "active", "activeFlags": ["waitingOnApproval"]}


async def settle():
    await trio.sleep(0.001)


class FakeAppServer:
    """Like the real one, it replays what is pending to whoever joins, and the first answer wins."""

    def __init__(self):
        self.up = True
        self.folder = ROOT
        self.status = {"type": "idle"}
        self.ephemeral = False
        self.items = []
        self.oversized = False
        self.deaf = False  # Answers are lost on their way.
        self.pending = {}
        self.answers = []  # All that the client sent, apart from its calls.
        self.calls = []
        self.subscribed = False
        self.turn = None  # The newest.
        self.started = []  # The turns that the client asked for.
        self.refused = set()  # Methods.
        self.preview = ""
        self.settings = {
            "model": "their-model",
            "reasoningEffort": "medium",
            "approvalPolicy": "on-request",
            "sandbox": {"type": "readOnly"},
            "collaborationMode": {"mode": "plan"},
        }
        self._ids = itertools.count()
        self._to_client = None

    @asynccontextmanager
    async def connect(self, hear):
        if not self.up:
            raise Disconnected
        self._to_client, self._inbox = trio.open_memory_channel(math.inf)
        self.subscribed = False
        async with trio.open_nursery() as nursery:
            client = Client(self)
            nursery.start_soon(client.listen, hear)
            yield client

    async def receive(self):
        try:
            return await self._inbox.receive()
        except trio.EndOfChannel:
            raise Disconnected from None

    async def send(self, data):
        message = json.loads(data)
        if "method" in message:
            self._called(message)
            return
        self.answers.append(message)
        if not self.deaf:
            self.resolve(message["id"])

    def hang_up(self):
        self._to_client.close()
        self._to_client = None

    def restart(self):
        self.hang_up()
        self.pending, self.status, self._ids = {}, {"type": "idle"}, itertools.count()

    def emit(self, message):
        if self._to_client:
            data = message if isinstance(message, bytes) else json.dumps(message).encode()
            self._to_client.send_nowait(data)

    def notify(self, method, **params):
        if self.subscribed or method == "thread/status/changed":
            self.emit({"method": method, "params": {"threadId": THREAD, **params}})

    def ask(self, method=COMMAND, **params):
        usual = {"threadId": THREAD, "turnId": TURN, "itemId": "item-1", "startedAtMs": 1}
        if method == COMMAND:
            usual |= {"command": "/bin/bash -lc 'make deploy'", "cwd": ROOT}
        request = {"id": next(self._ids), "method": method, "params": usual | params}
        self.pending[request["id"]] = request
        self.set_status(WAITING)
        if self.subscribed:
            self.emit(request)
        return request["id"]

    def set_status(self, status):
        self.status = status
        self.notify("thread/status/changed", status=status)

    def resolve(self, rpc_id):
        if self.pending.pop(rpc_id, None):
            self.notify("serverRequest/resolved", requestId=rpc_id)

    def complete(self, status, item_id="item-1", **fields):
        item = {"type": "commandExecution", "id": item_id, "status": status}
        self.notify("item/completed", item=item | fields)

    def end_turn(self, status="completed"):
        self.set_status({"type": "idle"})
        self.notify("turn/completed", turn={"id": TURN, "status": status})

    def take_turn(self, turn_id, *items):
        self.set_status({"type": "active"})
        self.turn = {"id": turn_id, "status": "completed", "items": items}
        self.set_status({"type": "idle"})

    def decisions(self):
        return [(answer["id"], answer["result"]["decision"]) for answer in self.answers]

    def _called(self, call):
        method = call["method"]
        self.calls.append(method)
        thread = {"cwd": self.folder, "status": self.status, "ephemeral": self.ephemeral}
        thread["preview"] = self.preview
        if method in self.refused:
            self.emit({"id": call["id"], "error": {"code": -32600, "message": "No."}})
            return
        if method == "turn/start":
            self.started.append(call["params"])
        items = self.turn["items"] if self.turn else ()
        result = {
            "thread/loaded/list": {"data": [THREAD]},
            "thread/turns/list": {"data": [self.turn] if self.turn else []},
            "thread/items/list": {"data": [{"item": item} for item in items[::-1]]},
            "config/read": {"config": {"model_reasoning_effort": "high"}},
        }.get(method) or self.settings | {"cwd": self.folder, "thread": thread}
        if "initialTurnsPage" in call.get("params", {}):
            if self.oversized:
                self.hang_up()
            result["initialTurnsPage"] = {"data": [{"items": self.items}]}
        if "id" in call:
            self.emit({"id": call["id"], "result": result})
        if method in ("thread/resume", "thread/unsubscribe"):
            self.subscribed = method == "thread/resume"
            for request in self.pending.values() if self.subscribed else ():
                self.emit(request)


class Bridge:
    def __init__(self, nursery, codex):
        self.book = Book()
        self.book.apply(ProjectRegistered(PROJECT))
        self.asks = []
        self.tags = []
        self.ended_sessions = []
        self.closings = []
        self.resumable = None
        self._nursery = nursery
        self._codex = codex
        self._ids = itertools.count()

    def now(self):
        elapsed = round(trio.current_time() * 1000)
        return Moment(elapsed, elapsed, "boot")

    async def start(self):
        await self._nursery.start(self._run)
        await settle()

    def crash(self):
        self._life.cancel()

    def post(self, message):
        for event in decide(self.book, message, self.now(), lambda _: f"apr_{next(self._ids)}"):
            self.book.apply(event)
            self.tags.append(tag_of(event).removeprefix("approval."))
            if isinstance(event, ApprovalEvent):
                self.waiters.update(self.book.find(event.approval_id))

    def text(self, decision, number=0, **answer):
        binding = self.book.find(f"apr_{number}").request.binding
        self.post(Respond(0, "command", binding, decision, "text", **answer))

    async def terminal_result(self, provider, session_id, folder, words, turn_id, resumable):
        self.closings.append(words)
        self.resumable = resumable

    def expire(self):
        for request in self.book.pending():
            self.post(Due(request.approval_id, request.deadline))

    def endings(self):
        return [outcome_of(approval) for approval in self._approvals()]

    def receipts(self):
        return [approval.ran and approval.ran.receipt for approval in self._approvals()]

    def _approvals(self):
        approvals = self.book.open | self.book.recent
        return [approvals[key] for key in sorted(approvals)]

    async def _run(self, task_status):
        registry, ledger = Mailbox(ToRegistry, math.inf), Mailbox(ToLedger, math.inf)
        self.waiters = Waiters(self.book, registry, ledger, self)
        self.waiters.expect_returns()
        async with trio.open_nursery() as nursery:
            self._life = nursery.cancel_scope
            waits = Waits(self.waiters, RequestHistory(self.book), b"key", nursery, self._end)
            self.server = Server(self._codex.connect, waits, self)
            nursery.start_soon(self.server.run)
            nursery.start_soon(self.waiters.abandon_absentees)
            nursery.start_soon(self._place, registry)
            task_status.started()
            while True:
                self.post(await ledger.receive())

    async def _end(self, session_id):
        self.ended_sessions.append(session_id)

    async def _place(self, registry):
        while True:
            ask = await registry.receive()
            self.asks.append(ask)
            if ask.project_dir == ROOT:
                inquiry = ask.action if isinstance(ask.action, Inquiry) else None
                self.post(replace(rated(), asker=ask.asker, inquiry=inquiry))
            else:
                self.waiters.not_taken(NotTaken(ask.asker.request_id, ask.project_dir))
