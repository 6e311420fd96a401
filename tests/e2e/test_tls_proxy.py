"""Two bridges on one gateway, behind real nginx as the manual sets it up."""

import json
import re
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from pagr.services import control, locks
from tools.drivers.dashboard_client import Dashboard, words
from tools.drivers.scratch import wait_until
from tools.drivers.served_gateway import ServedGateway, connect, new_machine
from tools.drivers.tls_proxy import NGINX, Tap, TlsProxy, free_port
from tools.fakes.fake_telegram import FakeTelegram

pytestmark = pytest.mark.skipif(NGINX is None, reason="nginx is not installed")

PASSWORD = "correct horse battery"


@pytest.fixture
def site(tmp_path):
    with ExitStack() as stack:
        port = free_port()
        tap = stack.enter_context(Tap(port))
        proxy = stack.enter_context(TlsProxy(tmp_path / "nginx", tap.port))
        options = "--port", str(port), "--public-url", proxy.url
        server = stack.enter_context(ServedGateway(tmp_path / "server", *options))
        dashboard = Dashboard(server.printed_link, verify=proxy.trust)
        stack.callback(dashboard.http.close)
        telegram = stack.enter_context(FakeTelegram())
        server.link(telegram)
        laptop, desktop = new_machine(tmp_path / "laptop"), new_machine(tmp_path / "desktop")
        for machine, owner in ((laptop, "acme"), (desktop, "globex")):
            stack.push(machine)
            origin = ["git", "remote", "add", "origin", f"git@example.com:{owner}/checkout-api.git"]
            subprocess.run(origin, cwd=machine.repo, env=machine.scratch.env, check=True)
        # One moves over while it runs, trusting by variable. The other pairs first, by flag.
        laptop.__enter__()
        laptop.scratch.env["SSL_CERT_FILE"] = str(proxy.ca_file)
        connect(laptop.scratch, dashboard, proxy.url.replace("https", "wss"), "--name", "laptop")
        del laptop.scratch.env["SSL_CERT_FILE"]
        flags = "--name", "desktop", "--ca-file", proxy.ca_file, "--no-daemon"
        connect(desktop.scratch, dashboard, proxy.url, *flags)
        assert not locks.is_held(desktop.home, "bridge")
        desktop.__enter__()
        yield SimpleNamespace(
            tap=tap,
            proxy=proxy,
            server=server,
            dashboard=dashboard,
            telegram=telegram,
            laptop=laptop,
            desktop=desktop,
        )


def config(machine):
    return json.loads(machine.home.config.read_text())


def is_connected(machine):
    return control.call(machine.home, "bridge", "status")["connected"]


def frames_of(site, machine):
    return "".join(link for link in site.tap.links() if config(machine)["deviceId"] in link)


def test_each_decision_reaches_only_its_own_bridge_until_that_is_revoked(site):
    laptop, desktop = site.laptop, site.desktop
    hooks = [machine.agent.ask("pnpm add zod") for machine in (laptop, desktop)]
    ours, theirs = (machine.pending()[0]["approvalId"] for machine in (laptop, desktop))
    prompt = site.telegram.wait_for("checkout-api (acme/checkout-api on laptop)")
    site.telegram.wait_for("checkout-api (globex/checkout-api on desktop)")

    site.telegram.say("approve " + re.search(r"#(\d+)", prompt["text"])[1])
    assert hooks[0].behavior() == "allow"
    assert hooks[1].is_waiting
    site.dashboard.post("/answer", approval=theirs, decision="deny")
    assert hooks[1].behavior() == "deny"

    assert (laptop.endings(), desktop.endings()) == (
        [("allowed", "text")],
        [("denied", "dashboard")],
    )
    assert ours in frames_of(site, laptop) and ours not in frames_of(site, desktop)
    assert theirs in frames_of(site, desktop) and theirs not in frames_of(site, laptop)

    orphan = laptop.agent.ask("pnpm add left-pad")
    site.telegram.wait_for("left-pad")
    stranded = laptop.pending()[0]["approvalId"]
    site.dashboard.post("/devices/revoke", device=config(laptop)["deviceId"])
    wait_until(lambda: not is_connected(laptop), "the link to close, without a ping's wait", 10)
    site.dashboard.post("/answer", approval=stranded, decision="allow")
    assert "revoked" in laptop.up(expect=4).stderr
    assert (
        f"pagr connect --force {site.proxy.url}" in laptop.scratch.pagr("status", expect=4).stderr
    )
    assert orphan.behavior() is None and is_connected(desktop)


