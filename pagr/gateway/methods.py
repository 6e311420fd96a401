"""What the CLI can ask of a running gateway. The CLI writes changes to the database itself."""

import os
from collections.abc import Mapping

import trio

from events.errors import PagrError
from pagr import __version__
from pagr.gateway.access.links import new_sign_in_path
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context
from pagr.gateway.store.patience import patient_transaction
from pagr.services import calls
from pagr.services.control_server import Method

_SYNC_SECONDS = 10


def gateway_methods(
    context: Context, bridges: Bridges, workers: ChannelWorkers, url: str
) -> dict[str, Method]:
    async def status(_: Mapping[str, str]) -> calls.GatewayStatus:
        online = len(context.online)
        return calls.GatewayStatus(os.getpid(), __version__, url, online, workers.problems())

    async def reload_channels(_: Mapping[str, str]) -> None:
        workers.reload()

    async def push_settings(_: Mapping[str, str]) -> calls.SettingsPushed:
        context.requests_changed.notify()
        context.outbox_changed.notify()
        with trio.move_on_after(_SYNC_SECONDS):
            return calls.SettingsPushed(await bridges.push_settings(), len(context.online))
        raise PagrError(
            "The settings are saved, but a connected bridge has not confirmed them.",
            "Look at `pagr status`. The bridge gets them as soon as it answers.",
        )

    async def test_channel(params: Mapping[str, str]) -> None:
        await workers.send_test(params.get("kind", ""))

    async def sign_in_link(_: Mapping[str, str]) -> calls.SignInLinks:
        async with patient_transaction(context.store):
            path = new_sign_in_path(context)
        return calls.SignInLinks(context.link_base() + path, url + path)

    answers = (
        calls.GATEWAY_STATUS.answered_by(status),
        calls.RELOAD_CHANNELS.answered_by(reload_channels),
        calls.TEST_CHANNEL.answered_by(test_channel),
        calls.NEW_SIGN_IN_LINKS.answered_by(sign_in_link),
        calls.PUSH_SETTINGS.answered_by(push_settings),
    )
    return dict(answers)
