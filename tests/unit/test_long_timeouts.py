"""`approval-timeout` beyond an hour."""

from contextlib import closing

import pytest

from events.errors import BadUsage
from events.wire.frames import UNDERSTOOD
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.setting_names import SETTINGS
from pagr.gateway.store.devices import Device
from pagr.gateway.store.opening import open_store
from pagr.state.home import Home

TIMEOUT = SETTINGS["approval-timeout"]


def test_it_is_typed_in_seconds_minutes_or_hours_up_to_twelve():
    assert [TIMEOUT.parse("it", text) for text in ("43200", "720m", "12 h")] == [43_200] * 3
    for text in ("43201", "13h", "1d"):
        with pytest.raises(BadUsage):
            TIMEOUT.parse("it", text)


def test_the_machines_that_keep_to_an_hour_are_named(scratch):
    home = Home(scratch.state)
    home.create()
    with closing(open_store(home)) as store, store.transaction():
        for name, features in (("attic", ()), ("laptop", UNDERSTOOD)):
            store.devices.save(Device(name, name, name, embedded=False))
            store.devices.mark_synced(name, 1, features)
    GatewayAdmin(home).change_settings(TIMEOUT.to(3600))
    assert GatewayAdmin(home).timeout_caution() is None
    GatewayAdmin(home).change_settings(TIMEOUT.to(3601))
    assert "Requests from attic wait one hour at most" in GatewayAdmin(home).timeout_caution()
