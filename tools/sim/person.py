"""Someone with a phone, who answers slowly, late or never, and means one request each time."""

import re

import trio

from tools.sim.chat import Chat
from tools.sim.stage import Stage
from tools.sim.trace import Call, Decision, Intent, Message

# Pagr doubts a bare reply for two minutes after a prompt ends. Later, the person names it.
_BARE_REPLY_SECONDS = 100
_WORDS: dict[Decision, tuple[str, ...]] = {
    "allow": ("yes", "approve", "ok"),
    "deny": ("no", "deny"),
}
_CODE = re.compile(r"#(\d+) · Tier")


class Person:
    def __init__(self, stage: Stage, chat: Chat) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._chat = chat
        self._attention = stage.chance.choice((0.4, 0.8, 1))
        self._read: set[Call] = set()
        self._unclear: tuple[Call, Decision, str] | None = None  # Their last bare reply.
        chat.on_text = self._look

    async def _look(self, ref: str, message: Message) -> None:
        code = _CODE.search(message.text)
        if message.is_prompt and message.call and code and message.call not in self._read:
            self._read.add(message.call)
            await self._answer(message.call, code[1], ref)
        elif message.text.startswith("Which one? Reply with its number") and self._unclear:
            (call, decision, number), self._unclear = self._unclear, None
            if ("to approve it" in message.text) == (decision == "allow"):
                self._send(call, decision, number)

    async def _answer(self, call: Call, code: str, ref: str) -> None:
        chance = self._chance
        if call.must_be_allowed:
            self._send(call, "allow", f"yes {code}")
            return
        if chance.random() > self._attention:
            return
        left = max(min(call.due - self._stage.time.seconds(), 60), 0)
        think = chance.choice((1, 8, left + 0.5, left + 20)) * chance.random() ** 0.3
        await trio.sleep(think)
        decision: Decision = "allow" if chance.random() < 0.7 else "deny"
        word, style = chance.choice(_WORDS[decision]), chance.random()
        if style < 0.5 and self._is_fresh(call):
            self._unclear = call, decision, code
            self._send(call, decision, word)
        elif style < 0.65:
            self._send(call, decision, word, ref)
        elif style < 0.8:
            call.intents.append(Intent(self._stage.time.now(), decision))
            label = "Approve" if decision == "allow" else "Deny"
            self._chat.from_person("", button=self._chat.buttons[ref][label])
        else:
            self._send(call, decision, f"{word} {code}")
        if chance.random() < 0.25:
            decision = chance.choice((decision, "deny"))  # Impatience, or second thoughts.
            self._send(call, decision, f"{_WORDS[decision][0]} {code}")

    def _is_fresh(self, call: Call) -> bool:
        ends = (call.due, *(output.at.seconds for output in call.outputs))
        seen = (call.terminal_seen[1].seconds,) if call.terminal_seen else ()
        left = (call.ended.seconds,) if call.ended else ()
        return self._stage.time.seconds() - min(*ends, *seen, *left, call.due) < _BARE_REPLY_SECONDS

    def _send(self, call: Call, decision: Decision, text: str, reply_to: str | None = None) -> None:
        call.intents.append(Intent(self._stage.time.now(), decision))
        self._chat.from_person(text, reply_to)
