"""Asking the registry where a project is, at this moment."""

from actors.mailbox import Mailbox
from actors.transport.tickets import Tickets
from events.excerpts import Excerpts
from events.messages import FindSite, Finished, Site, ToRegistry


class Sites:
    def __init__(self, tickets: Tickets, registry: Mailbox[ToRegistry]) -> None:
        self._tickets = tickets
        self._registry = registry

    async def find(self, project_id: str = "", folder: str = "") -> Finished:
        """With neither a site nor an error, there is no such project."""
        return await self._tickets.result(
            self._registry, lambda ticket: FindSite(ticket, project_id, folder)
        )


def excerpts_for(site: Site) -> Excerpts:
    return Excerpts(site.root, site.all_roots, site.home)
