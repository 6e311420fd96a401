"""The classifier's reading of generated scripts, against what bash does with them.

For a longer run, set `PAGR_BASH_SEEDS` to a range such as `0:20000`.
"""

import os

import pytest

from actors.classifier.judging.interpreter import Interpreter
from tests.unit.classifier.bash_sandbox import BASH, Sandbox
from tests.unit.classifier.harmless_scripts import STAND_INS, ScriptWriter

SEEDS = range(*map(int, os.environ.get("PAGR_BASH_SEEDS", "0:400").split(":")))


@pytest.fixture
def seen(monkeypatch):
    """Every argument list that the classifier has judged."""
    judged, invoke = set(), Interpreter.invoke

    def recording(shell, argv, stdin):
        judged.add(tuple(argv))
        return invoke(shell, argv, stdin)

    monkeypatch.setattr(Interpreter, "invoke", recording)
    return judged


@pytest.mark.skipif(BASH is None, reason="needs bash")
def test_the_classifier_sees_what_bash_does(rate, root, seen, tmp_path):
    sandbox = Sandbox(root, tmp_path / "stand-ins", dict.fromkeys(STAND_INS, ""))
    misses, approved, elevated, writers = [], 0, 0, 0
    for seed in SEEDS:
        script = ScriptWriter(seed).script()
        seen.clear()
        tier = rate(script).tier
        runs, wrote = sandbox.run(script)
        ran = {run.argv for run in runs}
        ran_sudo = any(argv[0] == "sudo" for argv in ran)
        if tier == "A" and (wrote or not ran <= seen):
            misses.append(f"{seed}: A, but wrote={wrote}, unseen={ran - seen}: {script!r}")
        elif ran_sudo and tier != "C":
            misses.append(f"{seed}: {tier}, but ran sudo: {script!r}")
        approved += tier == "A" and bool(ran)
        elevated += ran_sudo
        writers += wrote
    print(f"{len(SEEDS)} scripts: {approved} were A, {elevated} ran sudo, {writers} wrote")
    assert not misses, "\n".join(misses)
    assert approved > len(SEEDS) / 10
    assert min(elevated, writers) > len(SEEDS) / 50
