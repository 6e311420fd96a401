"""What `pagr log verify`, `head` and `accept` do."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from events.errors import BadUsage, PagrError, Refused
from events.records import Head, first_seq_of
from events.wire.heads import KeptHead, KeptHeads
from pagr.audit.chain import TornTail, segments
from pagr.audit.describe import counted
from pagr.audit.noted import Noted, parse_head, parse_heads, token_of
from pagr.audit.times import iso_time, local_time
from pagr.audit.verify import ChainCheck, HeadMissing, verify_chain
from pagr.audit.witness import Comparison, Witness
from pagr.cli.findings import chain_json, print_pruned
from pagr.cli.log_source import LogSource
from pagr.gateway.own_heads import accept_lost, ask_gateway
from pagr.services.own_files import lost_log_note
from pagr.state.home import Home
from pagr.system.files import sync
from pagr.system.terminal import confirm, done, print_json, say, warn

_MAX_FILE_BYTES = 16 << 20


def gather_heads(typed: list[str], files: list[Path]) -> list[Noted]:
    for text in filter(os.path.isfile, typed):
        raise BadUsage(f"{text} is a file, and --head takes one head.", "Use --heads for a file.")
    heads = list(map(parse_head, typed))
    for path in files:
        name = "standard input" if str(path) == "-" else str(path)
        found, skipped = parse_heads(_read(path), name)
        heads += found
        if skipped:
            lines = counted(len(skipped), "line")
            warn(f"Skipped {lines} with no head in {name}, beginning at line {skipped[0]}.")
    return list(dict.fromkeys(heads))


def _read(path: Path) -> bytes:
    hint = "Name a file that holds what `pagr log head` printed. To type one head, use --head."
    try:
        with sys.stdin.buffer if str(path) == "-" else path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise BadUsage(f"{path} cannot be read: {error.strerror}.", hint) from None
    if len(data) > _MAX_FILE_BYTES:
        raise BadUsage(f"{path} is too large for a list of heads.", hint)
    return data


def print_head(log: LogSource, as_json: bool) -> None:
    check = verify_chain(log.folder, log.is_being_written)
    if check.damage:
        raise check.damage
    if check.head is None:
        raise Refused("The log is empty, so it has no head.", "`pagr up` begins it.")
    _make_durable(log, check.head)
    if as_json:
        print_json({"head": check.head, "token": token_of(check.head)})
    else:
        say(token_of(check.head))


def verify(log: LogSource, noted: list[Noted], gateway: bool | None, as_json: bool) -> None:
    """`gateway` is None for the default: to ask it of this machine's own log, and not insist."""
    home = Home.locate()
    is_asked = log.folder == home.event_log if gateway is None else gateway
    witness = ask_gateway(home) if is_asked else Witness(None, KeptHeads())
    compared = Comparison(log.folder, log.is_being_written, witness, noted)
    check = compared.check
    if check.head:
        _make_durable(log, check.head)
    elif log.folder == home.event_log and (gone := lost_log_note(home)):
        hint = "Put it back if you can. Otherwise `pagr up` begins a new one."
        check.report_missing(HeadMissing(0, gone, hint))
    if as_json:
        print_json(
            chain_json(check)
            | {"token": check.head and token_of(check.head)}
            | (_noted_json(check, noted) if noted else {})
            | {"gateway": _gateway_json(compared) if is_asked else None}
        )
    elif not check.damage:
        _print_findings(compared, noted)
    _warn_of_the_past(compared)
    if check.damage:
        raise check.damage
    if is_asked and (why := compared.why_unchecked()):
        if gateway:
            raise why if why.exit_code != 1 else Refused(why.message, why.hint)  # 1 means damage.
        if check.head or compared.state not in ("not_paired", "no_head"):
            warn(f"The log was not checked against a gateway. {why.message} {why.hint}")


