"""Today's Pagr, started by the release's login service on the homes that the release left."""

import json
import plistlib
import secrets
import shutil
import socket
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.compatibility.released import FIXTURE, as_known_to, lines_of, printed_on
from tools.drivers.dashboard_client import words
from tools.drivers.scratch import wait_until
from tools.fakes.fake_telegram import STRANGER, FakeTelegram
from tools.release import passkey, story
from tools.release.installing import Environment
from tools.release.machine import HOOK_FILES, UNIT, Machine, relocated, reply

EXCHANGES = lines_of("hook-exchanges.jsonl")
TEXTS = lines_of("texts.jsonl")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def restore(machine, moves):
    """Only paths and ports change."""
    kept = FIXTURE / machine.home.name
    shutil.copytree(kept / "state", machine.state)
    places = {f"state/{path.name}": path for path in machine.state.glob("*.json")}
    places |= {"claude-settings.json": HOOK_FILES["claude"], "pagr.service": UNIT}
    places |= {"codex-hooks.json": HOOK_FILES["codex"], "dev.pagr.daemon.plist": "agent.plist"}
    for name, place in places.items():
        if (kept / name).exists():
            (machine.home / place).parent.mkdir(parents=True, exist_ok=True)
            (machine.home / place).write_text(relocated((kept / name).read_text(), moves))
    for project in json.loads((machine.state / "projects.json").read_bytes()).values():
        machine.repository(project["path"])


@pytest.fixture(scope="module")
def world(tmp_path_factory, todays_build):
    """The desk runs, and the laptop does not yet."""
    root, port = tmp_path_factory.mktemp("r").resolve(), free_port()
    installed = Environment(root / "pagr", todays_build)
    moves = {
        f"{story.ROOT}/pagr/lib/python3.11/site-packages": installed.packages,
        f"{story.ROOT}/": f"{root}/",
        f":{story.GATEWAY_PORT}": f":{port}",
        f": {story.GATEWAY_PORT}": f": {port}",
        f":{story.TAPPED_PORT}": f":{port}",
    }
    with (
        FakeTelegram() as telegram,
        Machine(root / "desk", installed.pagr) as desk,
        Machine(root / "laptop", installed.pagr) as laptop,
    ):
        restore(desk, moves)
        restore(laptop, moves)
        assert json.loads((desk.state / "gateway.json").read_bytes())["port"] == port
        with closing(sqlite3.connect(desk.state / "gateway.db")) as db, db:
            old_url = f"http://127.0.0.1:{story.TELEGRAM_PORT}"
            db.execute(
                "UPDATE channels SET config = replace(config, ?, ?)", (old_url, telegram.url)
            )
        telegram.token = story.TELEGRAM_TOKEN
        for _ in range(TEXTS[-1]["id"]):  # Telegram uses no id twice.
            telegram.say("hello", user_id=STRANGER)
        desk.log_in()
        status = desk.await_link()
        url = status["gateway"]["url"]
        yield SimpleNamespace(
            desk=desk, laptop=laptop, telegram=telegram, moves=moves, status=status, url=url
        )
        assert telegram.violations == []


@pytest.fixture(scope="module")
def signed_in(world):
    dashboard = world.desk.visit(f"{world.url}/sign-in")
    assert dashboard.post("/sign-in", password="a wrong guess").is_client_error
    assert dashboard.post("/sign-in", password=story.PASSWORD).url.path == "/"
    dashboard.get("/devices")
    return dashboard


def test_it_starts_with_its_channel_and_no_problem(world):
    (channel,) = world.status["channels"]
    assert (channel["kind"], channel["linked"], channel["problem"]) == ("telegram", True, None)
    assert world.status["pending"] == []
    # `pagr up` may have newer hook entries to write. The old ones are tried below.
    assert [problem for problem in world.status["problems"] if "hooks" not in problem] == []


def test_the_launchd_agent_runs_what_the_unit_runs(world):
    agent = plistlib.loads((world.desk.home / "agent.plist").read_bytes())
    env = agent["EnvironmentVariables"] | {"HOME": str(world.desk.home)}
    running = world.desk.pid("supervisor")
    with (world.desk.home / "said").open("w") as said:
        assert world.desk.start(agent["ProgramArguments"], env=env, stdout=said).wait(60) == 0
    assert "supervised already" in (world.desk.home / "said").read_text()
    assert world.desk.pid("supervisor") == running


