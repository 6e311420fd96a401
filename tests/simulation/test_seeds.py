import os
import subprocess
import sys
from collections import Counter

import pytest

from pagr.audit.chain import read_chain
from pagr.audit.replay import Replay
from tools.sim.chance import FAULT_NAMES
from tools.sim.scenario import simulate

BLOCK = 100


@pytest.mark.parametrize("first", range(0, 4 * BLOCK, BLOCK))
def test_no_seed_breaks_a_guarantee(first):
    struck = Counter()
    for seed in range(first, first + BLOCK):
        result = simulate(seed)
        assert result.violations == [], f"just sim --seed {seed}"
        struck += result.faults
    assert len(set(FAULT_NAMES) - set(struck)) <= 2, "most faults never struck"


def test_a_burst_of_hundreds_is_answered():
    result = simulate(7, burst=True)
    assert len(result.trace.calls) >= 200
    assert result.violations == []


def test_a_seed_gives_the_same_log_in_any_process(tmp_path):
    def log_of(seed, hash_seed):
        folder = tmp_path / f"{seed}-{hash_seed}"
        command = [sys.executable, "-m", "tools.sim", f"--seed={seed}", f"--log-to={folder}"]
        env = {**os.environ, "PYTHONHASHSEED": hash_seed}
        subprocess.run(command, env=env, check=True, capture_output=True)
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    assert log_of(14, "1") == log_of(14, "2") == simulate(14).trace.log != simulate(15).trace.log


def test_a_seed_gives_the_same_log_whatever_ran_before():
    first = [simulate(seed).trace.log for seed in range(20)]
    assert [simulate(seed).trace.log for seed in reversed(range(20))] == first[::-1]


def test_replay_finds_no_fault_in_logs_that_the_checks_accept(tmp_path):
    for seed in range(60):
        folder = tmp_path / str(seed)
        folder.mkdir()
        for name, data in simulate(seed).trace.log.items():
            (folder / name).write_bytes(data)
        replay = Replay()
        assert list(replay.stories(read_chain(folder, lambda: False)))
        assert (replay.violations, replay.damage) == ([], None), f"seed {seed}"
