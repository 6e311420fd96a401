"""Today's hook, given what the release's bridge replied to the release's hook."""

import io
import socket
from contextlib import suppress
from pathlib import Path

from tests.compatibility.released import lines_of
from tools.drivers.scratch import PAGR
from tools.release import story
from tools.release.machine import Machine, relocated


def parts_of(request):
    """All but the nonce and the sizes."""
    version, agent, _, returning, env_bytes, payload_bytes = request.readline().split()
    env = set(request.read(int(env_bytes)).split(b"\0"))
    return (version, agent, returning, request.read(int(payload_bytes))), env


def test_it_asks_and_prints_the_same(scratch_home):
    with Machine(scratch_home, Path(PAGR)) as machine:
        machine.pagr("hook", "install")
        address = Path(machine.hook_command("claude")[-2])
        address.parent.mkdir(parents=True, exist_ok=True)
        for exchange in lines_of("hook-exchanges.jsonl"):
            with socket.create_server(str(address), family=socket.AF_UNIX) as bridge:
                bridge.settimeout(30)
                play(machine, bridge, exchange)
            address.unlink()


def play(machine, bridge, exchange):
    moves = {f"{story.ROOT}/desk": machine.home}
    folder = Path(relocated(exchange["folder"], moves))
    folder.mkdir(exist_ok=True)
    command = machine.hook_command(exchange["agent"], exchange["input"]["hook_event_name"])
    hook = machine.run_hook(command, folder, exchange["input"])
    with bridge.accept()[0] as connection, connection.makefile("rb") as request:
        asked, env = parts_of(request)
        with suppress(BrokenPipeError):  # A hook with only news does not wait for a slow reply.
            connection.sendall(exchange["reply"].encode())
        if exchange["printed"]:
            assert request.read(1) == b"k"
    released, released_env = parts_of(io.BytesIO(exchange["request"].encode()))
    assert asked == released
    assert env >= {relocated(pair.decode(), moves).encode() for pair in released_env}
    assert hook.output().decode() == exchange["printed"]
