"""What a form can be answered with, besides an ordinary page."""

from collections.abc import Mapping

from starlette.responses import HTMLResponse, RedirectResponse


class Refusal(HTMLResponse):
    """A page that only says what was wrong. A script shows its words beside the form instead."""

    def __init__(
        self, html: str, words: str, status: int, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(html, status, headers)
        self.words = words


class Detour(RedirectResponse):
    """The form has not been acted on: the person must first sign in, or prove who they are."""

    def __init__(self, path: str) -> None:
        super().__init__(path, 303)
