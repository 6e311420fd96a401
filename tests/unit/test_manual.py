"""The manual's commands, replies, settings and links are all real."""

import re
import shlex
from urllib.parse import unquote, urlsplit

import pytest

from events.policy import Policy
from pagr.gateway.conversation.replies import read_reply
from pagr.gateway.setting_names import SETTINGS, spell
from pagr.gateway.settings import Settings
from tests.unit import manual
from tests.unit.chat_bench import Bench
from tests.unit.manual import PAGES, README, ROOT
from tests.unit.manual_commands import PAGR, Wrong, check, commands_in, subcommand

# Other programs' commands in shell blocks, by their first words, and why no parser here sees them.
# Inline code names other programs only as examples of what an agent might ask.
NOT_CHECKED = {
    "python3 -m venv": "begins the README's two lines, which the CI scripts take from there",
    "pip install": "needs a registry",
    "mkdir -p ~/.local/bin": "part of the install line, which is in the hosted workflow",
    "ln -sf ~/.local/share/pagr/bin/pagr": "likewise",
    "uv tool install": "needs uv and a registry",
    "ntfy user add": "run on the person's server; the tests give theirs the same in its settings",
    "ntfy access": "likewise",
    "ntfy token add": "likewise",
    "loginctl enable-linger": "changes the real machine",
    "claude --permission-mode default": "opens the agent's own terminal",
    "terraform apply": "stands for any command that a script would ask about",
    "alias pagr=": "only changes the person's shell",
}


def page(name):
    return (ROOT / "docs" / name).read_text()


def commands(text):
    return [
        (words, snippet.is_script)
        for snippet in manual.snippets(text)
        for words in commands_in(snippet)
    ]


def faults(text):
    found = []
    for words, is_script in commands(text):
        try:
            is_known = check(words, is_script) or " ".join(words).startswith(tuple(NOT_CHECKED))
            if is_script and not is_known:
                raise Wrong("nothing checks this program")
        except Wrong as wrong:
            found.append(f"{shlex.join(words)}: {wrong}")
    return found


each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)


@each_page
def test_each_command_is_one_that_its_program_takes(path):
    assert faults(path.read_text()) == []


def test_pytest_knows_each_flag_that_the_manual_gives_it(pytestconfig):
    found = [words for path in PAGES for words, _ in commands(path.read_text())]
    runs = [words[1:] for words in found if words[0] == "pytest"]
    unknown = [pytestconfig._parser.parse_known_and_unknown_args(args)[1] for args in runs]
    assert runs and not any(unknown), unknown


def test_each_exemption_is_still_needed():
    lines = [
        " ".join(words)
        for path in PAGES
        for words, is_script in commands(path.read_text())
        if is_script
    ]
    assert [start for start in NOT_CHECKED if not any(x.startswith(start) for x in lines)] == []


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ("pagr stauts", "no subcommand stauts"),
        ("pagr channel add signal", "no subcommand signal"),
        ("pagr log", "subcommand is missing"),
        ("pagr status --verbose", "No such option"),
        ("pagr status now", "too many"),
        ("pagr connect", "url is missing"),
        ("pagr channel add sms --from 1", "is missing"),
        ("pagr channel remove signal", "signal"),
        ("pagr hook install gemini", "gemini"),
        ("pagr replay --tier D", "'D'"),
        ("pagr up --port many", "--port"),
        ("pagr stats --since lately", "lately"),
        ("pagr settings set smart-approval on", "no setting"),
        ("pagr settings set notifications all", "cannot be"),
        ("pagr rules add allow make --everywere", "No such option"),
        ("pagr rules add allow @local", "preset"),
        ("just simulate", "no recipe"),
        ("just lint --fix", "takes no arguments"),
        ("just sim --sedes 5", "No such option"),
        ("just kill-rounds --kills 5", "unrecognized"),
        ("just bench hook apends", "has no apends"),
        ("just test tests/unit/test_nothing.py", "there is no tests/"),
        ("python -m tools.nothing", "no module"),
        ("python -m tools.screenshots", "other arguments"),
        ("pytest tests/unit/test_links.py -k no_such_test", "no test is named"),
        ("pytest -m slow", "no marker"),
        ("bash tools/nothing.sh", "no script"),
        ("brew install pagr", "nothing checks"),
    ],
)
def test_a_wrong_command_is_rejected(line, complaint):
    (fault,) = faults(f"```sh\n{line}\n```")
    assert complaint in fault.removeprefix(line)


