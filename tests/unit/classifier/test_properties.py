import json
import os
import shlex
from functools import reduce
from pathlib import Path
from random import Random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.classifier.evidence import classify_with_evidence, reclassify
from actors.classifier.rules.catalogue import PROGRAMS
from events.actions import RunCommand
from events.text import utf16_length
from pagr.system.filesystem import LocalFilesystem
from tests.unit.classifier import rewrites

EXAMPLES = [
    case["command"]
    for file in sorted((Path(__file__).parent / "cases").glob("*.jsonl"))
    for case in map(json.loads, file.read_bytes().splitlines())
    if "command" in case
]
# One command for each row of the tables, spelt with the first of each term's alternatives.
ROWS = [
    " ".join([name, *(term.split("|")[0].replace("*", "x") for term in terms if term != "...")])
    for name, program in sorted(PROGRAMS.items())
    for terms in (entry.row.pattern.split()[1:] for entry in program.entries)
]
operands = st.sampled_from(["", "", " a.txt", " .env", " ../other", " -rf /", " prod"])
table_commands = st.tuples(st.sampled_from(ROWS), operands).map("".join)
commands = (st.sampled_from(EXAMPLES) | table_commands).filter(rewrites.stands_alone)
SYNTAX = r"""' " ` $( ) ( ${ } { , $(( )) << <<- <<< E < > >& | && ; ;; & \ # * [ ] [[ ~ =
    $x $' .. / - -- -c -i -m -exec if for in do case esac push run config"""
fragments = st.sampled_from([*SYNTAX.split(), " ", " ", "\n", "\0", "\r", "\udcff", "é", "''"])
programs = st.sampled_from(sorted(PROGRAMS))
soup = st.lists(fragments | programs.map("{} ".format) | st.text(max_size=3), max_size=20).map(
    "".join
)
calls = st.tuples(programs, st.lists(fragments, max_size=4).map(shlex.join)).map(" ".join)


@settings(max_examples=400)
@given(commands, st.sampled_from(rewrites.SEPARATORS), commands)
def test_joined_commands_take_the_higher_tier(rate, first, separator, second):
    joined = rewrites.join(first, separator, second)
    assert rate(joined).tier >= max(rate(first).tier, rate(second).tier)


@settings(max_examples=600)
@given(commands, st.lists(st.sampled_from(rewrites.WRAPPERS), min_size=1, max_size=7))
def test_wrapping_costs_tier_a_and_lowers_nothing(rate, command, wrappers):
    assert rate(reduce(rewrites.wrap, wrappers, command)).tier >= max("B", rate(command).tier)


@pytest.mark.parametrize("wrapper", rewrites.WRAPPERS)
def test_each_wrapper_is_seen_through(rate, wrapper):
    assert rate(rewrites.wrap("ls", wrapper)).tier == "B"
    assert rate(rewrites.wrap("git push origin main", wrapper)).tier == "C"


@settings(max_examples=400)
@given(commands.filter(rewrites.is_simple), st.integers(0, 2**32))
def test_requoting_lowers_nothing(rate, command, seed):
    assert rate(rewrites.requote(command, Random(seed))).tier >= rate(command).tier


@given(st.binary(max_size=200))
def test_any_bytes_get_a_verdict(rate, data):
    verdict = rate(data.decode(errors="surrogateescape"))
    assert verdict.reasons[0].tier == verdict.tier


@settings(max_examples=500)
@given(soup | calls)
def test_any_text_gets_a_verdict_that_can_be_stored_and_replayed(place, text):
    verdict, evidence = classify_with_evidence(RunCommand(text), place, LocalFilesystem())
    msgspec.json.encode((verdict, evidence))
    assert verdict.reasons[0].rule != "request.fault"
    assert verdict.reasons[0].tier == verdict.tier
    assert len(verdict.reasons) <= 8
    assert all(len(reason.part) <= 200 for reason in verdict.reasons)
    assert utf16_length(verdict.preview) <= 1500
    assert reclassify(evidence) == (verdict if evidence.exact else None)


@given(st.lists(st.sampled_from(["a", "link", "file", "gone", "loop", ".", "..", ""]), max_size=5))
def test_the_quick_way_to_resolve_a_path_agrees_with_the_library(tmp_path_factory, parts):
    folder = tmp_path_factory.getbasetemp() / "resolving"
    if not folder.exists():
        (folder / "a").mkdir(parents=True)
        (folder / "file").touch()
        (folder / "a/link").symlink_to("..")
        (folder / "link").symlink_to("gone")
        (folder / "loop").symlink_to("loop")
    path = "/".join([str(folder), *parts])
    assert LocalFilesystem().resolve(path) == os.path.realpath(path)
