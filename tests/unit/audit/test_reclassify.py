import pytest
from msgspec.structs import replace

from events.stored import Approval
from pagr.audit.reclassify import TodaysRules
from pagr.audit.story import Story


def opinion(request):
    return TodaysRules().judge(Story(Approval(request), []))


@pytest.mark.parametrize(("then", "change"), [("A", "stricter"), ("B", "same"), ("C", "looser")])
def test_the_recorded_tier_is_compared_with_todays(log, then, change):
    today = opinion(replace(log.ask("pnpm add zod"), tier=then))
    assert (today.tier, today.change) == ("B", change)


def test_the_recorded_facts_decide_and_not_the_disk(log):
    request = log.ask("cat notes.txt")
    linked = tuple(
        replace(fact, answer="/home/ada/.ssh/id_rsa")
        if fact.question == "resolve" and fact.path.endswith("notes.txt")
        else fact
        for fact in request.evidence.facts
    )
    assert opinion(request).tier == "A"
    assert opinion(replace(request, evidence=replace(request.evidence, facts=linked))).tier == "C"


def test_it_says_why_it_cannot_tell(log):
    plain = log.ask("cat notes.txt")
    for request, why in [
        (log.ask("API_TOKEN=not-a-real-token-1 ls"), "masked"),
        (replace(plain, evidence=replace(plain.evidence, facts=())), "fact that was not recorded"),
        (replace(plain, evidence=None), "pruned"),
    ]:
        today = opinion(request)
        assert (today.change, today.tier) == ("cannot_tell", None)
        assert why in today.why
