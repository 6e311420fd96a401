"""How a started Codex is set up, and the checks that it took."""

import json
from pathlib import PurePosixPath

from events.base import Value
from pagr.agents.runs.process import RunFailed

SIGNED_OUT = "Codex is signed out. Run `codex login` on that machine."

_BRIEFING = (
    "The user started this run by text message, and sees only your requests and your closing"
    " message. Read the project's AGENTS.md first, if there is one. If you need an answer and have"
    " no tool to ask with, stop and ask in your closing message, which the user can reply to."
)


class _Kind(Value, frozen=True):
    type: str


class _Layer(Value, frozen=True):
    name: _Kind
    disabled_reason: str | None = None


class CodexConfig(Value, frozen=True):
    layers: tuple[_Layer, ...]


class Account(Value, frozen=True):
    requires_openai_auth: bool
    account: _Kind | None = None


class _Named(Value, frozen=True):
    id: str


class OpenedThread(Value, frozen=True):
    thread: _Named
    approval_policy: object
    approvals_reviewer: str
    sandbox: _Kind


def server_command(program: str, root: str) -> list[str]:
    """In a folder that it does not trust, Codex loads no project config, rules or hooks."""
    folders = (PurePosixPath(root), *PurePosixPath(root).parents)
    keys = (json.dumps(str(folder), ensure_ascii=False) for folder in folders)
    distrust = ",".join(f'{key}={{trust_level="untrusted"}}' for key in keys)
    return [program, "app-server", "-c", f"projects={{{distrust}}}"]


def thread_settings(root: str, read_only: bool) -> dict[str, object]:
    """The sandbox lets nothing be written, so each change has to ask. A read-only run cannot."""
    return {
        "cwd": root,
        "sandbox": "read-only",
        "approvalPolicy": "never" if read_only else "on-request",
        "approvalsReviewer": "user",
        "developerInstructions": _BRIEFING,
    }


def check_account(account: Account) -> None:
    if account.requires_openai_auth and account.account is None:
        raise RunFailed(SIGNED_OUT)


def check_config(config: CodexConfig) -> None:
    if any(layer.name.type == "project" and not layer.disabled_reason for layer in config.layers):
        raise RunFailed("Codex would load the repository's own settings, so it was not started.")


def check_thread(opened: OpenedThread, wanted: dict[str, object]) -> None:
    found = opened.approval_policy, opened.approvals_reviewer, opened.sandbox.type
    if found != (wanted["approvalPolicy"], "user", "readOnly"):
        raise RunFailed("Codex did not start in its asking mode, so it was stopped.")
