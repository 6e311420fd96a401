"""The login service, with stand-ins for its managers, and the bounds on diagnostics."""

import os
import plistlib
import shutil
import signal
import subprocess
import sys

import pytest

from events.errors import Refused
from pagr.services import control, locks, processes
from pagr.services.login.job import Job, job_for
from pagr.services.login.service import LoginService
from pagr.services.login.systemd import Systemd
from pagr.state.home import Home
from tools.drivers.scratch import wait_until

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="systemd is Linux's")

# It starts what the unit says, in the environment that the unit gives.
SYSTEMCTL = """\
import os, pathlib, shlex, subprocess, sys
home = pathlib.Path.home()
print(*sys.argv[1:], file=(home / "calls").open("a"))
if sys.argv[2] in ("start", "restart"):
    unit = (home / ".config/systemd/user" / sys.argv[3]).read_text().splitlines()
    def values(key):
        return [shlex.split(line.partition("=")[2]) for line in unit if line.startswith(key)]
    env = dict(pair.split("=", 1) for (pair,) in values("Environment=")) | {"HOME": str(home)}
    null = subprocess.DEVNULL
    subprocess.Popen(*values("ExecStart="), env=env, stdout=null, stderr=null)
"""
LAUNCHCTL = """\
import pathlib, sys
home, verb = pathlib.Path.home(), sys.argv[1]
print(verb, file=(home / "calls").open("a"))
if verb == "bootstrap":
    (home / "loaded").touch()
if verb == "bootout":
    (home / "loaded").unlink()
sys.exit(verb == "print" and "pagr" in sys.argv[2] and not (home / "loaded").exists())
"""


def only_program(home, name, source):
    """A PATH on which the machine's own manager cannot be found."""
    program = home / "bin" / name
    program.parent.mkdir(exist_ok=True)
    program.write_text(f"#!{sys.executable}\n{source}")
    program.chmod(0o755)
    return str(program.parent)


@pytest.fixture
def managed(pagr):
    pagr.scratch.env["PATH"] = only_program(pagr.scratch.home, "systemctl", SYSTEMCTL)
    yield pagr
    processes.stop(pagr.home, "supervisor")


def is_connected(home):
    return (control.call_if_running(home, "bridge", "status") or {}).get("connected")


@on_linux
def test_the_service_restarts_after_a_crash_but_not_after_down(managed):
    run, home = managed.scratch.pagr, managed.home
    unit = managed.scratch.home / ".config/systemd/user/pagr.service"
    managed.scratch.env |= {"PAGR_TELEGRAM_TOKEN": "1:hush", "CODEX_HOME": "~/codex"}
    pid = locks.holder(home, "bridge")
    run("daemon", "install")
    assert locks.holder(home, "bridge") == pid
    assert "hush" not in unit.read_text() and f"={managed.scratch.home}/codex" in unit.read_text()
    assert "--user enable pagr.service" in (managed.scratch.home / "calls").read_text()
    assert "already" in run("daemon", "supervise").stdout

    for service in ("bridge", "gateway"):
        os.kill(locks.holder(home, service), signal.SIGKILL)
    wait_until(lambda: locks.holder(home, "bridge") not in (None, pid), "a new bridge")
    wait_until(lambda: is_connected(home), "its link")

    run("down")
    assert not any(locks.is_held(home, each) for each in ("supervisor", "bridge", "gateway"))
    assert (managed.scratch.home / "calls").read_text().endswith("stop pagr.service\n")
    managed.up()
    wait_until(lambda: locks.is_held(home, "supervisor"), "the service to resume")

    run("uninstall", "--yes")
    assert not unit.exists()
    assert "disable --now pagr.service" in (managed.scratch.home / "calls").read_text()


def test_the_supervisor_runs_a_served_gateway_alone_and_exits_zero_when_stopped(scratch):
    home = Home(scratch.state)
    with subprocess.Popen([*scratch.program, "gateway", "serve", "--port", "0"], env=scratch.env):
        try:
            url = wait_until(lambda: control.call_if_running(home, "gateway", "status"), "it")[
                "url"
            ]
        finally:
            scratch.pagr("down")
    with subprocess.Popen(job_for(home).command, env=scratch.env) as supervisor:
        try:
            status = wait_until(lambda: control.call_if_running(home, "gateway", "status"), "it")
            assert status["url"] == url and not home.config.exists()
        finally:
            scratch.pagr("down")
    assert supervisor.returncode == 0 and not home.lock("bridge").exists()


