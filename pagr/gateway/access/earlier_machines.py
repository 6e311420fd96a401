"""Where a setting cannot hold, because a paired machine runs an earlier release."""

from events.policy import RELEASED_MAX_TIMEOUT_SECONDS
from events.text import one_line
from events.wire.frames import INQUIRIES
from pagr.gateway.store.database import Store


def timeout_caution(store: Store) -> str | None:
    if store.owner.settings().policy.approval_timeout_seconds <= RELEASED_MAX_TIMEOUT_SECONDS:
        return None
    # Nothing is known of one that has never taken settings. The gateway's own is upgraded with it.
    paired = (one for one in store.devices.all() if one.synced_revision and not one.embedded)
    names = [one.name for one in paired if not store.devices.was_synced_with(one.id, INQUIRIES)]
    if not names:
        return None
    return (
        f"Requests from {one_line(', '.join(names), 200)} wait one hour at most."
        " When last heard from, Pagr there was an earlier release. Upgrade it to wait longer."
    )
