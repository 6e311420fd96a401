"""`pagr rules suggest` and `pagr rules try`. The commands in these logs are never run."""

import json
import shlex

import pytest

from events.messages import ProjectsSeen, RulesSeen
from events.projects import Project
from events.standing import new_rule
from tools.golden_log import LogWriter

MASKED = "make deploy API_TOKEN=not-a-real-token-1"


@pytest.fixture
def project(scratch):
    [record] = scratch.json_lines("project", "add", str(scratch.repository("shop")))
    return Project(record["projectId"], "shop")


@pytest.fixture
def log(scratch, project):
    writer = LogWriter(scratch.state / "log")
    writer.tell(ProjectsSeen((project,)))
    return writer


@pytest.fixture
def answer(log, project):
    def answer(decision, *commands):
        for command in commands:
            request = log.ask(command, project, with_rules=True)
            if decision:
                log.answer(request, decision)
            log.deliver(request)

    return answer


def suggested(scratch):
    [found] = scratch.json_lines("rules", "suggest")
    return {one["pattern"]: one["saved"] for one in found}


def tried(scratch, text, *options):
    (scratch.home / "other.toml").write_text(text)
    return scratch.pagr("rules", "try", "other.toml", *options).stdout


def test_what_was_allowed_often_and_never_denied_is_suggested(scratch, answer):
    assert suggested(scratch) == {}
    answer("allow", "npm run seed", "npm run seed -- --small", "npm run seed | tail", "make once")
    answer("allow", *["make deploy", "cargo run", "git push --force origin main", "rm a"] * 3)
    answer("allow", "git add -A", "npm run seed && cargo run")
    answer("deny", "cd src && time cargo run --release", MASKED)
    answer(None, "npm run seed")
    assert suggested(scratch) == {"npm run seed": 4, "@local-work": 1}

    [[first, _]] = scratch.json_lines("rules", "suggest")
    assert first["command"] in scratch.pagr("rules", "suggest").stdout
    scratch.pagr(*shlex.split(first["command"])[1:])
    assert suggested(scratch) == {"@local-work": 1}
    answer("deny", "git fetch")
    assert suggested(scratch) == {}


def test_what_a_rule_allowed_is_not_the_persons_answer(scratch, log, answer):
    log.tell(RulesSeen((new_rule("allow", "make dev", None),)))
    answer(None, *["make dev"] * 3)
    assert suggested(scratch) == {}


def test_a_trial_lists_first_the_denied_requests_that_it_would_have_allowed(scratch, answer):
    answer("allow", "make dev", "npm run seed", "cargo run")
    answer("deny", "make dev -- \x1b[2J", "make dev", "git push --force origin main", MASKED)
    text = '[project.shop]\nallow = ["make dev", "git push"]\ndeny = ["npm"]\nask = ["cargo"]'
    found = json.loads(tried(scratch, text, "--json"))
    assert found["deniedButAllowed"][-1]["preview"] == "make dev"
    assert [one["preview"] for one in found["allowedButDenied"]] == ["npm run seed"]
    counts = [found[key] for key in ("requests", "denied", "asked", "cannotTell")]
    assert counts == [7, 1, 1, 1] and len(found["deniedCannotTell"]) == 1
    shown = tried(scratch, text)
    assert shown.startswith("Denied then, but it would have allowed") and "\x1b" not in shown
    assert "allowed no denied request" in tried(scratch, text.replace("shop", "other"))


def test_a_missing_or_faulty_file_is_an_error(scratch):
    assert "does not exist" in scratch.pagr("rules", "try", "other.toml", expect=1).stderr
    (scratch.home / "other.toml").write_text("[everywhere]\nalow = []")
    assert "line 2" in scratch.pagr("rules", "try", "other.toml", expect=1).stderr
