"""What a repository's `.git` says about it. Git is never run: a repository can configure code."""

import posixpath
import re
from collections.abc import Iterator

from actors.registry.git_config import config_values
from actors.registry.remotes import host_and_name
from events.containment import real_path
from events.facts import Filesystem
from events.projects import RepoHint

# No part may begin with a dot, which also rules out the reftable format's `.invalid` placeholder.
_BRANCH = re.compile(r"(?![./])(?!.*/\.)[^\x00-\x20\x7f~^:?*\[\\]{1,255}")


def is_repository(root: str, fs: Filesystem) -> bool:
    return git_folder(root, fs) is not None


def enclosing_repository(folder: str, fs: Filesystem) -> str | None:
    """The real path of the nearest repository that holds an absolute `folder`."""
    return next(enclosing_repositories(folder, fs), None)


def enclosing_repositories(folder: str, fs: Filesystem) -> Iterator[str]:
    """Nearest first."""
    if not posixpath.isabs(folder):
        return
    candidate, previous = fs.resolve(folder), None
    while candidate != previous:
        if is_repository(candidate, fs):
            yield candidate
        candidate, previous = posixpath.dirname(candidate), candidate


def repo_hint(root: str, fs: Filesystem) -> RepoHint | None:
    """None if there is nothing to say. The gateway receives it, so it holds no path or secret."""
    shared = _shared_git_folder(root, fs)
    if shared is None:
        return None
    config = fs.read_text(f"{shared}/config") or ""
    urls = config_values(config, "remote.origin.url")
    host, name = host_and_name(urls[0]) if urls else (None, None)  # Git fetches from the first.
    branch = _branch_in(f"{shared}/refs/remotes/origin/HEAD", "refs/remotes/origin/", fs)
    if not branch and (configured := config_values(config, "init.defaultbranch")):
        branch = _valid_branch(configured[-1])
    return RepoHint(host, name, branch) if host or branch else None


def current_branch(root: str, fs: Filesystem) -> str | None:
    """None outside a repository, and when HEAD is detached."""
    own = git_folder(root, fs)
    return _branch_in(f"{own}/HEAD", "refs/heads/", fs) if own else None


def git_folder(root: str, fs: Filesystem) -> str | None:
    """In a worktree or a submodule, `.git` is a file that names the folder."""
    folder = _linked_path(root, ".git", fs, "gitdir: ") or real_path(".git", root, fs)
    return folder if fs.kind(folder) == "folder" else None


def _shared_git_folder(root: str, fs: Filesystem) -> str | None:
    """Where the configuration and refs are, which all worktrees of a repository have in common."""
    own = git_folder(root, fs)
    return own and (_linked_path(own, "commondir", fs) or own)


def worktree_owner(root: str, fs: Filesystem) -> str | None:
    """The shared git folder that lists `root` as a linked worktree.

    Any folder can claim a repository in its `.git` file, so the repository must name it back.
    """
    own, shared = git_folder(root, fs), _shared_git_folder(root, fs)
    if own is None or posixpath.dirname(own) != f"{shared}/worktrees":
        return None
    return shared if _linked_path(own, "gitdir", fs) == posixpath.join(root, ".git") else None


def checkouts(root: str, fs: Filesystem) -> tuple[str | None, list[str]]:
    """The main checkout and the linked worktrees of the repository whose top is `root`.

    Each must name the repository back, or any folder could be passed off as one.
    """
    shared = _shared_git_folder(root, fs)
    if shared is None:
        return None, []
    worktrees = []
    for name in fs.entries(f"{shared}/worktrees") or ():
        own = f"{shared}/worktrees/{name}"
        link = _linked_path(own, "gitdir", fs)
        if link and _linked_path(tree := posixpath.dirname(link), ".git", fs, "gitdir: ") == own:
            worktrees.append(tree)
    main, name = posixpath.split(shared)
    return main if name == ".git" and root in (main, *worktrees) else None, worktrees


def _linked_path(folder: str, file_name: str, fs: Filesystem, prefix: str = "") -> str | None:
    target = _text_after(prefix, posixpath.join(folder, file_name), fs)
    return real_path(target, folder, fs) if target else None


def _branch_in(ref_file: str, namespace: str, fs: Filesystem) -> str | None:
    return _valid_branch(_text_after(f"ref: {namespace}", ref_file, fs))


def _valid_branch(name: str) -> str | None:
    return name if _BRANCH.fullmatch(name) else None


def _text_after(prefix: str, path: str, fs: Filesystem) -> str:
    text = (fs.read_text(path) or "").rstrip("\r\n")
    return text.removeprefix(prefix) if text.startswith(prefix) else ""
