"""The quick commands load only what they use."""

import pytest

HEAVY = {"trio", "httpx", "starlette", "hypercorn", "jinja2", "cryptography", "webauthn", "argon2"}
HEAVY |= {"structlog", "segno", "rich", "tree_sitter", "sqlite3", "msgspec", "pydantic"}


@pytest.mark.parametrize(
    ("command", "used"),
    [
        ("--help", set()),
        ("status", {"msgspec", "sqlite3"}),
        ("rules --help", set()),
        ("rules list", {"msgspec"}),
        ("classify -- ls", {"msgspec", "tree_sitter"}),
    ],
)
def test_what_a_command_imports(pagr, command, used):
    pagr.scratch.env["PYTHONPROFILEIMPORTTIME"] = "1"
    report = pagr.scratch.pagr(*command.split(), cwd=pagr.repo).stderr
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
    assert "typer" in imported and imported & HEAVY == used
