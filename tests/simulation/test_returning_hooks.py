"""Seeds seldom reach this: a request that expires between a restart and its hook's return."""

from unittest.mock import Mock

import pytest

from actors.transport.waiting.waiters import Waiters
from events.inquiries import Choice, Plan, Question, Questions
from events.messages import Ask, Asker, Due, ProjectsSeen
from tools.golden_log import API, LogWriter

INQUIRIES = Questions((Question("Which?", (Choice("Redis"),)),)), Plan("Do it.", "it asks")


@pytest.mark.parametrize("inquiry", INQUIRIES, ids=["question", "plan"])
async def test_one_that_expired_meanwhile_is_left_to_its_dialog(inquiry, tmp_path):
    log = LogWriter(tmp_path / "log")
    log.tell(ProjectsSeen((API,)))
    request = log.inquire(inquiry)
    waiters = Waiters(log.book, Mock(), Mock(), Mock())
    waiters.expect_returns()
    log.wait(600)
    log.tell(Due(request.approval_id, log.now))

    known_by = request.session_id, request.provider_request_id, request.input_hash
    ask = Ask(Asker("claude", *known_by, "open"), inquiry, "", "")
    waiter = await waiters.ask(ask, returning=True)

    assert (waiter.over, waiter.answer) == (True, None)
