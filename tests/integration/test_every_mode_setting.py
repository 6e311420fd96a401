"""`guard-every-mode`: on in a new home, off in an upgraded one, and never flipped unasked."""

import json
import shutil

import pytest

from tests.compatibility.released import FIXTURE
from tools.drivers.doctor_report import DoctorReport
from tools.drivers.running_pagr import RunningPagr

NAME = "guard-every-mode"
HOLDS, FIX = "Tier C still asks", "guard-every-mode on"


def is_on(scratch):
    return scratch.json_lines("settings")[0][NAME]


def is_enforced(pagr):
    return pagr.scratch.json_lines("status")[0]["policy"]["guardEveryMode"]


def test_up_status_and_doctor_say_what_holds(pagr):
    def said():
        return pagr.up().stdout, pagr.scratch.pagr("status").stdout

    assert is_on(pagr.scratch) and is_enforced(pagr)
    assert all(HOLDS in text and FIX not in text for text in said())
    assert HOLDS in DoctorReport(pagr.scratch).said("every-mode", "ok")

    pagr.set(NAME, "off")

    assert not is_enforced(pagr)
    assert all(FIX in text and HOLDS not in text for text in said())
    assert FIX in DoctorReport(pagr.scratch).said("every-mode", "warning")


def test_status_claims_no_guard_without_the_hooks(pagr):
    pagr.scratch.pagr("hook", "uninstall")
    assert HOLDS not in pagr.scratch.pagr("status").stdout


@pytest.mark.parametrize("machine", ["desk", "laptop"])
def test_it_is_off_in_the_homes_that_the_release_left(scratch, machine):
    shutil.copytree(FIXTURE / machine / "state", scratch.state)
    assert is_on(scratch) is False


def test_it_stays_off_when_an_upgraded_home_loses_its_database_until_it_is_set(scratch):
    shutil.copytree(FIXTURE / "desk/state", scratch.state)
    for name in ("gateway.db", "gateway.json"):
        (scratch.state / name).unlink()
    with RunningPagr(scratch) as pagr:
        assert not is_on(scratch) and not is_enforced(pagr)
        pagr.set(NAME, "on")
        assert is_enforced(pagr)


def test_it_is_on_in_a_new_machine_that_its_gateway_has_told_nothing(scratch):
    scratch.state.mkdir()
    shutil.copy(FIXTURE / "laptop/state/config.json", scratch.state)
    assert is_on(scratch) is True


@pytest.mark.parametrize("value", ["on", "off"])
def test_a_lost_file_or_key_leaves_it_as_it_was(pagr, value):
    home = pagr.home
    pagr.set(NAME, value)
    for lose in (home.policy.unlink, lambda: home.policy.write_text("{}"), home.database.unlink):
        pagr.scratch.pagr("down")
        lose()
        pagr.up()
        assert is_on(pagr.scratch) == is_enforced(pagr) == (value == "on")


def test_an_edit_of_the_key_is_adopted(pagr):
    pagr.scratch.pagr("down")
    pagr.home.policy.write_text(json.dumps({"guardEveryMode": False}))
    pagr.up()
    assert not is_on(pagr.scratch)
