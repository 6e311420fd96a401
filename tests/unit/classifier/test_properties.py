import shlex

import msgspec
from hypothesis import given, settings
from hypothesis import strategies as st

from actors.classifier.evidence import classify_with_evidence, reclassify
from actors.classifier.rules.catalogue import PROGRAMS
from events.actions import RunCommand
from events.text import utf16_length
from pagr.filesystem import LocalFilesystem

commands = st.sampled_from(
    [
        "ls -la src",
        "git status",
        "pnpm test",
        "rm a.txt",
        "curl example.com",
        "git push origin main",
        "cat .env",
        "rm -rf ../other",
        "terraform apply",
    ]
)
SYNTAX = r"""' " ` $( ) ( ${ } { , $(( )) << <<- <<< E < > >& | && ; ;; & \ # * [ ] [[ ~ =
    $x $' .. / - -- -c -i -m -exec if for in do case esac push run config"""
fragments = st.sampled_from([*SYNTAX.split(), " ", " ", "\n", "\0", "\r", "\udcff", "é", "''"])
programs = st.sampled_from(sorted(PROGRAMS))
soup = st.lists(fragments | programs.map("{} ".format) | st.text(max_size=3), max_size=20).map(
    "".join
)
calls = st.tuples(programs, st.lists(fragments, max_size=4).map(shlex.join)).map(" ".join)


@given(commands, st.sampled_from([" && ", " || ", "; ", " | ", "\n"]), commands)
def test_joined_commands_take_the_higher_tier(rate, first, separator, second):
    assert rate(first + separator + second).tier >= max(rate(first).tier, rate(second).tier)


@given(commands, st.lists(st.sampled_from(["env", "time", "sh", "$()"]), min_size=1, max_size=6))
def test_wrapping_costs_tier_a_and_lowers_nothing(rate, command, wrappers):
    wrapped = command
    for wrapper in wrappers:
        forms = {"sh": f"sh -c {shlex.quote(wrapped)}", "$()": f"echo $({wrapped})"}
        wrapped = forms.get(wrapper, f"{wrapper} {wrapped}")
    assert rate(wrapped).tier >= max("B", rate(command).tier)


@given(commands, st.randoms())
def test_requoting_lowers_nothing(rate, command, random):
    forms = ["{}", "'{}'", '"{}"', "\\{}", "$'{}'", "{}\\\n"]
    quoted = "".join(c if c == " " else random.choice(forms).format(c) for c in command)
    assert rate(quoted).tier >= rate(command).tier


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
