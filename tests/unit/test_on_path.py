"""The line that `pagr up` gives for the PATH, run in the shell that it is for."""

import subprocess

import pytest

from pagr.cli import on_path


@pytest.fixture(autouse=True)
def bare_path(monkeypatch):
    monkeypatch.setenv("PATH", "/usr/bin:/bin")
    monkeypatch.delenv("ZDOTDIR", raising=False)


@pytest.mark.parametrize(
    ("shell", "platform", "file", "later"),
    [
        ("bash", "linux", ".bashrc", "-i"),
        ("bash", "darwin", ".bash_profile", "-l"),
        ("bash", "darwin", ".profile", "-l"),
        ("sh", "linux", ".profile", "-l"),
    ],
)
def test_this_shell_and_later_ones_find_pagr(
    scratch_home, monkeypatch, shell, platform, file, later
):
    def run(*arguments):
        env = {"HOME": str(scratch_home), "PATH": "/usr/bin:/bin"}
        ran = subprocess.run(
            [shell, *arguments], env=env, capture_output=True, text=True, start_new_session=True
        )
        return ran.stdout.splitlines()[-1]

    monkeypatch.setenv("SHELL", f"/bin/{shell}")
    (scratch_home / file).write_text("THEIRS=kept")
    line, link = on_path.line_to_add(platform), scratch_home / ".local/bin/pagr"

    assert run("-c", f"{line} && {line} && command -v pagr") == str(link)
    assert run(later, "-c", "echo $THEIRS $(command -v pagr)") == f"kept {link}"
    assert link.resolve() == on_path.program().resolve()
    assert "ln -s" not in on_path.line_to_add(platform)
    monkeypatch.setenv("PATH", str(link.parent))
    assert on_path.line_to_add(platform) is None


@pytest.mark.parametrize(
    ("shell", "words"),
    [("zsh", ">> ~/.zshrc"), ("fish", "fish_add_path ~/.local/bin"), ("tcsh", ">> ~/.cshrc")],
)
def test_other_shells_get_their_own_line(monkeypatch, shell, words):
    monkeypatch.setenv("SHELL", f"/opt/homebrew/bin/{shell}")
    assert words in on_path.line_to_add()


def test_a_folder_that_is_on_the_path_only_needs_the_link(scratch_home, monkeypatch):
    monkeypatch.setenv("PATH", f"{scratch_home}/.local/bin")
    line = on_path.line_to_add()
    assert "ln -sf" in line and "PATH" not in line
