"""What Pagr does for every agent, unless the agent's spec says why it cannot."""

from enum import StrEnum


class Ability(StrEnum):
    """Each value heads a row of the manual's table, and `test_every_agent.py` tries each."""

    TERMINAL = "Approvals from your own terminal session"
    RACE = "Its dialog stays open, and the first answer wins"
    REASON = "It is told your reason for a deny"
    GUARD = "Tier C asks, even where it would run unasked"
    QUESTIONS = "Questions"
    PLANS = "Plans"
    CLOSING_MESSAGES = "Closing messages"
    CARRYING_ON = "Carrying on a finished turn"
    RUNS = "Started runs, with follow-up and stop"
    REASON_IN_RUNS = "A started run is told your reason"
    RECEIPTS_IN_RUNS = "You see how a started run's command ended"


# The rest are about the person's own terminal.
NEEDS = dict.fromkeys(Ability, Ability.TERMINAL) | dict.fromkeys(
    (Ability.RUNS, Ability.REASON_IN_RUNS, Ability.RECEIPTS_IN_RUNS), Ability.RUNS
)
