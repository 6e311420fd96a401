"""Web Push's encryption, its size limit, and where it may be posted."""

import json
import subprocess
import sys

import pytest
from cryptography.hazmat.primitives.asymmetric import ec

from pagr.gateway.channels.push import keys, notifications
from pagr.gateway.channels.push.phones import service_of
from pagr.gateway.conversation.wording import plain
from tools.fakes.fake_push import decoded

P256DH = decoded(
    "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4"
)
AUTH = decoded("BTBZMqHH6r4Tts7J_aSIgg")


def test_the_example_in_rfc_8291_is_reproduced():
    secret = int.from_bytes(decoded("yfWPiYE-n46HLnH0KqZOF1fJJU3MYrct3AELtAQ-oRw"))
    sender, salt = ec.derive_private_key(secret, ec.SECP256R1()), decoded("DGv6ra1nlYgDCS1FRnbzlw")
    body = keys.encrypt(b"When I grow up, I want to be a watermelon", P256DH, AUTH, sender, salt)
    assert body == decoded(
        "DGv6ra1nlYgDCS1FRnbzlwAAEABBBP4z9KsN6nGRTbVYI_c7VJSPQTBtkgcy27mlmlMoZIIgDll6e3vCYLocInmY"
        "WAmS6TlzAC8wEqKK6PBru3jl7A_yl95bQpu6cVPTpK4Mqgkf1CXztLVBSt2Ks3oZwbuwXPXLWyouBWLVWGNWQexS"
        "gSxsj_Qulcy4a-fN"
    )


def test_each_push_has_its_own_salt_and_key():
    one, two = (keys.encrypt(b"same", P256DH, AUTH) for _ in range(2))
    assert one[:16] != two[:16] and one[21:86] != two[21:86]


@pytest.mark.parametrize("letter", ["a", "語", "🔐", '"', "\x01"])
def test_a_long_body_is_cut_to_what_every_service_takes(letter):
    payload = notifications.payload(notifications.note("tag", plain(letter * 9000), 0))
    assert 4090 < len(keys.encrypt(payload, P256DH, AUTH)) <= 4096
    assert json.loads(payload)["body"].endswith(f"{letter}…")


@pytest.mark.parametrize(
    "origin",
    [
        "https://fcm.googleapis.com",
        "https://web.push.apple.com",
        "https://updates.push.services.mozilla.com",
        "https://wns2-par02p.notify.windows.com",
    ],
)
def test_the_known_services_are_taken(origin):
    assert service_of(f"{origin}/w/?token=a%2Bb:c") == origin


@pytest.mark.parametrize(
    "endpoint",
    [
        "",
        "http://fcm.googleapis.com/a",
        "https://fcm.googleapis.com:8443/a",
        "https://fcm.googleapis.com.example.test/a",
        "https://fcm.googleapis.com@example.test/a",
        "https://example.test/.push.apple.com/a",
        "https://example.test\\.push.apple.com/a",
        "https://notpush.apple.com/a",
        "https://storage.googleapis.com/a",
        "https://fcm.googleapis.com/a\n",
        f"https://fcm.googleapis.com/{'a' * 2001}",
    ],
)
def test_no_other_address_is(endpoint):
    assert service_of(endpoint) is None


def test_a_gateway_that_does_not_use_it_loads_none_of_its_libraries():
    program = "import sys, pagr.gateway.daemon; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "pagr.gateway.channels.push.panel" in loaded
    assert not loaded & {"http_ece", "py_vapid", "pagr.gateway.channels.push.keys"}
