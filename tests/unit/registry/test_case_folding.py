"""A folder spelled in another case is the same folder only where the disk says so."""

import json

import pytest

from actors.classifier.core import classify
from actors.classifier.evidence import classify_with_evidence, reclassify
from actors.registry.sites import find_site
from events.actions import AccessFiles, FileAccess, Place, RunCommand
from events.errors import Refused
from events.messages import FindSite
from tests.unit.registry.folding_disk import fold_names_under


@pytest.fixture
def folding(scratch_home, monkeypatch):
    fold_names_under(scratch_home, monkeypatch)


@pytest.fixture
def exact(scratch_home):
    if (scratch_home.parent / scratch_home.name.upper()).exists():
        pytest.skip("this disk folds case")


@pytest.fixture
def app(scratch, projects):
    folder = scratch.repository("app")
    projects.add(str(folder))
    return folder


@pytest.fixture
def place(app, scratch, scratch_home, projects, home, fs):
    projects.add(str(scratch.repository("Café")), name="menu")
    others = projects.load().other_roots(str(app), fs)
    return Place(str(app), str(app), str(scratch_home), str(home.root), None, others)


def store_root(home, old, new):
    home.projects.write_text(
        home.projects.read_text().replace(json.dumps(str(old)), json.dumps(str(new)))
    )


def test_a_path_resolves_to_the_disks_own_spelling(folding, fs, scratch_home):
    (scratch_home / "Straße/Café").mkdir(parents=True)
    (scratch_home / "link").symlink_to("STRASSE")
    for spelled in ("STRASSE/CAFÉ", "ſtraße/cafe\u0301", "LINK/café", "straße/x/../CAFé"):
        assert fs.resolve(f"{scratch_home}/{spelled}/New") == f"{scratch_home}/Straße/Café/New"


def test_a_change_of_case_is_noticed(folding, fs, scratch_home):
    for stored in ("Notes", "NOTES"):
        (scratch_home / stored).mkdir()
        assert fs.resolve(f"{scratch_home}/notes") == f"{scratch_home}/{stored}"
        (scratch_home / stored).rename(scratch_home / f"old-{len(list(scratch_home.iterdir()))}")


def test_a_write_in_another_case_is_inside(folding, place, fs):
    action = AccessFiles((FileAccess("~/APP/a.py", "write"),))
    verdict, evidence = classify_with_evidence(action, place, fs)
    assert (verdict.tier, verdict.preview) == ("A", "write [project]/a.py")
    assert reclassify(evidence).tier == "A"


def test_roots_in_another_case_are_hidden(folding, place, fs):
    verdict = classify(RunCommand(f"cp {place.home}/APP/a ~/CAFE\u0301/b"), place, fs)
    assert verdict.preview == "cp [project]/a [project: menu]/b"
    assert verdict.reasons[0].phrase == "writes outside the project: [project: menu]/b"


@pytest.mark.parametrize("exists", [False, True])
def test_elsewhere_another_case_is_another_folder(exact, place, projects, fs, scratch, exists):
    twin = scratch.repository("APP") if exists else scratch.home / "APP"
    verdict = classify(RunCommand(f"touch {twin}/a.py"), place, fs)
    assert (verdict.tier, verdict.preview) == ("C", "touch ~/APP/a.py")
    assert projects.load().locate(str(twin), fs) is None
    if exists:
        assert projects.add(str(twin)).display_name == "APP"


def test_a_project_is_found_and_registered_once(folding, app, projects, fs, scratch_home):
    assert projects.load().locate(f"{scratch_home}/APP/src", fs).root == str(app)
    with pytest.raises(Refused, match="already registered"):
        projects.add(f"{scratch_home}/App")


def test_a_refused_root_is_refused_in_any_case(folding, app, projects, home):
    with pytest.raises(Refused, match="Pagr's own folder"):
        projects.add(f"{home.root.parent}/{home.root.name.upper()}/RUN", allow_non_git=True)


def test_a_root_stored_in_another_case_still_works(folding, app, projects, home, fs, git):
    git(app, "commit", "-q", "--allow-empty", "-m", "Begin")
    git(app, "worktree", "add", "-q", app.parent / "fix")
    store_root(home, app, app.parent / "APP")
    catalog = projects.load()
    location = catalog.locate(str(app), fs)
    assert location.root == str(app)
    assert catalog.locate(str(app.parent / "fix"), fs).project == location.project
    assert find_site(FindSite(1, location.project.project_id, ""), catalog, fs, "/").site.root == (
        str(app)
    )
    place = Place(str(app), str(app), "/", "/.pagr", None, catalog.other_roots(str(app), fs))
    assert classify(RunCommand(f"ls {app.parent}/APP"), place, fs).preview == "ls [project]"
    with pytest.raises(Refused, match="already registered"):
        projects.add(str(app))


def test_a_symlink_is_not_a_spelling(exact, app, projects, fs):
    moved = app.rename(app.parent / "APP")
    app.symlink_to(moved)
    assert projects.load().locate(str(moved), fs) is None
