"""When the supervisor takes a service for frozen, and how often it starts one."""

import os
import socket

import pytest

from pagr.services import locks
from pagr.services.pulse import FROZEN_LOOKS, LOOKS_BETWEEN_CALLS, STARTING_LOOKS, Pulse
from pagr.services.supervisor import Pace
from pagr.state.home import Home


@pytest.fixture
def holders(monkeypatch):
    named = [4242]
    monkeypatch.setattr(locks, "named", lambda *_: named)
    return named


@pytest.fixture
def home(scratch):
    home = Home(scratch.state)
    home.create()
    home.socket("bridge").parent.mkdir(mode=0o700, exist_ok=True)
    return home


@pytest.fixture
def listening(home):
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(home.socket("bridge")))
        server.listen()
        yield server
    os.unlink(home.socket("bridge"))


def after(pulse, looks):
    for _ in range(looks):
        pulse.look()
    return pulse.trouble


def answer(server):
    with server.accept()[0] as call:
        call.recv(100)
        call.sendall(b"{}\n")


def test_one_that_listens_and_never_answers_is_frozen(home, holders, listening):
    pulse = Pulse(home, "bridge")
    assert after(pulse, FROZEN_LOOKS) is None
    assert after(pulse, 1) == "4242"


def test_slow_answers_keep_it_alive(home, holders, listening):
    pulse = Pulse(home, "bridge")
    for _ in range(5):
        assert after(pulse, FROZEN_LOOKS - 1) is None
        answer(listening)
        assert after(pulse, 1) is None and pulse.came_up


def test_a_healthy_one_is_seldom_called(home, holders, listening):
    pulse = Pulse(home, "bridge")
    pulse.look()
    answer(listening)
    after(pulse, LOOKS_BETWEEN_CALLS)
    listening.setblocking(False)
    with pytest.raises(BlockingIOError):
        listening.accept()


def test_one_that_is_starting_gets_longer_and_so_does_its_successor(home, holders):
    pulse = Pulse(home, "bridge")
    assert after(pulse, STARTING_LOOKS - 1) is None
    assert after(pulse, 1) == "4242"
    holders[:] = [4243]
    assert after(pulse, STARTING_LOOKS - 1) is None


def test_one_that_never_ran_has_not_crashed(home, holders):
    holders.clear()
    pulse = Pulse(home, "bridge")
    assert after(pulse, 1) == "absent"
    holders.append(7)
    pulse.look()
    holders.clear()
    assert after(pulse, 1) == "ended"


def starts(came_up, seconds, pace=None):
    pace = pace or Pace()
    return [now for now in seconds if pace.take_turn(now, came_up)]


def test_one_that_cannot_start_is_tried_ever_less_often():
    assert starts(False, range(250)) == [0, 2, 6, 14, 30, 62, 122, 182, 242]


def test_one_that_came_up_is_restarted_at_once_until_that_becomes_a_habit():
    pace = Pace()
    assert starts(True, range(30), pace) == [0, 1, 2, 3, 4, 5, 6, 7, 8, 10, 14, 22]
    assert starts(True, range(200, 203), pace) == [200, 201, 202]
