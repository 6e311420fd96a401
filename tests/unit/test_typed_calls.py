"""What the CLI makes of a running service's reply."""

import msgspec
import pytest

from events.errors import NotRunning, PagrError
from pagr.services import calls, control
from pagr.state.home import Home

# As the first release sends it.
BRIDGE = {
    "pid": 7,
    "version": "0.1.0",
    "connected": False,
    "linkProblem": None,
    "policy": {
        "smartApprovalsTierA": False,
        "approvalTimeoutSeconds": 600,
        "highRiskByText": True,
        "guardAutoMode": True,
    },
    "problems": [],
    "pending": [
        {
            "approvalId": "apr_1",
            "tier": "B",
            "preview": "git push",
            "project": "shop",
            "provider": "claude",
            "expiresAt": "2026-01-01T00:00:00Z",
        }
    ],
    "unregistered": {"/elsewhere": 2},
}


def test_the_released_bridge_is_understood_and_no_key_has_changed(monkeypatch, tmp_path):
    monkeypatch.setattr(control, "call", lambda *_: BRIDGE | {"fromALaterRelease": 1})
    status = calls.BRIDGE_STATUS(Home(tmp_path))
    policy = BRIDGE["policy"] | {"guardEveryMode": False}
    pending = [BRIDGE["pending"][0] | {"kind": "approval"}]
    added = {"policy": policy, "pending": pending, "disowned": False, "logIsLost": None}
    added |= {"awakeFor": None, "awakeProblem": None}
    assert msgspec.to_builtins(status) == BRIDGE | added


def test_a_reply_of_another_shape_is_a_clear_error(monkeypatch, tmp_path):
    monkeypatch.setattr(control, "call", lambda *_: {"pid": "seven"})
    with pytest.raises(PagrError, match="gateway's answer cannot be read"):
        calls.GATEWAY_STATUS.if_running(Home(tmp_path))


def test_a_service_that_is_down(tmp_path):
    assert calls.BRIDGE_STATUS.if_running(Home(tmp_path)) is None
    with pytest.raises(NotRunning):
        calls.BRIDGE_STATUS(Home(tmp_path))
