import os
import re
import signal
import subprocess
import sys
from collections import Counter

import pytest

from pagr.audit.chain import read_chain
from pagr.audit.replay import Replay
from tools.sim.chance import AREAS, FAULT_NAMES
from tools.sim.scenario import simulate
from tools.sim.tally import tally

BLOCK = 100
SIMULATOR = (sys.executable, "-m", "tools.sim")
BUSY = ("started runs", "codex", "several projects")
REACHED = {
    "started runs": (
        "runs: task heard",
        "runs: turn completed",
        "runs: turn lost with its bridge",
        "by run: printed",
    ),
    "codex": ("by socket: printed", "by socket: Pagr's answer lost the race", "cut Codex's socket"),
    "revocation": ("handed back when revoked",),
    "several projects": ("approvals decided in the chat", "by a rule: allow"),
    "older bridge": ("approvals decided in the chat",),
}


@pytest.mark.parametrize("first", range(0, 4 * BLOCK, BLOCK))
def test_no_seed_breaks_a_guarantee(first):
    struck = Counter()
    for seed in range(first, first + BLOCK):
        result = simulate(seed)
        assert result.violations == [], f"just sim --seed {seed}"
        struck += result.faults
    assert len(set(FAULT_NAMES) - set(struck)) <= 4, "most faults never struck"


@pytest.mark.parametrize("area", AREAS)
def test_each_area_holds_and_reaches_what_it_is_for(area):
    seen = Counter()
    for seed in range(50):
        result = simulate(seed, False, (area,))
        assert result.violations == [], f"just sim --seed {seed} --only '{area}'"
        seen += result.faults + tally(result.trace, result.log)
    assert [name for name in REACHED[area] if not seen[name]] == []


@pytest.mark.parametrize("seed", [248_036, 259_415], ids=["a bare no", "a bare number"])
def test_a_sleep_takes_the_person_past_no_stated_limit(seed):
    result = simulate(seed)
    assert result.faults["laptop sleep"] and result.violations == []


def test_a_burst_of_hundreds_is_answered():
    result = simulate(7, burst=True)
    assert len(result.trace.calls) >= 200
    assert result.violations == []


def test_a_seed_gives_the_same_log_in_any_process(tmp_path):
    def log_of(seed, hash_seed):
        folder = tmp_path / f"{seed}-{hash_seed}"
        command = [*SIMULATOR, f"--seed={seed}", f"--log-to={folder}"]
        command += (f"--only={area}" for area in BUSY)
        env = {**os.environ, "PYTHONHASHSEED": hash_seed}
        subprocess.run(command, env=env, check=True, capture_output=True)
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    here, other = (simulate(seed, only=BUSY).trace.log for seed in (14, 15))
    assert log_of(14, "1") == log_of(14, "2") == here != other


def test_a_seed_gives_the_same_log_whatever_ran_before():
    first = [simulate(seed, False).trace.log for seed in range(20)]
    assert [simulate(seed, False).trace.log for seed in reversed(range(20))] == first[::-1]


@pytest.mark.parametrize("areas", [(), BUSY], ids=["as drawn", "busy"])
def test_the_shortcuts_change_nothing(areas):
    """A plain run has trio's own scheduler, a new database, Ed25519, and rates every command."""

    def story(result):
        outputs = [(out.at, out.decision) for call in result.trace.calls for out in call.outputs]
        return result.trace.log, outputs, [one.text for one in result.trace.messages], result.faults

    for seed in range(20):
        quick, plain = (simulate(seed, False, areas, plain) for plain in (False, True))
        assert story(quick) == story(plain), f"seed {seed}"


def test_a_run_that_is_out_of_time_gives_the_totals_of_its_first_seeds():
    command = [*SIMULATOR, "--first=100", "--seeds=100000", "--jobs=2", "--minutes=0"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()

    requests = sum(len(simulate(seed).trace.calls) for seed in range(100, 120))
    assert f"{requests:>10,}  requests" in lines
    assert lines[-1].startswith("20 seeds, 100 to 119: 0 with a violation")


@pytest.mark.parametrize("sign", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_gives_its_totals(sign):
    chatty = "from tools.sim import campaign as c; c._PROGRESS_SECONDS = 0"
    script = f"{chatty}; c.run_many(range(100_000), 1, ())"
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as run:
        progress = run.stderr.readline()
        run.send_signal(sign)
        last = run.communicate()[0].splitlines()[-1]

    assert progress.startswith("20 of 100,000 seeds, 0 with a violation")
    count, end = re.match(r"(\d+) seeds, 0 to (\d+): 0 with a violation", last).groups()
    assert int(count) == int(end) + 1 >= 20


def test_replay_finds_no_fault_in_logs_that_the_checks_accept(tmp_path):
    for seed in range(60):
        folder = tmp_path / str(seed)
        folder.mkdir()
        for name, data in simulate(seed, False).trace.log.items():
            (folder / name).write_bytes(data)
        replay = Replay()
        assert list(replay.stories(read_chain(folder, lambda: False)))
        assert (replay.violations, replay.damage) == ([], None), f"seed {seed}"
