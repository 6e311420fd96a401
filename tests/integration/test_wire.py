"""A real bridge against a gateway written here from the protocol, sharing none of Pagr's code."""

import base64
import json
import secrets
import socket
import subprocess
from contextlib import asynccontextmanager
from datetime import UTC, datetime, timedelta
from functools import partial
from random import Random

import pytest
import trio
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from trio_websocket import ConnectionClosed, serve_websocket

from tools.drivers.planted_secrets import leaks, planted
from tools.drivers.scratch import PAGR, wait_until

KEY = Ed25519PrivateKey.generate()
DEVICE = "dev_" + "1" * 32


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def canonical(value):
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False).encode()


def public(key):
    return base64url(key.public_key().public_bytes_raw())


def minutes(count):
    return (datetime.now(UTC) + timedelta(minutes=count)).isoformat()


def envelope(kind, payload, key=KEY, key_id="k1", **changes):
    body = {
        "version": 1,
        "commandId": "cmd_" + secrets.token_hex(16),
        "userId": "usr_" + "2" * 32,
        "deviceId": DEVICE,
        "issuedAt": minutes(0),
        "expiresAt": minutes(2),
        "nonce": secrets.token_hex(16),
        "idempotencyKey": secrets.token_hex(8),
        "type": kind,
        "payload": payload,
    } | changes
    return {"body": body, "keyId": key_id, "signature": base64url(key.sign(canonical(body)))}


def answer(prompt, decision="allow", **changes):
    names = ("approvalId", "sessionId", "providerRequestId", "previewHash")
    return {name: prompt[name] for name in names} | {"decision": decision} | changes


def respond(prompt, decision="allow", **changes):
    return envelope("agent.respond_to_approval", answer(prompt, decision), **changes)


class Gateway:
    def __init__(self, pagr):
        self.pagr = pagr
        self.arrivals, self.connections = trio.open_memory_channel(10)
        self.link = self.process = None

    async def handle(self, request):
        await self.arrivals.send(await request.accept())
        await trio.sleep_forever()

    def start_bridge(self):
        self.process = subprocess.Popen(
            [PAGR, "daemon", "run", "--quiet"], env=self.pagr.scratch.env
        )

    def kill_bridge(self):
        self.process.kill()
        self.process.wait()

    async def accept(self, **result):
        self.link = await self.connections.receive()
        assert json.loads(await self.link.get_message())["kind"] == "auth.request"
        await self.send({"kind": "auth.challenge", "nonce": "n" * 32})
        assert json.loads(await self.link.get_message())["protocolVersion"] == 1
        await self.send({"kind": "auth.result", "ok": True} | result)
        hello = await self.expect("device.hello")
        # A bridge can say hello before it listens for hooks.
        await trio.to_thread.run_sync(wait_until, self._hears_hooks, "the bridge's socket")
        return hello

    def _hears_hooks(self):
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self.pagr.home.socket("bridge"))) == 0

    async def send(self, frame):
        await self.link.send_message(json.dumps(frame))

    async def expect(self, kind):
        while (event := json.loads(await self.link.get_message())["event"])["type"] != kind:
            pass
        return event["payload"]

    async def command(self, signed):
        await self.send({"kind": "command", "envelope": signed})
        ack = await self.expect("command.ack")
        assert ack["commandId"] == signed["body"]["commandId"]
        return ack["status"], ack.get("errorCode")

    async def ask(self):
        hook = self.pagr.agent.ask("pnpm add zod")
        return hook, await self.expect("approval.requested")

    def refusals(self, kind):
        return [event["cause"] for event in self.pagr.events(f"{kind}.refused")]


@asynccontextmanager
async def paired(pagr, **config):
    pagr.scratch.pagr("down")
    gateway = Gateway(pagr)
    with trio.fail_after(100):
        async with trio.open_nursery() as nursery:
            server = await nursery.start(
                partial(serve_websocket, gateway.handle, "127.0.0.1", 0, None)
            )
            config |= {"deviceId": DEVICE, "serverKeys": {"k1": public(KEY)}}
            config["gatewayUrl"] = f"ws://127.0.0.1:{server.port}/"
            pagr.home.config.write_text(json.dumps(config))
            gateway.start_bridge()
            try:
                yield gateway
            finally:
                gateway.kill_bridge()
            nursery.cancel_scope.cancel()


