"""A Telegram Bot API on loopback that holds both sides to the real one's fields and limits.

To try it by hand: `python -m tools.fakes.fake_telegram`. It prints what the bot sends, and each
line that you type reaches the bot as a message.
"""

import argparse
import itertools
import json
import math
import secrets
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from typing import Any
from urllib.parse import unquote

from tools.fakes.loopback import LoopbackHandler, LoopbackServer
from tools.fakes.mangling import mangled
from tools.fakes.telegram_rules import (
    MAX_UPDATES,
    Json,
    request_problems,
    result_problems,
    type_problems,
)

PERSON = 5_000_000_001  # Real ids exceed 32 bits too.
STRANGER = 5_000_000_002
GROUP = -1_000_000_000_001
BOT = 7_000_000_001

_MAX_POLL_SECONDS = 50
_BURST = 3  # Telegram lets a short burst pass, and does not say how short.
_CONTENT_FIELDS = ("text", "entities", "link_preview_options")


class _ApiError(Exception):
    def __init__(self, status: int, detail: str = "", retry_after: int | None = None) -> None:
        description = HTTPStatus(status).phrase + (f": {detail}" if detail else "")
        self.status = status
        self.body: Json = {"ok": False, "error_code": status, "description": description}
        if retry_after is not None:
            self.body["parameters"] = {"retry_after": retry_after}