def test_the_password_opens_the_history_and_the_machines(signed_in):
    cards = signed_in.get("/history").text.split("<article")[1:]
    shown = [words(SimpleNamespace(text=f"<{card}")) for card in cards]
    routes = {"smart": "by smart approvals", "text": "by text"}
    for row in (*printed_on("desk")["replay"], *printed_on("laptop")["replay"]):
        card = [card for card in shown if row["preview"] in card][-1]
        assert row["project"] in card and routes[row["decidedBy"]] in card
        assert ("Denied" in card) == (row["outcome"] == "denied"), card
    assert "exit code 7" in next(card for card in shown if "dayjs" in card)
    assert "laptop" in signed_in.read("/devices")
    assert "also called www" in signed_in.read("/projects")
    assert "The footer is mended." in signed_in.read("/runs")


def test_the_passkey_signs_in(world):
    dashboard = world.desk.visit(world.url.replace("127.0.0.1", "localhost") + "/sign-in")
    assert dashboard.post("/sign-in", passkey=passkey.proof_for(dashboard)).url.path == "/"
    assert "Phone" in dashboard.read("/settings")


def test_the_laptop_is_still_paired_and_hears_what_it_missed(world, signed_in):
    laptop, telegram = world.laptop, world.telegram
    assert "Being removed" in signed_in.read("/projects")

    laptop.start([*laptop.program, "daemon", "run", "--quiet"])

    wait_until(lambda: "notes" not in signed_in.read("/projects"), "the removal", 90)
    assert [each["displayName"] for each in laptop.printed("project", "list")] == ["billing"]
    for agent, command in (("claude", "npm install luxon"), ("codex", "npm install uuid")):
        hook = laptop.ask(laptop.home / "billing", command, agent)
        reply(telegram, command, "yes")
        assert hook.behavior() == "allow"
    telegram.say("tell billing: say Resumed.")
    telegram.wait_for("finished: Resumed.")
    turns = laptop.json_lines("replay", "--runs")
    assert [turn["turn"] for turn in turns] == [1, 2, 3]


def test_recorded_hook_requests_get_the_same_answers(world):
    desk, telegram = world.desk, world.telegram
    socket_path = desk.hook_command("claude")[-2]
    for exchange in EXCHANGES:
        with socket.socket(socket.AF_UNIX) as bridge, bridge.makefile("rb") as answer:
            bridge.settimeout(60)
            bridge.connect(socket_path)
            bridge.sendall(asked_anew(exchange["request"], world.moves))
            if exchange["texted"]:
                reply(telegram, exchange["input"]["tool_input"]["command"], exchange["texted"])
            line = answer.readline()
            if exchange["texted"]:
                assert 800 < float(line.removeprefix(b"held ")) <= 900
            if line.startswith(b"held "):
                line = answer.readline()
            printed = answer.read(int(line.removeprefix(b"done "))).decode()
            if "PermissionRequest" in printed:
                bridge.sendall(b"k")
        assert printed == exchange["printed"], exchange["input"]

    def endings(rows):
        keys = ("provider", "project", "preview", "tier", "outcome", "decidedBy", "receipt")
        return [{key: row[key] for key in keys} for row in rows]

    released = printed_on("desk")["replay"]
    expected = endings(released * 2)
    wait_until(lambda: endings(desk.json_lines("replay")) == expected, "the same log entries")
    assert as_known_to(released, desk.json_lines("replay")[: len(released)]) == released
    desk.pagr("log", "verify")


def asked_anew(request, moves):
    """With this home's paths, and a new nonce, since the log knows the old one."""
    header, _, body = request.encode().partition(b"\n")
    version, agent, _, returning, env_bytes, _ = header.split()
    parts = body[: int(env_bytes)], body[int(env_bytes) :]
    env, payload = (relocated(part.decode(), moves).encode() for part in parts)
    fields = version, agent, secrets.token_hex(16).encode(), returning, len(env), len(payload)
    return b"%b %b %b %b %d %d\n" % fields + env + payload
