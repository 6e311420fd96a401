from contextlib import aclosing

import httpx
import pytest

from pagr.gateway.channels.sms.channel import Twilio, TwilioConfig
from tools.fakes.fake_twilio import NUMBER, PERSON, FakeTwilio


@pytest.fixture
def fake():
    with FakeTwilio() as running:
        yield running
        assert running.violations == []


@pytest.fixture
def config(fake):
    return TwilioConfig(fake.url, fake.account_sid, fake.token, NUMBER, PERSON)


@pytest.fixture
async def channel(config):
    async with aclosing(Twilio(config)) as opened:
        yield opened


@pytest.fixture
def answered_by(monkeypatch, config):
    """Makes a channel that has no socket: a function answers its requests."""

    def make(handler, config=config):
        with monkeypatch.context() as patch:
            patch.setattr("pagr.net.http._Transport", lambda trust: httpx.MockTransport(handler))
            return Twilio(config)

    return make
