"""`pagr rules try`."""

from pathlib import Path

from events.errors import PagrError
from events.text import one_line
from pagr.audit.chain import read_chain
from pagr.audit.describe import counted, short_id
from pagr.audit.replay import Replay
from pagr.audit.times import iso_time, local_time
from pagr.audit.trial import Change, Finding, Trial
from pagr.cli.log_source import LogSource
from pagr.cli.rules_source import rule_json
from pagr.state.home import Home
from pagr.state.project_file import ProjectFile
from pagr.state.rule_file import read_rule_file
from pagr.state.rule_set import RuleSet
from pagr.system.terminal import print_json, say

_SHOWN = 50
_CHANGES: dict[Change, tuple[str, str]] = {
    "denied_but_allowed": ("deniedButAllowed", "Denied then, but it would have allowed"),
    "no_longer_denied": ("noLongerDenied", "Denied by a rule then, but by none of these"),
    "denied_cannot_tell": ("deniedCannotTell", "Denied then, and cannot tell"),
    "allowed_but_denied": ("allowedButDenied", "Allowed then, but it would have denied"),
}


def print_trial(home: Home, file: Path, log: LogSource, as_json: bool) -> None:
    if not file.exists():
        raise PagrError(f"{file} does not exist.", f"Name a file in the form of {home.rules}.")
    try:
        written = read_rule_file(file)
    except PagrError as error:
        raise PagrError(error.message, "Mend that file, and try it again.") from None
    tried = RuleSet(written, ProjectFile(home).load())
    trial, audit = Trial(tried), Replay()
    for story in audit.stories(read_chain(*log)):
        trial.add(story)
    if as_json:
        print_json(_as_json(trial, tried))
    else:
        _print(trial, len(tried.rules))
    if audit.damage:
        raise audit.damage


def _print(trial: Trial, rules: int) -> None:
    if not trial.changes["denied_but_allowed"]:
        judged = " that can be judged" * bool(trial.changes["denied_cannot_tell"])
        say(f"It would have allowed no denied request{judged}.\n")
    for change, (_, heading) in _CHANGES.items():
        if count := trial.changes[change]:
            latest = f", the latest {_SHOWN} shown" * (count > _SHOWN)
            colour = "red" if change == "denied_but_allowed" else None
            say(f"{heading}: {counted(count, 'request')}{latest}", colour)
            for finding in list(trial.latest[change])[-_SHOWN:]:
                say(f"  {_line(finding)}")
            say()
    results = trial.results
    say(f"{counted(rules, 'rule')}, tried on {counted(sum(results.values()), 'request')}:")
    for label, count in (
        ("allowed", results["allow"]),
        ("denied", results["deny"]),
        ("asked about by rule", results["ask"]),
        ("matched by no rule", results["none"]),
        ("cannot tell (masked, cut or pruned)", results["cannot_tell"]),
    ):
        say(f"  {count:7,}  {label}")
    saved = counted(trial.texts_saved, "text")
    say(f"It would have saved {saved}, and added {trial.texts_added:,}.")


def _line(finding: Finding) -> str:
    request = finding.request
    rules = "".join(f"  [{rule.effect} `{rule.pattern}`]" for rule in finding.rules)
    opening = f"{local_time(request.asked_ms)}  {short_id(request.approval_id)}  {request.project}"
    return one_line(f"{opening}  {one_line(request.preview, 80)}{rules}")


def _as_json(trial: Trial, tried: RuleSet) -> dict[str, object]:
    lists = {
        key: [
            {
                "approvalId": request.approval_id,
                "project": request.project,
                "tier": request.tier,
                "preview": request.preview,
                "requestedAt": iso_time(request.asked_ms),
                "rules": [rule_json(rule, tried) for rule in rules],
            }
            for request, rules in trial.latest[change]
        ]
        for change, (key, _) in _CHANGES.items()
    }
    results = trial.results
    return {
        **lists,
        "totals": {key: trial.changes[change] for change, (key, _) in _CHANGES.items()},
        "rules": len(tried.rules),
        "requests": sum(results.values()),
        "allowed": results["allow"],
        "denied": results["deny"],
        "asked": results["ask"],
        "unmatched": results["none"],
        "cannotTell": results["cannot_tell"],
        "textsSaved": trial.texts_saved,
        "textsAdded": trial.texts_added,
    }
