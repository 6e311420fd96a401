import pytest

from actors.registry.git_config import config_values
from actors.registry.remotes import host_and_name
from actors.registry.repository import current_branch, enclosing_repository, repo_hint
from events.projects import RepoHint


@pytest.mark.parametrize(
    "url",
    [
        "https://example.test/acme/api.git",
        "https://Example.TEST/acme/api/",
        "http://example.test:8080/acme/api.git/",
        "https://sam:hunter2@example.test/acme/api.git",
        "https://sam@work.test:hun@ter#2@example.test:8443/acme/api.git",
        "https://example.test/acme/api.git?token=hunter2#main",
        "ssh://git@example.test:22/acme/api.git",
        "git+ssh://git@example.test/acme/api",
        "git://example.test/acme/api.git",
        "git@example.test:acme/api.git",
        "git@example.test:/acme/api.git",
        "example.test:acme/api",
        "hg::https://sam:hunter2@example.test/acme/api",
    ],
)
def test_every_spelling_of_a_remote_gives_only_host_and_name(url):
    assert host_and_name(url) == ("example.test", "acme/api")


def test_subgroups_and_ipv6_hosts_are_kept():
    assert host_and_name("ssh://git@[2001:db8::1]:22/a/b/c.git") == ("[2001:db8::1]", "a/b/c")


@pytest.mark.parametrize(
    "url",
    [
        "",
        "/home/sam/api.git",
        "../api",
        "./odd:name/api",
        "~/api",
        "file:///home/sam/api.git",
        "file://laptop/home/sam/api.git",
        "hg::file://laptop/home/sam/api",
        "file:/home/sam/api",
        "C:/Users/sam/api",
        "C:\\Users\\sam\\api",
        "sam@localhost:/home/sam/api",
        "ext::ssh -i /home/sam/key example.test",
        "https://sam:12/hunter2@example.test/acme/api",
        "https://example.test/acme/api?token=a@hunter2/b",
        "sam:hunter2@example.test:acme/api",
    ],
)
def test_a_local_path_or_an_unclear_secret_gives_nothing(url):
    assert host_and_name(url) == (None, None)


@pytest.mark.parametrize(
    "text",
    [
        '[remote "origin"]\n\turl = a:b\n',
        '[Remote "origin"] URL=a:b ; old',
        '[remote.origin]\nurl = "a:b" # quoted',
        '[remote "origin"]\nurl = a:\\\nb',
        '[remote "Origin"]\nurl = x\n[remote "origin"]\n#url = y\npushurl = z\nurl = a:b',
    ],
)
def test_config_syntax(text):
    assert config_values(text, "remote.origin.url") == ["a:b"]


def test_the_hint_prefers_the_remotes_default_branch(repo, git, fs):
    assert repo_hint(str(repo), fs) is None
    git(repo, "remote", "add", "origin", "https://sam:hunter2@example.test/acme/api.git")
    git(repo, "config", "init.defaultBranch", "trunk")
    assert repo_hint(str(repo), fs) == RepoHint("example.test", "acme/api", "trunk")
    git(repo, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/release/2")
    assert repo_hint(str(repo), fs).default_branch == "release/2"


def test_a_worktree_shares_the_hint_and_has_its_own_branch(repo, git, fs, scratch_home):
    git(repo, "remote", "add", "origin", "git@example.test:acme/api.git")
    tree = scratch_home / "tree"
    git(repo, "worktree", "add", "-q", "-b", "fix/tax", tree)
    assert repo_hint(str(tree), fs) == RepoHint("example.test", "acme/api")
    assert current_branch(str(tree), fs) == "fix/tax"
    assert current_branch(str(repo), fs) == "main"


def test_a_detached_head_has_no_branch(repo, git, fs):
    git(repo, "checkout", "-q", "--detach")
    assert current_branch(str(repo), fs) is None


def test_the_nearest_repository_encloses(repo, scratch, fs):
    inner = scratch.repository("checkout-api/vendor/lib")
    assert enclosing_repository(str(inner / "not/yet"), fs) == str(inner)
    assert enclosing_repository(str(inner.parent), fs) == str(repo)
    assert enclosing_repository("checkout-api", fs) is None


@pytest.mark.parametrize("content", [b"", b"gitdir: missing\n", b"gitdir: \x00", b"\xff\xfe"])
def test_a_broken_git_file_is_no_repository(repo, fs, content):
    (repo / "sub").mkdir()
    (repo / "sub/.git").write_bytes(content)
    assert enclosing_repository(str(repo / "sub"), fs) == str(repo)