@pytest.mark.parametrize(
    "text",
    [
        "Run `pagr stauts` now.",
        "| a |\n|---|\n| `pagr status\\|stauts` |",
        "1. Run:\n\n   ```sh\n   pagr stauts  # a comment\n   ```",
        "```sh\npagr up && ~/.local/bin/pagr stauts\n```",
        "```sh\npagr status|pagr stauts >out\n```",
        "```sh\nA=b pagr \\\n  stauts\n```",
        "```console\n$ pagr stauts\nits output\n```",
        "```\npagr stauts\n```",
        "```text\nfix: Run `pagr stauts`.\n```",
        "`ssh server pagr stauts`",
        "`ssh server 'cd api; pagr stauts'`",
        "`echo $(pagr stauts)`",
    ],
)
def test_a_command_is_found_wherever_it_stands(text):
    assert faults(text) == ["pagr stauts: there is no subcommand stauts"]


def visible(command, path=()):
    for name, each in getattr(command, "commands", {}).items():
        if not each.hidden:
            if not getattr(each, "no_args_is_help", False):
                yield (*path, name)
            yield from visible(each, (*path, name))


def test_the_reference_has_each_visible_command():
    rows = manual.table_under(page("commands.md"), "Commands")
    synopses = "\n".join(row[0] for row in rows).replace("\\|", "|")
    listed = {subcommand(words[1:])[0] for words, _ in commands(synopses)}
    listed |= {path[:-1] for path in listed}  # As `pagr diffs` is in `pagr diffs [enable]`.
    wanted = set(visible(PAGR))
    assert len(wanted) > 40 and wanted - listed == set()


def test_the_reference_has_each_setting_with_its_default():
    rows = manual.table_under(page("settings.md"), "Settings")
    new = Settings(Policy(guard_every_mode=True))  # A new home turns this on.
    assert {name.strip("`"): default for name, default, _ in rows} == {
        name: spell(setting.read(new)).removesuffix(" s") for name, setting in SETTINGS.items()
    }


REPLIES = [
    (reply, meaning)
    for cell, meaning in manual.table_under(page("replies.md"), "What you can send")
    for reply in re.findall("`(.+?)`", cell)
]


def test_each_reply_that_is_said_to_allow_or_deny_does_and_no_other():
    said = {reply: re.match("allow|deny|", meaning.lower())[0] for reply, meaning in REPLIES}
    read = {reply: re.match("allow|deny|", read_reply(reply).intent)[0] for reply in said}
    assert read == said and set(said.values()) == {"allow", "deny", ""}


async def reaction(nursery, text):
    chat = Bench(nursery)
    asked = await chat.shown()
    return await chat.exchange(text), chat.answer(asked)


@pytest.mark.parametrize("reply", [reply for reply, _ in REPLIES])
async def test_the_gateway_understands_each_reply(reply, nursery, autojump_clock):
    assert await reaction(nursery, reply) != await reaction(nursery, "lorem ipsum")


async def test_a_made_up_reply_is_not_understood(nursery, autojump_clock):
    assert await reaction(nursery, "snooze 1") == await reaction(nursery, "lorem ipsum")


def broken_links(path, text):
    broken = []
    for link in manual.links(text):
        scheme, _, file, _, anchor = urlsplit(link)
        target = path.parent / unquote(file) if file else path
        if scheme:
            continue
        if not target.exists() or (anchor and anchor not in manual.anchors(target.read_text())):
            broken.append(link)
    return broken


@each_page
def test_each_link_leads_somewhere(path):
    assert broken_links(path, path.read_text()) == []


def test_a_broken_link_is_noticed():
    text = '[a](#limits) [b](#nothing) [c](docs/nothing.md) [d](docs/log.md#no) <img src="no.png">'
    assert broken_links(README, text) == ["#nothing", "docs/nothing.md", "docs/log.md#no", "no.png"]


def test_the_readme_lists_each_page():
    tables = README.read_text().split("## Manual\n")[1]
    assert {ROOT / link for link in manual.links(tables)} >= set(PAGES) - {README}


def test_the_guide_installs_as_the_readme_does_and_ci_finds_both_lines():
    install, test = re.findall(r"^python3 .*", README.read_text(), re.MULTILINE)
    assert install.endswith("pagr up") and "pytest" in test
    assert manual.blocks(page("getting-started.md"), "sh")[0] == f"{install}\n"
