import pytest
from msgspec.structs import replace

from pagr.gateway.conversation.binding import LINGER_MS, Bound, Doubt, NoMatch, bind, read_choice
from pagr.gateway.conversation.model import Inbound, Request, Shown
from pagr.gateway.conversation.replies import read_reply
from tests.samples import prompt

NOW = 1_000_000


def shown(code, sent=NOW - 5000, ended=None, replied=None, skew=0):
    outcome = "timed_out" if ended else None
    request = Request("dev", prompt(code), code, 0, ended or NOW + 60_000, outcome)
    if sent is None:
        return Shown(request, None, None, None, None)
    return Shown(request, f"ref{code}", sent, sent + skew, replied)


def bound(text, *items, at=NOW, reply_to=None, question=None):
    inbound = Inbound("id", "person", text, at, reply_to)
    result = bind(read_reply(text), inbound, items, question, NOW)
    return (result.request.code, result.decision) if isinstance(result, Bound) else result


def test_the_only_candidate_is_meant():
    assert bound("yes", shown(1)) == (1, "allow")


def test_a_number_answers_the_question_with_the_decision_that_raised_it():
    question = bound("no", shown(1), shown(2)).question
    assert bound("2", shown(1), shown(2), question=question) == (2, "deny")
    assert isinstance(bound("3", shown(1), shown(2), shown(3), question=question), NoMatch)
    assert isinstance(bound("2", shown(2), question=question, at=NOW + 600_000), Doubt)


def test_a_number_alone_decides_nothing():
    assert isinstance(bound("1", shown(1)), Doubt)


@pytest.mark.parametrize("text", ["yes", "yes 1"])
def test_a_reply_older_than_the_prompt_decides_nothing(text):
    assert isinstance(bound(text, shown(1), at=NOW - 6000), NoMatch)


@pytest.mark.parametrize(("position", "result"), [(6, NoMatch), (8, Bound)])
def test_within_one_second_the_message_numbers_say_which_came_first(position, result):
    inbound = Inbound("id", "person", "yes", NOW, position=position, is_numbered_like_refs=True)
    same_second = shown(1, sent=NOW)._replace(ref="7")
    assert isinstance(bind(read_reply("yes"), inbound, [same_second], None, NOW), result)


def test_a_prompt_sent_after_the_reply_is_no_rival():
    assert bound("yes", shown(1), shown(2, sent=NOW - 1000), at=NOW - 2000) == (1, "allow")


@pytest.mark.parametrize("skew", [0, 900_000, -900_000])
def test_an_unanswered_prompt_lingers_whatever_the_clocks_say(skew):
    fresh = shown(2, skew=skew)
    just_ended = shown(1, sent=0, ended=NOW - LINGER_MS + 1000, skew=skew)
    long_ended = shown(1, sent=0, ended=NOW - LINGER_MS - 1000, skew=skew)
    assert isinstance(bound("yes", just_ended, fresh, at=NOW + skew), Doubt)
    assert bound("yes", long_ended, fresh, at=NOW + skew) == (2, "allow")


def test_an_answered_prompt_is_a_rival_only_for_a_reply_sent_before_it_ended():
    answered = shown(1, sent=0, ended=NOW - 1000, replied=0)
    assert bound("yes", answered, shown(2)) == (2, "allow")
    assert isinstance(bound("yes", answered, shown(2), at=NOW - 3000), Doubt)


def test_a_prompt_that_may_have_arrived_raises_doubt_but_cannot_be_approved():
    assert isinstance(bound("yes", shown(1), shown(2, sent=None)), Doubt)
    assert isinstance(bound("yes 2", shown(1), shown(2, sent=None)), NoMatch)


def test_a_quote_and_a_code_must_agree():
    assert bound("yes", shown(1), shown(2), reply_to="ref1") == (1, "allow")
    assert isinstance(bound("yes 2", shown(1), shown(2), reply_to="ref1"), NoMatch)
    assert isinstance(bound("yes", shown(1), reply_to="some other message"), Doubt)


def test_after_both_a_yes_and_a_no_a_number_needs_its_word():
    both = shown(1), shown(2)
    question = bound("yes", *both, question=bound("no", *both).question).question
    assert isinstance(bound("1", *both, question=question), Doubt)
    assert bound("no 1", *both, question=question) == (1, "deny")


def test_a_bare_reply_that_its_own_repeat_overtook_does_not_land_on_another_request():
    answered = shown(1, sent=0, ended=NOW, replied=1)
    assert isinstance(bound("yes", answered, shown(2)), Doubt)


def test_a_reply_may_mean_the_unconfirmed_first_copy_of_a_later_prompt():
    resent = shown(2)._replace(copies=2)
    assert isinstance(bound("yes", shown(1, NOW - 9000), resent, at=NOW - 6000), Doubt)
    assert isinstance(bound("yes", resent, at=NOW - 6000), Doubt)
    assert bound("yes", resent) == (2, "allow")


@pytest.mark.parametrize(
    ("text", "code"),
    [("the second one", 8), ("First.", 7), ("Site", 8), ("third", None), ("both", None)],
)
def test_which_one_can_be_answered_by_place_or_project(text, code):
    site = shown(8)
    renamed = replace(site.request.prompt, project_name="site")
    items = [shown(7), site._replace(request=site.request._replace(prompt=renamed))]
    choice = read_choice(text, bound("yes", *items).question, items)
    assert (choice and choice.code) == code
    assert read_choice(text, None, items) is None


def test_a_project_with_two_requests_names_neither():
    items = [shown(7), shown(8)]
    name = items[0].request.prompt.project_name
    assert read_choice(name, bound("yes", *items).question, items) is None
