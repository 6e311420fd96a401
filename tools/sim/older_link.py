"""A link on which today's bridge speaks and listens as the first release did."""

import json

from actors.ports import Link
from tools.sim.release import as_it_would_say, newer_in


class OlderLink:
    def __init__(self, link: Link) -> None:
        self._link = link

    async def send(self, text: str) -> None:
        if older := as_it_would_say(text):
            await self._link.send(older)

    async def receive(self) -> str:
        text = await self._link.receive()
        frame = json.loads(text)
        frame.pop("understands", None)
        if "envelope" in frame and newer_in(text):
            frame["envelope"]["body"]["unknown"] = True  # So it is refused as the release would.
        return json.dumps(frame)

    async def close(self, code: int) -> None:
        await self._link.close(code)
