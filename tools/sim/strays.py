"""Commands that the gateway would never send: doubled, late, misbound, forged, unfit."""

import json
from typing import Any

import trio
from msgspec import UNSET
from msgspec.structs import replace

from events.inquiries import Selection
from events.wire.commands import ApprovalAnswer, RespondToApproval
from tools.sim.gateway import Gateway
from tools.sim.network import Network
from tools.sim.stage import Stage
from tools.sim.trace import Call, Decision, Intent, Pick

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
            calls, nonce = self._stage.trace.calls, self._stage.trace.nonce_of(prompt)
            call = next(one for one in calls if one.nonce == nonce)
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
        if call.questions:
            answer = replace(answer, option="answer", selections=self._any_selections(call))
        match chance.choice(("sound", "doubled", "misbound", "forged", "unoffered", "crossed")):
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
            case "unoffered":
                offered = {one["id"]: one["decision"] for one in prompt.get("options", ())}
                others = [one for one in ("always", "sess", "never") if offered.get(one) != "allow"]
                self._deliver(self._sign(replace(answer, option=chance.choice(others))))
            case "crossed" if call.questions:
                option = chance.choice((UNSET, answer.option))
                self._deliver(self._sign(replace(answer, option=option, selections=UNSET)))
            case "crossed":
                self._deliver(self._sign(replace(answer, selections=(Selection((0,)),))))
        chance.tempt()

    def _any_selections(self, call: Call) -> tuple[Selection, ...]:
        places = (self._chance.randrange(len(one.labels)) for one in call.questions)
        return tuple(Selection((place,)) for place in places)

    def _meant(self, call: Call, answer: ApprovalAnswer, decision: Decision) -> str:
        now = self._stage.time.now()
        if call.questions:
            answer = replace(answer, selections=(selections := self._any_selections(call)))
            for part, (one, question) in enumerate(zip(selections, call.questions, strict=True)):
                call.picks.append(Pick(now, part, frozenset({question.labels[one.chosen[0]]})))
        else:
            call.intents.append(Intent(now, decision, answer.via == "step_up"))
        return self._sign(replace(answer, decision=decision))

    def _sign(self, answer: ApprovalAnswer) -> str:
        notary, key = self._gateway.notary, self._stage.entropy.token()
        device_id = self._gateway.pairing.device_id
        return notary.frame(notary.command(RespondToApproval, answer, device_id, key))

    def _deliver(self, frame: str) -> None:
        if self._network.bridge_end:
            self._network.bridge_end.deliver(frame)
