"""Taking no more bridges than leave the gateway files for its channels, dashboard and CLI."""

import structlog

from actors.ports import Link
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording, wording
from pagr.gateway.store.patience import FOREVER, patient_transaction
from pagr.system.terminal import warn

_SPARE_FILES = 128

log = structlog.get_logger()


class Capacity:
    def __init__(self, context: Context, open_files: int | None) -> None:
        self._context = context
        self._open_files = open_files
        self._links: set[Link] = set()
        self._has_told = False

    async def admit(self, link: Link, device_id: str) -> bool:
        """There is always room for our own bridge, and for a link that replaces another."""
        context, files = self._context, self._open_files
        if files and len(self._links) >= (most := max(files - _SPARE_FILES, files // 2)):
            own = context.store.devices.embedded()
            if device_id not in context.online and not (own and own.id == device_id):
                await self._tell(machine_wording.gateway_full(most, files))
                return False
        self._links.add(link)
        return True

    def release(self, link: Link) -> None:
        self._links.discard(link)

    async def _tell(self, words: str) -> None:
        """Once, since those that are turned away keep trying."""
        if self._has_told:
            return
        async with patient_transaction(self._context.store, FOREVER):
            if not self._has_told:
                self._context.give_notice("capacity", wording.plain(words))
                self._has_told = True
                log.warning("turning machines away", open_files=self._open_files)
                warn(words)
