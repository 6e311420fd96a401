"""`pagr gateway serve` and `pagr connect`, on loopback."""

import json
import re
import signal
import socket
import subprocess
import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
import trio

from events.errors import BadUsage, PagrError
from pagr.net import tls
from pagr.net.pairing import gateway_origin, pair
from pagr.services import locks
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.scratch import PAGR, wait_until
from tools.drivers.served_gateway import ServedGateway, connect

KEY = "A" * 43
OFFER = {"pairingId": "p", "code": "ABCD-EFGH", "pairUrl": "x", "expiresAt": "x"}
COMPLETED = {
    "status": "completed",
    "deviceId": "dev_" + "0" * 32,
    "userId": "usr_" + "0" * 32,
    "gatewayUrl": "ws://127.0.0.1:1/",
    "serverKeys": {"k": KEY},
}


@pytest.fixture
def server(tmp_path):
    with ServedGateway(tmp_path / "server", "--port", "0") as served:
        served.dashboard = Dashboard(served.printed_link)
        yield served
        served.dashboard.http.close()


@pytest.fixture
def impostor():
    """Answers each request with the next of its replies."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("content-length", 0)))
            code, body = http.replies.pop(0)
            self.send_response(code)
            self.send_header("Location", f"{http.url}/elsewhere")
            self.send_header("Retry-After", "42")
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.url = f"http://127.0.0.1:{http.server_port}"
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield http
        http.shutdown()


def pair_with(url):
    return trio.run(pair, url, "laptop", KEY, tls.client_context(None), print)


@pytest.mark.parametrize(
    ("typed", "origin"),
    [
        ("wss://Pagr.example/v1/bridge", "https://pagr.example"),
        ("pagr.example:8443", "https://pagr.example:8443"),
        ("ws://127.0.0.1:7247/", "http://127.0.0.1:7247"),
    ],
)
def test_an_address_can_be_spelled_several_ways(typed, origin):
    assert gateway_origin(typed) == origin


@pytest.mark.parametrize(
    "typed",
    [
        "http://a.example",
        "WS://a.example",
        "http://localhost@a.example",
        "ftp://a",
        "",
        "https://[",
    ],
)
def test_a_plain_or_senseless_address_is_refused(typed):
    with pytest.raises(BadUsage):
        gateway_origin(typed)


@pytest.mark.parametrize(
    ("replies", "said", "exit_code"),
    [
        ([(302, b"")], "redirects", 1),
        ([(404, b"")], "not a Pagr gateway", 1),
        ([(200, b"<html>")], "not a Pagr gateway", 1),
        ([(200, b" " * 70_000)], "too large", 1),
        ([(200, OFFER | {"code": "\x1b[2Jrun this"})], "not a Pagr gateway", 1),
        ([(426, b"")], "same version", 1),
        ([(429, b"")], "42 seconds", 1),
        ([(502, b"")], "behind the proxy", 1),
        ([(200, OFFER), (200, {"status": "expired"})], "expired", 4),
        ([(200, OFFER), (409, b"")], "used already", 4),
        ([(200, OFFER), (200, {"status": "completed"})], "lacks", 1),
        ([(200, OFFER), (200, COMPLETED | {"gatewayUrl": "ws://a.example/"})], "plain address", 1),
        ([(200, OFFER), (200, COMPLETED | {"gatewayUrl": "wss://a/\x1b"})], "no WebSocket", 1),
    ],
)
def test_each_failure_has_its_own_words(impostor, replies, said, exit_code):
    impostor.replies = list(replies)
    with pytest.raises(PagrError) as raised:
        pair_with(impostor.url)
    error = raised.value
    assert said in f"{error.message} {error.hint}" and error.exit_code == exit_code


def test_polling_outlasts_a_restart_of_the_gateway(impostor):
    impostor.replies = [(200, OFFER), (502, b""), (200, COMPLETED)]
    assert pair_with(impostor.url).server_keys == {"k": KEY}


def test_a_failed_pairing_changes_nothing(scratch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        assert "connection refused" in scratch.pagr("connect", url, expect=1).stderr
        assert "no.pem" in scratch.pagr("connect", url, "--ca-file", "no.pem", expect=2).stderr
    assert [path for path in scratch.state.rglob("*") if path.is_file()] == []


def test_a_served_gateway_has_no_bridge_and_its_commands_know_it(server):
    run = server.scratch.pagr
    assert f"pagr connect {server.url}" in server.greeting
    assert server.dashboard.first_page.status_code == 200
    assert not server.home.config.exists()
    assert server.scratch.json_lines("status")[0]["gateway"]["url"] == server.url
    report = json.loads(run("doctor", "--json", expect=1).stdout)
    assert {row["check"] for row in report["findings"]} == {"gateway", "public-url", "channels"}
    assert "already running" in run("gateway", "serve", expect=5).stderr
    assert "not paired" in run("logout").stdout and server.process.poll() is None

    run("down")

    assert server.process.wait(10) == 0
    for command in ("status", "dashboard"):
        assert "pagr gateway serve" in run(command, expect=3).stderr


def test_another_host_is_served_beside_loopback_and_up_joins_it(tmp_path):
    with ServedGateway(tmp_path / "server", "--port", "0", "--host", "::1") as server:
        for url in (server.url, server.url.replace("127.0.0.1", "[::1]")):
            assert httpx.get(f"{url}/healthz", trust_env=False).status_code == 200
        server.up()
        status = server.scratch.json_lines("status")[0]
        assert status["bridge"]["connected"] and status["gateway"]["pid"] == server.process.pid


def test_a_running_bridge_moves_over_and_stays_there(pagr, server):
    run, pid = pagr.scratch.pagr, locks.holder(pagr.home, "bridge")
    hook = pagr.agent.ask("pnpm add zod")
    approval = pagr.pending()[0]["approvalId"]

    connect(pagr.scratch, server.dashboard, server.url)

    assert not locks.is_held(pagr.home, "gateway")
    wait_until(lambda: approval in server.dashboard.get("/").text, "the request to move over")
    server.dashboard.post("/answer", approval=approval, decision="allow")
    assert hook.behavior() == "allow"
    status = pagr.scratch.json_lines("status")[0]
    assert (status["bridge"]["pid"], status["gateway"]["url"]) == (pid, server.url)
    for command in ("settings set text-delay 1", "channel add telegram", "password", "dashboard"):
        assert server.url in run(*command.split(), expect=5).stderr
    assert "already paired" in run("connect", server.url).stderr

    first = pagr.home.secrets.read_text()
    connect(pagr.scratch, server.dashboard, server.url, "--force")
    assert pagr.home.secrets.read_text() != first
    pairing = pagr.home.config.read_text()
    server.scratch.pagr("down")
    run("down")
    assert "connection refused" in pagr.up().stderr
    assert not locks.is_held(pagr.home, "gateway") and pagr.home.config.read_text() == pairing

    assert f"{server.url}/devices" in run("logout").stdout
    pagr.up()
    assert pagr.scratch.json_lines("status")[0]["gateway"]["pid"]


def test_pairing_is_no_way_around_step_up_or_onto_ones_own_gateway(pagr, dashboard):
    pairing = pagr.home.config.read_text()
    with pytest.raises(AssertionError, match="own gateway"):
        connect(pagr.scratch, dashboard, dashboard.origin)
    assert pagr.home.config.read_text() == pairing

    pagr.scratch.pagr("password", "--stdin", stdin="correct horse battery")
    pagr.set("high-risk-by-text", "off")
    assert "password" in pagr.scratch.pagr("connect", dashboard.origin, expect=5).stderr


def test_a_cancelled_connect_cannot_be_paired(server, scratch):
    command = [PAGR, "connect", server.url, "--no-open"]
    interruptible = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"env": scratch.env, "stdout": subprocess.PIPE, "preexec_fn": interruptible}
    with subprocess.Popen(command, text=True, **options) as connecting:
        codes = (re.fullmatch(r"  (\w{4}-\w{4})\n", line) for line in connecting.stdout)
        code = next(filter(None, codes))[1]
        connecting.send_signal(signal.SIGINT)

    assert "No machine is waiting" in server.dashboard.post("/devices/pair", code=code).text
