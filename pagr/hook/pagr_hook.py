"""The hook that agents run: it forwards bytes to the bridge and prints the bridge's answer.

It runs before every tool call, so unless it is kept waiting it imports nothing that a bare
interpreter lacks, apart from `_socket`. Arguments: this folder, the bridge's socket, the agent,
and the names of any more variables to forward.

    hook:   hook1 AGENT NONCE RETURNING ENV_BYTES PAYLOAD_BYTES \\n ENV PAYLOAD
    bridge: else BYTES \\n OUTPUT     (an agent's own deny, to print if the bridge dies)
    bridge: held SECONDS \\n          (only when it takes the request)
    bridge: done BYTES \\n OUTPUT
    hook:   k                        (once OUTPUT is printed)

A slow bridge is waited for only if it has something to decide. The caller says whether it has with
PAGR_HOOK_ASKS=1 or 0, or else with a `hook_event_name` in the payload. With neither, it has.

A hook that is kept waiting leaves an empty file beside the socket, which the bridge deletes at
every connection. If no reply ever comes the hook gives that file a size. So a file with a size
shows later hooks that the bridge has been lifeless for a whole wait, and still is.
"""

import _socket
import posix
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

MAX_PAYLOAD_BYTES = 16 << 20
KNOCK_SUFFIX = ".knock"
ASKS_VARIABLE = "PAGR_HOOK_ASKS"

_FORWARDED = (
    b"HOME",
    b"CLAUDE_PROJECT_DIR",
    b"CLAUDE_CODE_ENTRYPOINT",
    b"CLAUDE_CONFIG_DIR",
    b"CLAUDE_PID",
    b"CODEX_HOME",
)
_BRIEF_SECONDS = 0.5  # With its own start, the hook holds an agent for under a second.
_FIRST_REPLY_SECONDS = 10
_HANDOVER_SECONDS = 600
# The bridge's own uptime clock: it counts sleep, and is never stepped.
_UPTIME = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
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
        variables: "Sequence[str]",
    ) -> None:
        self._forwarded = (*_FORWARDED, *map(str.encode, variables))
        self._no_answer = _NO_ANSWER
        self._on_output = on_output
        self._on_held = on_held
        self._socket_path = socket_path
        self._agent = agent.encode()
        self._payload = payload
        self._nonce = posix.urandom(16).hex().encode()
        self._knock_path = socket_path + KNOCK_SUFFIX
        self._unsent = memoryview(b"")
        self._deadline: float | None = None

    def run(self) -> None:
        """Until the bridge takes the request, any fault is silence. After that it is a deny."""
        while True:
            try:
                return self._exchange()
            except (OSError, ValueError):
                if self._deadline is None:
                    return None
            if self._overdue():
                return self._on_output(self._no_answer)
            _wait(None, _RETRY_SECONDS)

    def _exchange(self) -> None:
        bridge = _socket.socket(_socket.AF_UNIX)
        try:
            bridge.settimeout(_BRIEF_SECONDS)
            bridge.connect(self._socket_path)
            self._unsent = memoryview(self._request())
            if self._deadline is None:
                received = self._first_reply(bridge)
            else:
                self._send(bridge, time.monotonic() + _FIRST_REPLY_SECONDS)
                received = b""
            self._on_output(self._await_output(bridge, received))
            try:
                bridge.send(b"k")
            except OSError:
                return  # The answer is printed, and must not be asked for again.
        finally:
            bridge.close()

    def _request(self) -> bytes:
        env = b"\0".join(name + b"=" + posix.environ.get(name, b"") for name in self._forwarded)
        env += b"\0PWD=" + _own_folder()
        sizes = (self._deadline is not None, len(env), len(self._payload))
        return b"hook1 %b %b %d %d %d\n%b%b" % (
            self._agent,
            self._nonce,
            *sizes,
            env,
            self._payload,
        )

    def _first_reply(self, bridge: _socket.socket) -> bytes:
        began = time.monotonic()
        reply = self._reply_by(bridge, began + _BRIEF_SECONDS)
        if reply is None and self._is_worth_waiting():
            knock = _knock(self._socket_path, self._knock_path)
            try:
                reply = self._reply_by(bridge, began + _FIRST_REPLY_SECONDS)
                if reply is None and knock is not None:
                    posix.ftruncate(knock, 1)  # Nobody sees this if the bridge has deleted it.
            finally:
                if knock is not None:
                    posix.close(knock)
        if reply is None:
            self._hand_over(bridge)
            raise TimeoutError
        _remove(self._knock_path)  # A bridge from before an upgrade does not.
        bridge.settimeout(_FIRST_REPLY_SECONDS)
        return reply

    def _reply_by(self, bridge: _socket.socket, limit: float) -> bytes | None:
        try:
            self._send(bridge, limit)
            _time_out_at(bridge, limit)
            return bridge.recv(65536)
        except TimeoutError:
            return None

    def _send(self, bridge: _socket.socket, limit: float) -> None:
        while self._unsent:
            _time_out_at(bridge, limit)
            self._unsent = self._unsent[bridge.send(self._unsent) :]

    def _is_worth_waiting(self) -> bool:
        """Whether the bridge has something to decide, and may be only slow."""
        return not _has_size(self._knock_path) and _asks(self._payload)

    def _hand_over(self, bridge: _socket.socket) -> None:
        """The socket keeps a short event until the bridge wakes. A child sends a long one's end."""
        if self._unsent and posix.fork() == 0:
            try:
                posix.setsid()
                for fd in {0, 1, 2} - {bridge.fileno()}:
                    posix.close(fd)  # The agent waits for these as well as for the exit.
                self._send(bridge, time.monotonic() + _HANDOVER_SECONDS)
            finally:
                posix._exit(0)

    def _await_output(self, bridge: _socket.socket, received: bytes) -> bytes:
        while True:
            line, whole, rest = received.partition(b"\n")
            word, _, number = line.partition(b" ")
            if whole and word == b"held":
                if self._deadline is None:
                    self._deadline = time.clock_gettime(_UPTIME) + float(number) + _SPARE_SECONDS
                    if self._on_held:
                        self._on_held(float(number))
                received = rest
            elif whole and word == b"else" and len(rest) >= int(number):
                self._no_answer, received = rest[: int(number)], rest[int(number) :]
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
        """Not by the wall clock, whose steps could end the wait while the bridge's goes on."""
        return time.clock_gettime(_UPTIME) >= (self._deadline or 0)


