"""Finding the `tailscale` command, and not waiting for it for ever."""

import pytest

from events.errors import PagrError
from pagr.net import tailscale
from tools.fakes.fake_tailscale import NAME, FakeTailscale

APP = "Applications/Tailscale.app/Contents/MacOS/Tailscale"


@pytest.fixture
def fake(scratch_home, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch_home))
    monkeypatch.setattr(tailscale, "_APPS", [f"~/{APP}"])  # Never this machine's own.
    return FakeTailscale(scratch_home)


def test_a_missing_tailscale_says_where_to_get_it(fake):
    with pytest.raises(tailscale.NotInstalled) as raised:
        tailscale.Tailscale()
    assert "tailscale.com/download" in raised.value.hint


def test_the_mac_app_is_run_as_a_command_and_never_through_a_link(fake, scratch_home):
    fake.install(scratch_home / APP)
    assert tailscale.Tailscale().node().name == NAME
    (scratch_home / "tailscale").symlink_to(scratch_home / APP)
    assert tailscale.Tailscale().node().name == NAME


def test_a_frozen_daemon_is_given_up_on(fake, scratch_home, monkeypatch):
    monkeypatch.setattr(tailscale, "_SECONDS", 0.2)
    fake.install(scratch_home / "tailscale")
    fake.set(fault="frozen")
    with pytest.raises(PagrError, match="did not answer in time"):
        tailscale.Tailscale().node()
