import pytest
from hypothesis import given
from hypothesis import strategies as st

from pagr.gateway.conversation.run_grammar import TypedOrder, read_command

NAMES = {"checkout-api", "checkout", "My Site", "codex notes", "v1.2", "in box"}


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("start claude on checkout: fix the test", ("start", "claude", "checkout", "fix the test")),
        ("Start Codex on CHECKOUT, Fix it.", ("start", "codex", "checkout", "Fix it.")),
        ("please run Claude Code in my site - go", ("start", "claude", "My Site", "go")),
        ("start claude on checkout-api fix it", ("start", "claude", "checkout-api", "fix it")),
        ("start claude on checkout to fix it", ("start", "claude", "checkout", "fix it")),
        ("start codex on “checkout”:\na\n--b", ("start", "codex", "checkout", "a\n--b")),
        ("start claude on checkout: to do: x", ("start", "claude", "checkout", "to do: x")),
        ("start codex on checkout.", ("start", "codex", "checkout", "")),
        ("start claude on v1.2: x", ("start", "claude", "v1.2", "x")),
        ("start claude on in box: x", ("start", "claude", "in box", "x")),
        ("start checkout: x", ("start", None, "checkout", "x")),
        ("start codex notes: x", ("start", None, "codex notes", "x")),
        ("start claude: fix it", ("start", "claude", "", "fix it")),
        ("start cluade on checkout：x", ("start", None, "checkout", "x")),
        ("start claude", ("start", "claude", "", "")),
        ("start claude on checkout v2: x", ("start", "claude", "checkout v2", "x")),
        ("start claude on checkout-web: x", ("start", "claude", "checkout-web", "x")),
        ("start claude on checkout.js: x", ("start", "claude", "checkout.js", "x")),
        ("start claude on /etc: x", ("start", "claude", "/etc", "x")),
        ("tell checkout: also the docs", ("tell", None, "checkout", "also the docs")),
        ("Stop checkout!", ("stop", None, "checkout", "")),
        ("stop codex on checkout", ("stop", "codex", "checkout", "")),
    ],
)
def test_commands(text, command):
    assert read_command(text, NAMES) == TypedOrder(*command)


@pytest.mark.parametrize("text", ["start", "STOP", "run it", "started it", "yes", "stopwatch", ""])
def test_other_messages(text):
    assert read_command(text, NAMES) is None


@given(st.text(min_size=1).filter(lambda text: text == text.strip()))
def test_an_instruction_is_kept_to_the_letter(instruction):
    assert (
        read_command(f"start claude on checkout: {instruction}", NAMES).instruction == instruction
    )
