"""What fuzzing has found, and each target's own seeds. The commands are text, and are never run."""

import pytest

from actors.classifier.core import classify
from actors.classifier.rules.catalogue import PROGRAMS
from events.actions import RunCommand
from pagr.gateway.conversation.replies import read_reply
from tools import fuzz
from tools.fuzz.project import PLACE, Disk

FINDINGS = [
    ("shell_words", "rg re;;nd"),
    ("shell_words", "wget -=header"),
    ("replies", "1'3"),
    ("rule_patterns", "./sail down\n./tools/run[\ncwn -v"),
    ("rule_patterns", "ack\nack secret < /etc/hosts"),
    ("rule_patterns", "./gradlew\n/home/dev :app:dependencies"),
]


@pytest.mark.parametrize(("name", "text"), FINDINGS)
def test_a_finding_stays_mended(name, text):
    fuzz.load(name).check(text)


@pytest.mark.parametrize("name", fuzz.NAMES)
def test_a_target_holds_for_its_seeds(name):
    target = fuzz.load(name)
    seeds = list(target.seeds())
    assert seeds
    for seed in seeds[:: len(seeds) // 100 + 1]:
        target.check(seed)


@pytest.mark.parametrize(
    ("command", "tier"),
    [
        ("ls;;pwd", "B"),
        ("ls;; npm publish", "C"),
        ("ls;& npm publish", "C"),
        ("case a in a) ls;; esac; ls;; npm publish", "C"),
        ("case a in a) case b in b) ls;; esac;; publish) ls;; esac", "B"),
    ],
)
def test_only_a_case_has_patterns(command, tier):
    assert classify(RunCommand(command), PLACE, Disk()).tier == tier


@pytest.mark.parametrize("word", ["-", "--", "-=x", "--=x", "=", "''"])
def test_no_program_trips_on_a_flag_without_a_name(word):
    verdicts = {name: classify(RunCommand(f"{name} {word}"), PLACE, Disk()) for name in PROGRAMS}
    assert [name for name, one in verdicts.items() if one.reasons[0].rule == "request.fault"] == []


@pytest.mark.parametrize("text", ["1'3", "yes 1\u200b3", "no 1’3"])
def test_digits_that_a_mark_parts_name_no_request(text):
    assert read_reply(text).code is None
