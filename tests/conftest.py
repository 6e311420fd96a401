import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tools.drivers.dashboard_client import Dashboard
from tools.drivers.phones.push import push_network
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import STAND_INS, Scratch
from tools.fakes import fake_claude
from tools.fakes.fake_telegram import FakeTelegram

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")

# A background job starts deaf to Ctrl-C, and so would every process that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Minutes of real processes or seeds. `just test-long` and CI run them.
LONG = (
    "tests/e2e/",
    "tests/channels/",
    "tests/compatibility/test_mixed_versions.py",
    "tests/compatibility/test_upgrade.py",
    "tests/integration/",
    "tests/simulation/test_planted_bugs.py",
    "tests/simulation/test_seeds.py::test_a_burst",
    "tests/unit/classifier/test_no_disguise.py",
)
# The main path through real processes stays in the quick command.
QUICK = tuple(
    f"tests/integration/test_{name}.py"
    for name in ("ask", "audit", "classify_command", "dashboard", "hook", "imports", "texting")
)


def pytest_itemcollected(item):
    if item.nodeid.startswith(LONG) and not item.nodeid.startswith(QUICK):
        item.add_marker("long")
        if hasattr(item.module, "chromium"):
            item.add_marker("browser")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test can reach the real home folder or the real agents' settings."""
    home = tmp_path.resolve() / "home"
    home.mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", STAND_INS, prepend=os.pathsep)
    for name in list(os.environ):
        if name.startswith(("PAGR_", "CLAUDE", "CODEX", "COPILOT", "ANTHROPIC", "XDG_", "GIT_")):
            monkeypatch.delenv(name)
    return home


@pytest.fixture
def scratch(scratch_home):
    return Scratch(scratch_home)


@pytest.fixture
def stand_in_claude(scratch):
    """Name it in `usefixtures`, so that it comes before `pagr`."""
    fake_claude.put_on_path(scratch)


@pytest.fixture
def network(scratch, tmp_path):
    """The way to the fake push services. Name it before Pagr is started."""
    with push_network(scratch, tmp_path / "network") as running:
        yield running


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
