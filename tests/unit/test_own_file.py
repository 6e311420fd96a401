"""An installation that is one file of Pagr's own, by way of OpenCode's plugin."""

import shlex

import pytest

from events.errors import PagrError
from pagr.agents.opencode.install import OPENCODE
from pagr.state.home import Home


@pytest.fixture
def home(scratch_home):
    return Home(scratch_home / 'Sam\'s "$pagr" \\1 é')


@pytest.fixture
def path():
    OPENCODE.settings_path().parent.mkdir(parents=True)
    return OPENCODE.settings_path()


def test_where_it_goes(scratch_home, monkeypatch):
    monkeypatch.setenv("OPENCODE_CONFIG_DIR", str(scratch_home / "only one more folder"))
    monkeypatch.setenv("PATH", str(scratch_home))
    (scratch_home / ".config").mkdir()
    assert not OPENCODE.is_present()
    assert OPENCODE.settings_path() == scratch_home / ".config/opencode/plugins/pagr.js"
    monkeypatch.setenv("XDG_CONFIG_HOME", str(scratch_home / "mine"))
    assert OPENCODE.settings_path() == scratch_home / "mine/opencode/plugins/pagr.js"


def test_a_first_install_a_second_and_a_move(home):
    assert not OPENCODE.uninstall() and OPENCODE.installed_command() is None
    assert OPENCODE.install(home) and not OPENCODE.install(home)
    assert str(home.socket("bridge")) in shlex.split(OPENCODE.installed_command())
    other = Home(home.root / "other")
    assert not OPENCODE.is_installed(other)
    assert OPENCODE.install(other) and not OPENCODE.is_installed(home)
    assert OPENCODE.uninstall()
    assert list(OPENCODE.folder().iterdir()) == []


def test_the_person_s_files_are_left_as_they_are(home, path):
    theirs = [path.with_name("theirs.js"), OPENCODE.folder() / "opencode.json"]
    for file in theirs:
        file.write_text("{ not even JSON")
    assert OPENCODE.install(home) and OPENCODE.uninstall()
    assert {file.read_text() for file in theirs} == {"{ not even JSON"}
    assert not path.exists()


def test_someone_else_s_file_of_that_name_is_neither_replaced_nor_removed(home, path):
    path.write_bytes(b"export const Mine = \xff")
    with pytest.raises(PagrError, match="did not write it"):
        OPENCODE.install(home)
    assert not OPENCODE.uninstall()
    assert path.read_bytes() == b"export const Mine = \xff"


def test_a_copy_that_an_editor_saved_is_the_same_and_an_emptied_one_is_replaced(home, path):
    OPENCODE.install(home)
    command = OPENCODE.installed_command()
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert OPENCODE.is_installed(home) and OPENCODE.installed_command() == command
    path.write_bytes(b"")
    assert OPENCODE.install(home)


def test_a_folder_in_its_place_is_named(home, path):
    path.mkdir()
    with pytest.raises(PagrError, match=r"pagr\.js"):
        OPENCODE.install(home)
