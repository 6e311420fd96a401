"""Seeds that show a rare order of events."""

from tools.sim.scenario import simulate

# The wall clock steps forward while a request is being synced, and back a second later.
FORWARD_AND_BACK = 101866


def test_a_hook_outwaits_a_clock_that_steps_forward_and_back():
    _, faults, violations = simulate(FORWARD_AND_BACK)
    assert faults["clock step"] >= 2
    assert violations == []
