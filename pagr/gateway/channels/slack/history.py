"""What the person typed while no connection was open. Slack soon stops sending that again."""

from pagr.gateway.channels.base import Host, Inbound
from pagr.gateway.channels.slack.api import SlackApi
from pagr.gateway.channels.slack.envelopes import Message, message_id, written
from pagr.gateway.channels.slack.timestamps import to_timestamp
from pagr.net.decoding import decode_part

KIND = "slack"

_DAY_MS = 86_400_000
_MOST_MESSAGES = 100  # Far fewer than the ids that the store keeps, so none is heard twice.
_MOST_THREADS = 10


async def missed(api: SlackApi, host: Host) -> list[Inbound]:
    channels = host.store.channels
    record = channels.find(KIND)
    if not (record and record.person):
        return []
    chat = await api.chat_with(record.person)
    oldest = to_timestamp(max(record.linked_ms, host.wall_ms() - _DAY_MS) * 1000)

    async def read(thread: str | None) -> list[Message]:
        parts = await api.history(chat, thread, oldest, _MOST_MESSAGES)
        return [message for part in parts if (message := decode_part(part, Message))]

    def is_new(ts: str | None) -> bool:
        return bool(ts) and not channels.was_heard(KIND, message_id(chat, ts or ""))

    messages = await read(None)
    for parent in [message for message in messages if is_new(message.latest_reply)][:_MOST_THREADS]:
        messages += await read(parent.ts)
    return [inbound for m in messages if is_new(m.ts) and (inbound := written(chat, m))]
