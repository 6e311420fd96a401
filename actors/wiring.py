"""Opens every channel and starts the five actors. The daemon and the simulator both use it.

    transport -> registry -> classifier -> ledger -> (feed) -> transport, expiry
    transport, registry, expiry -> ledger;  registry, classifier -> transport

No cycle can deadlock: neither the ledger nor the transport's loop ever waits to send.
"""

import errno
import math
from collections.abc import Callable
from dataclasses import dataclass

import structlog
import trio

from actors.classifier.actor import Classifier, Offload
from actors.expiry import Expiry
from actors.ledger.actor import Ledger
from actors.ledger.feed import Feed
from actors.ledger.journal import SEGMENT_BYTES, Journal
from actors.mailbox import Mailbox
from actors.ports import Clock, Dial, Disk, Entropy, InThread, PolicyStore, inline
from actors.registry.actor import ProjectStore, Registry
from actors.registry.rule_watch import RuleStore
from actors.transport.actor import Transport
from actors.transport.runs.turn import Agents
from actors.transport.uplink.pairing import PairingStore
from events.errors import PagrError
from events.facts import Filesystem
from events.messages import Committed, ToClassifier, ToLedger, ToRegistry, ToTransport
from events.policy import STRICTEST_POLICY, Policy
from events.wire.reports import DISK_FULL

_CAPACITY = 128

log = structlog.get_logger()


@dataclass(frozen=True)
class World:
    clock: Clock
    entropy: Entropy
    disk: Disk
    filesystem: Filesystem
    projects: ProjectStore
    policies: PolicyStore
    pairings: PairingStore
    dial: Dial
    offload: Offload
    home: str
    pagr_home: str
    version: str
    platform: str
    segment_bytes: int = SEGMENT_BYTES
    agents: Agents | None = None  # Without them, every start is refused.
    closing: bool = False  # It starts only to deny what a dead bridge left waiting.
    was_stopped: bool = False  # It denies that too, and then serves as usual.
    in_thread: InThread = inline
    rules: RuleStore | None = None
    diffs_are_on: Callable[[], bool] = lambda: False


async def run_actors(world: World, task_status: trio.TaskStatus[Transport]) -> None:
    """Runs until cancelled, or until the log cannot be written: then all waiters are denied."""
    to_registry = Mailbox[ToRegistry](ToRegistry, _CAPACITY)
    to_classifier = Mailbox[ToClassifier](ToClassifier, _CAPACITY)
    to_transport = Mailbox[ToTransport](ToTransport, _CAPACITY)
    to_expiry = Mailbox[Committed](Committed, _CAPACITY)
    # Bounded by its senders: a few messages for each waiter, and a limit on commands at once.
    to_ledger = Mailbox[ToLedger](ToLedger, math.inf)

    feed = Feed()
    pumps = [feed.follow(to_transport.send_encoded), feed.follow(to_expiry.send_encoded)]
    journal = Journal(world.disk, world.segment_bytes)
    ledger = Ledger(to_ledger, feed, journal, world.clock, world.entropy)
    expiry = Expiry(to_expiry, to_ledger, world.clock)
    classifier = Classifier(to_classifier, to_ledger, to_transport, world.filesystem, world.offload)
    registry = Registry(
        to_registry,
        to_classifier,
        to_ledger,
        to_transport,
        world.projects,
        world.filesystem,
        world.home,
        world.pagr_home,
        world.in_thread,
        world.rules,
    )
    transport = Transport(
        to_transport,
        to_registry,
        to_ledger,
        world.dial,
        world.pairings,
        world.policies,
        world.clock,
        world.entropy,
        world.version,
        world.platform,
        world.agents,
        world.in_thread,
        world.diffs_are_on,
        world.disk,
    )

    registry.open()
    policy = _stored_policy(world.policies)
    await ledger.open(world.version, policy, world.closing, world.was_stopped)
    async with trio.open_nursery() as nursery:
        for task in (*pumps, expiry.run, classifier.run, registry.run):
            nursery.start_soon(task)
        await nursery.start(transport.run)
        task_status.started(transport)
        try:
            await ledger.run()
        except OSError as error:
            is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
            await transport.fail("Pagr cannot write its log", DISK_FULL if is_full else None)
            message = f"The bridge stopped because it cannot write its log: {error.strerror}."
            raise PagrError(message, log_fix(error.errno)) from error


def log_fix(code: int | None) -> str:
    match code:
        case errno.ENOSPC | errno.EDQUOT:
            return "Free some disk space, then run `pagr up`."
        case errno.ENOENT | errno.ENOTDIR:
            return "Put the log back if you can. `pagr up` goes on with it, or begins a new one."
        case errno.EACCES | errno.EPERM | errno.EROFS:
            return "Make the log's folder writable, then run `pagr up`."
        case errno.EIO:
            return "Check the disk, then run `pagr up`."
    return "Mend that, then run `pagr up`."


def _stored_policy(policies: PolicyStore) -> Policy:
    try:
        return policies.load()
    except (PagrError, OSError) as error:
        log.warning("using the strictest policy", cause=str(error))
        return STRICTEST_POLICY
