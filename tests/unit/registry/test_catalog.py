import shutil

import pytest

from actors.registry.catalog import Location
from events.errors import Refused


@pytest.fixture
def locate(projects, fs):
    return lambda folder: projects.load().locate(str(folder), fs)


def test_id_beats_name_and_name_beats_alias(projects, scratch):
    first = projects.add(str(scratch.repository("one")), aliases=["Two", "Straße"])
    second = projects.add(str(scratch.repository("two")))
    projects.add(str(scratch.repository("three")), name=first.project_id)
    catalog = projects.load()
    assert catalog.find(first.project_id.upper()) == first
    assert catalog.find("TWO") == second
    assert catalog.find("STRASSE") == first
    with pytest.raises(Refused, match="No project"):
        catalog.find("four")


def test_a_shared_name_asks_for_an_id(projects, scratch):
    added = [projects.add(str(scratch.repository(f"{owner}/api"))) for owner in "ab"]
    with pytest.raises(Refused) as raised:
        projects.remove("api")
    assert all(project.project_id in raised.value.hint for project in added)
    assert list(projects.load().projects()) == added


def test_the_deepest_root_wins(projects, locate, repo, git):
    (repo / "web").mkdir()
    git(repo, "config", "init.defaultBranch", "trunk")
    inner = projects.add(str(repo / "web"), allow_non_git=True)
    outer = projects.add(str(repo))
    assert locate(repo / "web/not/yet") == Location(inner, str(repo / "web"), "main", "trunk")
    assert locate(repo / "website") == Location(outer, str(repo), "main", "trunk")
    assert locate(f"{repo}-old") is None


def test_a_relative_path_matches_nothing(projects, locate, repo, monkeypatch):
    projects.add(str(repo))
    monkeypatch.chdir(repo)
    assert [locate("."), locate(""), locate("src")] == [None] * 3


def test_symlinks_are_followed_in_and_out(projects, locate, repo, scratch_home):
    project = projects.add(str(repo))
    (repo / "out").symlink_to(scratch_home)
    (scratch_home / "in").symlink_to(repo)
    assert locate(repo / "out/new") is None
    assert locate(scratch_home / "in/new").project == project


def test_a_root_replaced_by_a_symlink_matches_nothing(projects, locate, repo, git, scratch_home):
    projects.add(str(repo))
    moved = repo.rename(scratch_home / "moved")
    repo.symlink_to(moved)
    git(moved, "worktree", "add", "-q", scratch_home / "tree")
    assert [locate(repo), locate(moved), locate(scratch_home / "tree")] == [None] * 3


@pytest.mark.parametrize("place", ["tree", "checkout-api/.claude/worktrees/tree"])
def test_a_worktree_is_its_own_root(projects, locate, repo, git, scratch, place):
    project = projects.add(str(repo))
    tree = scratch.home / place
    git(repo, "worktree", "add", "-q", "-b", "fix", tree)
    vendored = scratch.repository(f"{place}/vendor")
    assert locate(tree / "src") == locate(vendored) == Location(project, str(tree), "fix", None)


def test_a_registered_worktree_is_its_own_project(projects, locate, repo, git, scratch_home):
    git(repo, "worktree", "add", "-q", scratch_home / "one")
    git(repo, "worktree", "add", "-q", scratch_home / "two")
    one = projects.add(str(scratch_home / "one"))
    assert [locate(repo), locate(scratch_home / "two")] == [None, None]
    projects.add(str(repo))
    assert locate(scratch_home / "one").project == one


def test_a_folder_cannot_claim_to_be_a_worktree(projects, locate, repo, git, scratch_home):
    projects.add(str(repo))
    git(repo, "worktree", "add", "-q", scratch_home / "tree")
    copied = shutil.copytree(scratch_home / "tree", scratch_home / "copied")
    linked = scratch_home / "linked"
    linked.mkdir()
    (linked / ".git").symlink_to(scratch_home / "tree/.git")
    forged = scratch_home / "forged"
    (forged / ".git").mkdir(parents=True)
    (forged / ".git/commondir").write_text(f"{repo}/.git\n")
    (forged / ".git/gitdir").write_text(f"{forged}/.git\n")
    assert [locate(copied), locate(linked), locate(forged)] == [None] * 3


def test_a_worktree_in_a_refused_root_matches_nothing(projects, locate, repo, git, home):
    projects.add(str(repo))
    git(repo, "worktree", "add", "-q", home.root / "tree")
    assert locate(home.root / "tree") is None
