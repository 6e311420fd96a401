"""The installed Pagr where nothing but a proxy leads out."""

from contextlib import ExitStack

import pytest

from pagr.services import control
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.ntfy_server import PROGRAM
from tools.drivers.phones.ntfy import NtfyPhone
from tools.drivers.phones.slack import SlackPhone
from tools.drivers.phones.sms import SmsPhone
from tools.drivers.phones.telegram import TelegramPhone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.drivers.served_gateway import ServedGateway, connect
from tools.fakes.walled_network import WalledNetwork


@pytest.fixture
def network(tmp_path):
    with WalledNetwork(tmp_path / "network") as running:
        yield running


def problem(pagr):
    return control.call(pagr.home, "gateway", "status")["channelProblems"].get("telegram")


def assert_no_password(pagr, *printed):
    kept = [file.read_text() for file in pagr.home.diagnostics.iterdir()]
    assert kept and not any("hunter" in text for text in (*kept, *printed))


@pytest.mark.parametrize(
    ("kind", "variable", "scheme"),
    [
        (TelegramPhone, "ALL_PROXY", "socks5"),
        (SmsPhone, "https_proxy", "http"),
        (SlackPhone, "HTTPS_PROXY", "http"),
        (NtfyPhone, "all_proxy", "socks5h"),
    ],
)
def test_a_channel_is_linked_and_answers_through_a_proxy(scratch, network, kind, variable, scheme):
    if kind is NtfyPhone and not PROGRAM.exists():
        pytest.skip("needs the ntfy server: run tools/install-ntfy.sh")
    scratch.env |= {variable: network.proxy(scheme), "SSL_CERT_FILE": str(network.ca_file)}
    with kind() as phone, RunningPagr(scratch) as pagr:
        phone.link(pagr, network.host("chat.test", phone.url), "--per-second", "50")
        hook = pagr.agent.ask("pnpm add zod")
        phone.wait_for("pnpm add zod")
        phone.say("no 1")
        assert hook.behavior() == "deny" and pagr.endings() == [("denied", "text")]
    assert set(network.asked) == {"chat.test:443"}  # The bridge's own gateway is on loopback.


def test_with_a_channel_linked_pagr_starts_whatever_the_settings(scratch, network):
    working = {"HTTPS_PROXY": network.proxy("http"), "SSL_CERT_FILE": str(network.ca_file)}
    scratch.env |= working
    with TelegramPhone() as phone, RunningPagr(scratch) as pagr:
        phone.link(pagr, network.host("chat.test", phone.url))
        for setting, words in (
            ({"HTTPS_PROXY": network.proxy("socks4")}, "HTTPS_PROXY names a socks4:// proxy"),
            ({"SSL_CERT_FILE": str(scratch.home / "gone.pem")}, "certificate is not trusted"),
        ):
            pagr.kill("bridge", "gateway")
            scratch.env |= working | setting
            started = pagr.up()
            assert words in wait_until(lambda: problem(pagr), "the problem")
            status = scratch.pagr("status", expect=None)
            assert words in " ".join((status.stdout + status.stderr).split())
            assert control.call(pagr.home, "bridge", "status")["connected"]
            assert_no_password(pagr, started.stdout, started.stderr, status.stdout, status.stderr)


def test_pairing_and_the_uplink_go_through_a_proxy(tmp_path, scratch, network):
    url = "https://gateway.test"
    with ExitStack() as stack:
        server = ServedGateway(tmp_path / "server", "--port", "0", "--public-url", url)
        dashboard = Dashboard(stack.enter_context(server).sign_in_link())
        stack.callback(dashboard.http.close)
        network.host("gateway.test", f"http://{dashboard.http.base_url.netloc.decode()}")
        laptop = stack.push(RunningPagr(scratch))

        scratch.env["ALL_PROXY"] = network.proxy("socks5", "hunter3")
        refused = scratch.pagr("connect", url, expect=1).stderr
        assert "ALL_PROXY" in refused and "user name and password" in refused
        scratch.env["ALL_PROXY"] = network.proxy("socks5")
        connect(scratch, dashboard, url, "--ca-file", network.ca_file, "--no-daemon")
        laptop.__enter__()
        hook = laptop.agent.ask("pnpm add zod")
        approval = laptop.pending()[0]["approvalId"]
        wait_until(lambda: approval in dashboard.get("/").text, "the card")
        dashboard.post("/answer", approval=approval, decision="allow")
        assert hook.behavior() == "allow"

        laptop.kill("bridge")
        scratch.env["ALL_PROXY"] = network.proxy("socks5", "hunter3")
        warned = laptop.up().stderr
        assert "ALL_PROXY" in warned and "user name and password" in warned
        assert (
            "pagr down" in warned and not control.call(laptop.home, "bridge", "status")["connected"]
        )
        assert_no_password(laptop, refused, warned)
