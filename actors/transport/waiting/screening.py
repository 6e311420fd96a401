"""Having an action rated without asking anyone about it."""

from msgspec.structs import replace

from actors.mailbox import Mailbox
from actors.wakeup import Wakeup
from events.messages import Ask, Screened, ToRegistry
from events.standing import Ruling
from events.verdict import Verdict


class Screening:
    def __init__(self, registry: Mailbox[ToRegistry]) -> None:
        self._registry = registry
        self._results: dict[str, list[Screened | None]] = {}
        self._finished = Wakeup()

    async def rate(self, ask: Ask) -> Verdict | None:
        screened = await self.screen(ask)
        return screened.verdict if screened else None

    async def screen(self, ask: Ask) -> Screened | None:
        """None if the folder is in no project."""
        request_id = ask.asker.request_id
        result = self._results[request_id] = []
        try:
            await self._registry.send(replace(ask, screen_only=True))
            await self._finished.until(lambda: result)
            return result[0]
        finally:
            self._results.pop(request_id, None)

    def finish(
        self, request_id: str, verdict: Verdict | None, ruling: Ruling | None = None
    ) -> None:
        if request_id in self._results:
            self._results[request_id].append(
                Screened(request_id, verdict, ruling) if verdict else None
            )
            self._finished.notify()
