"""The channels that Pagr knows."""

import re
from typing import TYPE_CHECKING

from pagr.gateway.channels.ntfy.spec import SPEC as NTFY
from pagr.gateway.channels.push.spec import SPEC as PUSH
from pagr.gateway.channels.slack.spec import SPEC as SLACK
from pagr.gateway.channels.sms.spec import SPEC as SMS
from pagr.gateway.channels.spec import ChannelSpec
from pagr.gateway.channels.telegram.spec import SPEC as TELEGRAM

if TYPE_CHECKING:
    from pagr.gateway.channels.base import Channel
    from pagr.gateway.channels.panel import Panel
    from pagr.gateway.store.channels import ChannelRecord

_SPECS = [TELEGRAM, SLACK, NTFY, SMS, PUSH]  # Hints suggest the first.


def register(spec: ChannelSpec) -> None:
    """Add a channel from outside, in the CLI and the gateway, before `pagr.cli.app` is imported."""
    if not re.fullmatch("[a-z]{1,20}", spec.kind):
        raise ValueError(f"a channel's kind is 1 to 20 lower-case letters, unlike {spec.kind!r}")
    if find(spec.kind) is None:
        _SPECS.append(spec)
    elif spec not in _SPECS:
        raise ValueError(f"another channel is already called {spec.kind}")


def specs() -> list[ChannelSpec]:
    return list(_SPECS)


def find(kind: str) -> ChannelSpec | None:
    return next((spec for spec in _SPECS if spec.kind == kind), None)


def panels() -> "dict[str, Panel]":
    return {spec.kind: spec.panel() for spec in _SPECS if spec.panel}


def open_channel(record: "ChannelRecord") -> "Channel":
    from pagr.gateway.channels.base import ChannelError

    if spec := find(record.kind):
        return spec.open(record.config)
    raise ChannelError(
        "this version of Pagr has no such channel; upgrade Pagr, or remove it in the dashboard"
    )
