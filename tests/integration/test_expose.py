"""`pagr expose`, against a stand-in `tailscale`. Most tests share one running Pagr."""

import io
import json
import re
from contextlib import closing, contextmanager

import httpx
import pytest
import segno

from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.setting_names import SETTINGS
from pagr.gateway.store.credentials import Passkey
from pagr.gateway.store.opening import open_store
from pagr.services import calls
from tools.drivers.dashboard_client import Dashboard, words
from tools.drivers.doctor_report import DoctorReport
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import Scratch
from tools.drivers.tls_proxy import free_port
from tools.fakes.fake_tailscale import ENABLING_LINK, NAME, FakeTailscale, site

URL = f"https://{NAME}"
OTHER = "http://127.0.0.1:3000"
PASSWORD = "correct horse"


class Exposing(RunningPagr):
    def __init__(self, scratch):
        super().__init__(scratch)
        self.tailscale = FakeTailscale(scratch.home)
        self.tailscale.install(scratch.home / "bin/tailscale")
        scratch.env["PATH"] = f"{scratch.home}/bin:{scratch.env['PATH']}"

    def expose(self, *options, **keywords):
        return self.scratch.pagr("expose", *options, **keywords)

    @property
    def target(self):
        return calls.GATEWAY_STATUS(self.home).url

    @property
    def address(self):
        return GatewayAdmin(self.home).settings().public_url

    @property
    def served(self):
        return self.tailscale.state["config"]

    @contextmanager
    def store(self):
        with closing(open_store(self.home)) as store, store.transaction():
            yield store

    def plant_passkey(self, name):
        with self.store() as store:
            store.credentials.save_passkey(Passkey(name.encode(), b"key", 0, name, "Phone", 1))


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with Exposing(Scratch(tmp_path_factory.mktemp("expose").resolve())) as running:
        yield running


@pytest.fixture
def machine(shared):
    shared.tailscale.reset()
    shared.home.exposed.unlink(missing_ok=True)
    with shared.store() as store:
        store.owner.save_settings(SETTINGS["public-url"].write(store.owner.settings(), None))
        store.credentials.save_password_hash(None)
        for passkey in store.credentials.passkeys():
            store.credentials.remove_passkey(passkey.id)
    return shared


def test_it_serves_sets_the_address_and_prints_a_code_that_signs_in(machine):
    machine.set("public-url", "https://pagr.example.com")

    said = machine.expose().stdout

    assert (machine.served, machine.address) == (site(443, {"/": machine.target}), URL)
    path = re.search(rf"{URL}(/sign-in/\w+)", said)[1]
    segno.make(URL + path).terminal(code := io.StringIO(), compact=True, border=2)
    assert code.getvalue() in said
    answers = [
        httpx.get(machine.target + path, headers={"Host": NAME}, trust_env=False) for _ in range(2)
    ]
    assert [answer.status_code for answer in answers] == [303, 410]
    assert "Secure" in answers[0].headers["set-cookie"]

    assert path not in machine.expose().stdout
    assert len(machine.tailscale.state["changes"]) == 1

    machine.expose("--off")
    assert (machine.served, machine.address) == ({}, "https://pagr.example.com")
    assert "nothing was changed" in machine.expose("--off").stdout


