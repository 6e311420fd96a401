"""Printing the whole environment, which holds secrets unless the next command leaves them out."""

import re

from actors.classifier.judging import sensitive
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import SECRET_VARIABLE, UNKNOWN_FLAG
from actors.classifier.shell.script import Command
from events.patterns import lazily

_FILTER = lazily(r"""(?:e?grep|rg)(?: -[iEFw]+)* (['"]?)([\w^=|\\()]+)\1""")
# A piece of a secret's name, or a service whose variables are likely to hold one.
_LEADS_TO_SECRETS = lazily(
    r"(?i)key|tok|sec|pass|pwd|auth|cred|api|url|uri|dsn|sess|aws|azure|gcp|google|git|gh_|npm|db"
    r"|data|sql|pg|postgres|mongo|redis|stripe|openai|anthropic|claude|slack|twilio|vercel|supabase"
    r"|sentry|vault|smtp|mail|cloud|docker|hf_|jwt|proxy"
)


def judge_listing(call: Call) -> None:
    call.note(UNKNOWN_FLAG if _is_filtered(call) else SECRET_VARIABLE)


def _is_filtered(call: Call) -> bool:
    match call.shell.steps_after:
        case ["|", Command(words=words)] if not call.args:
            found = _FILTER.fullmatch(" ".join(word.source for word in words)[:200])
        case _:
            return False
    names = re.split(r"\\?\|", found[2]) if found else [""]
    return all(
        re.fullmatch(r"[\^(]*\w{3,}[)=]*", name)
        and not _LEADS_TO_SECRETS.search(name)
        and not sensitive.names_secret_variable(name)
        for name in names
    )
