"""The hook that agents run: it forwards bytes to the bridge and prints the bridge's answer.

It runs before every tool call, so it imports nothing that a bare interpreter lacks, apart from
`_socket`. Arguments: this folder, the bridge's socket, the agent's name.

    hook:   hook1 AGENT NONCE RETURNING ENV_BYTES PAYLOAD_BYTES \\n ENV PAYLOAD
    bridge: held SECONDS \\n          (only when it takes the request)
    bridge: done BYTES \\n OUTPUT
    hook:   k                        (once OUTPUT is printed)
"""

import _socket
import posix
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

MAX_PAYLOAD_BYTES = 16 << 20

_FORWARDED = (
    b"HOME",
    b"CLAUDE_PROJECT_DIR",
    b"CLAUDE_CODE_ENTRYPOINT",
    b"CLAUDE_CONFIG_DIR",
    b"CLAUDE_PID",
    b"CODEX_HOME",
)
_FIRST_REPLY_SECONDS = 10
_SPARE_SECONDS = 5  # Lets the bridge's own deny, which is recorded, come first.
_RETRY_SECONDS = 0.2
_NO_ANSWER = (
    b'{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":{"behavior":"deny",'
    b'"message":"Not approved: Pagr stopped, and nobody answered before the request timed out.'
    b' Nobody refused it."}}}'
)


class _AgentLeft(Exception):
    pass


class _Call:
    def __init__(
        self,
        socket_path: str,
        agent: str,
        payload: bytes,
        on_output: "Callable[[bytes], None]",
        on_held: "Callable[[float], None] | None",
    ) -> None:
        self._on_output = on_output
        self._on_held = on_held
        self._socket_path = socket_path
        self._agent = agent.encode()
        self._payload = payload
        self._nonce = posix.urandom(16).hex().encode()
        self._deadline: tuple[float, float] | None = None

    def run(self) -> None:
        """Until the bridge takes the request, any fault is silence. After that it is a deny."""
        while True:
            try:
                return self._exchange()
            except (OSError, ValueError):
                if self._deadline is None:
                    return None
            if self._overdue():
                return self._on_output(_NO_ANSWER)
            _wait(None, _RETRY_SECONDS)

    def _exchange(self) -> None:
        bridge = _socket.socket(_socket.AF_UNIX)
        try:
            bridge.settimeout(_FIRST_REPLY_SECONDS)
            bridge.connect(self._socket_path)
            bridge.sendall(self._request())
            self._on_output(self._await_output(bridge))
            try:
                bridge.send(b"k")
            except OSError:
                return  # The answer is printed, and must not be asked for again.
        finally:
            bridge.close()

    def _request(self) -> bytes:
        env = b"\0".join(name + b"=" + posix.environ.get(name, b"") for name in _FORWARDED)
        env += b"\0PWD=" + _own_folder()
        sizes = (self._deadline is not None, len(env), len(self._payload))
        return b"hook1 %b %b %d %d %d\n%b%b" % (
            self._agent,
            self._nonce,
            *sizes,
            env,
            self._payload,
        )

    def _await_output(self, bridge: _socket.socket) -> bytes:
        received = b""
        while True:
            line, whole, rest = received.partition(b"\n")
            word, _, number = line.partition(b" ")
            if whole and word == b"held":
                if self._deadline is None:
                    seconds = float(number) + _SPARE_SECONDS
                    self._deadline = (time.time() + seconds, time.monotonic() + seconds)
                    if self._on_held:
                        self._on_held(float(number))
                received = rest
            elif whole and word == b"done" and len(rest) == int(number):
                return rest
            else:
                received += self._receive(bridge)

    def _receive(self, bridge: _socket.socket) -> bytes:
        while self._deadline is not None and not _wait(bridge.fileno(), 1):
            if self._overdue():
                raise TimeoutError
        data = bridge.recv(65536)
        if not data:
            raise ConnectionResetError
        return data

    def _overdue(self) -> bool:
        """The monotonic clock stops during sleep, and the wall clock can step back."""
        wall, monotonic = self._deadline or (0, 0)
        return time.time() >= wall or time.monotonic() >= monotonic


def _own_folder() -> bytes:
    """For Codex, nothing else names the folder that the agent was started in."""
    try:
        return posix.getcwdb()
    except OSError:
        return b""


def _wait(fd: int | None, seconds: float) -> bool:
    """Whether `fd` became readable. An agent that is killed only hangs up our output."""
    import select

    watched = select.poll()
    watched.register(1, select.POLLHUP)
    if fd is not None:
        watched.register(fd, select.POLLIN)
    ready = dict(watched.poll(seconds * 1000))
    if ready.get(1, 0) & (select.POLLHUP | select.POLLERR):
        raise _AgentLeft
    return fd in ready


def _print(output: bytes) -> None:
    try:
        while output:
            output = output[posix.write(1, output) :]
    except OSError:
        raise _AgentLeft from None


def exchange(
    socket_path: str,
    agent: str,
    payload: bytes,
    on_output: "Callable[[bytes], None]",
    on_held: "Callable[[float], None] | None" = None,
) -> None:
    try:
        _Call(socket_path, agent, payload, on_output, on_held).run()
    except _AgentLeft:
        return


def main() -> None:
    socket_path, agent = sys.argv[2:4]
    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(payload) > MAX_PAYLOAD_BYTES:
        sys.stderr.write("Pagr leaves a request of over 16 MiB to the terminal.\n")
        return
    exchange(socket_path, agent, payload, _print)