def test_a_bridge_that_was_offline_catches_up_both_ways(site):
    desktop = site.desktop
    (old,) = json.loads(desktop.home.projects.read_text())
    wait_until(lambda: old in site.dashboard.get("/projects").text, "the first project")
    desktop.scratch.pagr("down")
    desktop.repo = desktop.scratch.repository("added-offline")
    desktop.scratch.pagr("project", "add", desktop.repo)
    site.server.set("approval-timeout", "90")
    site.dashboard.post("/projects/remove", device=config(desktop)["deviceId"], project=old)
    assert json.loads(site.laptop.home.policy.read_text())["approvalTimeoutSeconds"] == 90
    assert "added-offline" not in site.dashboard.read("/projects")

    desktop.up()

    wait_until(lambda: "added-offline" in site.dashboard.read("/projects"), "the announcement")
    wait_until(lambda: old not in desktop.home.projects.read_text(), "the removal")
    wait_until(lambda: desktop.scratch.json_lines("settings")[0]["approval-timeout"] == 90, "90")
    assert not desktop.home.database.exists()


def test_a_full_run_with_live_page_and_step_up_leaves_no_root_and_no_contents(site):
    laptop, root = site.laptop, str(site.laptop.repo)
    site.server.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    site.server.set("high-risk-by-text", "off")
    dashboard = Dashboard(site.server.scratch.json_lines("dashboard")[0]["url"], site.proxy.trust)

    with dashboard.http.stream("GET", "/events") as stream:
        news = (line for line in stream.iter_lines() if line.startswith("data:"))
        next(news)
        deploy = laptop.agent.ask(f"cd {root}/web && vercel --prod --cwd={root}")
        assert "vercel" in next(news)
    site.telegram.wait_for("vercel --prod")
    site.telegram.say("approve")
    link = re.search(r"https://\S+", site.telegram.wait_for("signed link")["text"])[0]
    assert link.startswith(f"{site.proxy.url}/approve/")
    phone = Dashboard(link, verify=site.proxy.trust)
    assert "vercel" not in words(phone.first_page)
    assert "vercel" in words(phone.post(link, password=PASSWORD))
    phone.post(f"{link}/answer", approval=laptop.pending()[0]["approvalId"], decision="allow")
    assert deploy.behavior() == "allow"

    path = f"{root}/src/settings.py"
    for tool, fields in {
        "Write": {"file_path": path, "content": f"MARMALADE = '{root}'\n"},
        "Edit": {"file_path": path, "old_string": "MARMALADE", "new_string": f"QUINCE {root}"},
        "Bash": {"command": f"cp {path} {root}/src/copy.py"},
    }.items():
        call = {"tool_name": tool, "tool_input": fields}
        hook = laptop.agent.event("PermissionRequest", **call)
        approval = laptop.pending()[0]["approvalId"]
        wait_until(lambda sought=approval: sought in dashboard.get("/").text, "the card")
        dashboard.post("/answer", approval=approval, decision="allow")
        assert hook.behavior() == "allow"
        laptop.agent.event("PostToolUse", **call, tool_response=fields).output()
    laptop.agent.event("Stop", last_assistant_message=f"I changed {path}.").output()
    laptop.scratch.pagr("down")

    files = sorted(site.server.home.root.glob("gateway.db*"))
    assert files[-1].name == "gateway.db-wal"
    stored = b"".join(file.read_bytes() for file in files).decode("latin-1")
    for seen in (stored, "".join(site.tap.links())):
        assert "src/settings.py" in seen and "vercel --prod" in seen
        for private in (root, str(site.desktop.repo), "MARMALADE", "QUINCE"):
            assert private not in seen


def test_an_untrusted_certificate_and_a_missing_public_url_are_explained(tmp_path, scratch):
    with ServedGateway(tmp_path / "server", "--port", "0") as server:
        port = int(server.url.rpartition(":")[2])
        with TlsProxy(tmp_path / "nginx", port) as proxy:
            untrusted = scratch.pagr("connect", proxy.url, expect=1).stderr
            assert "certificate is not trusted" in untrusted and "--ca-file" in untrusted
            unset = scratch.pagr("connect", proxy.url, "--ca-file", proxy.ca_file, expect=1).stderr
            assert f"pagr settings set public-url {proxy.url}" in unset
            assert "TLS failed" in scratch.pagr("connect", f"localhost:{port}", expect=1).stderr

            server.set("public-url", proxy.url)
            with new_machine(tmp_path / "laptop") as laptop:
                dashboard = Dashboard(server.sign_in_link())
                connect(laptop.scratch, dashboard, proxy.url, "--ca-file", proxy.ca_file)
                laptop.scratch.pagr("down")
                laptop.home.authority.unlink()
                assert "certificate is not trusted" in laptop.up().stderr
