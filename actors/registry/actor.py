"""The registry's loop: it finds each request's project, or says that there is none."""

import posixpath
from typing import Protocol

import structlog

from actors.mailbox import Mailbox
from actors.registry.catalog import Catalog, Location
from actors.registry.sites import find_site
from events.actions import Place
from events.errors import PagrError
from events.facts import Filesystem
from events.messages import (
    Ask,
    FindSite,
    Finished,
    NotTaken,
    Placed,
    ProjectsSeen,
    RefreshProjects,
    RemoveProject,
    ToLedger,
    ToRegistry,
    ToTransport,
)
from events.projects import Project

_MAX_BATCH = 128

log = structlog.get_logger()


class ProjectStore(Protocol):
    """Both methods may raise PagrError or OSError."""

    def load(self) -> Catalog: ...

    def remove(self, ref: str) -> Project: ...


class Registry:
    def __init__(
        self,
        inbox: Mailbox[ToRegistry],
        classifier: Mailbox[Placed],
        ledger: Mailbox[ToLedger],
        transport: Mailbox[ToTransport],
        store: ProjectStore,
        filesystem: Filesystem,
        home: str,
        pagr_home: str,
    ) -> None:
        self._inbox = inbox
        self._classifier = classifier
        self._ledger = ledger
        self._transport = transport
        self._store = store
        self._filesystem = filesystem
        self._home = home
        self._pagr_home = pagr_home
        self._announced: Catalog | None = None

    def open(self) -> None:
        self._load()

    async def run(self) -> None:
        while True:
            # All of a batch had arrived before the first look, so one look serves each folder.
            located: dict[str, Location | None] = {}
            for message in await self._inbox.receive_batch(_MAX_BATCH):
                if isinstance(message, Ask):
                    await self._place(message, located)
                elif isinstance(message, FindSite):
                    await self._transport.send(self._find_site(message))
                else:
                    located.clear()
                    await self._transport.send(Finished(message.ticket, self._update(message)))

    def _update(self, errand: RefreshProjects | RemoveProject) -> str | None:
        try:
            if isinstance(errand, RemoveProject):
                self._store.remove(errand.project_id)
            self._load()
        except (PagrError, OSError) as error:
            log.warning("projects not updated", cause=str(error))
            return "the project registry cannot be updated"  # The cause names a path.
        return None

    def _load(self) -> Catalog:
        """The file is the authority, and the ledger hears of a change before any request."""
        catalog = self._store.load()
        if catalog is not self._announced:
            self._ledger.post(ProjectsSeen(catalog.projects()))
            self._announced = catalog
        return catalog

    def _find_site(self, wanted: FindSite) -> Finished:
        try:
            return find_site(wanted, self._load(), self._filesystem, self._home)
        except (PagrError, OSError, UnicodeError) as error:
            log.warning("project not found", cause=str(error))
            return Finished(wanted.ticket, "The project registry cannot be read.")

    async def _place(self, ask: Ask, located: dict[str, Location | None]) -> None:
        unregistered = None
        try:
            if ask.project_dir not in located:
                located[ask.project_dir] = self._load().locate(ask.project_dir, self._filesystem)
            if location := located[ask.project_dir]:
                cwd = posixpath.join(ask.project_dir, ask.cwd)
                place = Place(
                    location.root, cwd, self._home, self._pagr_home, location.default_branch
                )
                project, branch = location.project, location.branch
                await self._classifier.send(
                    Placed(ask.asker, ask.action, place, project, branch, ask.screen_only)
                )
                return
            unregistered = ask.project_dir
        except (PagrError, OSError, UnicodeError) as error:
            log.warning("request left to the terminal", cause=str(error))
        await self._transport.send(NotTaken(ask.asker.request_id, unregistered))
