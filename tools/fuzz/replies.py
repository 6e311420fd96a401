"""Any message can be read, doubt never approves, and an instruction is the person's own words."""

import json
import re
from collections.abc import Iterator

from events.inquiries import Choice, Question
from pagr.gateway.conversation.choices import read_choices
from pagr.gateway.conversation.replies import read_reply
from pagr.gateway.conversation.run_grammar import is_bare_stop, read_agent, read_command
from tools.fuzz.project import TESTS

WORDS = (
    *"yes ok sure approve allow no not don't never deny stop always session please".split(),  # noqa: SIM905
    *("go ahead", "do it", "ask again", "from now on", "thanks", "number ", " and ", "option "),
    *("start ", "tell ", "codex", " on ", "checkout"),
    *"👍👎’—ſİ\u200b٢",
)
_PROJECTS = ("checkout", "checkout v2", "codex", "straße")
_LABELS = ("Yes", "C", "Keep it, for now (Recommended)", "2")
_QUESTIONS = [
    Question("?", tuple(map(Choice, _LABELS)), takes_several=many) for many in (False, True)
]
_MARKS = re.compile("['’‘\u200b\u200e\u200f\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]")
_NO_MORE_ASKING = re.compile(r"(do\W+not|dont)\W+ask|stop\W+asking")
_DOUBT = re.compile(r"\b(no|not|never|dont|deny|stop|reject|cancel|wait|but|if)\b|[?👎❌]")


def seeds() -> Iterator[str]:
    cases = map(json.loads, (TESTS / "unit/replies.jsonl").read_bytes().splitlines())
    yield from (case["text"] for case in cases)
    yield from ("start codex on checkout v2: fix it", "tell 'straße' to go on", "stop checkout")
    yield from ("a, c and option (d)", "keep it, for now", "a) yes")


def check(text: str) -> None:
    reply = read_reply(text)
    if reply.intent == "allow":
        assert not _DOUBT.search(_NO_MORE_ASKING.sub("", _MARKS.sub("", text.casefold())))
        assert reply.reason is None
        assert read_reply(f"no, {text}").intent != "allow"
    if reply.code is not None:
        assert [reply.code] == [int(digits) for digits in re.findall("[0-9]+", text)[:1]]
    if order := read_command(text, _PROJECTS):
        assert text.rstrip().endswith(order.instruction)
    read_agent(text)
    is_bare_stop(text)
    for question in _QUESTIONS:
        if isinstance(places := read_choices(text, question), tuple):
            assert places and set(places) <= set(range(len(_LABELS)))
            assert question.takes_several or len(places) == 1
