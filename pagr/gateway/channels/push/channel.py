"""Web Push. Each message goes to every phone. Taps come back through the panel, not by polling."""

from contextlib import suppress
from typing import NamedTuple

import trio
from msgspec.structs import replace

from actors.bounded import Bounded
from pagr.gateway.channels.base import Channel, ChannelError, Heard, Host, Outgoing, Sent, Traits
from pagr.gateway.channels.push import KIND, notifications
from pagr.gateway.channels.push.api import Dropped, PushApi
from pagr.gateway.channels.push.notifications import Notification
from pagr.gateway.channels.push.phones import all_phones, why_off
from pagr.gateway.conversation.buttons import button_key
from pagr.gateway.conversation.endings import fate
from pagr.gateway.conversation.model import Text
from pagr.gateway.store.patience import FOREVER, patient_transaction
from pagr.gateway.store.subscriptions import Subscription

_NEVER_SPLIT = 1 << 20  # A notification is cut instead, and its page has the whole.
_LOOK_SECONDS = 2
_RETRY_SECONDS = 10
_NOBODY_SECONDS = 5  # So that what waits soon reaches a phone that is turned on again.
_LONGEST_ADVISED_SECONDS = 3600
_OUTCOME_SECONDS = 3600
_FAREWELL_SECONDS = 7 * 86_400
_REMEMBERED = 500
_FIX = "turn them on again, or remove it, under Channels in the dashboard"


class _Push(NamedTuple):
    notification: Notification
    until_ms: int


class _Trouble(NamedTuple):
    error: ChannelError
    retry_at: float


class Push(Channel):
    traits = Traits(
        len, _NEVER_SPLIT, 0.5, 10, has_buttons=True, takes_typed_replies=False, can_edit=True
    )

    def attach(self, host: Host) -> None:
        self._host = host
        self._api = PushApi(host)
        self._troubles: dict[str, _Trouble] = {}  # By phone.
        # By phone and tag, what another phone got and this one did not.
        self._owed: dict[tuple[str, str], _Push] = {}
        self._outcomes = Bounded[str, str](_REMEMBERED)

    async def aclose(self) -> None:
        await self._api.aclose()

    def standing_problem(self) -> str | None:
        for phone in all_phones(self._host):
            if why := why_off(self._host, phone):
                return f"{phone.name} gets no notifications, because {why}; {_FIX}"
            if trouble := self._troubles.get(phone.id):
                return f"the last notification did not reach {phone.name}: {trouble.error}"
        return None

    async def send(self, person: str, message: Outgoing) -> Sent:
        now_ms = self._host.now_ms()
        if message.request:
            key = button_key(self._host.store.owner.key_for, KIND)
            notification = notifications.prompt(message.request, message.buttons, key, now_ms)
        else:
            notification = notifications.note(message.key, message.text, now_ms)
        await self._to_all(_Push(notification, now_ms + message.life_seconds * 1000))
        return Sent(notification.tag, now_ms)

    async def edit(self, person: str, ref: str, text: Text) -> None:
        request, now_ms = self._host.store.approvals.find(ref), self._host.now_ms()
        if request is None or not self._listening():
            return
        # How the command then ended is not worth bringing back a dismissed notification.
        outcome = fate(request._replace(receipt=None))
        if self._outcomes.get(ref) != outcome:
            notification = replace(notifications.about(request, outcome, now_ms), silent=True)
            await self._to_all(_Push(notification, now_ms + _OUTCOME_SECONDS * 1000))
            self._outcomes[ref] = outcome

    async def poll(self, cursor: str | None) -> Heard:
        await trio.sleep(_LOOK_SECONDS)
        for phone in all_phones(self._host):
            if not phone.lost and (why := why_off(self._host, phone)):
                await self._part_with(phone, why)
        await self._send_owed()
        return Heard((), cursor)

    def _listening(self) -> list[Subscription]:
        return [phone for phone in all_phones(self._host) if not why_off(self._host, phone)]

    async def _to_all(self, push: _Push) -> None:
        """One phone is enough, so that a failing one holds back no other. It is tried again."""
        phones, tag = self._listening(), push.notification.tag
        failures: dict[str, ChannelError] = {}

        async def to_one(phone: Subscription) -> None:
            self._owed.pop((phone.id, tag), None)
            if error := await self._post(phone, push):
                failures[phone.id] = error

        async with trio.open_nursery() as nursery:
            for phone in phones:
                nursery.start_soon(to_one, phone)
        again = {phone_id: error for phone_id, error in failures.items() if _may_pass(error)}
        if len(failures) == len(phones):
            refused = (error for error in failures.values() if error.message_rejected)
            problem = self.standing_problem() or "no phone has notifications on"
            nobody = ChannelError(problem, retry_after=_NOBODY_SECONDS)
            error = next(iter(again.values()), None) or next(refused, nobody)
            error.maybe_sent = any(failure.maybe_sent for failure in failures.values())
            raise error
        self._owed |= {(phone_id, tag): push for phone_id in again}

    async def _send_owed(self) -> None:
        for (phone_id, tag), push in list(self._owed.items()):
            phone = next((phone for phone in self._listening() if phone.id == phone_id), None)
            if self._owed.get((phone_id, tag)) is not push:
                continue
            if phone and self._host.now_ms() < push.until_ms:
                trouble = self._troubles.get(phone_id)
                if trouble and trio.current_time() < trouble.retry_at:
                    continue
                if (error := await self._post(phone, push)) and _may_pass(error):
                    continue
            if self._owed.get((phone_id, tag)) is push:
                del self._owed[phone_id, tag]

    async def _post(self, phone: Subscription, push: _Push) -> ChannelError | None:
        life_seconds = max((push.until_ms - self._host.now_ms()) // 1000, 1)
        try:
            await self._api.post(phone, push.notification, life_seconds)
        except Dropped as error:
            await self._mark_lost(phone, str(error))
            return error
        except ChannelError as error:
            pause = min(error.retry_after or _RETRY_SECONDS, _LONGEST_ADVISED_SECONDS)
            self._troubles[phone.id] = _Trouble(error, trio.current_time() + pause)
            return error
        self._troubles.pop(phone.id, None)
        return None

    async def _part_with(self, phone: Subscription, why: str) -> None:
        """It is told, or its silence would pass for having nothing to answer."""
        if await self._mark_lost(phone, why):
            body = f"That is because {why}. Sign in, and turn them on again under Channels."
            title, now_ms = "Pagr's notifications have stopped", self._host.now_ms()
            farewell = Notification("stopped", now_ms, title, body, "/channels")
            with suppress(ChannelError):
                await self._api.post(phone, farewell, _FAREWELL_SECONDS)

    async def _mark_lost(self, phone: Subscription, why: str) -> bool:
        self._troubles.pop(phone.id, None)
        async with patient_transaction(self._host.store, FOREVER):
            return self._host.store.subscriptions.mark_lost(KIND, phone, why)


def _may_pass(error: ChannelError) -> bool:
    return not (isinstance(error, Dropped) or error.message_rejected)