class FakeTelegram(LoopbackServer):
    def __init__(self, port: int = 0, on_text: Callable[[str, Json], None] | None = None) -> None:
        self.token = f"{BOT}:{secrets.token_urlsafe(26)}"
        self.username = "pagr_test_bot"
        self.sent: list[Json] = []
        self.edits: list[Json] = []
        self.callback_answers: list[Json] = []
        self.violations: list[str] = []
        self.mangling: dict[bytes, bytes] = {}  # In each answer, a key gives way to its value.
        self.per_second = math.inf  # Messages to one chat. Telegram's own limit is 1.
        self._rested_at: defaultdict[int, float] = defaultdict(float)
        self._on_text = on_text or (lambda method, params: None)
        self._me = {"id": BOT, "is_bot": True, "first_name": "Pagr", "username": self.username}
        self._changed = threading.Condition()  # Guards all the state.
        self._chats = {PERSON: _chat(PERSON, "private")}
        self._messages: dict[int, Json] = {}
        self._updates: list[Json] = []
        self._update_ids = itertools.count(1000)
        self._allowed_updates: list[str] = []
        self._open_callbacks: set[str] = set()
        self._failures: defaultdict[str, deque[_ApiError]] = defaultdict(deque)
        self._poller: object | None = None
        self._methods: dict[str, Callable[[Json], object]] = {
            "getMe": lambda params: self._me,
            "getUpdates": self._get_updates,
            "sendMessage": self._send_message,
            "editMessageText": self._edit_message_text,
            "answerCallbackQuery": self._answer_callback_query,
        }
        super().__init__(_Handler, port)

    def __exit__(self, *exc_info: object) -> None:
        super().__exit__(*exc_info)
        with self._changed:
            self._poller = None
            self._changed.notify_all()

    @property
    def is_polled(self) -> bool:
        """Whether a getUpdates call is waiting."""
        return self._poller is not None

    def say(
        self,
        text: str,
        *,
        user_id: int = PERSON,
        chat_type: str = "private",
        reply_to: int | None = None,
        date: int | None = None,
        forwarded: bool = False,
        edited: bool = False,
    ) -> int:
        """Queue a person's message for the bot, and return its message id."""
        with self._changed:
            chat = _chat(user_id, chat_type)
            self._chats[chat["id"]] = chat
            quoted = {} if reply_to is None else self._quote(reply_to)
            message = self._new_message(_user(user_id), chat, {"text": text} | quoted)
            if date is not None:
                message["date"] = date
            if forwarded:
                origin = {"type": "user", "date": message["date"], "sender_user": _user(STRANGER)}
                message["forward_origin"] = origin
            if edited:
                message["edit_date"] = int(time.time())
            self._queue("edited_message" if edited else "message", message)
            return int(message["message_id"])

    def press(self, message_id: int, data: str, *, user_id: int = PERSON) -> str:
        """Queue a button press, and return its id. As in Telegram, `data` need match no button."""
        with self._changed:
            query_id = str(secrets.randbits(60))
            self._open_callbacks.add(query_id)
            message = self._messages[message_id]
            query = {"id": query_id, "from": _user(user_id), "message": message, "data": data}
            self._queue("callback_query", query | {"chat_instance": str(message["chat"]["id"])})
            return query_id

    def wait_for(self, substring: str, after: int = 0, patience: float = 30) -> Json:
        """The first message in `sent[after:]` whose text holds `substring`."""

        def first() -> Json | None:
            return next((sent for sent in self.sent[after:] if substring in sent["text"]), None)

        with self._changed:
            if found := self._changed.wait_for(first, patience):
                return found
            texts = [sent["text"] for sent in self.sent[after:]]
            raise TimeoutError(f"no {substring!r} in {texts}; violations: {self.violations}")

    def wait_for_edit(self, substring: str, patience: float = 30) -> Json:
        """The first edit whose text holds `substring`, as a prompt's outcome does."""

        def first() -> Json | None:
            return next((edit for edit in self.edits if substring in edit["text"]), None)

        with self._changed:
            if found := self._changed.wait_for(first, patience):
                return found
            raise TimeoutError(f"no {substring!r} in {[edit['text'] for edit in self.edits]}")

    def fail_next(self, method: str, status: int, retry_after: int | None = None) -> None:
        """Fail one call to `method`, without effect. A poll that is waiting counts as next."""
        if method not in self._methods:
            raise ValueError(f"{method} is not one of {sorted(self._methods)}")
        with self._changed:
            self._failures[method].append(_ApiError(status, retry_after=retry_after))
            self._changed.notify_all()

    def respond(self, path: str, content_type: str, body: bytes) -> tuple[int, bytes]:
        with self._changed:
            try:
                status, reply = 200, {"ok": True, "result": self._call(path, content_type, body)}
            except _ApiError as error:
                status, reply = error.status, error.body
            return status, mangled(json.dumps(reply).encode(), self.mangling)

    def _call(self, path: str, content_type: str, body: bytes) -> object:
        prefix, _, method = unquote(path).rpartition("/")
        if prefix != f"/bot{self.token}":
            raise _ApiError(401 if prefix.startswith("/bot") else 404)
        if method not in self._methods:
            self.violations.append(f"{method} is not a method that this server has")
            raise _ApiError(404)
        params: Any = {}
        if body and content_type != "application/json":
            self._require_none([f"{method}: the body is {content_type}, not application/json"])
        try:
            params = json.loads(body or b"{}")
        except ValueError as error:
            self._require_none([f"{method}: the body is not JSON: {error}"])
        self._require_none(request_problems(method, params))
        self._fail_if_asked(method)
        result = self._methods[method](params)
        self._require_none(result_problems(method, result))
        return result

    def _require_none(self, problems: list[str]) -> None:
        if problems:
            self.violations += problems
            raise _ApiError(400, "; ".join(problems))

    def _fail_if_asked(self, method: str) -> None:
        if self._failures[method]:
            raise self._failures[method].popleft()

    def _get_updates(self, params: Json) -> list[Json]:
        self._allowed_updates = params.get("allowed_updates", self._allowed_updates)
        offset = params.get("offset", 0)
        if offset < 0:
            self._updates = self._updates[offset:]
        self._updates = [update for update in self._updates if update["update_id"] >= offset]
        self._poller = this_call = object()
        self._changed.notify_all()
        self._changed.wait_for(
            lambda: self._updates or self._poller is not this_call or self._failures["getUpdates"],
            min(params.get("timeout", 0), _MAX_POLL_SECONDS),
        )
        if self._poller is not this_call:
            raise _ApiError(409, "terminated by other getUpdates request")
        self._poller = None
        self._fail_if_asked("getUpdates")
        return self._updates[: params.get("limit", MAX_UPDATES)]

    def _send_message(self, params: Json) -> Json:
        chat = self._known_chat(params)
        self._limit_rate(chat["id"])
        content = _content(params)
        if reply := params.get("reply_parameters"):
            if self._messages.get(reply["message_id"], {}).get("chat") == chat:
                content |= self._quote(reply["message_id"])
            elif not reply.get("allow_sending_without_reply"):
                raise _ApiError(400, "message to be replied not found")
        message = self._new_message(self._me, chat, content)
        self._record("sendMessage", self.sent, params | {"message_id": message["message_id"]})
        return message

    def _limit_rate(self, chat_id: int) -> None:
        now, seconds_each = time.monotonic(), 1 / self.per_second
        early = self._rested_at[chat_id] - (_BURST - 1) * seconds_each - now
        if early > 0:
            raise _ApiError(429, f"retry after {math.ceil(early)}", math.ceil(early))
        self._rested_at[chat_id] = max(self._rested_at[chat_id], now) + seconds_each

    def _edit_message_text(self, params: Json) -> Json:
        chat = self._known_chat(params)
        message = self._messages.get(params.get("message_id", 0))
        if message is None or message["chat"] != chat:
            raise _ApiError(400, "message to edit not found")
        if message["from"] != self._me:
            raise _ApiError(400, "message can't be edited")
        old, new = _content(message), _content(params)
        if old == new:
            raise _ApiError(400, "message is not modified")
        edited = {key: message[key] for key in message.keys() - old.keys()} | new
        edited["edit_date"] = int(time.time())
        self._messages[params["message_id"]] = edited
        self._record("editMessageText", self.edits, params)
        return edited

    def _answer_callback_query(self, params: Json) -> bool:
        if params["callback_query_id"] not in self._open_callbacks:
            raise _ApiError(400, "query is too old or query ID is invalid")
        self._open_callbacks.remove(params["callback_query_id"])
        self.callback_answers.append(params)
        return True

    def _known_chat(self, params: Json) -> Json:
        """A bot cannot write first. The one exception is PERSON, to spare tests a greeting."""
        for chat_id, chat in self._chats.items():
            if str(chat_id) == str(params.get("chat_id")):
                return chat
        raise _ApiError(400, "chat not found")

    def _new_message(self, sender: Json, chat: Json, content: Json) -> Json:
        message_id = len(self._messages) + 1
        header = {"message_id": message_id, "from": sender, "chat": chat, "date": int(time.time())}
        self._messages[message_id] = header | content
        return self._messages[message_id]

    def _quote(self, message_id: int) -> Json:
        quoted = dict(self._messages[message_id])
        quoted.pop("reply_to_message", None)  # Telegram nests one level only.
        return {"reply_to_message": quoted}

    def _queue(self, kind: str, payload: Json) -> None:
        update = {"update_id": next(self._update_ids), kind: payload}
        if problems := type_problems(update, ["Update"], "update"):
            self.violations += problems
            raise ValueError("; ".join(problems))
        if kind in self._allowed_updates or not self._allowed_updates:  # Filtered as they arise.
            self._updates.append(update)
            self._changed.notify_all()

    def _record(self, method: str, history: list[Json], params: Json) -> None:
        history.append(params)
        self._on_text(method, params)
        self._changed.notify_all()


