"""The list of channels, and what follows from it."""

import inspect
from importlib import import_module

import pytest

from pagr.gateway.channels import known
from pagr.gateway.channels.base import ChannelError
from pagr.gateway.store.channels import ChannelRecord
from tests.toys import channel as toy


def test_a_stored_channel_of_an_unknown_kind_is_not_opened_as_another():
    telegram_like = '{"apiUrl": "http://127.0.0.1", "token": "1:a"}'
    with pytest.raises(ChannelError, match="no such channel"):
        known.open_channel(ChannelRecord("pigeon", telegram_like))


@pytest.mark.parametrize("kind", ["sms", "", "Two words"])
def test_a_kind_that_is_taken_or_odd_is_refused(kind):
    before = known.specs()
    with pytest.raises(ValueError, match="channel"):
        known.register(toy.SPEC._replace(kind=kind))
    assert known.specs() == before


def test_registering_a_spec_again_changes_nothing():
    before = known.specs()
    known.register(before[0])
    assert known.specs() == before


@pytest.mark.parametrize(
    ("kind", "first"), [("telegram", "api_url"), ("ntfy", "api_url"), ("sms", "sender")]
)
def test_a_released_set_up_command_still_takes_only_its_options(kind, first):
    command = getattr(import_module(f"pagr.cli.link_{kind}"), kind)
    assert next(iter(inspect.signature(command).parameters)) == first