@on_linux
@pytest.mark.parametrize("name", ["systemctl", "something-else"])
def test_without_a_user_systemd_nothing_is_written(scratch, name):
    scratch.env["PATH"] = only_program(scratch.home, name, "exit('Failed to connect to bus')")
    assert "no systemd for this user" in scratch.pagr("daemon", "install", expect=5).stderr
    assert not (scratch.home / ".config").exists()
    assert "not set to start" in scratch.pagr("daemon", "uninstall").stdout


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
@pytest.mark.parametrize("folder", ["100% my tools", '$HOME\'s "own" \\ %h'])
def test_systemd_reads_awkward_paths_as_they_are(scratch, folder):
    program = f"{only_program(scratch.home, 'x', '')}/{folder}"
    os.rename(scratch.home / "bin/x", program)
    unit = scratch.home / "pagr.service"
    job = Job([program, "$x %h"], {"PAGR_HOME": program})
    unit.write_bytes(Systemd(Home(scratch.state)).render(job))
    env = scratch.env | {"XDG_RUNTIME_DIR": str(scratch.home), "SYSTEMD_LOG_LEVEL": "debug"}

    command = ["systemd-analyze", "--user", "verify", unit]
    verified = subprocess.run(command, env=env, capture_output=True, text=True)

    assert verified.returncode == 0, verified.stderr[-2000:]
    assert f"Environment: PAGR_HOME={program}\n" in verified.stdout
    assert '"$$x %%h"' in unit.read_text() and "Restart=on-failure" in unit.read_text()


def test_a_path_cannot_add_lines_to_a_service_file(scratch):
    with pytest.raises(Refused):
        job_for(Home(scratch.home / "a\nExecStartPre=x"))


def test_the_launchd_agent(scratch, monkeypatch):
    monkeypatch.setenv("PATH", only_program(scratch.home, "launchctl", LAUNCHCTL))
    monkeypatch.setenv("ANTHROPIC_API_KEY", "hush")
    service = LoginService(Home(scratch.home / "a & <b>"), "darwin")

    service.install()

    agent = plistlib.loads(service.path.read_bytes())
    assert service.path == scratch.home / f"Library/LaunchAgents/{agent['Label']}.plist"
    assert agent["ProgramArguments"][:2] == [sys.executable, "-I"]
    assert agent["RunAtLoad"] and agent["KeepAlive"] == {"SuccessfulExit": False}
    assert agent["EnvironmentVariables"] == {
        "PATH": os.environ["PATH"],
        "PAGR_HOME": str(scratch.home / "a & <b>"),
    }
    service.resume()
    assert service.uninstall() and not service.path.exists()
    calls = [verb for verb in (scratch.home / "calls").read_text().split() if verb != "print"]
    assert calls == ["enable", "bootstrap", "kickstart", "bootout"]


NOISY_SERVICE = """\
import logging, os, trio
from pagr.services import service
from pagr.state.home import Home
async def serve(stop):
    for _ in range(250):
        logging.warning("noise " * 3000)
    logging.warning("noise " * 200_000)
    os.write(2, b"x" * (3 << 20))
    await trio.sleep(0.2)
    os.write(2, b"error: Gone.\\nhint: Mend it.\\n")
service._TRIM_SECONDS = 0.05
service.run_service(Home.locate(), "bridge", serve, quiet=True)
"""


def test_every_diagnostic_file_is_bounded_and_last_words_survive(scratch):
    home = Home(scratch.state)
    home.diagnostics.mkdir(parents=True)
    with (home.diagnostics / "bridge.stderr").open("wb") as stderr:
        command = [sys.executable, "-I", "-c", NOISY_SERVICE]
        subprocess.run(command, env=scratch.env, stderr=stderr, check=True)
    sizes = [path.stat().st_size for path in home.diagnostics.iterdir()]
    assert len(sizes) == 4 and max(sizes) <= 1 << 20
    assert processes.last_error(home, "bridge").message == "Gone."
