"""Which halves of Pagr this machine runs. Its files decide, so every process agrees."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta

from events.base import Value
from pagr.state.config_file import read_config
from pagr.state.home import Home
from pagr.system.files import read_json

_HINT = "Delete that file, and run `pagr gateway serve` again."

Service = Literal["bridge", "gateway"]


class Served(Value, frozen=True):
    """Where `pagr gateway serve` last listened. A proxy points there, so it must not wander."""

    host: str
    port: Annotated[int, Meta(ge=1, le=65535)]


class Role(NamedTuple):
    remote_url: str | None  # The gateway that `pagr connect` paired with.
    served: Served | None
    is_paired: bool

    @classmethod
    def of(cls, home: Home) -> "Role":
        config = read_config(home)
        return cls(config.api_url, read_json(home.served, Served, _HINT), bool(config.device_id))

    @property
    def has_gateway(self) -> bool:
        return self.served is not None or self.remote_url is None

    @property
    def has_bridge(self) -> bool:
        return self.served is None or self.is_paired

    @property
    def services(self) -> list[Service]:
        """In the order to start them."""
        runs: dict[Service, bool] = {"gateway": self.has_gateway, "bridge": self.has_bridge}
        return [service for service, wanted in runs.items() if wanted]

    @property
    def start_command(self) -> str:
        return "pagr up" if self.has_bridge else "pagr gateway serve"
