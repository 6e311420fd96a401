"""The frames that the release's bridge and gateway sent each other."""

import json

import pytest

from actors.transport.refusals import Rejected
from actors.transport.uplink.guard import authenticate
from events.moments import from_iso
from events.signing import device_claim, gateway_claim
from events.wire.frames import encode_frame, frame_for_bridge, frame_for_gateway
from pagr.state.home import Home
from pagr.state.identity import Identity
from tests.compatibility.released import FIXTURE, as_known_to, lines_of

DECODERS = {"gateway": frame_for_bridge, "bridge": frame_for_gateway}
RECORDED = lines_of("frames.jsonl")


def kind_of(text):
    frame = json.loads(text)
    inner = frame.get("event") or frame.get("envelope", {}).get("body", {})
    return inner.get("type", frame["kind"])


def of_kind(kind):
    return [DECODERS[one["from"]](one["text"]) for one in RECORDED if kind_of(one["text"]) == kind]


@pytest.fixture
def pairing(scratch):
    """The laptop's, as today's code reads it."""
    home = Home(scratch.state)
    home.create()
    for name in ("config.json", "secrets.json"):
        (home.root / name).write_bytes((FIXTURE / "laptop/state" / name).read_bytes())
    return Identity(home).load()


KINDS = sorted({kind_of(one["text"]) for one in RECORDED})
COMMANDS = sorted({kind_of(one["text"]) for one in RECORDED if '"envelope"' in one["text"]})


@pytest.mark.parametrize("kind", KINDS)
def test_each_frame_decodes_to_the_same_values(kind):
    recorded = [json.loads(one["text"]) for one in RECORDED if kind_of(one["text"]) == kind]
    decoded = of_kind(kind)
    assert None not in decoded
    assert as_known_to(recorded, [json.loads(encode_frame(frame)) for frame in decoded]) == recorded


@pytest.mark.parametrize("kind", COMMANDS)
def test_each_signed_command_verifies_until_it_is_changed(kind, pairing):
    """The signature covers the body as it is decoded, so this also shows that no value moved."""
    for frame in of_kind(kind):
        sent = json.loads(bytes(frame.envelope))
        then = from_iso(sent["body"]["issuedAt"])
        assert authenticate(frame.envelope, pairing, then).command_id == sent["body"]["commandId"]
        sent["body"]["nonce"] += "x"
        with pytest.raises(Rejected) as rejected:
            authenticate(json.dumps(sent).encode(), pairing, then)
        assert rejected.value.code == "bad_signature"


def test_both_sides_sign_in_as_they_did(pairing):
    steps = ("request", "challenge", "response", "result")
    request, challenge, response, result = (of_kind(f"auth.{step}")[0] for step in steps)
    claim = device_claim(pairing.device_id, challenge.nonce)
    assert pairing.device_key.sign(claim) == response.signature
    assert pairing.gateway_proves_itself
    assert pairing.vouches_for(gateway_claim(pairing.device_id, request.challenge), result.proof)