async def test_each_wrong_binding_and_a_second_decision_are_refused_and_logged(pagr):
    async with paired(pagr) as gateway:
        await gateway.accept()
        hook, prompt = await gateway.ask()
        for change, code in [
            ({"approvalId": "apr_" + "0" * 32}, "unknown_approval"),
            ({"sessionId": "ses_" + "0" * 32}, "invalid_payload"),
            ({"providerRequestId": "another"}, "invalid_payload"),
            ({"previewHash": "0" * 64}, "invalid_payload"),
        ]:
            signed = envelope("agent.respond_to_approval", answer(prompt, **change))
            assert await gateway.command(signed) == ("failed", code)
        assert hook.is_waiting

        assert await gateway.command(respond(prompt, "deny")) == ("completed", None)
        assert await gateway.command(respond(prompt)) == ("failed", "unknown_approval")

        assert hook.behavior() == "deny"
        assert gateway.refusals("decision") == [
            "unknown_approval",
            "wrong_session",
            "wrong_request",
            "wrong_preview",
            "already_settled",
        ]


async def test_a_late_decision_is_refused_and_logged(pagr):
    pagr.set("approval-timeout", "30")
    async with paired(pagr) as gateway:
        await gateway.accept()
        hook, prompt = await gateway.ask()
        assert (await gateway.expect("approval.resolved_locally"))["resolution"] == "timed_out"

        assert await gateway.command(respond(prompt)) == ("failed", "unknown_approval")

        assert hook.behavior() == "deny"
        assert gateway.refusals("decision") == ["late"]


async def test_the_guard_refuses_and_logs_each_bad_envelope(pagr):
    async with paired(pagr) as gateway:
        await gateway.accept()
        hook, prompt = await gateway.ask()
        probe = envelope("device.probe", {})
        assert await gateway.command(probe) == ("completed", None)
        altered = respond(prompt, "deny")
        altered["body"]["payload"]["decision"] = "allow"
        project = {"projectId": prompt["projectId"]}
        cases = [
            (envelope("project.remove", project | {"path": "/etc"}), "invalid_payload"),
            (envelope("project.remove", {"projectId": "/etc"}), "invalid_payload"),
            (respond(prompt, cwd="/etc"), "invalid_payload"),
            (respond(prompt, issuedAt="yesterday"), "invalid_payload"),
            (respond(prompt, key_id="k2"), "bad_signature"),
            (respond(prompt, key=Ed25519PrivateKey.generate()), "bad_signature"),
            (altered, "bad_signature"),
            (respond(prompt, deviceId="dev_" + "9" * 32), "wrong_device"),
            (respond(prompt, issuedAt=minutes(-3), expiresAt=minutes(-1)), "expired"),
            (respond(prompt, issuedAt=minutes(1.5), expiresAt=minutes(1)), "expired"),
            (respond(prompt, issuedAt=minutes(3), expiresAt=minutes(4)), "expired"),
            (respond(prompt, expiresAt=minutes(16)), "expired"),
            (respond(prompt, nonce=probe["body"]["nonce"]), "replayed"),
            (respond(prompt, commandId=probe["body"]["commandId"]), "replayed"),
            (envelope("project.remove", {"projectId": "proj_" + "0" * 32}), "unknown_project"),
            (envelope("agent.stop_session", {"sessionId": "ses_" + "0" * 32}), "unknown_session"),
        ]

        for signed, code in cases:
            assert await gateway.command(signed) == ("rejected", code)

        assert hook.is_waiting
        assert gateway.refusals("command") == [code for _, code in cases]
        assert pagr.endings() == [("pending", None)]


async def test_a_command_runs_once_however_it_is_repeated(pagr):
    def smart(on, **changes):
        payload = {"smartApprovalsTierA": on, "approvalTimeoutSeconds": 600}
        return envelope("settings.sync_public_policy", payload, **changes)

    async with paired(pagr) as gateway:
        await gateway.accept()
        turn_on = smart(True)
        same_key = smart(True, idempotencyKey=turn_on["body"]["idempotencyKey"])
        for signed in (turn_on, smart(False), turn_on, same_key):
            assert await gateway.command(signed) == ("completed", None)

        gateway.kill_bridge()
        gateway.start_bridge()
        await gateway.accept()

        assert await gateway.command(turn_on) == ("rejected", "replayed")
        assert json.loads(pagr.home.policy.read_text())["smartApprovalsTierA"] is False
        assert gateway.refusals("command") == ["duplicate", "duplicate", "replayed"]


