"""The fake Slack's Socket Mode: its connections, and the envelopes that await acknowledgement."""

import json
import select
import socket
import threading
import time
import uuid
from contextlib import suppress
from dataclasses import dataclass, field

from wsproto import ConnectionType, WSConnection
from wsproto.events import AcceptConnection, CloseConnection, Event, Ping, TextMessage
from wsproto.utilities import LocalProtocolError

from tools.fakes.mangling import mangled
from tools.fakes.slack_rules import Json

MAX_CONNECTIONS = 10

_ACK_SECONDS = 3


class Peer:
    def __init__(self, stream: socket.socket) -> None:
        self.stream = stream
        self.protocol = WSConnection(ConnectionType.SERVER)
        self.is_dead = False  # Nothing passes either way, and nobody is told.
        self.is_closed = False

    def send(self, event: Event) -> None:
        if not self.is_dead:
            with suppress(OSError, LocalProtocolError):
                self.stream.sendall(self.protocol.send(event))


@dataclass
class Delivery:
    type: str
    payload: Json
    envelope_ids: list[str] = field(default_factory=list)  # One for each attempt.
    peer: Peer | None = None
    sent_at: float = 0
    is_acknowledged: bool = False
    is_given_up: bool = False


class Sockets:
    def __init__(self, violations: list[str]) -> None:
        self.changed = threading.Condition()  # Guards all the state.
        self.peers: list[Peer] = []  # Oldest first.
        self.connections_made = 0
        self.deliveries: list[Delivery] = []
        self.frames: list[Json] = []  # All that clients have sent.
        self.mangling: dict[bytes, bytes] = {}  # In each frame, a key gives way to its value.
        self.is_enabled = True
        self._violations = violations

    def deliver(self, kind: str, payload: Json) -> Delivery:
        """An event is sent until it is acknowledged, and sooner than Slack would. A press, once."""
        with self.changed:
            self.deliveries.append(delivery := Delivery(kind, payload))
            if self.peers:
                self._attempt(delivery)
            return delivery

    def wait_for_end(self, delivery: Delivery, patience: float = 60) -> bool:
        """Whether it was acknowledged, before the connection that it went over closed."""
        with self.changed:
            peer = delivery.peer
            if not self.changed.wait_for(
                lambda: delivery.is_acknowledged or not peer or peer.is_closed, patience
            ):
                raise TimeoutError(f"no acknowledgement of {delivery.payload}")
            return delivery.is_acknowledged

    def give_up(self) -> None:
        """As Slack does after five minutes: nothing so far is sent again."""
        with self.changed:
            for delivery in self.deliveries:
                delivery.is_given_up = True

    def disconnect(self, reason: str) -> None:
        """After a warning or a request to refresh, the client is left to do the closing."""
        with self.changed:
            for peer in self.peers:
                self.send(peer, {"type": "disconnect", "reason": reason, "debug_info": {}})

    def cut(self) -> None:
        with self.changed:
            for peer in self.peers:
                with suppress(OSError):
                    peer.stream.shutdown(socket.SHUT_RDWR)

    def send(self, peer: Peer, frame: Json) -> None:
        data = mangled(json.dumps(frame).encode(), self.mangling)
        peer.send(TextMessage(data.decode(errors="replace")))

    def serve(self, stream: socket.socket, request: bytes) -> None:
        peer, text = Peer(stream), ""
        peer.protocol.receive_data(request)
        list(peer.protocol.events())
        with self.changed:
            peer.send(AcceptConnection())
            self._greet(peer)
        try:
            while True:
                is_readable = select.select([stream], [], [], 0.05)[0]
                if is_readable and not (data := stream.recv(65536)):
                    return
                with self.changed:
                    if is_readable and not peer.is_dead:
                        peer.protocol.receive_data(data)
                    for event in peer.protocol.events():
                        if isinstance(event, Ping | CloseConnection):
                            peer.send(event.response())
                        if isinstance(event, CloseConnection):
                            return
                        if isinstance(event, TextMessage):
                            text += event.data
                            if event.message_finished:
                                self._hear(json.loads(text))
                                text = ""
                    self._retry()
        except OSError:
            pass
        finally:
            with self.changed:
                peer.is_closed = True
                self.peers = [other for other in self.peers if other is not peer]
                self.changed.notify_all()

    def _greet(self, peer: Peer) -> None:
        self.connections_made += 1
        if not self.is_enabled:
            self.send(peer, {"type": "disconnect", "reason": "link_disabled", "debug_info": {}})
        elif len(self.peers) >= MAX_CONNECTIONS:
            self._violations.append(f"more than {MAX_CONNECTIONS} connections were opened")
            self.send(peer, {"type": "disconnect", "reason": "too_many_websockets"})
        else:
            self.peers.append(peer)
            self.send(peer, {"type": "hello", "num_connections": len(self.peers)})
        self.changed.notify_all()

    def _hear(self, frame: Json) -> None:
        self.frames.append(frame)
        meant = [d for d in self.deliveries if frame.get("envelope_id") in d.envelope_ids]
        if not meant or set(frame) != {"envelope_id"}:
            self._violations.append(f"{frame} is not an acknowledgement")
        for delivery in meant:
            delivery.is_acknowledged = True
        self.changed.notify_all()

    def _retry(self) -> None:
        for delivery in self.deliveries:
            is_over = delivery.is_acknowledged or delivery.is_given_up
            if self.peers and delivery.type == "events_api" and not is_over:
                is_late = time.monotonic() > delivery.sent_at + _ACK_SECONDS
                if is_late or not delivery.peer or delivery.peer.is_closed:
                    self._attempt(delivery)

    def _attempt(self, delivery: Delivery) -> None:
        attempt = len(delivery.envelope_ids)
        delivery.envelope_ids.append(str(uuid.uuid4()))
        delivery.peer, delivery.sent_at = self.peers[-1], time.monotonic()
        envelope = {
            "envelope_id": delivery.envelope_ids[-1],
            "type": delivery.type,
            "payload": delivery.payload,
            "accepts_response_payload": False,
        }
        if delivery.type == "events_api":
            envelope |= {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
        self.send(delivery.peer, envelope)
