"""The bridge's half of signing in to the gateway."""

from dataclasses import replace

from actors.ports import Entropy, Link, LinkClosed
from actors.transport.uplink.pairing import Pairing
from events.signing import device_claim, gateway_claim, key_set_claim
from events.wire.frames import (
    PROTOCOL_VERSION,
    AuthChallenge,
    AuthRequest,
    AuthResponse,
    AuthResult,
    encode_frame,
    frame_for_bridge,
)


class SignInRefused(Exception):
    def __init__(self, error: str) -> None:
        super().__init__(f"the gateway refused this device ({error[:80]})")
        self.error = error


async def sign_in(link: Link, pairing: Pairing, version: str, entropy: Entropy) -> Pairing:
    """Returns the pairing with the keys that the gateway may sign with from now on."""
    device_id, challenge = pairing.device_id, entropy.token()
    await link.send(encode_frame(AuthRequest(device_id, challenge)))
    frame = frame_for_bridge(await link.receive())
    if isinstance(frame, AuthChallenge):
        signature = pairing.device_key.sign(device_claim(device_id, frame.nonce))
        response = AuthResponse(device_id, frame.nonce, signature, version, PROTOCOL_VERSION)
        await link.send(encode_frame(response))
        frame = frame_for_bridge(await link.receive())
    if not isinstance(frame, AuthResult):
        raise LinkClosed("the gateway broke off signing in")
    # Whoever holds the port while the gateway is down must neither read previews nor send us away.
    proven = pairing.vouches_for(gateway_claim(device_id, challenge), frame.proof)
    if pairing.gateway_proves_itself and not proven:
        raise LinkClosed("what answers at the gateway's address does not hold the pinned key")
    if not frame.ok:
        raise SignInRefused(frame.error or "no reason given")
    pairing = _with_offered_keys(pairing, frame)
    return replace(pairing, gateway_understands=frame.understands, kept_head=frame.kept_head)


def _with_offered_keys(pairing: Pairing, result: AuthResult) -> Pairing:
    offered = result.server_keys
    if not offered:
        return pairing
    all_pinned = offered.items() <= pairing.server_keys.items()
    if all_pinned or pairing.vouches_for(key_set_claim(offered), result.server_keys_signature):
        return replace(pairing, server_keys=offered)
    return pairing
