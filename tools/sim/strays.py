"""Commands that the shipped gateway would never send: doubled, late, misbound and forged."""

import json
import re
from typing import Any

import trio
from msgspec.structs import replace

from events.wire.commands import ApprovalAnswer, RespondToApproval
from tools.sim.gateway import Gateway
from tools.sim.network import Network
from tools.sim.stage import Stage
from tools.sim.trace import Call, Decision, Intent

_DECISIONS: tuple[Decision, ...] = ("allow", "deny")
_MISBINDINGS = {
    "preview_hash": "0" * 64,
    "session_id": "ses_" + "0" * 32,
    "provider_request_id": "another",
}


class Strays:
    """They are signed with the gateway's key, so only the bridge's own checks stand in the way."""

    def __init__(self, stage: Stage, network: Network, gateway: Gateway) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._network = network
        self._gateway = gateway
        network.taps.append(self._overhear)

    def _overhear(self, frame: str) -> None:
        if '"type":"approval.requested"' in frame and self._chance.strikes("stray command"):
            prompt = json.loads(frame)["event"]["payload"]
            call = self._stage.trace.calls[int(re.findall(r"call-(\d+)", prompt["preview"])[0])]
            self._stage.nursery.start_soon(self._send, call, prompt)

    async def _send(self, call: Call, prompt: dict[str, Any]) -> None:
        chance = self._chance
        left = min(call.due - self._stage.time.seconds(), 60)
        await trio.sleep(max(chance.choice((0, 3, left - 0.01, left, left + 0.3)), 0))
        answer = ApprovalAnswer(
            prompt["approvalId"],
            prompt["sessionId"],
            prompt["providerRequestId"],
            prompt["previewHash"],
            "allow",
            chance.choice(("text", "dashboard", "step_up")),
        )
        match chance.choice(("sound", "doubled", "misbound", "forged")):
            case "sound":
                self._deliver(self._meant(call, answer, "allow"))
            case "doubled":
                for decision in chance.choices(_DECISIONS, k=2):
                    self._deliver(self._meant(call, answer, decision))
            case "misbound":
                field = chance.choice(list(_MISBINDINGS))
                self._deliver(self._sign(replace(answer, **{field: _MISBINDINGS[field]})))
            case "forged":
                denial = self._sign(replace(answer, decision="deny"))
                self._deliver(denial.replace('"deny"', '"allow"'))
        chance.tempt()

    def _meant(self, call: Call, answer: ApprovalAnswer, decision: Decision) -> str:
        call.intents.append(Intent(self._stage.time.now(), decision, answer.via == "step_up"))
        return self._sign(replace(answer, decision=decision))

    def _sign(self, answer: ApprovalAnswer) -> str:
        notary, key = self._gateway.notary, self._stage.entropy.token()
        device_id = self._gateway.pairing.device_id
        return notary.frame(notary.command(RespondToApproval, answer, device_id, key))

    def _deliver(self, frame: str) -> None:
        if self._network.bridge_end:
            self._network.bridge_end.deliver(frame)
