"""A JSON-RPC client for Codex's app-server.

It has no way to send an error reply, because Codex counts one as a refusal of the action.
"""

from msgspec import Raw

from pagr import __version__
from pagr.agents import rpc
from pagr.agents.rpc import CALL_SECONDS, CallFailed, RequestId, RpcMessage, T, Wire, log

__all__ = ["CALL_SECONDS", "CallFailed", "Client", "RequestId", "RpcMessage", "T", "Wire", "log"]

# The first client to connect lends its name to the server's user agent and to the person's threads.
# Codex exempts this name, which its own health probe uses.
_BYSTANDER = "codex_app_server_daemon"


class Client(rpc.Client):
    async def initialize(self, unwanted: tuple[str, ...] = (), name: str = _BYSTANDER) -> None:
        """`unwanted` names notifications that the server need not send."""
        # Without `experimentalApi`, a request leaves out the extra permissions that it asks for.
        capabilities = {"experimentalApi": True, "optOutNotificationMethods": unwanted}
        client = {"name": name, "title": "Pagr", "version": __version__}
        await self.call("initialize", {"clientInfo": client, "capabilities": capabilities}, Raw)
        await self._send({"method": "initialized"})
