import os
import sqlite3

import pytest

from actors.ports import Entropy
from events.errors import BadUsage
from events.moments import Moment
from events.policy import Policy
from pagr.gateway.access.links import new_step_up_path, read_step_up
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.attempts import TooManyAttempts
from pagr.gateway.store.database import Store
from pagr.net.addresses import as_origin
from tests.samples import prompt


class Clock:
    ms = 1000

    def now(self):
        return Moment(self.ms, self.ms, "boot")


def gateway():
    store, clock, entropy = Store(sqlite3.connect(":memory:")), Clock(), Entropy(os.urandom)
    store.owner.establish(entropy, Policy())
    return Context(store, clock, entropy), clock


def token(context, ends_ms):
    return new_step_up_path(context, Request("dev", prompt(1), 1, 0, ends_ms)).rpartition("/")[2]


@pytest.mark.parametrize(("deadline", "expiry"), [(31_000, 31_000), (3_601_000, 901_000)])
def test_a_link_ends_at_its_deadline_or_after_15_minutes(deadline, expiry):
    context, clock = gateway()
    made = token(context, deadline)
    clock.ms = expiry - 1
    assert read_step_up(context, made).approval_id == prompt(1).approval_id
    clock.ms = expiry
    assert read_step_up(context, made) is None


def test_any_change_or_another_gateway_spoils_a_link():
    context, _ = gateway()
    made = token(context, 60_000)
    altered = {made[:at] + new + made[at + 1 :] for at in range(len(made)) for new in ("", *"0fé")}
    assert [other for other in altered if read_step_up(context, other)] in ([], [made])
    assert read_step_up(context, made.upper()) is read_step_up(gateway()[0], made) is None


def test_guesses_are_limited_by_the_minute_and_by_the_hour():
    attempts, limits = gateway()[0].store.attempts, ((2, 60), (3, 3600))
    attempts.forgive(attempts.begin("a", limits, 0))
    for now_ms, wait in [(0, None), (0, None), (1000, 59), (60_000, None), (120_000, 3480)]:
        try:
            attempts.begin("a", limits, now_ms)
            assert wait is None
        except TooManyAttempts as refusal:
            assert refusal.seconds == wait
    assert attempts.begin("b", limits, 120_000)


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        (" HTTPS://Pagr.Example.com:443/ ", "https://pagr.example.com"),
        ("https://bücher.example:8443", "https://xn--bcher-kva.example:8443"),
        ("http://[::1]:7247", "http://[::1]:7247"),
    ],
)
def test_a_public_address_is_spelled_as_browsers_do(typed, origin):
    assert as_origin(typed) == origin


@pytest.mark.parametrize(
    "typed", ["example.com", "https://", "https://a:x", "https://u@a", "https://a b", "ftp://a"]
)
def test_other_addresses_are_refused(typed):
    with pytest.raises(BadUsage):
        as_origin(typed)


def test_short_codes_go_on_after_a_quiet_day():
    approvals = gateway()[0].store.approvals
    codes = [approvals.next_code(day * 86_400_000) for day in range(101)]
    assert codes == [*range(1, 100), 1, 2]
