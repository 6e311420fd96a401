"""The wheel, away from the checkout. An editable install hides what a wheel lacks."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from pagr import __version__
from pagr.services import locks, processes
from tests.integration.test_background import SYSTEMCTL, on_linux, only_program
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until

CHECKOUT = Path(__file__).parents[2]
WEB = "pagr/gateway/web"
PROCESSES = ("bridge", "gateway", "supervisor")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=CHECKOUT, check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.iterdir())) as built:
        yield built


@pytest.fixture
def environment(wheel, scratch, tmp_path):
    folder = tmp_path / "an environment"
    install(wheel, folder)
    use(folder, scratch)
    return folder


def install(wheel, environment):
    """With no registry: the libraries are borrowed from the environment that runs the tests."""
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    wheel.extractall(packages)


def use(environment, scratch):
    scratch.program = [environment / "bin/python", "-I", "-m", "_pagr_start"]


def approve_in_dashboard(pagr, hook):
    approval_id = pagr.pending()[0]["approvalId"]
    dashboard = Dashboard(pagr.sign_in_link())
    wait_until(lambda: approval_id in dashboard.get("/").text, "the request to be shown")
    dashboard.post("/answer", approval=approval_id, decision="allow")
    assert hook.behavior() == "allow"
    return dashboard


def test_what_the_wheel_holds(wheel):
    names = set(wheel.namelist())
    tops = {"pagr", "actors", "events", "_pagr_start.py", f"pagr-{__version__}.dist-info"}
    assert {name.partition("/")[0] for name in names} == tops
    for folder in ("static", "templates"):
        files = {f"{WEB}/{folder}/{each.name}" for each in (CHECKOUT / WEB / folder).iterdir()}
        assert files and files <= names
    assert "pagr/agents/opencode/plugin.js" in names


def test_the_wheel_does_the_main_job(scratch, environment):
    with RunningPagr(scratch) as pagr:
        dashboard = approve_in_dashboard(pagr, pagr.agent.ask("pnpm add zod"))
        for file in (CHECKOUT / WEB / "static").iterdir():
            assert dashboard.get(f"/static/{file.name}").content == file.read_bytes()

    assert str(CHECKOUT) not in (scratch.home / ".claude/settings.json").read_text()
    assert scratch.pagr("--version").stdout == f"pagr {__version__}\n"
    scratch.env |= {"_PAGR_COMPLETE": "complete_bash", "COMP_WORDS": "pagr do", "COMP_CWORD": "1"}
    assert scratch.pagr().stdout.split() == ["down", "doctor"]


@on_linux
@pytest.mark.parametrize("change", ["reinstalled", "moved"])
def test_up_follows_the_installation_and_keeps_what_waits(scratch, wheel, environment, change):
    def running():
        return {locks.holder(pagr.home, each) for each in PROCESSES}

    with RunningPagr(scratch) as pagr:
        scratch.env["PATH"] = only_program(scratch.home, "systemctl", SYSTEMCTL)
        try:
            scratch.pagr("daemon", "install")
            hook = pagr.agent.ask("pnpm add zod")
            waiting, before = pagr.pending(), running()
            if change == "moved":
                environment = environment.rename(environment.with_name("elsewhere"))
                use(environment, scratch)
            else:
                shutil.rmtree(environment)
                install(wheel, environment)
            assert "another installation" in scratch.pagr("doctor", expect=None).stdout

            pagr.up()

            wait_until(lambda: None not in running(), "a new supervisor")
            after = running()
            assert not before & after
            assert pagr.pending()[0]["approvalId"] == waiting[0]["approvalId"]
            approve_in_dashboard(pagr, hook)
            approve_in_dashboard(pagr, pagr.agent.ask("pnpm add ky"))
            for file in (".claude/settings.json", ".config/systemd/user/pagr.service"):
                assert str(environment) in (scratch.home / file).read_text()

            scratch.env["PATH"] += ":/another/shell"
            assert "renewed" not in pagr.up().stdout and running() == after
        finally:
            processes.stop(pagr.home, "supervisor")
