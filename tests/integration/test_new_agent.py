"""An agent that is registered from outside gets all that the built-in ones do."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
import trio
from typer.testing import CliRunner

from actors.transport.port import Waiter
from events.errors import PagrError
from pagr.agents import known
from pagr.bridge.closing import close_bridge
from pagr.bridge.router import Router
from pagr.cli.app import app
from pagr.doctor.checks import all_checks
from pagr.hook import pagr_hook
from pagr.state.home import Home
from pagr.system.sockets import serve_socket
from tests.integration import test_wire
from tests.integration.run_orders import ordering
from tests.integration.test_wire import respond
from tests.toys import agent as toy
from tests.toys import launch
from tools.drivers.scratch import wait_until


@pytest.fixture
def registered(monkeypatch):
    monkeypatch.setattr(known, "_SPECS", known.specs())
    known.register(toy.SPEC)


async def test_it_asks_through_the_hook_and_is_started(pagr, monkeypatch):
    def start_bridge(gateway):
        command = [*launch.COMMAND, "daemon", "run", "--quiet"]
        gateway.process = subprocess.Popen(command, env=pagr.scratch.env)

    monkeypatch.setattr(test_wire.Gateway, "start_bridge", start_bridge)
    async with ordering(pagr) as orders:
        for decision, printed in [
            ("allow", "yes"),
            ("deny", "no: The user denied this through Pagr."),
        ]:
            hook = toy.ask(pagr.home, pagr.repo, "pnpm add zod")
            prompt = await orders.hear("approval.requested", provider="toy")
            await orders.send(respond(prompt, decision))
            assert toy.answer(hook) == printed
            orders.heard.clear()

        run = await orders.start("ask pnpm add left-pad", provider="toy")
        await orders.send(respond(await orders.hear("approval.requested", sessionId=run)))
        assert (await orders.reaches(run, "completed"))["result"] == "yes"

        for name, title in [("script", "Script"), ("stranger", "stranger")]:
            refusal = await orders.refusal(provider=name)
            assert refusal[2] == f"Pagr on that machine cannot start {title}."


async def test_a_hook_that_outlives_the_bridge_denies_in_its_agents_spelling(
    registered, tmp_path, monkeypatch
):
    async def hold(hook):
        waiter = Waiter(None)
        waiter.request = object()
        await hook.relay(SimpleNamespace(seconds_left=lambda _: 0), waiter, lambda: None)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(pagr_hook, "_SPARE_SECONDS", 0)
    printed = []
    async with trio.open_nursery() as nursery:
        await nursery.start(serve_socket, Path("run/s"), Router({"toy": hold}, {}).serve)
        await trio.to_thread.run_sync(pagr_hook.exchange, "run/s", "toy", b"{}", printed.append)
        nursery.cancel_scope.cancel()
    assert printed == [
        b"no: Not approved: Pagr stopped, and nobody answered before the request timed out."
        b" Nobody refused it."
    ]


async def test_a_bridge_with_no_log_denies_in_its_spelling_too(registered, scratch):
    home = Home(scratch.state)
    home.create()

    async def close():
        with pytest.raises(PagrError, match="The log is gone"):
            await close_bridge(home, trio.Event())

    async with trio.open_nursery() as nursery:
        nursery.start_soon(close)
        await trio.to_thread.run_sync(wait_until, home.socket("bridge").exists, "the socket")
        async with await trio.open_unix_socket(home.socket("bridge")) as returning:
            await returning.send_all(b"hook1 toy %b 1 0 0\n" % (b"0" * 32))
            output = (await returning.receive_some()).partition(b"\n")[2]
    assert output.startswith(b"no: Not approved: Pagr was stopped before anyone answered.")


def test_its_hook_is_installed_and_removed_by_name(registered, scratch_home):
    settings = scratch_home / ".toy/hooks.json"
    assert CliRunner().invoke(app, ["hook", "install", "toy", "--yes"]).exit_code == 0
    ((entry,),) = (group["hooks"] for group in json.loads(settings.read_text())["hooks"]["MayI"])
    assert entry["command"].endswith("bridge.sock toy TOY_PROJECT")
    assert CliRunner().invoke(app, ["hook", "uninstall", "toy"]).exit_code == 0
    assert json.loads(settings.read_text()) == {}


def test_the_doctor_checks_it_after_the_other_agents(registered):
    expected = [
        "agents",
        *("claude-hook", "codex-hook", "toy-hook"),
        *("claude-settings", "claude-project-settings", "auto-mode", "every-mode"),
        *("codex-trust", "toy-springs"),
        "bridge",
    ]
    assert [name for name in all_checks() if name in expected] == expected


def test_it_is_known_by_its_title_and_as_startable(registered):
    assert [spec.name for spec in known.startable()] == [
        "claude",
        "codex",
        "opencode",
        "copilot",
        "gemini",
        "toy",
    ]
    assert [known.title_of(name) for name in ("toy", "stranger")] == ["Toy Agent", "stranger"]


@pytest.mark.parametrize("name", ["claude", "Toy", "toy-2", ""])
def test_a_name_that_is_taken_or_cannot_be_sent_is_refused(registered, name):
    with pytest.raises(ValueError, match="agent"):
        known.register(replace(toy.SPEC, name=name))
