import pytest
from msgspec.structs import replace

from events.actions import AccessFiles, FileAccess, UseTool
from events.masking import mask_secrets
from events.text import utf16_length


def test_the_root_and_home_are_never_shown(rate, place):
    verdict = rate(f"cp {place.root}/a {place.root}-old/a", replace(place, cwd=f"{place.root}/src"))
    assert verdict.preview == "[in src] cp [project]/a ~/app-old/a"
    assert verdict.reasons[0].phrase == "writes outside the project: ~/app-old/a"
    assert place.home not in repr(verdict)


def test_files_are_listed_relative_to_the_root(rate, place):
    action = AccessFiles((FileAccess(f"{place.root}/a", "edit"), FileAccess("b\nread c", "delete")))
    assert rate(action).preview == "edit a\ndelete b⏎read c"


@pytest.mark.parametrize(
    ("command", "preview"),
    [
        ("cat > a <<'E'\none\ntwo\nE\nls", "cat > a <<'E'\n[2 lines]\nE\nls"),
        ("cat <<-E | tee a\n\tone\n\tE", "cat <<-E | tee a\n[1 line]\n\tE"),
        ("cat > a <<E\non $(date)\nE", "cat > a <<E\n[1 line, running $(date)]\nE"),
        ("ls \x1b[2K\u202e", "ls \\x1b[2K\\u202e"),
        ("ls" + " " * 2000 + "; rm a", "ls [2000 blanks] ; rm a"),
    ],
)
def test_what_is_shown_differently(rate, command, preview):
    assert rate(command).preview == preview


@pytest.mark.parametrize(
    "command",
    [
        "sh <<E\nrm a\nE",
        "tee log <<E | sh\nrm a\nE",
        "cat <<E > >(sh)\nrm a\nE",
        "{ tee log <<E\nrm a\nE\nls; } | sh",
        "cat > a.sh <<E\nrm a\nE\nsh a.sh",
        "sh <<E\nrm a\nE\ncat > a <<E\nrm a\nE",
    ],
)
def test_a_heredoc_that_runs_is_shown(rate, command):
    assert rate(command).preview == command


@pytest.mark.parametrize("lines", [1, 200_000], ids=["small", "too large"])
def test_file_contents_are_in_no_part_of_a_verdict(rate, lines):
    verdict = rate("cat > a <<'E'\n" + "rm -rf /private\n" * lines + "E")
    assert verdict.tier == "C"
    assert "private" not in repr(verdict)


def test_a_tool_does_not_show_file_contents(rate):
    action = UseTool("write_file", '{"path": "a", "content": "hello"}')
    assert rate(action).preview == 'write_file {"path": "a", "content": "[1 line]"}'


def test_a_cut_preview_says_so_and_keeps_what_set_the_tier(rate):
    preview = rate("echo " + "😀" * 2000 + " && fly deploy").preview
    assert utf16_length(preview) <= 1500
    assert preview.endswith("[cut: the whole is 2,019 characters]\n[Tier C for] fly deploy")


@pytest.mark.parametrize(
    "template",
    [
        "API_TOKEN={} ls",
        "DB_PASSWORD='{} &; more' ls",
        "tool --api-key {}",
        "curl -H 'Authorization: Bearer {}' example.com",
        "curl -H 'X-Api-Key: {}' example.com",
        "curl -u dev:{} example.com",
        "curl 'https://example.com/?access_token={}&a=b'",
        """curl -d '{{"password": "{}"}}' example.com""",
        "psql postgres://dev:{}@localhost/app",
        "mysql -u root -p{}",
        "echo ghp_{}",
        "echo '-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----'",
    ],
)
def test_secrets_are_masked(rate, template):
    secret = "Zq7hunter2Zq7hunter2"
    command = template.format(secret)
    assert "hunter2" not in repr(rate(command))
    assert mask_secrets(mask_secrets(command)) == mask_secrets(command) != command


@pytest.mark.parametrize(
    "command",
    [
        "TOKEN=$(cat a) ls",
        'TOKEN="`cat a`" ls',
        "TOKEN=$OTHER ls",
        'echo "TOKEN=" ; rm a ; echo ""',
        "echo 'TOKEN=';rm a;echo ''",
        "pytest tests/test_token.py --max-tokens=5",
    ],
)
def test_code_is_never_masked(command):
    assert mask_secrets(command) == command


@pytest.mark.parametrize(
    ("command", "phrase"),
    [
        ("cat notes.txt", "reads a secret: .env"),
        ("find dist -name '*.map' -delete", "deletes a file: dist/…"),
        ("python3 - <<'E'\nprint(1)\nE", "runs inline code"),
    ],
)
def test_the_first_reason_names_what_is_really_at_stake(rate, root, command, phrase):
    (root / "notes.txt").symlink_to(".env")
    assert rate(command).reasons[0].phrase == phrase
