"""The simulator's older bridge, held to the frames that the release really sent and took."""

import json

from tests.compatibility.released import lines_of
from tools.sim.release import as_it_would_say, newer_in
from tools.sim.scenario import simulate


def recorded(sender):
    return [one["text"] for one in lines_of("frames.jsonl") if one["from"] == sender]


def test_it_says_all_that_the_release_said():
    said = recorded("bridge")
    assert said
    assert [json.loads(as_it_would_say(one)) for one in said] == [*map(json.loads, said)]


def test_it_understands_all_that_the_release_was_sent():
    assert {tuple(newer_in(frame)) for frame in recorded("gateway")} == {()}


def test_it_says_nothing_of_what_came_later():
    def newer_words(*only):
        traces = (simulate(seed, False, (*only, "duplicate text")).trace for seed in range(3))
        said = "".join(frame for trace in traces for _, frame in trace.frames)
        later = ("understands", "options", "offers", "rules.listed", "device.state")
        return [word for word in later if f'"{word}"' in said]

    assert len(newer_words()) == 5
    assert newer_words("older bridge") == []
