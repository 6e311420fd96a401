"""No project's root leaves the machine, whichever project asks and however it is spelled."""

import json
from types import SimpleNamespace

import msgspec
import pytest
import trio

from actors.classifier.core import classify
from actors.classifier.evidence import classify_with_evidence, reclassify
from actors.mailbox import Mailbox
from actors.registry.actor import Registry
from actors.registry.sites import find_site
from actors.transport.runs.sites import excerpts_for
from events.actions import (
    AccessFiles,
    Fetch,
    FileAccess,
    OtherAction,
    RunCommand,
    UseTool,
    WidenSandbox,
)
from events.excerpts import Excerpts
from events.messages import Ask, Asker, FindSite, Placed, ToLedger, ToRegistry
from events.verdict import Evidence


@pytest.fixture
def place_of(projects, fs, home, scratch_home):
    """The place that the registry gives the classifier for an agent started in a folder."""

    async def ask(folder, cwd):
        inbox, placed, ledger = Mailbox(ToRegistry, 1), Mailbox(Placed, 1), Mailbox(ToLedger, 9)
        homes = str(scratch_home), str(home.root)
        asker = Asker("claude", "session", "request", "0" * 64, "none")
        inbox.post(Ask(asker=asker, action=RunCommand("ls"), project_dir=folder, cwd=cwd))
        async with trio.open_nursery() as nursery:
            nursery.start_soon(Registry(inbox, placed, ledger, None, projects, fs, *homes).run)
            place = (await placed.receive()).place
            nursery.cancel_scope.cancel()
        return place

    return lambda folder, cwd="": trio.run(ask, str(folder), str(cwd))


@pytest.fixture
def other(projects, scratch, repo):
    folder = scratch.repository("clients/acme")
    projects.add(str(repo))
    projects.add(str(folder), name="billing")
    return folder


@pytest.fixture
def rate(place_of, repo, fs):
    return lambda command, folder=repo: classify(RunCommand(command), place_of(folder), fs)


def test_each_spelling_becomes_the_projects_name(other, rate, scratch_home):
    for spelled, shown in {
        f"{other}/b": "[project: billing]/b",
        "~/clients/acme/b": "[project: billing]/b",
        '$HOME/clients/"acme"/b': '[project: billing]""/b',
        "$HOME/clients/acme/b": "[project: billing]/b",
        "${HOME}/clients/acme/b": "[project: billing]/b",
        '"$HOME"/clients/acme/b': '"[project: billing]"/b',
        f"{scratch_home}//clients/./acme/b": "[project: billing]/b",
        "~/clients/\\\nacme/b": "[project: billing]/b",
        "../clients/acme/b": "../clients/acme/b",
    }.items():
        verdict = rate(f"cp a {spelled}")
        assert verdict.preview == f"cp a {shown}"
        assert verdict.reasons[0].phrase == "writes outside the project: [project: billing]/b"
        assert verdict.reasons[0].part == verdict.preview


def test_the_projects_own_root_is_hidden_in_each_spelling(other, rate):
    assert rate("ls ~/checkout-api $HOME/checkout-api/a").preview == "ls [project] [project]/a"


def test_a_root_in_the_name_of_an_agents_folder_is_hidden(other, rate):
    name = "".join(char if char.isalnum() else "-" for char in str(other))
    preview = rate(f"ls ~/.claude/projects/{name}/memory").preview
    assert preview == "ls ~/.claude/projects/[project: billing]/memory"


def test_a_folder_that_only_begins_like_a_root_is_named_as_it_is(other, rate):
    assert rate(f"ls {other}-old {other}.bak").preview == "ls ~/clients/acme-old ~/clients/acme.bak"


def test_each_kind_of_action(other, place_of, repo, fs):
    files = (FileAccess(f"{other}/b", "write"), FileAccess("~/clients/acme/c", "read"))
    for action in (
        AccessFiles(files),
        WidenSandbox(files=files),
        Fetch(f"file://{other}/b"),
        Fetch("http://localhost/?folder=" + str(other).replace("/", "%2F")),
        UseTool("move", json.dumps({"to": f"{other}/b"})),
        UseTool("move", '{"to": "' + str(other).replace("/", "\\/") + '"}'),
        OtherAction(f"open {other}"),
        RunCommand(f"sh -c 'cd {other} && rm -rf .git"),
        RunCommand(f"echo {'a' * 13_000}; touch {other}/b"),
        RunCommand(f"KEY_FILE=1 API_TOKEN={other}/b ls"),
    ):
        verdict = classify(action, place_of(repo), fs)
        assert "acme" not in repr(verdict)
        assert "[project: billing]" in verdict.preview