async def test_projects_are_listed_and_removed_by_id_with_no_path(pagr):
    async with paired(pagr) as gateway:
        hello = await gateway.accept()
        assert str(pagr.scratch.home) not in json.dumps(hello)
        hook, prompt = await gateway.ask()
        assert hello["projects"][0]["projectId"] == prompt["projectId"]

        signed = envelope("project.remove", {"projectId": prompt["projectId"]})
        assert await gateway.command(signed) == ("completed", None)

        assert hook.behavior() == "deny"
        assert json.loads(pagr.home.projects.read_text()) == {}
        await trio.to_thread.run_sync(pagr.scratch.pagr, "project", "add", pagr.repo)
        assert (await gateway.expect("project.registered"))["displayName"] == "checkout-api"


@pytest.mark.parametrize("insult", ["x" * 300_000, b"\x00binary"], ids=["oversized", "binary"])
async def test_a_bad_message_costs_the_link_and_the_bridge_comes_back(pagr, insult):
    async with paired(pagr) as gateway:
        await gateway.accept()
        hook, prompt = await gateway.ask()
        for garbage in ("", "{", "[" * 100_000, '{"kind":"command","envelope":7}'):
            await gateway.link.send_message(garbage)

        await gateway.link.send_message(insult)

        assert (await gateway.accept())["pendingApprovals"] == [prompt["approvalId"]]
        assert await gateway.command(respond(prompt)) == ("completed", None)
        assert hook.behavior() == "allow"


async def test_a_new_key_is_trusted_only_when_a_pinned_one_signs_for_it(pagr):
    new = Ed25519PrivateKey.generate()
    keys = {"k2": public(new)}
    signature = base64url(KEY.sign(b"pagr.server-keys.v1:" + canonical(keys)))
    async with paired(pagr) as gateway:
        await gateway.accept(serverKeys=keys)
        probe = envelope("device.probe", {}, new, "k2")
        assert await gateway.command(probe) == ("rejected", "bad_signature")
        await gateway.link.aclose()

        vouched = {"keyId": "k1", "signature": signature}
        await gateway.accept(serverKeys=keys, serverKeysSignature=vouched)

        assert await gateway.command(probe) == ("completed", None)
        assert json.loads(pagr.home.config.read_text())["serverKeys"] == keys


async def test_a_gateway_that_cannot_prove_itself_is_told_nothing(pagr):
    async with paired(pagr, gatewayProvesItself=True) as gateway:
        with pytest.raises(ConnectionClosed):
            await gateway.accept()


async def test_a_planted_secret_is_in_no_frame_event_or_diagnostic_line(pagr):
    pagr.scratch.env["PAGR_LOG_LEVEL"] = "debug"
    random = Random(0)
    cases = [planted(random) for _ in range(80)]
    frames = []
    async with paired(pagr) as gateway:
        await gateway.accept()
        for command, _ in cases:
            pagr.agent.send(json.dumps({"tool_input": {"command": command}}).encode()).output()
            hook = pagr.agent.ask(command)
            frames.append(await gateway.expect("approval.requested"))
            await gateway.command(respond(frames[-1], "deny"))
            assert hook.behavior() == "deny"

    files = [path for path in pagr.home.root.rglob("*") if path.is_file()]
    everything = json.dumps(frames) + "".join(path.read_text("latin-1") for path in files)
    assert "cannot be read" in everything and "[masked]" in everything
    assert [command for command, secret in cases if leaks(secret, everything)] == []


async def test_with_high_risk_by_text_off_only_a_step_up_allows_tier_c(pagr):
    async with paired(pagr) as gateway:
        await gateway.accept()
        strict = {"smartApprovalsTierA": False, "approvalTimeoutSeconds": 600}
        strict["highRiskByText"] = False
        await gateway.command(envelope("settings.sync_public_policy", strict))
        hook = gateway.pagr.agent.ask("vercel --prod")
        prompt = await gateway.expect("approval.requested")

        for route in ({}, {"via": "text"}, {"via": "dashboard"}):
            signed = envelope("agent.respond_to_approval", answer(prompt, **route))
            assert await gateway.command(signed) == ("failed", "invalid_payload")
        assert hook.is_waiting
        assert [e["cause"] for e in gateway.pagr.events("decision.refused")] == [
            "needs_step_up"
        ] * 3

        await gateway.command(envelope("agent.respond_to_approval", answer(prompt, via="step_up")))
        assert hook.behavior() == "allow"
