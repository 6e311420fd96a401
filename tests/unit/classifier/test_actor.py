import math

import trio

from actors.classifier.actor import Classifier
from actors.mailbox import Mailbox
from events.actions import RunCommand
from events.messages import Placed, ToLedger
from pagr.system.filesystem import LocalFilesystem
from tests.samples import PROJECT, rated


async def test_a_huge_command_holds_up_no_other(place, nursery, autojump_clock):
    inbox, ledger = Mailbox(Placed, 0), Mailbox(ToLedger, math.inf)
    offloaded = []

    async def first_never_ends(work):
        offloaded.append(work)
        await trio.sleep(math.inf if len(offloaded) == 1 else 0)
        return work()

    nursery.start_soon(Classifier(inbox, ledger, None, LocalFilesystem(), first_never_ends).run)
    sizes = {"huge": 1_000_000, "also huge": 1_000_000, "long": 5000, "short": 1}
    for name, size in sizes.items():
        action = RunCommand("echo " + "a" * size)
        await inbox.send(Placed(rated(request_id=name).asker, action, place, PROJECT, None))
        await trio.sleep(1)

    assert [done.asker.request_id for done in await ledger.receive_batch(9)] == ["long", "short"]