def _user(user_id: int) -> Json:
    return {"id": user_id, "is_bot": False, "first_name": "Sam" if user_id == PERSON else "Alex"}


def _chat(user_id: int, chat_type: str) -> Json:
    if chat_type == "private":
        return {"id": user_id, "type": chat_type, "first_name": _user(user_id)["first_name"]}
    return {"id": GROUP, "type": chat_type, "title": "Team"}


def _content(source: Json) -> Json:
    content = {name: source[name] for name in _CONTENT_FIELDS if source.get(name)}
    if source.get("reply_markup", {}).get("inline_keyboard"):
        content["reply_markup"] = source["reply_markup"]
    return content


class _Handler(LoopbackHandler):
    server: FakeTelegram

    def serve(self, body: bytes) -> None:
        content_type = self.headers.get_content_type()
        self.reply(*self.server.respond(self.path, content_type, body))


def _show(method: str, params: Json) -> None:
    label = "edited" if method == "editMessageText" else "bot"
    print(f"\n[{label} #{params['message_id']}]\n{params['text']}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve a fake Telegram Bot API on loopback.")
    parser.add_argument("--port", type=int, default=0)
    with FakeTelegram(parser.parse_args().port, _show) as telegram, suppress(KeyboardInterrupt):
        print(
            "In another terminal, run:\n\n"
            f"  PAGR_TELEGRAM_TOKEN={telegram.token} "
            f"pagr channel add telegram --api-url {telegram.url}\n\n"
            "Then type `/start CODE` here, with the code from its link. `#3 yes` replies to\n"
            "message 3. Ctrl-D stops the server.",
            flush=True,
        )
        for line in filter(None, map(str.strip, sys.stdin)):
            first, _, rest = line.partition(" ")
            replied = [sent for sent in telegram.sent if first == f"#{sent['message_id']}"]
            if replied and rest:
                telegram.say(rest, reply_to=replied[0]["message_id"])
            else:
                telegram.say(line)
    for violation in telegram.violations:
        print(f"violation: {violation}", file=sys.stderr)


if __name__ == "__main__":
    main()