@pytest.mark.parametrize(
    ("state", "fix"),
    [
        ({"fault": "down"}, "systemctl start tailscaled"),
        ({"backend": "NeedsLogin"}, "`tailscale login`"),
        ({"backend": "Stopped"}, "`tailscale up`"),
        ({"backend": "NeedsMachineAuth"}, "admin/machines"),
        ({"backend": "Starting"}, "Wait a moment"),
        ({"name": ""}, "MagicDNS"),
        ({"fault": "https-blocks"}, "https://login.tailscale.com/"),
        ({"fault": "https-exits"}, ENABLING_LINK),
        ({"fault": "https-error"}, "admin/dns"),
        ({"fault": "denied"}, "sudo tailscale set --operator=$USER"),
        ({"fault": "listener"}, "`tailscale serve status`"),
        ({"fault": "does-nothing"}, "up to date"),
        ({"fault": "strange"}, "up to date"),
        ({"fault": "garbled"}, "Update Tailscale"),
        ({"config": {"TCP": {str(p): {} for p in (443, *range(8443, 8453))}}}, "Turn one off"),
    ],
)
def test_each_failure_names_its_fix_and_changes_nothing(machine, state, fix):
    machine.tailscale.reset(**state)

    run = machine.expose(expect=None)

    error, hint = run.stderr.splitlines()
    assert run.returncode in (1, 5) and error.startswith("error: ") and fix in hint
    assert run.stdout == "" and "\x1b" not in run.stderr
    assert (machine.served, machine.address) == (state.get("config", {}), None)
    assert not machine.home.exposed.exists()


@pytest.mark.parametrize(
    "theirs",
    [
        site(443, {"/": OTHER}),
        site(443, {"/grafana": OTHER}),
        {"TCP": {"443": {"TCPForward": "127.0.0.1:22"}}},
        {"Foreground": {"a1": site(443, {"/": OTHER})}},
        site(443, {"/": OTHER}) | {"AllowFunnel": {f"{NAME}:443": True}},
        {"AllowFunnel": {f"{NAME}:443": True}},
    ],
)
def test_it_takes_another_port_and_leaves_what_else_is_served(machine, theirs):
    machine.tailscale.reset(config=theirs)
    machine.expose()
    assert machine.address == f"{URL}:8443"
    machine.expose("--off")
    assert machine.tailscale.state["changes"] == [
        f"serve --bg --https=8443 {machine.target}",
        "serve --https=8443 off",
    ]
    assert (machine.served, machine.address) == (theirs, None)


def test_off_removes_only_its_own(machine):
    machine.expose()
    machine.tailscale.set(config=site(443, {"/": machine.target, "/grafana": OTHER}))
    machine.expose("--off")
    assert machine.served == site(443, {"/grafana": OTHER})

    machine.tailscale.reset()
    machine.expose()
    machine.tailscale.set(config=site(443, {"/": OTHER}))
    machine.set("public-url", "https://pagr.example.com")
    machine.expose("--off")
    assert machine.served == site(443, {"/": OTHER})
    assert machine.address == "https://pagr.example.com"


def test_an_off_that_fails_can_be_finished(machine):
    machine.expose()
    machine.tailscale.set(fault="denied")
    assert "`pagr expose --off` again" in machine.expose("--off", expect=5).stderr
    assert machine.served and machine.address is None
    machine.tailscale.set(fault="")
    machine.expose("--off")
    assert machine.served == {}


def test_a_serve_that_could_not_be_confirmed_sets_no_address_and_can_be_removed(machine):
    machine.tailscale.set(next_fault="down")
    assert "daemon is not running" in machine.expose(expect=5).stderr
    assert machine.served and machine.address is None
    machine.tailscale.set(fault="")
    machine.expose("--off")
    assert machine.served == {}


def test_a_funnel_to_the_dashboard_is_never_called_private(machine):
    machine.expose()
    by_name = site(443, {"/": machine.target.replace("127.0.0.1", "localhost")})
    machine.tailscale.set(config=by_name | {"AllowFunnel": {f"{NAME}:443": True}})
    run = machine.expose(expect=5)
    assert "whole internet" in run.stderr and run.stdout == ""
    report = DoctorReport(machine.scratch)
    assert "whole internet" in report.said("tailscale", "warning")
    assert not report.said("tailscale", "ok")


