"""Pagr's hooks in Codex's `hooks.json`, for the runs that its shared app-server cannot see.

Any change to an entry, even to its timeout, makes every user trust it again.
"""

from pagr.agents.installation import PERMISSION_TIMEOUT_SECONDS, Installation

HOW_TO_TRUST = 'Start `codex` and, at "Hooks need review", trust Pagr\'s hooks.'

CODEX = Installation(
    name="codex",
    title="Codex",
    folder_variable="CODEX_HOME",
    usual_folder="~/.codex",
    file_name="hooks.json",
    timeouts={
        "PermissionRequest": PERMISSION_TIMEOUT_SECONDS,
        # These show how a request ended.
        "PostToolUse": 30,
        "Interrupt": 3,  # Codex warns of anything longer.
        "Stop": 30,
    },
    # Codex shows no dialog while the hook waits, only this.
    extra_fields={"PermissionRequest": {"statusMessage": "Waiting for Pagr"}},
    trusts_by_position=True,
    after_install=(
        f"Codex skips a hook until you trust it. {HOW_TO_TRUST}"
        " Until then Pagr sees plain `codex`, but not `codex exec` or runs with -c or -p."
    ),
)
