"""What needs the password, by every route, and what a new password ends."""

import json
from contextlib import closing

import pytest

from pagr.gateway.store.credentials import Passkey
from pagr.gateway.store.opening import open_store
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.served_gateway import ServedGateway

PASSWORD = "correct horse"
HERE, ELSEWHERE = "https://pagr.example.com", "https://elsewhere.example.com"


def setting(scratch, name):
    return json.loads(scratch.pagr("settings", "--json").stdout)[name]


@pytest.mark.parametrize(
    ("name", "value", "stored"),
    [
        ("public-url", ELSEWHERE, ELSEWHERE),
        ("public-url", "off", None),
        ("guard-auto-mode", "off", False),
        ("guard-every-mode", "off", False),
    ],
)
def test_the_command_line_and_the_dashboard_both_ask(pagr, dashboard, name, value, stored):
    run, change = pagr.scratch.pagr, ("settings", "set", name, value)
    dashboard.post("/settings", name="public-url", value=HERE)
    dashboard.post("/settings/password", new=PASSWORD)
    dashboard.post("/settings", name="high-risk-by-text", value="off")

    assert "--stdin" in run(*change, expect=5).stderr
    run(*change, "--stdin", stdin="wrong\n", expect=5)
    assert dashboard.post("/settings", name=name, value=value).url.path == "/confirm"
    assert setting(pagr.scratch, name) != stored

    run(*change, "--stdin", stdin=PASSWORD)
    assert setting(pagr.scratch, name) == stored
    run(*change)  # It changes nothing now.


def test_serving_asks_only_when_the_address_moves(tmp_path):
    server = ServedGateway(tmp_path / "server", "--port", "0", "--public-url", HERE)
    run, move = server.scratch.pagr, ("gateway", "serve", "--public-url", ELSEWHERE)
    with server:
        run("password", "--stdin", stdin=PASSWORD)
    with server.restarted("--public-url", HERE.upper() + "/"):
        assert server.printed_link.startswith(HERE)
    with server.restarted():
        assert server.printed_link.startswith(HERE)
    with pytest.raises(RuntimeError, match="exited 5"), server.restarted(*move[2:]):
        pass
    run(*move, "--stdin", stdin="wrong\n", expect=5)
    assert setting(server.scratch, "public-url") == HERE
    with server.restarted(*move[2:], "--stdin", stdin=PASSWORD):
        assert server.printed_link.startswith(ELSEWHERE)


def test_a_new_password_ends_the_sign_in_links_made_before_it(pagr):
    for typed in (PASSWORD, f"{PASSWORD}\nanother password"):
        link = pagr.sign_in_link()
        pagr.scratch.pagr("password", "--stdin", stdin=typed)
        assert Dashboard(link).first_page.status_code == 410
    assert Dashboard(pagr.sign_in_link()).first_page.url.path == "/"


def test_so_does_removing_a_passkey(pagr, dashboard):
    dashboard.post("/settings/password", new=PASSWORD)
    with closing(open_store(pagr.home)) as store:
        store.credentials.save_passkey(Passkey(b"\x01", b"key", 0, "localhost", "Lost phone", 0))
    dashboard.post("/confirm", password=PASSWORD)
    link = pagr.sign_in_link()
    assert "Lost phone" not in dashboard.post("/settings/passkey/remove", passkey="01").text
    assert Dashboard(link).first_page.status_code == 410
    assert dashboard.get("/").url.path == "/"


def test_an_edit_of_the_policy_file_cannot_drop_the_guard_under_step_up(pagr):
    pagr.scratch.pagr("password", "--stdin", stdin="correct horse\n")
    pagr.set("high-risk-by-text", "off")
    pagr.scratch.pagr("down")
    keys = ("highRiskByText", "guardAutoMode", "guardEveryMode")
    pagr.home.policy.write_text(json.dumps(dict.fromkeys(keys, False)))
    pagr.up()
    assert pagr.scratch.json_lines("settings")[0]["guard-auto-mode"] is True
    assert '"guardAutoMode": true' in pagr.home.policy.read_text()
    assert setting(pagr.scratch, "guard-every-mode") is True
    assert '"guardEveryMode": true' in pagr.home.policy.read_text()