def test_the_password_comes_first_and_after_a_warning_about_the_only_passkey(machine):
    machine.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    machine.plant_passkey("localhost")
    warning = f"only passkey for localhost will not work at {NAME}"

    assert "--stdin" in machine.expose(expect=5).stderr
    assert warning in machine.expose("--stdin", stdin="wrong", expect=5).stderr
    assert (machine.tailscale.state["changes"], machine.address) == ([], None)
    assert machine.expose("--stdin", stdin=PASSWORD).stderr.count(warning) == 1
    assert machine.expose().stderr == ""  # The same address again asks nothing.

    with machine.store() as store:
        store.credentials.remove_passkey(b"localhost")
    machine.plant_passkey(NAME)
    for command in (
        ("expose", "--off"),
        ("settings", "set", "public-url", "https://pagr.example.com"),
        ("gateway", "serve", "--public-url", "https://pagr.example.com"),
    ):
        assert f"only passkey for {NAME}" in machine.scratch.pagr(*command, expect=5).stderr
    assert machine.served and machine.address == URL
    machine.expose("--off", "--stdin", stdin=PASSWORD)
    assert (machine.served, machine.address) == ({}, None)


def test_the_dashboard_warns_before_it_strands_a_passkey(machine):
    machine.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    machine.plant_passkey("localhost")
    dashboard, form = Dashboard(machine.sign_in_link()), {"name": "public-url", "value": URL}
    assert dashboard.post("/settings", **form, warned="yes").url.path == "/confirm"
    dashboard.post("/confirm", password=PASSWORD)

    assert "only passkey for localhost" in words(dashboard.post("/settings", **form))
    assert machine.address is None
    dashboard.post("/settings", **form, warned="yes")
    assert machine.address == URL


def test_no_change_of_address_locks_the_owner_out(machine):
    machine.expose()
    machine.plant_passkey(NAME)
    said = machine.expose("--off", expect=5).stderr
    assert "locked out" in said and "set a password" in said
    assert machine.served and machine.address == URL


def test_a_gateway_that_moved_is_noticed_and_uninstall_removes_the_serve(scratch):
    with Exposing(scratch) as machine:
        machine.tailscale.reset(config=site(443, {"/": OTHER}))
        machine.expose()
        assert "tailnet only" in DoctorReport(scratch).said("tailscale", "ok")
        old, port = machine.target, str(free_port())
        scratch.pagr("down")
        assert "pagr up" in machine.expose(expect=3).stderr

        moved = scratch.pagr("up", "--yes", "--port", port, cwd=machine.repo)

        assert "Run `pagr expose`" in moved.stderr
        assert f"leads to {old}" in DoctorReport(scratch).said("tailscale", "problem")
        machine.expose()
        handlers = machine.served["Web"][f"{NAME}:8443"]["Handlers"]
        assert handlers == {"/": {"Proxy": f"http://127.0.0.1:{port}"}}

        scratch.pagr("uninstall", "--yes")
        assert machine.served == site(443, {"/": OTHER})


def test_a_machine_that_has_paired_can_only_turn_it_off(scratch):
    machine, record = Exposing(scratch), {"url": URL, "target": OTHER, "earlierUrl": None}
    machine.home.create()
    machine.home.config.write_text(json.dumps({"apiUrl": "https://pagr.example.com"}))
    machine.home.exposed.write_text(json.dumps(record))
    machine.tailscale.reset(config=site(443, {"/": OTHER}))

    assert "on the gateway's machine" in machine.expose(expect=5).stderr
    machine.expose("--off")
    assert machine.served == {} and not machine.home.database.exists()

    machine.home.exposed.write_text(json.dumps(record))
    machine.tailscale.reset(fault="down")
    assert "--https=443 --set-path=/ off" in scratch.pagr("uninstall", "--yes").stderr


def test_status_names_the_address_and_says_when_the_phone_cannot_reach_it(machine):
    machine.expose()
    status = machine.scratch.pagr("status")
    assert f"https://{NAME}" in status.stdout and "Tailscale" not in status.stderr
    machine.tailscale.set(fault="down")
    assert "may not reach the dashboard" in machine.scratch.pagr("status").stderr
