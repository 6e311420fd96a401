"""What the login service is given from the shell, with a stand-in for systemd."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from pagr.cli.variables import service_variables
from pagr.services import locks, processes
from pagr.services.login.kept_variables import KeptVariables
from pagr.state.home import Home
from tests.integration.test_background import SYSTEMCTL, on_linux, only_program
from tests.integration.test_first_run import up_in_a_terminal
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until

UNIT = ".config/systemd/user/pagr.service"
OFFER = "Start Pagr at login?"
SHELL = {"https_proxy": "http://me:hush@127.0.0.1:9", "ANTHROPIC_API_KEY": "sk-hush"}


@pytest.fixture
def pagr(scratch):
    """Not yet started."""
    running = RunningPagr(scratch, supervised=True)
    scratch.env["PATH"] = only_program(scratch.home, "systemctl", SYSTEMCTL)
    yield running
    processes.stop(running.home, "supervisor")
    running.__exit__()


def environment_of(pid):
    pairs = os.fsdecode(Path(f"/proc/{pid}/environ").read_bytes()).split("\0")
    return dict(pair.split("=", 1) for pair in pairs if pair)


def doctor_says(pagr):
    return pagr.scratch.pagr("doctor", expect=None).stdout


@on_linux
def test_a_restart_has_them_and_no_output_or_unit_does(pagr):
    home, env = pagr.scratch.home, pagr.scratch.env
    pagr.up()
    (home / "ca.pem").touch()
    env |= SHELL | {"SSL_CERT_FILE": "ca.pem", "GITHUB_TOKEN": "unrelated"}

    said = pagr.scratch.pagr("daemon", "install").stdout

    assert "ANTHROPIC_API_KEY" in said and "hush" not in said + (home / UNIT).read_text()
    kept = KeptVariables(pagr.home).path
    assert kept.stat().st_mode & 0o777 == 0o600
    old = locks.holder(pagr.home, "bridge")
    os.kill(old, signal.SIGKILL)
    new = wait_until(lambda: set(locks.holders(pagr.home, "bridge")) - {old}, "a new bridge")
    given = environment_of(new.pop())
    assert given.items() >= (SHELL | {"SSL_CERT_FILE": str(home / "ca.pem")}).items()
    assert "GITHUB_TOKEN" not in given
    assert "The login service has ANTHROPIC_API_KEY" in doctor_says(pagr)

    env |= {"ANTHROPIC_API_KEY": "sk-hush-2", "OPENAI_API_KEY": "hush"}
    (home / "ca.pem").unlink()
    said = doctor_says(pagr)
    assert "lacks OPENAI_API_KEY" in said and "another ANTHROPIC_API_KEY" in said
    assert "SSL_CERT_FILE leads to no file" in said and "hush" not in said

    del env["https_proxy"]
    assert "no longer has https_proxy" in pagr.scratch.pagr("daemon", "install").stderr
    pagr.scratch.pagr("daemon", "uninstall")
    assert not kept.exists()


@on_linux
@pytest.mark.parametrize(("key", "is_installed"), [(b"y", True), (b"", False)])
def test_a_first_run_offers_it_once(pagr, key, is_installed):
    pagr.scratch.env |= SHELL

    screen = up_in_a_terminal(pagr, b"\n\n\n" + key + b"\n")

    assert screen.index("That keeps ANTHROPIC_API_KEY") < screen.index(OFFER)
    assert (pagr.scratch.home / UNIT).exists() == is_installed
    assert bool(locks.background_holder(pagr.home, "supervisor")) != is_installed
    assert locks.is_held(pagr.home, "supervisor")
    assert OFFER not in up_in_a_terminal(pagr)


@on_linux
def test_an_offer_that_was_interrupted_is_made_again(pagr):
    with pytest.raises(subprocess.CalledProcessError):
        up_in_a_terminal(pagr, b"\n\n\n\x04")
    assert OFFER in up_in_a_terminal(pagr, b"\n" * 4)


@on_linux
def test_a_manager_that_fails_leaves_pagr_supervised(pagr):
    pagr.up()
    pagr.scratch.pagr("daemon", "install")
    pagr.scratch.pagr("down")
    only_program(pagr.scratch.home, "systemctl", "exit('Failed to connect to bus')")

    assert "did not start" in pagr.up().stderr

    assert locks.background_holder(pagr.home, "supervisor")


def test_a_clouds_keys_are_kept_only_where_an_agent_uses_that_cloud(monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hush")
    assert "AWS_SECRET_ACCESS_KEY" not in service_variables(with_agents=True)
    monkeypatch.setenv("CLAUDE_CODE_USE_BEDROCK", "1")
    assert "AWS_SECRET_ACCESS_KEY" in service_variables(with_agents=True)
    assert "AWS_SECRET_ACCESS_KEY" not in service_variables(with_agents=False)


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_codexs_own_providers_name_more(scratch, monkeypatch, start, newline):
    (scratch.home / ".codex").mkdir()
    config = '[model_providers.a]\nenv_key = "A_KEY"\nenv_http_headers = { X-Team = "A_*" }\n'
    (scratch.home / ".codex/config.toml").write_text(start + config, newline=newline)
    for name in ("A_KEY", "A_*", "A_OTHER"):
        monkeypatch.setenv(name, "hush")
    assert {"A_KEY", "A_*", "A_OTHER"} & service_variables(True).keys() == {"A_KEY", "A_*"}


def test_any_value_comes_back_as_it_was(scratch):
    kept, variables = KeptVariables(Home(scratch.home)), {"A": 'x"\n$y %h \udcff é'}
    kept.save(variables)
    assert kept.load() == variables
