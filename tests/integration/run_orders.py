"""Ordering runs as a gateway would, and hearing all that the bridge says meanwhile."""

import json
import secrets
from contextlib import asynccontextmanager

from tests.integration.test_wire import envelope, paired


def new_session(project_id, instruction, provider="claude", **changes):
    return {
        "provider": provider,
        "projectId": project_id,
        "instruction": instruction,
        "sessionId": "ses_" + secrets.token_hex(16),
        "attachments": [],
        "readOnly": False,
    } | changes


def follow_up(session_id, instruction, mode="auto"):
    return {"sessionId": session_id, "instruction": instruction, "mode": mode, "attachments": []}


class Orders:
    def __init__(self, gateway, hello):
        self.gateway = gateway
        self.projects = {one["displayName"]: one["projectId"] for one in hello["projects"]}
        self.project = self.projects["checkout-api"]
        self.heard = []

    async def hear(self, kind, **wanted):
        """The first such event, heard already or still to come."""
        while True:
            for payload in self.all(kind):
                if wanted.items() <= payload.items():
                    return payload
            self.heard.append(json.loads(await self.gateway.link.get_message())["event"])

    def all(self, kind):
        return [event["payload"] for event in self.heard if event["type"] == kind]

    async def send(self, signed):
        self.heard = [event for event in self.heard if event["type"] != "command.ack"]
        await self.gateway.send({"kind": "command", "envelope": signed})
        return await self.hear("command.ack", commandId=signed["body"]["commandId"])

    async def give(self, kind, payload, **changes):
        return await self.send(envelope(f"agent.{kind}", payload, **changes))

    async def start(self, instruction, project=None, **changes):
        new = new_session(self.projects[project or "checkout-api"], instruction, **changes)
        ack = await self.give("start_session", new)
        assert ack["status"] == "completed", ack
        return ack["result"]["sessionId"]

    async def refusal(self, project_id=None, **changes):
        new = new_session(project_id or self.project, "say just talk", **changes)
        ack = await self.give("start_session", new)
        assert "/" not in ack.get("message", "")
        return ack["status"], ack.get("errorCode"), ack.get("message", "")

    async def reaches(self, session_id, status, turn=1):
        return await self.hear("session.updated", sessionId=session_id, status=status, turn=turn)

    async def restart(self):
        self.gateway.kill_bridge()
        self.gateway.start_bridge()
        self.heard = []
        return await self.gateway.accept()


@asynccontextmanager
async def ordering(pagr):
    async with paired(pagr) as gateway:
        yield Orders(gateway, await gateway.accept())
