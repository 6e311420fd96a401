"""A yes that is sent again must not approve the prompt that it crossed on its way."""

import pytest
import trio

from tests.unit.chat_bench import Bench


async def allow_one_and_ask_again(bench, gap=0):
    first = await bench.shown()
    bench.say("yes")
    await trio.sleep(2)
    assert bench.answer(first)
    bench.end(first)
    await trio.sleep(gap)
    second = bench.ask("C")
    while not bench.holding("job-2"):  # noqa: ASYNC110
        await trio.sleep(0.1)
    return second


async def test_it_approves_nothing_and_a_yes_after_reading_does(nursery, autojump_clock):
    bench = Bench(nursery)
    second = await allow_one_and_ask_again(bench)
    await trio.sleep(1)
    bench.say("yes")

    said = await bench.exchange("yes")

    assert "Which one?" in said and "job-2" in said and bench.answer(second) is None
    await bench.exchange("yes")
    assert bench.answer(second)


@pytest.mark.parametrize(("gap", "then"), [(0, "yes 2"), (0, "no"), (40, "yes")])
async def test_a_quick_answer_that_is_no_copy_counts(nursery, autojump_clock, gap, then):
    bench = Bench(nursery)
    second = await allow_one_and_ask_again(bench, gap)
    await trio.sleep(1)

    await bench.exchange(then)

    assert bench.answer(second)
