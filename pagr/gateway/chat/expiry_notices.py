"""Telling a person who came back at the desk what expired. One who writes is told in reply."""

from pagr.gateway.context import Context
from pagr.gateway.conversation import wording


def is_due(context: Context) -> bool:
    return context.store.expiries.any_while_away() and not context.store.owner.settings().away


def tell(context: Context) -> None:
    store = context.store
    if is_due(context):
        if expired := store.expiries.untold():
            for channel in store.channels.linked():
                context.tell(channel, wording.expired_meanwhile(expired))
        store.expiries.mark_told()
