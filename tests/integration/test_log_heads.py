"""A log that is changed behind Pagr's back, beside a gateway here or elsewhere."""

import json
import secrets
import shutil

import httpx
import pytest

from events.records import Head, seal_batch
from events.stored import BridgeStarted
from events.wire.heads import HEADS_ROUTE
from pagr.audit.chain import read_chain, segments
from pagr.gateway.own_heads import ask_gateway
from pagr.state.identity import Identity
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.doctor_report import DoctorReport
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until
from tools.drivers.served_gateway import ServedGateway, connect
from tools.fakes.fake_telegram import FakeTelegram
from tools.golden_log import LogWriter


def verified(pagr, *options, expect=0):
    return json.loads(pagr.scratch.pagr("log", "verify", "--json", *options, expect=expect).stdout)


def await_head(pagr, past=0):
    """Until the gateway has a head past that record."""

    def latest():
        kept = ask_gateway(pagr.home).kept.latest
        return kept if kept and kept.seq > past else None

    return wait_until(latest, "the gateway to get a head")


def rewrite_and_grow(folder):
    """With fresh hashes, so that the chain is intact. Returns its new length."""
    events = [record.event for record in read_chain(folder, lambda: False)]
    events[1:2] = [BridgeStarted("forged")] * 10
    (segment,) = segments(folder)
    segment.write_bytes(seal_batch(events, Head(), "2026-08-24T12:00:00.000Z")[0])
    return len(events)


def test_a_rewrite_outlasts_a_restart_until_it_is_accepted(scratch):
    with FakeTelegram() as telegram, RunningPagr(scratch) as pagr:
        pagr.link(telegram)
        await_head(pagr)
        assert verified(pagr, "--gateway")["gateway"]["state"] == "matches"
        pagr.kill("bridge")
        length = rewrite_and_grow(pagr.home.event_log)
        assert verified(pagr, "--no-gateway")["intact"]
        assert verified(pagr, expect=1)["state"] == "head_missing"

        assert "did not lead on from record" in pagr.up().stderr
        await_head(pagr, past=length)
        assert "Run `pagr log verify`" in scratch.pagr("status").stderr
        telegram.wait_for("no longer leads on from record")
        assert "a different record" in verified(pagr, expect=1)["gateway"]["problem"]
        assert "pagr log accept" in DoctorReport(scratch).said("log", "problem")
        dashboard = Dashboard(pagr.sign_in_link())
        assert "Log changed" in dashboard.read("/devices")

        assert "Add --yes" in scratch.pagr("log", "accept", expect=5).stderr
        scratch.pagr("log", "accept", "--yes")
        telegram.wait_for("pagr log accept")
        assert "pagr log verify" not in scratch.pagr("status").stderr
        run = scratch.pagr("log", "verify", "--gateway")
        assert "as easy to change" in run.stdout and "was accepted at" in run.stderr
        page = dashboard.read("/devices")
        assert "Log changed" not in page and "was accepted there" in page
        dashboard.http.close()


def test_a_log_that_was_put_back_is_said_to_be_back(scratch, tmp_path):
    def start_on(log):
        pagr.kill("bridge")
        pagr.home.event_log.rename(tmp_path / f"before-{log.name}")
        log.rename(pagr.home.event_log)
        pagr.up()

    with RunningPagr(scratch) as pagr:
        await_head(pagr)
        (tmp_path / "empty").mkdir(0o700)
        start_on(tmp_path / "empty")
        start_on(tmp_path / "before-empty")

        for command, code in (("verify", 1), ("accept", 5)):
            said = scratch.pagr("log", command, expect=code).stderr
            assert "which it holds again" in said and "does not hold record" in said


def test_a_gateway_elsewhere_is_asked_while_the_bridge_is_down(scratch, tmp_path):
    with ServedGateway(tmp_path / "server", "--port", "0") as server:
        dashboard = Dashboard(server.printed_link)
        connect(scratch, dashboard, server.url)
        dashboard.http.close()
        with RunningPagr(scratch) as pagr:
            await_head(pagr)
        assert verified(pagr)["gateway"]["state"] == "matches"
        shutil.rmtree(pagr.home.event_log)
        assert "it is empty or gone" in verified(pagr, expect=1)["problem"]

        kept, config = ask_gateway(pagr.home).kept, Identity(pagr.home).config()
        unsigned = {"deviceId": config.device_id, "challenge": secrets.token_hex(16)}
        unsigned["accept"] = [{"seq": kept.latest.seq, "hash": kept.latest.hash}]
        refusal = httpx.post(server.url + HEADS_ROUTE, json=unsigned, trust_env=False)
        assert refusal.status_code == 401
        assert ask_gateway(pagr.home).kept == kept

        scratch.pagr("log", "accept", "--yes")
        told = verified(pagr, expect=1)["gateway"]
        assert (told["state"], told["timesAccepted"]) == ("no_head", 1)

        Identity(pagr.home).pin(dict.fromkeys(config.server_keys, "A" * 43))
        assert "pinned key" in ask_gateway(pagr.home).error.message

    assert "Pagr has run here before" in verified(pagr, expect=1)["problem"]
    LogWriter(pagr.home.event_log)
    assert "not checked against a gateway" in scratch.pagr("log", "verify").stderr
    assert verified(pagr, "--gateway", expect=3)["gateway"]["state"] == "unreachable"


@pytest.mark.parametrize("saved", ["head", "head --json", "verify", "verify --json"])
def test_what_the_commands_print_can_be_given_back(scratch, saved):
    log = LogWriter(scratch.state / "log")
    earlier = log.segment.read_bytes()
    log.write(BridgeStarted("1"))
    printed = scratch.pagr("log", *saved.split()).stdout
    log.write(BridgeStarted("2"))

    assert "is record 2" in scratch.pagr("log", "verify", "--heads", "-", stdin=printed).stdout
    log.segment.write_bytes(earlier)
    run = scratch.pagr("log", "verify", "--heads", "-", stdin=printed, expect=1)
    assert "it ends at record 1" in run.stderr


def test_each_head_option_names_the_other(scratch):
    file = scratch.home / "heads.txt"
    file.write_text(head := f"1:{'a' * 64}")
    assert "Use --heads" in scratch.pagr("log", "verify", "--head", str(file), expect=2).stderr
    assert "use --head." in scratch.pagr("log", "verify", "--heads", head, expect=2).stderr
