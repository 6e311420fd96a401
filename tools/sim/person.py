"""Someone with a phone, who answers slowly, late or never, and means one request each time."""

import math

import trio

from tools.sim.chat import Chat
from tools.sim.choosing import Choosing
from tools.sim.commands import any_project
from tools.sim.stage import Stage
from tools.sim.trace import Call, Decision, Intent, Message, Order

# Pagr doubts a bare reply for two minutes after a prompt ends. Later, the person names it.
_BARE_REPLY_SECONDS = 100
_LAG_SECONDS = 20  # The rest of those two minutes, which an agent has to hear of the end.
# Once all have been used, Pagr gives out again a number that has rested this long.
_NUMBERS, _NUMBER_SECONDS = 99, 3600
_WORDS: dict[Decision, tuple[str, ...]] = {
    "allow": ("yes", "approve", "ok", "y"),
    "deny": ("no", "deny", "n"),
}
# The answers that also add a rule: each one's option, its button and its word.
_STANDING: dict[Decision, tuple[tuple[str, str, str], ...]] = {
    "allow": (("always", "Always", "always"), ("sess", "This session", "session")),
    "deny": (("never", "Never", "never"),),
}
# None of these answers anything, though each holds a verdict, a letter or a label.
_CHATTER = ("thanks, talk later", "Redis is down again", "a moment please", "who said yes")


class Person:
    def __init__(self, stage: Stage, chat: Chat) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._chat = chat
        self._attention = stage.chance.choice((0.4, 0.8, 1))
        self._read: set[tuple[Call, int]] = set()
        self._unclear: tuple[Call, Decision, str] | None = None  # Their last bare reply.
        chat.on_text = self._look

    async def order_runs(self) -> None:
        """Starts an agent, and then tells it more, stops it, or turns to another project."""
        chance, verb, project = self._chance, "start", any_project(self._stage)
        for _ in range(chance.randint(2, 5)):
            await trio.sleep(chance.choice((0, 0.01, 0.5, 4, 15)))
            self._order(verb, project)
            verb = chance.choice(("tell", "tell", "tell", "stop", "start"))
            if verb == "start" or chance.random() < 0.15:
                project = any_project(self._stage)

    def _order(self, verb: str, project: str) -> None:
        orders = self._stage.trace.orders
        task = "" if verb == "stop" else f"task-{len(orders)}"
        orders.append(Order(self._stage.time.now(), verb, project, task))
        self._chat.from_person(None, f"{verb} claude on {project}: {task}".removesuffix(": "))

    async def _look(self, ref: str, message: Message) -> None:
        if message.code and message.call and (message.call, message.part) not in self._read:
            self._read.add((message.call, message.part))
            await self._answer(message.call, message.part, message.code, ref)
        elif message.text.startswith("Which one? Reply with its number") and self._unclear:
            (call, decision, number), self._unclear = self._unclear, None
            is_theirs = ("to approve it" if decision == "allow" else "to deny it") in message.text
            if is_theirs and not self._is_stale(call):  # Or the number alone could be a label.
                self._send(call, decision, number)

    async def _answer(self, call: Call, part: int, code: str, ref: str) -> None:
        chance = self._chance
        if call.must_be_allowed:
            # If Pagr has asked about a run, only a quote gets past that question.
            self._send(call, "allow", f"yes {code}", ref if self._stage.trace.orders else None)
            return
        if chance.random() < 0.1:
            self._say_something_else(call, code, ref)
        if chance.random() > (0.9 if call.questions else self._attention):
            return
        left = max(min(call.due - self._stage.time.seconds(), 60), 0)
        think = chance.choice((1, 8, left + 0.5, left + 20)) * chance.random() ** 0.3
        is_quick = call.questions and chance.random() < 0.6  # Or few would get all their answers.
        await trio.sleep(chance.uniform(0, 5) if is_quick else think)
        if self._is_stale(call) and len(self._stage.trace.calls) > _NUMBERS:
            return
        if call.questions:
            await Choosing(self._stage, self._chat, call, part, code, ref).answer(
                self._is_fresh(call)
            )
        else:
            self._decide(call, code, ref)

    def _say_something_else(self, call: Call, code: str, ref: str) -> None:
        """Chatter, or a question's kind of answer to a request that is none."""
        letter = self._chance.choice(("a", "b", "Redis"))
        match "chatter" if call.questions else self._chance.choice(("chatter", "quote", "number")):
            case "chatter":
                self._chat.from_person(None, self._chance.choice(_CHATTER))
            case "quote":
                self._chat.from_person(call, letter, ref)
            case "number":
                self._chat.from_person(call, f"{code} {letter}")

    def _decide(self, call: Call, code: str, ref: str) -> None:
        chance = self._chance
        decision: Decision = "allow" if chance.random() < 0.7 else "deny"
        word, style = chance.choice(_WORDS[decision]), chance.random()
        offered = [one for one in _STANDING[decision] if one[1] in self._chat.buttons[ref]]
        if "older bridge" in chance.areas and chance.random() < 0.3:  # It offers none of them.
            offered = list(_STANDING[decision])
        if offered and chance.random() < 0.5:
            self._answer_for_good(call, decision, chance.choice(offered), code, ref)
        elif style < 0.5 and self._is_fresh(call):
            self._unclear = call, decision, code
            names_project = "several projects" in chance.areas and chance.random() < 0.6
            self._send(call, decision, f"{word} {call.project}" if names_project else word)
        elif style < 0.65:
            self._send(call, decision, word, ref)
        elif style < 0.8:
            call.intents.append(Intent(self._stage.time.now(), decision))
            refusal = "Send back" if call.plan else "Deny"
            self._chat.press(call, ref, "Approve" if decision == "allow" else refusal)
        else:
            self._send(call, decision, f"{word} {code}")
        if chance.random() < 0.25:
            decision = chance.choice((decision, "deny"))  # Impatience, or second thoughts.
            self._send(call, decision, f"{_WORDS[decision][0]} {code}")

    def _answer_for_good(
        self, call: Call, decision: Decision, choice: tuple[str, str, str], code: str, ref: str
    ) -> None:
        option, label, word = choice
        call.intents.append(Intent(self._stage.time.now(), decision, option=option))
        match self._chance.choice(("button", "reply", "number")):
            case "button" if label in self._chat.buttons[ref]:
                self._chat.press(call, ref, label)
            case "reply":
                self._chat.from_person(call, word, ref)
            case _:
                self._chat.from_person(call, f"{word} {code}")

    def _is_stale(self, call: Call) -> bool:
        return self._stage.time.seconds() - call.asked.seconds > _NUMBER_SECONDS

    def _is_fresh(self, call: Call) -> bool:
        if call.route != "hook":  # Its prompt can end at any time, with no sign to its agent.
            return self._stage.time.seconds() - call.asked.seconds < _BARE_REPLY_SECONDS
        return self._stage.time.seconds() - self._earliest_end(call) < _BARE_REPLY_SECONDS

    def _earliest_end(self, call: Call) -> float:
        seen = call.terminal_seen[1] if call.terminal_seen else None
        signs = (seen, call.ended, *(output.at for output in call.outputs))
        first = min((at.seconds for at in signs if at), default=math.inf)
        # A sleep can come between a prompt's end and the agent's first sign of it.
        upsets = self._stage.trace.upsets
        hidden = (since for since, until in upsets if 0 <= first - until < _LAG_SECONDS)
        return min(call.due, first, *hidden)

    def _send(self, call: Call, decision: Decision, text: str, reply_to: str | None = None) -> None:
        call.intents.append(Intent(self._stage.time.now(), decision))
        self._chat.from_person(call, text, reply_to)
