"""Pairing, which is JSON over HTTP and needs no credentials."""

from typing import Annotated, Literal

from msgspec import Meta

from events.base import DeviceId, UserId, Value

START_ROUTE = "/v1/devices/pair/start"
STATUS_ROUTE = "/v1/devices/pair/status/{pairing_id}"

PublicKey = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{43}\Z")]


class PairingStart(Value, frozen=True, omit_defaults=True):
    public_key: PublicKey
    device_name: Annotated[str, Meta(min_length=1, max_length=255)]
    platform: str = ""
    os_version: str = ""
    bridge_version: str = ""
    protocol_version: int | None = None


class PairingOffer(Value, frozen=True):
    pairing_id: Annotated[str, Meta(pattern=r"\A[A-Za-z0-9_-]{1,128}\Z")]
    code: str
    pair_url: str
    expires_at: str


class PairingStatus(Value, frozen=True, omit_defaults=True):
    """The other fields come with `completed`."""

    status: Literal["pending", "completed", "expired", "rejected", "used"]
    device_id: DeviceId | None = None
    user_id: UserId | None = None
    gateway_url: str | None = None
    server_keys: dict[str, PublicKey] | None = None
    gateway_proves_itself: bool = False  # Ours: it signs the bridge's challenge when it signs in.
