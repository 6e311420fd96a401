"""Going on with a terminal session, and naming a project by its first letters."""

import pytest
from msgspec import UNSET

from events.moments import to_iso
from events.wire.frames import INQUIRIES
from events.wire.reports import Ack, SessionEvent
from pagr.gateway.bridges import continuations
from pagr.gateway.bridges.envelopes import Notary
from tests.unit.test_runs_by_text import API, Chat

TERMINAL = "ses_" + "7" * 32


class AwayChat(Chat):
    def __init__(self, forgeable=False):
        super().__init__(forgeable)
        self.set(away=True)

    def finish_turn(self):
        self.ms += 1000
        words, at = "Shall I open a PR?", to_iso(self.ms)
        self.news.happened(SessionEvent(TERMINAL, API.project_id, "claude", "completed", words, at))
        return self.heard()

    def due(self, understood=(INQUIRIES,)):
        return list(continuations.due(self.context, Notary(self.context), "laptop", understood))

    def carry_out(self, status="completed", **ack):
        ((_, body, acknowledged),) = self.due()
        acknowledged(Ack(body.command_id, status, **ack))
        return body.payload

    def go_on_as_copy(self):
        (order,) = self.store.continuations.of("laptop")
        now = to_iso(self.ms + 1)
        copy = {"sessionId": order.wanted.run_id, "projectId": API.project_id, "provider": "claude"}
        copy |= {"status": "working", "startedAt": now, "updatedAt": now, "turn": 1}
        copy |= {"projectName": "checkout-api", "copyOf": TERMINAL, "conversation": "abc-123"}
        return self.carry_out(result={"copy": copy})


@pytest.fixture
def chat():
    return AwayChat()


@pytest.mark.parametrize("words", ["open the PR", "yes", "no, add tests first"])
def test_a_reply_to_a_closing_message_goes_to_that_turn_and_approves_nothing(chat, words):
    assert '"tell checkout-api: …"' in chat.finish_turn()
    assert chat.say(words, reply_to="run") == ""
    wanted = chat.carry_out(result={"provider": "codex"})
    assert (wanted.session_id, wanted.ended_at) == (TERMINAL, to_iso(chat.ms))
    assert wanted.instruction == words
    assert "Codex on checkout-api has your message, in its terminal" in chat.heard()
    assert (chat.answer, chat.due()) == (None, [])


def test_tell_leaves_the_choice_of_session_to_the_machine(chat):
    chat.say("tell checkout-api: open the PR")
    wanted = chat.carry_out(result={"provider": "codex"})
    assert (wanted.project_id, wanted.session_id) == (API.project_id, UNSET)


def test_a_copy_is_called_one_and_says_how_to_resume_it(chat):
    chat.finish_turn()
    chat.say("open the PR", reply_to="run")
    chat.go_on_as_copy()
    assert "goes on as a copy" in chat.heard()
    assert "claude --resume abc-123" in chat.report(status="completed", result="Opened.")


def test_the_next_words_go_to_the_copy_until_the_terminal_ends_another_turn(chat):
    chat.finish_turn()
    chat.say("tell checkout-api: open the PR")
    copy_id = chat.go_on_as_copy().run_id
    chat.report(status="completed", result="Opened.")
    chat.say("tell checkout-api: merge it")
    assert chat.take_order().payload.session_id == copy_id
    chat.report(status="completed", turn=2, result="Merged.")

    chat.finish_turn()
    chat.say("tell checkout-api: tag it")
    assert (chat.store.runs.orders(), len(chat.due())) == ([], 1)


def test_the_machine_s_refusal_is_passed_on(chat):
    chat.finish_turn()
    chat.say("go", reply_to="run")
    chat.carry_out("failed", error_code="invalid_state", message="That session has moved on.")
    assert "That session has moved on" in chat.heard()
    assert chat.due() == []


@pytest.mark.parametrize(
    "ack", [{"status": "failed", "error_code": "replayed"}, {"result": {"copy": 5}}]
)
def test_an_outcome_that_is_not_known_is_not_claimed(chat, ack):
    chat.say("tell checkout-api: go")
    chat.carry_out(**ack)
    assert "did not confirm" in chat.heard()


def test_an_older_bridge_is_sent_nothing(chat):
    chat.say("tell checkout-api: go")
    assert chat.due(understood=()) == []
    assert "too old to carry on" in chat.heard()


def test_words_for_a_machine_that_never_answers_lapse(chat):
    chat.say("tell checkout-api: go")
    chat.ms += 3_600_000
    assert chat.due() == []
    assert "did not confirm" in chat.heard()


@pytest.mark.parametrize("reply_to", [None, "run"])
def test_sms_carries_on_only_if_it_may_start_agents(reply_to):
    chat = AwayChat(forgeable=True)
    chat.finish_turn()
    words = "go" if reply_to else "tell checkout-api: go"
    assert "sms-starts-agents" in chat.say(words, reply_to)
    assert chat.due() == []
    chat.set(sms_starts_agents=True)
    chat.say(words, reply_to)
    assert len(chat.due()) == 1


def test_a_unique_prefix_is_confirmed_with_one_yes_and_keeps_the_task(chat):
    assert "Is it checkout-api" in chat.say("start claude on check: fix the refund test")
    chat.say("yes")
    new = chat.take_order().payload
    assert (new.project_id, new.instruction) == (API.project_id, "fix the refund test")
    assert chat.answer is None


def test_no_to_a_guess_starts_and_denies_nothing(chat):
    chat.say("start claude on check: fix it")
    chat.say("no")
    assert (chat.answer, chat.store.runs.orders()) == (None, [])


def test_a_yes_that_may_be_for_a_newer_prompt_starts_and_approves_nothing(chat):
    chat.say("start claude on check: fix it")
    chat.ms += 1000
    chat.store.outbox.mark_sent("chat", chat.request, "prompt", chat.ms, chat.ms)
    chat.ms += 5000
    assert "nothing was started or approved" in chat.say("yes")
    assert (chat.answer, chat.store.runs.orders()) == (None, [])


def test_a_yes_that_is_sent_twice_starts_one_run_and_approves_nothing(chat):
    chat.store.outbox.mark_sent("chat", chat.request, "prompt", chat.ms - 9000, chat.ms - 9000)
    chat.say("start claude on check: fix it")
    chat.say("yes")
    assert "Which one?" in chat.say("yes")
    assert (chat.answer, len(chat.store.runs.orders())) == (None, 1)


def test_words_that_are_sent_twice_go_once(chat):
    chat.finish_turn()
    chat.say("open the PR", reply_to="run")
    chat.say("open the PR", reply_to="run")
    assert len(chat.due()) == 1
