"""The registry's loop: it finds each request's project, or says that there is none."""

import posixpath
from contextlib import suppress
from typing import Protocol

import structlog

from actors.mailbox import Mailbox
from actors.ports import InThread, inline
from actors.registry.catalog import Catalog, Location
from actors.registry.rule_scopes import linked_rules_file
from actors.registry.rule_watch import NoRuleFile, RuleStore, RuleWatch
from actors.registry.sites import find_site
from events.actions import OtherRoot, Place
from events.errors import PagrError
from events.facts import Filesystem
from events.messages import (
    Ask,
    EditRules,
    FindSite,
    Finished,
    NotTaken,
    Placed,
    ProjectsSeen,
    RefreshProjects,
    RemoveProject,
    ToClassifier,
    ToLedger,
    ToRegistry,
    ToTransport,
)
from events.projects import Project

_MAX_BATCH = 128

_Located = tuple[Location, tuple[OtherRoot, ...]] | None

log = structlog.get_logger()


class ProjectStore(Protocol):
    """Both methods may raise PagrError or OSError. Only `remove` may wait, and not for long."""

    def load(self) -> Catalog: ...

    def remove(self, ref: str) -> Project: ...


class Registry:
    def __init__(
        self,
        inbox: Mailbox[ToRegistry],
        classifier: Mailbox[ToClassifier],
        ledger: Mailbox[ToLedger],
        transport: Mailbox[ToTransport],
        store: ProjectStore,
        filesystem: Filesystem,
        home: str,
        pagr_home: str,
        in_thread: InThread = inline,
        rules: RuleStore | None = None,
    ) -> None:
        self._inbox = inbox
        self._classifier = classifier
        self._ledger = ledger
        self._transport = transport
        self._store = store
        self._filesystem = filesystem
        self._home = home
        self._pagr_home = pagr_home
        self._in_thread = in_thread
        self._rules = RuleWatch(rules or NoRuleFile(), classifier, ledger, filesystem, home)
        self._rules_file: str | None = None
        self._announced: Catalog | None = None

    def open(self) -> None:
        self._load()

    async def run(self) -> None:
        with suppress(PagrError, OSError):
            await self._rules.follow(self._load())
        while True:
            # All of a batch had arrived before the first look, so one look serves each folder.
            located: dict[str, _Located] = {}
            for message in await self._inbox.receive_batch(_MAX_BATCH):
                if isinstance(message, Ask):
                    await self._place(message, located)
                elif isinstance(message, FindSite):
                    await self._transport.send(self._find_site(message))
                elif isinstance(message, EditRules):
                    located.clear()
                    await self._transport.send(Finished(message.ticket, await self._edit(message)))
                else:
                    located.clear()
                    error = await self._update(message)
                    await self._transport.send(Finished(message.ticket, error))

    async def _update(self, wanted: RefreshProjects | RemoveProject) -> str | None:
        try:
            if isinstance(wanted, RemoveProject):
                await self._in_thread(lambda: self._store.remove(wanted.project_id))
            self._load()
        except (PagrError, OSError) as error:
            log.warning("projects not updated", cause=str(error))
            return "the project registry cannot be updated"  # The cause names a path.
        return None

    async def _edit(self, wanted: EditRules) -> str | None:
        try:
            catalog = self._load()
            if wanted.add or wanted.remove:
                await self._in_thread(lambda: self._rules.edit(wanted, catalog))
            await self._rules.follow(catalog)
        except (PagrError, OSError) as error:
            if wanted.add or wanted.remove:
                log.warning("rules not updated", cause=str(error))
            return "rules.toml cannot be read or written"  # The cause names a path.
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

    async def _locate(self, folder: str) -> _Located:
        catalog = self._load()
        await self._rules.follow(catalog)
        self._rules_file = linked_rules_file(self._pagr_home, self._filesystem)
        location = catalog.locate(folder, self._filesystem)
        if location is None:
            return None
        return location, catalog.other_roots(location.root, self._filesystem)

    async def _place(self, ask: Ask, located: dict[str, _Located]) -> None:
        unregistered = None
        try:
            if ask.project_dir not in located:
                located[ask.project_dir] = await self._locate(ask.project_dir)
            if found := located[ask.project_dir]:
                location, others = found
                cwd = posixpath.join(ask.project_dir, ask.cwd)
                place = Place(
                    location.root,
                    cwd,
                    self._home,
                    self._pagr_home,
                    location.default_branch,
                    others,
                    self._rules_file,
                )
                project, branch = location.project, location.branch
                await self._classifier.send(
                    Placed(
                        ask.asker, ask.action, place, project, branch, ask.screen_only, ask.rules
                    )
                )
                return
            unregistered = ask.project_dir
        except (PagrError, OSError, UnicodeError) as error:
            log.warning("request left to the terminal", cause=str(error))
        await self._transport.send(NotTaken(ask.asker.request_id, unregistered))