def accept(log: LogSource, yes: bool, as_json: bool) -> None:
    home = Home.locate()
    witness = ask_gateway(home)
    if witness.error:
        raise witness.error
    compared = Comparison(log.folder, log.is_being_written, witness)
    if (damage := compared.check.damage) and not isinstance(damage, HeadMissing | TornTail):
        raise damage
    heads = [*compared.lacking, *compared.regained]
    if heads:
        if compared.lacking:
            warn(compared.mismatch())
        if regain := compared.regain():
            warn(regain.message)
        question = "Go on with the log as it is? The gateway records that, and texts you."
        if not (yes or confirm(question, default=False, assume_default=False)):
            raise Refused("Nothing was accepted.", "Add --yes to go on with the log as it is.")
        accept_lost(home, heads)
    if as_json:
        print_json({"accepted": [token_of(kept.head) for kept in heads]})
    elif heads:
        done(f"{witness.name} gave up {counted(len(heads), 'head')}, and keeps a record of that.")
    else:
        say(f"Nothing to accept: the log lacks no head that {witness.name} keeps.")


def _make_durable(log: LogSource, head: Head) -> None:
    """A bridge's last write can be read before it is synced, and a power loss would take it."""
    if log.folder != Home.locate().event_log:
        return
    holding = [path for path in segments(log.folder) if first_seq_of(path.name) <= head.seq]
    for path in holding[-1:]:
        try:
            with suppress(FileNotFoundError), path.open("rb") as file:
                if not os.fstatvfs(file.fileno()).f_flag & os.ST_RDONLY:
                    sync(file.fileno())
        except OSError as error:
            message = f"{path} cannot be synced, so its head may not last: {error.strerror}."
            raise PagrError(message, "Check the disk.") from None


def _print_findings(compared: Comparison, noted: list[Noted]) -> None:
    check, witness = compared.check, compared.witness
    if check.head is None:
        say("The log is empty.")
        return
    done(f"the chain is intact through record {check.head.seq}. Its head is {token_of(check.head)}")
    if noted:
        held = sum(head in check.found for head in noted)
        which = f"it holds {held:,} heads that you noted. The furthest"
        which = which if held > 1 else "the head you noted"
        done(f"{which} is record {check.noted_at}, so nothing up to it was rewritten.")
        if pruned := len(noted) - held:
            warn(f"Not checked, as among the pruned records: {counted(pruned, 'noted head')}.")
    if kept := compared.furthest:
        done(
            f"it holds record {kept.seq} as {witness.name} noted it at {local_time(kept.at_ms)}."
            + " Only the chain vouches for later records." * (kept.seq < check.head.seq)
            + " That gateway's files are as easy to change as the log." * (witness.url is None)
        )
    print_pruned(check.pruned)


def _warn_of_the_past(compared: Comparison) -> None:
    if regain := compared.regain():
        warn(regain.message if compared.lacking else f"{regain.message} {regain.hint}")
    kept = compared.witness.kept
    for last in kept.accepted[-1:]:
        times = f" That has happened {kept.times_accepted:,} times." * (kept.times_accepted > 1)
        warn(
            f"A change to the log was accepted at {local_time(last.at_ms)}, giving up the"
            f" head noted at {local_time(last.head.at_ms)} (record {last.head.seq} then).{times}"
        )


def _noted_json(check: ChainCheck, noted: list[Noted]) -> dict[str, object]:
    heads = [
        {"seq": check.found.get(one, one.seq), "hash": one.hash, "standing": check.standing(one)}
        for one in noted
    ]
    return {"notedHeadAt": check.noted_at, "noted": heads}


def _gateway_json(compared: Comparison) -> dict[str, object]:
    """Scripts rely on these keys: add, but never rename or remove."""
    kept, why, furthest = compared.witness.kept, compared.why_unchecked(), compared.furthest
    return {
        "state": compared.state,
        "url": compared.witness.url,
        "problem": compared.mismatch() if compared.lacking else why and why.message,
        "through": furthest.seq if furthest and compared.state == "matches" else None,
        "heads": [_kept_json(one) | {"standing": compared.standing(one)} for one in kept.all],
        "accepted": [
            {"at": iso_time(one.at_ms), "head": _kept_json(one.head)} for one in kept.accepted
        ],
        "timesAccepted": kept.times_accepted,
    }


def _kept_json(kept: KeptHead) -> dict[str, object]:
    lost_at = None if kept.lost_ms is None else iso_time(kept.lost_ms)
    return {"seq": kept.seq, "hash": kept.hash, "at": iso_time(kept.at_ms), "lostAt": lost_at}
