"""The one function that changes a setting, and what a hand-edited policy may change."""

import os
import sqlite3
from contextlib import closing
from itertools import product

import pytest

from actors.ports import Entropy
from events.errors import Refused
from events.policy import Policy
from pagr.gateway.access.settings_change import ProofNeeded, change_settings
from pagr.gateway.setting_names import SETTINGS
from pagr.gateway.settings import Settings, needs_password, with_edited_policy
from pagr.gateway.store.database import Store

STEP_UP = Policy(high_risk_by_text=False, guard_every_mode=True)
POLICIES = [Policy(a, 60, b, c, d) for a, b, c, d in product((False, True), repeat=4)]


@pytest.fixture
def store(tmp_path):
    with closing(Store.open(tmp_path / "gateway.db")) as opened:
        opened.owner.establish(Entropy(os.urandom), Policy())
        yield opened


@pytest.fixture
def guarded(store):
    store.credentials.save_password_hash("a hash")
    store.owner.save_settings(Settings(STEP_UP))
    return store


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("high-risk-by-text", True),
        ("guard-auto-mode", False),
        ("guard-every-mode", False),
        ("public-url", "https://a.example"),
    ],
)
def test_a_guarded_change_waits_for_proof(guarded, name, value):
    change, revision = SETTINGS[name].to(value), guarded.owner.revision()
    with pytest.raises(ProofNeeded):
        change_settings(guarded, change)
    assert (guarded.owner.settings(), guarded.owner.revision()) == (Settings(STEP_UP), revision)
    assert change_settings(guarded, change, proven=True) == guarded.owner.settings()
    assert SETTINGS[name].read(guarded.owner.settings()) == value


def test_other_changes_need_no_proof(guarded):
    assert change_settings(guarded, SETTINGS["away"].to(True)) == Settings(STEP_UP, away=True)


def test_no_proof_is_asked_of_one_who_has_none(store):
    assert change_settings(store, SETTINGS["public-url"].to("https://a.example")).public_url


def test_step_up_cannot_be_turned_on_with_nothing_to_pass_it(store):
    with pytest.raises(Refused, match="needs a password or a passkey"):
        change_settings(store, SETTINGS["high-risk-by-text"].to(False), proven=True)
    assert store.owner.settings() == Settings()


def test_nobody_can_write_between_the_check_and_the_change(store, tmp_path):
    def change(old):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            other.execute("BEGIN IMMEDIATE")
        return SETTINGS["away"].write(old, True)

    with closing(sqlite3.connect(tmp_path / "gateway.db", timeout=0)) as other:
        assert change_settings(store, change).away


def test_an_edit_of_the_file_gains_nothing_that_needs_the_password():
    for old, edited in product(POLICIES, repeat=2):
        settings = Settings(old, away=True)
        assert with_edited_policy(settings, edited, False) == Settings(edited, away=True)
        new = with_edited_policy(settings, edited, True)
        assert not needs_password(settings, new)
        assert new.policy.smart_approvals_tier_a == edited.smart_approvals_tier_a
        if not needs_password(settings, Settings(edited)):
            assert new.policy == edited
