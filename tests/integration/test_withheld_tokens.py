"""A channel's token in the shell must not reach the services, nor the agents that they start."""

import sys
from pathlib import Path

import pytest

from pagr.services import calls
from tools.drivers.running_pagr import RunningPagr

TOKENS = ("PAGR_TELEGRAM_TOKEN", "PAGR_NTFY_TOKEN", "PAGR_TWILIO_TOKEN", "TWILIO_AUTH_TOKEN")
TOKENS += ("PAGR_SLACK_BOT_TOKEN", "PAGR_SLACK_APP_TOKEN")


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_up_passes_on_no_token(scratch):
    scratch.env |= dict.fromkeys(TOKENS, "hush") | {"HARMLESS": "kept"}
    with RunningPagr(scratch) as pagr:
        for status in (calls.BRIDGE_STATUS, calls.GATEWAY_STATUS):
            environment = Path(f"/proc/{status(pagr.home).pid}/environ").read_bytes()
            assert b"HARMLESS=kept" in environment and b"hush" not in environment
