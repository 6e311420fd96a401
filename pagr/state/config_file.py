"""`config.json`: this machine's pairing with a gateway. It holds no secret."""

import msgspec

from events.base import DeviceId, Value
from pagr.state.home import Home
from pagr.system.files import read_json

CONFIG_HINT = "Mend that file, or delete it and pair again with `pagr up` or `pagr connect`."


class Config(Value, frozen=True, omit_defaults=True):
    device_id: DeviceId | None = None
    user_id: str | None = None
    gateway_url: str | None = None
    server_keys: dict[str, str] = msgspec.field(default_factory=dict)
    gateway_proves_itself: bool = False
    # Only `pagr connect` sets these.
    api_url: str | None = None
    device_name: str | None = None
    paired_at: str | None = None
    ca_file: str | None = None


def read_config(home: Home) -> Config:
    return read_json(home.config, Config, CONFIG_HINT) or Config()
