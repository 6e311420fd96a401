"""Forged logs, each with a valid chain."""

import pytest
from msgspec.structs import replace

from events import stored
from events.messages import ProjectsSeen, SetPolicy
from events.policy import Policy
from tests.unit.audit.reading import replayed

B, C = "pnpm add zod", "git push --force origin main"


def allow(request, by="text", **echo):
    binding = None if by == "smart" else replace(request.binding, **echo)
    return stored.Decided(request.approval_id, "allow", by, binding)


def faults(log):
    audit, _ = replayed(log.folder)
    assert audit.damage is None
    return [violation.fault for violation in audit.violations]


@pytest.mark.parametrize("rolled", [False, True])
@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (allow, "it had been decided"),
        (lambda asked: stored.Expired(asked.approval_id), "it had expired"),
        (lambda asked: stored.Abandoned(asked.approval_id, "shutdown"), "a fault had ended it"),
        (
            lambda asked: stored.AnsweredInTerminal(asked.approval_id, "deny", "Stop"),
            "the terminal had answered",
        ),
    ],
)
def test_a_decision_after_an_ending(log, ending, words, rolled):
    request = log.ask(B)
    log.write(ending(request))
    log.book.apply(ending(request))
    if rolled:
        log.roll()
    log.write(allow(request))
    assert faults(log) == [f"it was decided after {words}"]


@pytest.mark.parametrize(
    ("seconds", "expected"), [(599.999, []), (600, ["it was decided after its deadline"])]
)
def test_the_deadline(log, seconds, expected):
    request = log.ask(B)
    log.wait(seconds)
    log.write(allow(request))
    assert faults(log) == expected


@pytest.mark.parametrize(
    ("command", "smart", "expected"),
    [
        (B, True, "smart approvals decided a Tier B request"),
        ("git status", False, "smart approvals decided it while they were off"),
    ],
)
def test_smart_approvals(log, command, smart, expected):
    log.tell(SetPolicy(0, Policy(smart_approvals_tier_a=smart)))
    log.write(allow(log.ask(command), "smart"))
    assert faults(log) == [expected]


@pytest.mark.parametrize(("by", "count"), [("text", 1), ("dashboard", 1), ("step_up", 0)])
def test_tier_c_is_judged_by_the_policy_when_it_was_decided(log, by, count):
    log.write(allow(log.ask(C), by))
    request = log.ask(C)
    log.tell(SetPolicy(0, Policy(high_risk_by_text=False)))
    log.write(allow(request, by))
    log.tell(SetPolicy(0, Policy()))
    assert ["without re-authentication" in fault for fault in faults(log)] == [True] * count


@pytest.mark.parametrize(
    ("field", "name"),
    [
        ("approval_id", "approval"),
        ("session_id", "session"),
        ("provider_request_id", "request"),
        ("preview_hash", "preview hash"),
    ],
)
def test_each_binding(log, field, name):
    log.write(allow(log.ask(B), **{field: "other"}))
    assert faults(log) == [f"its decision echoed the wrong {name}"]


def test_an_allow_in_a_removed_project(log):
    request = log.ask(B)
    log.write(stored.ProjectRemoved(request.project_id), allow(request))
    assert faults(log) == ["it was allowed in a project that was not registered"]


def test_deliveries(log):
    early, twice, raced = (log.ask(B) for _ in range(3))
    log.write(stored.Delivered(early.approval_id))
    log.write(allow(twice), *[stored.Delivered(twice.approval_id)] * 2)
    log.write(allow(raced), stored.Superseded(raced.approval_id, "deny", "Stop"))
    log.write(stored.Delivered(raced.approval_id), stored.Delivered("apr_unknown"))
    assert faults(log) == [
        "the agent got an answer before one was recorded",
        "its answer was delivered twice",
        "the agent got Pagr's answer after the terminal had answered",
        "approval.delivered came for one that was never requested",
    ]


def test_requests(log):
    request = log.ask(C)
    log.write(
        request,
        replace(request, approval_id="apr_1", preview="ls"),
        replace(request, approval_id="apr_2", tier="A"),
        replace(request, approval_id="apr_3", deadline=request.deadline.after(1)),
    )
    assert faults(log) == [
        "it was requested twice",
        "its preview does not match the preview's hash",
        "it is Tier A although a stricter rule fired",
        "its deadline is later than approval-timeout allows",
    ]


def test_an_id_is_remembered_after_the_snapshots_forget_it(log):
    request = log.ask(B)
    log.answer(request, "deny")
    log.deliver(request)
    log.roll(replace(log.book.snapshot(0), approvals=()))
    log.write(allow(request), request)
    assert faults(log) == [
        "approval.decided came for one that had long ended",
        "it was requested twice",
    ]


def test_a_snapshot_must_say_what_the_events_say(log):
    denied, dropped = log.ask(B), log.ask(B)
    log.answer(denied, "deny")
    invented = replace(dropped, approval_id="apr_1")
    approvals = stored.Approval(denied), stored.Approval(invented)
    log.roll(stored.Snapshot(1, Policy(smart_approvals_tier_a=True), (), approvals, ()))
    assert faults(log) == [
        "the snapshot changes the policy",
        "the snapshot changes the projects",
        "the snapshot changes it",
        "the snapshot invents it",
        "the snapshot drops it while it is open",
    ]


def test_what_the_ledger_writes_when_a_project_goes_is_legal(log):
    request = log.ask(B)
    log.tell(ProjectsSeen(()))
    log.answer(request, "allow")
    log.ask(B)
    log.roll()
    assert faults(log) == []


def test_every_violation_is_listed_and_belongs_to_its_story(log):
    for _ in range(150):
        log.write(allow(log.ask(B), preview_hash="other"))
    audit, stories = replayed(log.folder)
    assert len(audit.violations) == 150
    assert [story.violations for story in stories] == [[found] for found in audit.violations]


def test_a_decision_that_was_not_offered(log):
    log.write(replace(allow(log.ask(B)), option="later"))
    assert faults(log) == ["its decision was not one of its options"]
