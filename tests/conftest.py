import os

import pytest
from hypothesis import HealthCheck, settings

from tools.dashboard_client import Dashboard
from tools.fake_telegram import FakeTelegram
from tools.running_pagr import RunningPagr
from tools.scratch import Scratch

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test can reach the real home folder or the real agents' settings."""
    home = tmp_path.resolve() / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    for name in list(os.environ):
        if name.startswith(("PAGR_", "CLAUDE", "CODEX", "ANTHROPIC", "XDG_", "GIT_")):
            monkeypatch.delenv(name)
    return home


@pytest.fixture
def scratch(scratch_home):
    return Scratch(scratch_home)


@pytest.fixture
def pagr(scratch):
    with RunningPagr(scratch) as running:
        yield running


@pytest.fixture
def telegram(pagr):
    """A fake Telegram whose person is linked."""
    with FakeTelegram() as fake:
        pagr.link(fake)
        yield fake
        assert fake.violations == []


@pytest.fixture
def dashboard(pagr):
    """Signed in by link."""
    signed_in = Dashboard(pagr.sign_in_link())
    yield signed_in
    signed_in.http.close()


def pytest_sessionfinish(session):
    """CI installs every outside program, so there a skip means that something went untested."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("FORBID_SKIPS") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
