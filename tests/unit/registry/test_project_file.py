import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from events.errors import PagrError
from events.projects import Project, RepoHint
from pagr.state.project_file import ProjectFile

ID = "proj_1b7e05c93d6a4f2e8c04b7a91f3d2e56"
RECORD = {
    "projectId": ID,
    "path": "/Users/sam/code/checkout-api",
    "displayName": "checkout-api",
    "aliases": ["checkout", "api"],
    "allowNonGit": False,
    "addedAt": "2026-08-24T12:00:00.000Z",
    "repoHint": {"host": "github.com", "name": "acme/checkout-api", "defaultBranch": "main"},
}


def store(home, text):
    home.create()
    home.projects.write_text(text)


def test_the_originals_file_opens_and_survives_a_rewrite(projects, home, repo):
    document = {"note": 7, ID: RECORD | {"colour": {"dark": ["teal"]}}}
    store(home, json.dumps(document))
    hint = RepoHint("github.com", "acme/checkout-api", "main")
    assert projects.load().projects() == (Project(ID, "checkout-api", ("checkout", "api"), hint),)
    projects.remove(projects.add(str(repo)).project_id)
    assert home.projects.read_text() == json.dumps(document, indent=2) + "\n"
    assert home.projects.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "line 1"),
        ('{\n"proj', "line 2"),
        ("[]", "object"),
        ("null", "object"),
        ('{"note": "\\ud800"}', "surrogate"),
        (json.dumps({ID: RECORD | {"path": "code"}}), "path"),
        (json.dumps({ID: RECORD | {"aliases": "api"}}), "aliases"),
        (json.dumps({"other": RECORD}), "other"),
    ],
)
def test_a_corrupt_file_is_an_error_and_is_kept(projects, home, repo, text, cause):
    store(home, text)
    for attempt in (projects.load, lambda: projects.add(str(repo)), lambda: projects.remove(ID)):
        with pytest.raises(PagrError, match=rf"projects\.json cannot be read: .*{cause}"):
            attempt()
    assert home.projects.read_text() == text


def test_an_unchanged_file_is_not_read_again(projects, home, monkeypatch):
    store(home, json.dumps({ID: RECORD}))
    os.utime(home.projects, (1, 1))
    first = projects.load()
    monkeypatch.delattr("pagr.state.project_file.read_json")
    assert projects.load() is first


def test_loading_follows_every_change(projects, home):
    assert projects.load() is projects.load()
    for name in "abcdef":
        store(home, json.dumps({ID: RECORD | {"displayName": name}}))
        assert projects.load().find(ID).display_name == name
        assert projects.load() is projects.load()
    home.projects.unlink()
    assert projects.load().projects() == ()


def test_concurrent_writers_lose_nothing(projects, home, scratch_home):
    def add(number):
        (scratch_home / str(number)).mkdir()
        return ProjectFile(home).add(f"~/{number}", allow_non_git=True)

    with ThreadPoolExecutor(8) as pool:
        added = set(pool.map(add, range(24)))
    assert set(projects.load().projects()) == added
    assert len(added) == 24
