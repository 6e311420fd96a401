from actors.bounded import Bounded


def test_the_key_that_was_set_longest_ago_goes():
    kept = Bounded(2)
    for number, key in enumerate("abac"):
        kept[key] = number
    assert kept == {"a": 2, "c": 3}
