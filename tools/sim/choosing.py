"""How the person answers an agent's question: in every way that Pagr takes, and some it doesn't."""

from string import ascii_lowercase

import trio

from tools.sim.chat import Chat
from tools.sim.stage import Stage
from tools.sim.trace import FOLDERS, Call, Pick

# Some begin as a verdict or a letter does.
_OWN_WORDS = ("use what is there", "no strong view", "yes if it is cheap", "a small one")
_VERDICTS = ("yes", "no", "ok", "approve", "always")
_WHICH_ONE_SECONDS = 400  # Until then, a bare number may rightly finish an earlier "yes".


class Choosing:
    """One question, as one message shows it."""

    def __init__(self, stage: Stage, chat: Chat, call: Call, part: int, code: str, ref: str):
        self._stage = stage
        self._chance = stage.chance
        self._chat = chat
        self._call = call
        self._part = part
        self._question = call.questions[part]
        self._code = code
        self._ref = ref

    async def answer(self, may_be_bare: bool) -> None:
        chance = self._chance
        if may_be_bare and chance.random() < 0.3:
            self._blurt()
        else:
            self._choose(chance.choice(("bare",) * 3 * may_be_bare + ("number", "quote", "button")))
        if chance.random() < 0.6:  # It may not have counted. These two name the very question.
            await trio.sleep(chance.choice((0, 0.5, 4)))
            self._choose(chance.choice(("quote", "button")))

    def _choose(self, way: str) -> None:
        chance, labels = self._chance, self._question.labels
        count = chance.randint(1, 2) if self._question.takes_several and way != "button" else 1
        places = chance.sample(range(len(labels)), count)
        chosen = [labels[at] for at in places]
        if way == "button":
            self._pick(*chosen)
            self._chat.press(self._call, self._ref, f"{ascii_lowercase[places[0]]}) {chosen[0]}")
            return
        text = chance.choice((" ".join(ascii_lowercase[at] for at in places), ", ".join(chosen)))
        if way != "bare" and chance.random() < 0.35:
            text = chance.choice(_OWN_WORDS)
            chosen = [text]
        self._pick(*chosen)
        text = chance.choice((text, text.lower()))
        if way == "number":
            text = f"{chance.choice(('', '#'))}{self._code} {text}"
        for _ in range(1 + (chance.random() < 0.15)):  # A double tap.
            self._chat.from_person(self._call, text, self._ref if way == "quote" else None)

    def _blurt(self) -> None:
        """A verdict, or a choice by its number. It chooses only where it is also a label."""
        chance, now = self._chance, self._stage.time.seconds()
        verdicts = (one for one in self._stage.trace.replies if _names_no_request(one.text))
        text = chance.choice(_VERDICTS)
        if all(now - one.at.seconds > _WHICH_ONE_SECONDS for one in verdicts):
            text = chance.choice((text, str(chance.randint(1, len(self._question.labels)))))
        for label in self._question.labels:
            if label.lower() == text:
                self._pick(label)
        if text.isalpha() and chance.random() < 0.25:
            text = f"{text} {self._code}"
        self._chat.from_person(self._call, text)

    def _pick(self, *answer: str) -> None:
        self._call.picks.append(Pick(self._stage.time.now(), self._part, frozenset(answer)))


def _names_no_request(text: str) -> bool:
    """Such as "yes" or "no billing", which may leave Pagr waiting for a number."""
    return text.isalpha() or text.rpartition(" ")[2] in FOLDERS