def _asks(payload: bytes) -> bool:
    if said := posix.environ.get(ASKS_VARIABLE.encode()):
        return said != b"0"
    import json

    try:
        event = json.loads(payload)
        name = event["hook_event_name"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return True
    guarded = name == "PreToolUse" and event.get("permission_mode") == "auto"
    return bool(guarded or name == "PermissionRequest")


def _time_out_at(bridge: _socket.socket, limit: float) -> None:
    bridge.settimeout(max(limit - time.monotonic(), 0.001))


def _knock(socket_path: str, knock_path: str) -> int | None:
    """Leave the file, then connect, so that a bridge that is only busy deletes it."""
    caller = _socket.socket(_socket.AF_UNIX)
    knock = None
    try:
        knock = posix.open(knock_path, posix.O_WRONLY | posix.O_CREAT, 0o600)
        caller.setblocking(False)
        caller.connect(socket_path)
    except OSError:
        if knock is not None:
            posix.close(knock)
        return None
    finally:
        caller.close()
    return knock


def _has_size(path: str) -> bool:
    try:
        return posix.stat(path).st_size > 0
    except OSError:
        return False


def _remove(path: str) -> None:
    try:
        posix.unlink(path)
    except OSError:
        return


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
    if ready.get(1, 0) & select.POLLNVAL:  # macOS cannot poll a device, such as /dev/null.
        watched.unregister(1)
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
    variables: "Sequence[str]" = (),
) -> None:
    try:
        _Call(socket_path, agent, payload, on_output, on_held, variables).run()
    except _AgentLeft:
        return


def main() -> None:
    socket_path, agent, *variables = sys.argv[2:]
    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    if len(payload) > MAX_PAYLOAD_BYTES:
        sys.stderr.write("Pagr leaves a request of over 16 MiB to the terminal.\n")
        return
    exchange(socket_path, agent, payload, _print, None, variables)
    posix._exit(0)  # Nothing is buffered, and the agent would wait while the interpreter tidies up.
