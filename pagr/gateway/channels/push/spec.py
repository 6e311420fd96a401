"""Web Push, as the rest of Pagr knows it."""

from typing import TYPE_CHECKING

from pagr.gateway.channels.push import KIND
from pagr.gateway.channels.push.setup import add_push
from pagr.gateway.channels.spec import ChannelSpec

if TYPE_CHECKING:
    from pagr.gateway.channels.base import Channel
    from pagr.gateway.channels.panel import Panel
    from pagr.gateway.store.database import Store


def _open(config: str) -> "Channel":
    from pagr.gateway.channels.push.channel import Push

    return Push()


def _panel() -> "Panel":
    from pagr.gateway.channels.push.panel import PANEL

    return PANEL


def _is_local_only(store: "Store", wall_ms: int) -> bool:
    from pagr.gateway.channels.push.phones import is_local

    live = [one for one in store.subscriptions.all(KIND, wall_ms) if not one.lost]
    return bool(live) and all(map(is_local, live))


SPEC = ChannelSpec(KIND, "Web Push", _open, add_push, panel=_panel, is_local_only=_is_local_only)
