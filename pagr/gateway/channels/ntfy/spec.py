"""ntfy, as the rest of Pagr knows it."""

from typing import TYPE_CHECKING

from pagr.gateway.channels.ntfy.setup import add_ntfy
from pagr.gateway.channels.spec import ChannelSpec

if TYPE_CHECKING:
    from pagr.gateway.channels.base import Channel


def _open(config: str) -> "Channel":
    import msgspec

    from pagr.gateway.channels.ntfy.channel import Ntfy, NtfyConfig

    return Ntfy(msgspec.json.decode(config, type=NtfyConfig))


SPEC = ChannelSpec("ntfy", "ntfy", _open, add_ntfy, token_variables=("PAGR_NTFY_TOKEN",))
