"""How soon a channel that has been mended stops being called broken."""

import pytest
import trio

from pagr.gateway.channels.base import ChannelError
from pagr.gateway.chat.worker import ChannelWorker
from tests.unit.chat_bench import Bench

RIVAL = ChannelError("another program", lasting=True, contested=True)


class Service(Bench):
    error, rival_seconds = None, None

    def restart(self):
        self.worker = ChannelWorker(self.context, "chat", self)
        self._nursery.start_soon(self.worker.run)

    async def poll(self, cursor):
        await trio.sleep(self.rival_seconds or 0.1)
        if self.error:
            raise self.error
        return await super().poll(cursor)


async def broken(nursery, error, rival_seconds=None):
    service = Service(nursery)
    service.error, service.rival_seconds = error, rival_seconds
    await trio.sleep(200)
    assert service.worker.problem == str(error)
    return service


@pytest.mark.parametrize("lasting", [True, False])
@pytest.mark.parametrize("is_mended", [True, False])
async def test_a_test_shows_at_once_whether_polling_works(
    nursery, autojump_clock, lasting, is_mended
):
    service = await broken(nursery, ChannelError("refused", lasting=lasting))
    if is_mended:
        service.error = None
    await service.worker.send_test("me")
    assert service.worker.problem == (None if is_mended else "refused")


@pytest.mark.parametrize("error, seconds", [(ChannelError("bad", lasting=True), 4), (RIVAL, 36)])
async def test_a_repair_is_tried_at_once(nursery, autojump_clock, error, seconds):
    service = await broken(nursery, error)
    service.error = None
    service.worker.retry_now()
    await trio.sleep(seconds)
    assert service.worker.problem is None


@pytest.mark.parametrize("rival_seconds", [1, 30, 60])
async def test_no_test_hides_a_quarrel(nursery, autojump_clock, rival_seconds):
    service = await broken(nursery, RIVAL, rival_seconds)
    for _ in range(40):
        await service.worker.send_test("me")
        await trio.sleep(5)
        assert service.worker.problem == "another program"
