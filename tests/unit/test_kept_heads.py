"""A bridge's reports of its log's head, and what the gateway keeps of them."""

import pytest
import trio

from actors.transport.uplink.heads import HeadReports, LogEnd
from events.messages import ProjectsSeen
from events.records import Head
from events.wire.heads import LogHead, ReportedHead
from events.wire.reports import Ack, Heartbeat, MachineState
from pagr.audit.chain import segments
from pagr.bridge.disk import LocalDisk
from pagr.gateway.bridges.heads import HeadKeeper, accept_losses
from tests.unit.chat_bench import Bench
from tools.golden_log import API, LogWriter

NEWS = MachineState(working=True)


@pytest.fixture
def log(tmp_path):
    """Three segments. `heads` has the head after each batch."""
    writer = LogWriter(tmp_path / "log")
    writer.tell(ProjectsSeen((API,)))
    writer.heads = []
    for number in range(8):
        writer.roll() if number % 3 == 2 else writer.ask("pnpm add zod")
        writer.heads.append(writer.head)
    writer.end = LogEnd(LocalDisk(writer.folder))
    writer.end.synced = writer.head
    return writer


async def test_the_log_follows_its_own_heads_and_no_other(log):
    for head in log.heads:
        assert await log.end.follows(head)
        assert not await log.end.follows(Head(head.seq, "f" * 64))
    assert not await log.end.follows(Head(log.head.seq + 1, log.head.hash))


@pytest.mark.parametrize("harm", ["pruned", "missing", "changed"])
async def test_a_head_that_is_only_left_lying_there_is_not_followed(log, harm):
    first, second, _ = segments(log.folder)
    if harm == "changed":
        second.write_bytes(second.read_bytes().replace(b"zod", b"zed"))
    else:
        (first if harm == "pruned" else second).unlink()
    assert not await log.end.follows(log.heads[0])


async def test_a_head_rides_on_news_once_and_on_each_heartbeat(log):
    reports, stranger = HeadReports(), LogHead(3, "f" * 64)
    assert reports.riding_on(NEWS) is None, "not before it knows what to say of the kept one"
    await reports.compare(log.end, stranger)

    payloads = Ack("cmd", "completed"), NEWS, NEWS, Heartbeat(0)
    told = ReportedHead(log.head.seq, log.head.hash, lacks=stranger)
    assert list(map(reports.riding_on, payloads)) == [None, told, None, told]


async def test_an_unreadable_log_raises_no_alarm_and_replaces_no_head(log):
    segments(log.folder)[0].unlink()
    (log.folder / "000000000001.jsonl").mkdir()
    reports = HeadReports()
    await reports.compare(log.end, LogHead(3, log.heads[0].hash))
    assert reports.compared.is_set() and reports.riding_on(Heartbeat(0)) is None


class Gateway(Bench):
    def link(self, *seqs, mark="a", lacks=False):
        keeper, kept = HeadKeeper(self.context, "laptop"), self.store.heads.latest("laptop")
        for seq in seqs:
            keeper.take(ReportedHead(seq, mark * 64, kept if lacks else None))

    @property
    def kept(self):
        return self.store.heads.of("laptop")


@pytest.fixture
async def gateway(nursery, autojump_clock):
    return Gateway(nursery)


async def test_each_links_last_head_stays_and_nothing_is_said(autojump_clock, gateway):
    gateway.link(3, 9, 5)
    gateway.link(9)
    gateway.link(9, 12, 20)
    await trio.sleep(10)
    assert [one.seq for one in gateway.kept.all] == [9, 20]
    assert (gateway.texts, gateway.store.heads.troubled()) == ([], {})


@pytest.mark.parametrize(("seq", "lacks"), [(30, True), (9, False), (4, False)])
async def test_a_loss_is_texted_once_and_outlasts_many_links(autojump_clock, gateway, seq, lacks):
    gateway.link(9)
    gateway.link(seq, mark="b", lacks=lacks)
    for later in range(100, 300):
        await trio.sleep(60)
        gateway.link(later, mark="b")

    assert [(one.seq, one.hash[0]) for one in gateway.kept.lost] == [(9, "a")]
    assert len(gateway.kept.all) == 34 and list(gateway.store.heads.troubled()) == ["laptop"]
    (text,) = gateway.texts
    assert "laptop has a log that no longer leads on from record 9," in text


async def test_a_burst_of_links_that_hides_a_loss_cannot_evict_the_head(autojump_clock, gateway):
    for seq in range(1, 50):
        gateway.link(seq)
        await trio.sleep(60)
    for seq in range(100, 600):
        gateway.link(seq, mark="b")
        await trio.sleep(0.01)
    assert Head(49, "a" * 64) in [one.head for one in gateway.kept.all]


async def test_many_losses_keep_the_first_and_stay_bounded(autojump_clock, gateway):
    for seq in range(1, 200):
        gateway.link(seq, lacks=True)
    assert [one.seq for one in gateway.kept.lost] == list(range(1, 21))
    assert len(gateway.kept.all) == 53


async def test_accepting_gives_up_only_the_heads_named_and_leaves_a_trace(autojump_clock, gateway):
    gateway.link(5)
    gateway.link(9)
    gateway.link(7, mark="b")
    for _ in range(2):  # A repeat finds nothing to give up.
        accept_losses(gateway.context, "laptop", [LogHead(9, "a" * 64)])
    await trio.sleep(10)

    kept = gateway.store.heads.troubled()["laptop"]
    assert ([one.seq for one in kept.all], kept.lost) == ([5, 7], ())
    assert ([one.head.seq for one in kept.accepted], kept.times_accepted) == ([9], 1)
    assert len(gateway.holding("ran `pagr log accept`")) == 1