def test_the_working_directory_and_a_fault(other, place_of, repo, fs):
    place = place_of(repo, other / "src")
    assert classify(RunCommand("ls"), place, fs).preview == "[in [project: billing]/src] ls"
    broken = SimpleNamespace(resolve=lambda path: 1 / 0)
    verdict = classify(RunCommand(f"ls {other}"), place, broken)
    assert verdict.reasons[0].rule == "request.fault"
    assert verdict.preview == "[in [project: billing]/src] ls [project: billing]"


def test_a_root_that_needs_quoting(other, projects, scratch, rate):
    projects.add(str(scratch.repository("Zoë's (old) shop")), name="it's; here")
    for spelled in (
        r"~/Zoë\'s\ \(old\)\ shop",
        '''~/"Zoë's (old) shop"''',
        r"""~/'Zoë'\''s (old) shop'""",
        "~/Zo%C3%AB%27s%20%28old%29%20shop",
    ):
        verdict = rate(f"touch {spelled}/a")
        assert "[project: it_s_ here]" in verdict.preview
        assert "shop" not in verdict.preview


@pytest.mark.parametrize("registered", ["checkout-api", "trees/fix"])
def test_checkouts_of_one_repository(projects, repo, git, rate, scratch_home, registered):
    fix, spike = scratch_home / "trees/fix", scratch_home / "trees/spike"
    git(repo, "worktree", "add", "-q", fix)
    git(repo, "worktree", "add", "-q", spike)
    projects.add(str(scratch_home / registered))
    command = f"cp {repo}/a {fix}/a {spike}"
    assert rate(command, fix).preview == "cp [main checkout]/a [project]/a [worktree: spike]"
    if registered == "checkout-api":
        assert rate(command).preview == "cp [project]/a [worktree: fix]/a [worktree: spike]"


def test_a_folder_cannot_be_passed_off_as_a_worktree(other, repo, rate):
    (repo / ".git/worktrees/x").mkdir(parents=True)
    (repo / ".git/worktrees/x/gitdir").write_text("/etc/.git\n")
    assert rate("rm -rf /etc").preview == "rm -rf /etc"


def test_an_agents_words_lose_the_same_roots(other, projects, repo, git, fs, scratch_home):
    git(repo, "worktree", "add", "-q", scratch_home / "fix")
    site = find_site(FindSite(1, "", str(repo)), projects.load(), fs, str(scratch_home)).site
    shown = excerpts_for(site).of(f"~/checkout-api, $HOME/clients/acme, {scratch_home}/fix", 100)
    assert shown == "[project], [another project], [another project]"


def test_a_short_root_is_not_the_end_of_another_path():
    shown = Excerpts("/app", ["/srv"], "/home/sam").of("/app/a src/app -o/srv/b ./srv ~/app", 100)
    assert shown == "[project]/a src/app -o[another project]/b ./srv ~/app"


def test_the_log_keeps_no_list_of_roots_and_still_replays(other, place_of, repo, fs):
    _, evidence = classify_with_evidence(RunCommand("touch ../a"), place_of(repo), fs)
    stored = msgspec.to_builtins(evidence)
    assert "acme" not in repr(stored)
    stored["place"].pop("otherRoots")  # As in the oldest logs.
    assert reclassify(msgspec.convert(stored, Evidence)).tier == "C"


def test_the_command_line_shows_what_the_bridge_would(other, rate, repo, scratch):
    command = f"cp a {other}/b"
    for options in ((), ("--project", repo)):
        run = scratch.pagr("classify", "--json", *options, "--", command, cwd=repo)
        preview = json.loads(run.stdout)["preview"]
        assert preview == rate(command).preview == "cp a [project: billing]/b"
