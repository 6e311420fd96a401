import os

import pytest

from actors.registry.admission import admit_aliases, admit_name
from actors.registry.refused_roots import RefusedRoots
from events.errors import Refused
from pagr.state.home import Home
from pagr.state.project_file import ProjectFile


def refusal(projects, path, **options):
    with pytest.raises(Refused) as raised:
        projects.add(str(path), **options)
    return f"{raised.value.message} {raised.value.hint}"


def test_the_first_check_to_fail_is_the_one_reported(projects, home, repo, scratch_home):
    home.create()
    (home.root / "file").touch()
    (scratch_home / "plain").mkdir()
    (scratch_home / "loop").symlink_to("loop")
    projects.add(str(repo))
    assert "does not exist" in refusal(projects, home.root / "missing")
    assert "symlink" in refusal(projects, scratch_home / "loop")
    assert "not a directory" in refusal(projects, home.root / "file")
    assert "Pagr's own folder" in refusal(projects, home.run)
    assert "--allow-non-git" in refusal(projects, scratch_home / "plain")
    assert "pagr project remove" in refusal(projects, repo, name="")
    assert "empty" in refusal(projects, "")
    assert len(projects.load().projects()) == 1


def test_a_subfolder_is_pointed_to_its_repository(projects, repo):
    (repo / "src").mkdir()
    assert f"`pagr project add {repo}`" in refusal(projects, repo / "src")


def test_the_real_path_is_stored(projects, repo, scratch_home):
    (repo / "src").mkdir()
    (scratch_home / "link").symlink_to(repo / "src")
    project = projects.add("~/link/..")
    assert projects.load().registered_at(str(repo)) == project
    assert "already registered" in refusal(projects, repo)


@pytest.mark.parametrize("path", ["/", "/etc", "/usr", "/usr/share", "/bin", "/sbin", "~", "~/."])
def test_refused_roots_stay_refused_through_a_symlink(projects, scratch_home, path):
    (scratch_home / "link").symlink_to(os.path.expanduser(path))
    assert "cannot be a project" in refusal(projects, path, allow_non_git=True)
    assert "cannot be a project" in refusal(projects, "~/link", allow_non_git=True)


@pytest.mark.parametrize(
    ("root", "refused"),
    [
        ("/Library", True),
        ("/Library/Code", False),
        ("/System/Volumes", True),
        ("/private/etc/ssh", True),
        ("/private/code", False),
        ("/usr-code", False),
        ("/Users/sam/code", False),
        ("/Users/sam/.pagr-notes", False),
    ],
)
def test_exact_rules_and_whole_trees(fs, root, refused):
    rules = RefusedRoots("/Users/sam", "/Users/sam/.pagr")
    assert (rules.objection(root, fs) is not None) == refused


def test_both_pagr_homes_are_refused(scratch_home, scratch):
    projects = ProjectFile(Home(scratch_home / "state"))
    usual = scratch.repository("elsewhere/repo")
    (scratch_home / ".pagr").symlink_to(usual.parent)
    assert "Pagr's own folder" in refusal(projects, usual)
    assert "Pagr's own folder" in refusal(projects, scratch.repository("state/repo"))


def test_a_path_that_json_cannot_hold_is_refused(projects, scratch_home):
    folder = scratch_home / os.fsdecode(b"caf\xe9")
    try:
        folder.mkdir()
    except OSError:
        pytest.skip("this filesystem takes only UTF-8 names")
    assert "UTF-8" in refusal(projects, folder, allow_non_git=True)


def test_the_default_name_is_made_to_fit():
    assert admit_name(None, "/code/api") == "api"
    assert admit_name(None, "/code/" + "x" * 79 + "😀") == "x" * 79
    assert admit_name(" " + "x" * 80, "/code/api") == "x" * 80


@pytest.mark.parametrize("name", ["", "  ", "x" * 81, "😀" * 41, "a\nb", "a\x1b[0m", "\udce9"])
def test_bad_names(name):
    with pytest.raises(Refused) as raised:
        admit_name(name, "/code/api")
    assert "--name" in raised.value.hint


def test_aliases_are_counted_without_repeats():
    ten = (*"abcdefghi", "x" * 40)
    assert admit_aliases([*ten, " A "]) == ten


@pytest.mark.parametrize("aliases", [list("abcdefghijk"), ["x" * 41], [""]])
def test_bad_aliases(aliases):
    with pytest.raises(Refused) as raised:
        admit_aliases(aliases)
    assert "--alias" in raised.value.hint
