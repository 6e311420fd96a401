"""A channel that Pagr has never heard of: it appends to the file `sent`, and reads `replies`."""

import json
import time
from pathlib import Path
from typing import Annotated

import msgspec
import trio
import typer
from starlette.responses import PlainTextResponse

from events.base import Value
from pagr.gateway.channels.base import Channel, Heard, Inbound, Sent, Traits
from pagr.gateway.channels.spec import ChannelSpec, Webhook

CODE = "open-sesame"


class ToyConfig(Value, frozen=True):
    folder: str
    token: str


class ToyChannel(Channel):
    traits = Traits(len, max_size=4000, seconds_per_message=0.01)

    def __init__(self, stored):
        self.config = msgspec.json.decode(stored, type=ToyConfig)
        self._folder = Path(self.config.folder)

    async def send(self, person, message):
        return Sent(message.key, _append(self._folder / "sent", message.text))

    async def poll(self, cursor):
        await trio.sleep(0.05)
        lines = _lines(self._folder / "replies")
        heard = [Inbound(str(n), "owner", text, ms) for n, (ms, text) in enumerate(lines)]
        return Heard(heard[int(cursor or 0) :], str(len(heard)))


def add_toy(linker, folder: Annotated[Path, typer.Option(help="Where its two files are.")]):
    """Link a folder."""
    linker.prepare()
    with linker.offering_link(ToyConfig(str(folder), linker.read_token("Token")), CODE):
        print(f"Reply {CODE}")


async def _receive(request, channel, public_url):
    """Takes the body as a reply."""
    if channel is None or request.headers.get("token") != channel.config.token:
        return PlainTextResponse("no", 403)
    reply(Path(channel.config.folder), (await request.body()).decode())
    return PlainTextResponse("ok")


SPEC = ChannelSpec("toy", "Toy", ToyChannel, add_toy, ("TOY_TOKEN",), Webhook("/v1/toy", _receive))


def reply(folder, text):
    _append(folder / "replies", text)


def sent(folder):
    return [text for _, text in _lines(folder / "sent")]


def _append(path, text):
    now_ms = time.time_ns() // 1_000_000
    words = text if isinstance(text, str) else "".join(span.text for span in text)
    with path.open("a") as file:
        print(json.dumps([now_ms, words]), file=file)
    return now_ms


def _lines(path):
    return list(map(json.loads, path.read_text().split("\n")[:-1])) if path.exists() else []
