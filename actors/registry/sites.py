"""Where an agent may be started: a project's folder, checked again as it is now."""

from actors.registry.catalog import Catalog
from actors.registry.repository import enclosing_repository
from events.containment import respelled
from events.facts import Filesystem
from events.messages import FindSite, Finished, Site
from events.projects import Project


def find_site(wanted: FindSite, catalog: Catalog, fs: Filesystem, home: str) -> Finished:
    """An error goes to the gateway, so it names no path."""

    def found(project: Project, root: str) -> Finished:
        roots = (root, *(other.path for other in catalog.other_roots(root, fs)))
        tree = enclosing_repository(root, fs) or root
        return Finished(wanted.ticket, site=Site(project, root, tree, roots, home))

    if not wanted.project_id:
        location = catalog.locate(wanted.folder, fs)
        return found(location.project, location.root) if location else Finished(wanted.ticket)
    for entry in catalog.entries():
        if entry.project.project_id == wanted.project_id:
            root = respelled(entry.root, fs)
            if fault := _fault_in(root, catalog, fs):
                return Finished(wanted.ticket, f"The project's folder {fault}.")
            return found(entry.project, root)
    return Finished(wanted.ticket)


def _fault_in(root: str, catalog: Catalog, fs: Filesystem) -> str | None:
    if fs.resolve(root) != root:
        return "has been replaced by a symlink since it was registered"
    if fs.kind(root) != "folder":
        return "is gone"
    if catalog.refused.objection(root, fs):  # The file can be edited by hand.
        return "is one that can never be a project"
    return None
