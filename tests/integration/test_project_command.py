import json
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from pagr.state.home import Home
from pagr.system.folders import make_private_folder
from tools.drivers.scratch import Scratch


@pytest.fixture
def scratch(scratch_home):
    return Scratch(scratch_home)


def listed(scratch):
    return json.loads(scratch.pagr("project", "list", "--json").stdout)


@pytest.mark.parametrize("verb", ["remove", "rm"])
def test_add_list_remove(scratch, verb):
    repo = scratch.repository()
    added = scratch.pagr("project", "add", "--alias", "checkout, api,", "--json", cwd=repo)
    record = json.loads(added.stdout)
    assert listed(scratch) == [record]
    assert (record["path"], record["displayName"]) == (str(repo), "checkout-api")
    assert (record["aliases"], record["allowNonGit"]) == (["checkout", "api"], False)
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z", record["addedAt"])
    assert str(repo) in scratch.pagr("project", "list").stdout
    removed = scratch.pagr("project", verb, "CHECKOUT")
    assert removed.stdout == f"✓ removed checkout-api ({record['projectId']})\n"
    assert listed(scratch) == []


@pytest.mark.parametrize("args", [("add", "missing"), ("add", "/usr"), ("add",), ("remove", "x")])
def test_a_refusal_exits_5_with_a_hint(scratch, args):
    run = scratch.pagr("project", *args, expect=5)
    assert re.fullmatch(r"error: .+\nhint: .+\n", run.stderr)
    assert run.stdout == ""


def test_a_corrupt_registry_exits_1(scratch):
    scratch.state.mkdir()
    (scratch.state / "projects.json").write_text("{")
    assert "projects.json cannot be read" in scratch.pagr("project", "list", expect=1).stderr


def test_a_shared_name_is_allowed_with_a_warning(scratch):
    assert scratch.pagr("project", "add", scratch.repository("a/api")).stderr == ""
    assert "also called" in scratch.pagr("project", "add", scratch.repository("b/api")).stderr


@pytest.mark.parametrize("error", [None, {"message": "It is busy.", "hint": "Wait."}])
def test_a_running_bridge_is_told_once_the_change_is_saved(scratch, error):
    home = Home(scratch.state)
    path = home.socket("bridge")
    make_private_folder(path.parent)

    def answer(listener):
        with listener.accept()[0] as connection, connection.makefile("rb") as lines:
            seen = json.loads(lines.readline())["method"], home.projects.exists()
            connection.sendall(json.dumps({"error": error}).encode() + b"\n")
        return seen

    with socket.socket(socket.AF_UNIX) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(30)
        listener.bind(str(path))
        listener.listen()
        seen = pool.submit(answer, listener)
        run = scratch.pagr("project", "add", scratch.repository())
        path.unlink()
    assert seen.result() == ("projects.refresh", True)
    assert ("The change is saved" in run.stderr) == bool(error)
