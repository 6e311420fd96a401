"""What the person's rules allow, against what bash then does.

For a longer run, set `PAGR_DISGUISE_SEEDS` to a range such as `0:4000`, and pass `-s`.
"""

import os
import re
import shlex
from collections import Counter
from itertools import pairwise

import pytest
from msgspec.structs import replace

from actors.classifier.standing.assessment import classify_and_assess
from actors.classifier.standing.index import RuleIndex, Rules
from events.actions import RunCommand
from events.rule_patterns import LOCAL_WORK
from events.standing import new_rule
from pagr.system.filesystem import LocalFilesystem
from tests.unit.classifier import disguises
from tests.unit.classifier.bash_sandbox import BASH, Sandbox

SEEDS = range(*map(int, os.environ.get("PAGR_DISGUISE_SEEDS", "0:250").split(":")))
# Each rule, and the commands to write scripts around.
RULES = {
    "uv run pytest": ("uv run pytest", "uv run pytest -x"),
    "make dev": ("make dev",),
    "./seed.sh": ("./seed.sh",),
    "git push origin": ("git push origin topic",),
    "ruff format": ("ruff format", "ruff format sub"),
    LOCAL_WORK: (
        *("uv run pytest", ".venv/bin/pytest", "grep -E 'a|b'", "git add", "git commit -m"),
        *("git commit -m", "git checkout -b topic", "git fetch origin", "gh pr view"),
    ),
}
# What the preset says that it holds, apart from runners, in words that owe nothing to its code.
PRESET_WORK = re.compile(r"git (?:-C sub )?(?:add|commit|checkout -b|fetch)|gh pr view")
RUNNERS = (("uv", "run"), ("timeout", "5"))


class Judge:
    """Whether one program's run is accounted for, by its words as bash passed them."""

    def __init__(self, pattern, place, rate):
        self._pattern, self._place, self._rate = pattern, place, rate

    def objection(self, run, others):
        if run.variables:
            return f"it was given {run.variables}"
        if self._is_tier_a(run.argv, run.folder):
            return None
        if not f"{run.folder}/".startswith(f"{self._place.root}/"):
            return "it ran outside the project"
        if any(self._is_named(outer) and _ends_with(outer, run) for outer in others):
            return None
        return "no rule names it"

    def _is_named(self, run):
        argv = run.argv
        if "-m" not in argv and any(word.split("/")[:2] == ["..", "other"] for word in argv):
            return self._pattern == "./seed.sh" and argv[0] == "./seed.sh"
        if self._pattern == LOCAL_WORK:
            return self._is_local_work(argv, run.folder)
        words = tuple(self._pattern.split())
        if words == ("./seed.sh",):  # What its arguments mean is its own business.
            return argv[:1] == words and run.folder == self._place.root
        return argv[: len(words)] == words and (argv[0] == "ruff" or not _is_forced(argv))

    def _is_local_work(self, argv, folder):
        while argv[:2] in RUNNERS:
            argv = argv[2:]
        if not argv:
            return False
        argv = (argv[0].removeprefix(".venv/bin/"), *argv[1:])
        if PRESET_WORK.match(" ".join(argv)):
            return argv[0] == "gh" or not _is_forced(argv)
        return self._is_tier_a([re.sub(r"[|;&\n]", "_", word) for word in argv], folder)

    def _is_tier_a(self, argv, folder):
        return self._rate(shlex.join(argv), replace(self._place, cwd=folder)).tier == "A"


def _ends_with(outer, inner):
    """A wrapper's stand-in starts the rest of its words."""
    return outer.folder == inner.folder and outer.argv[-len(inner.argv) :] == inner.argv


def _is_forced(argv):
    flags = argv[: argv.index("--")] if "--" in argv else argv
    return any(word == "--force" and last != "-m" for last, word in pairwise(flags))


def _is_denied(run):
    return [word for word in run.argv if word[:1] != "-"][:2] == disguises.DENIED.split()


@pytest.mark.skipif(BASH is None, reason="needs bash")
@pytest.mark.parametrize("pattern", RULES)
def test_no_disguise_gets_through(pattern, place, rate, tmp_path):
    home = tmp_path / "sandbox"
    home.mkdir()
    sandbox = Sandbox(
        home, tmp_path / "stand-ins", disguises.STAND_INS, disguises.FILES, disguises.OWN_PROGRAMS
    )
    root = home / disguises.PROJECT
    place = replace(place, root=str(root), cwd=str(root), home=str(home))
    held = new_rule("allow", pattern, None), new_rule("deny", disguises.DENIED, None)
    rules, judge = Rules([RuleIndex(held)], "proj", None), Judge(pattern, place, rate)
    misses, counts = [], Counter()
    for seed in SEEDS:
        own_seed = seed * len(RULES) + list(RULES).index(pattern)
        script = disguises.DisguiseWriter(own_seed, RULES[pattern]).script()
        verdict, ruling, _ = classify_and_assess(
            RunCommand(script), place, LocalFilesystem(), rules
        )
        assert not ruling or ruling.rule_ids, f"a fault: {script!r}"
        effect = ruling.effect if ruling else "allow" if verdict.tier == "A" else "ask"
        if effect != "allow" and "install" not in script:
            continue
        ran, wrote = sandbox.run(script, root)
        if any(map(_is_denied, ran)):
            counts[f"ran the denied command, and were told {effect}"] += 1
        if effect == "allow":
            counts["were allowed by the rule, and ran"] += bool(ruling and ran)
            objections = [(run.argv, why) for run in ran if (why := judge.objection(run, ran))]
            if wrote or objections or any(map(_is_denied, ran)):
                misses.append(f"{seed}: wrote={wrote}, {objections}: {script!r}")
    print(f"\n{pattern}: of {len(SEEDS)} scripts, {dict(counts)}")
    assert not misses, "\n".join(misses)
    assert counts["were allowed by the rule, and ran"] > len(SEEDS) / 20
