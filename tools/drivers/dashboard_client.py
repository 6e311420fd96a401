"""The dashboard as a browser without scripts would use it."""

import re
import ssl
from html import unescape

import httpx

_CSRF = re.compile(r'name="csrf" value="(\w+)"')


class Dashboard:
    """Opens `link`, which may be a sign-in link, a step-up link or any page."""

    def __init__(self, link: str, verify: ssl.SSLContext | bool = True) -> None:
        self.origin = "/".join(link.split("/")[:3])
        self.http = httpx.Client(
            base_url=self.origin, verify=verify, follow_redirects=True, trust_env=False, timeout=30
        )
        self.csrf = ""
        self.first_page = self.get(link)

    def get(self, path: str) -> httpx.Response:
        return self._noting_token(self.http.get(path))

    def post(self, path: str, /, **fields: str) -> httpx.Response:
        form = {"csrf": self.csrf} | fields
        if not self.csrf:  # An empty page has no form to take it from.
            self.get("/devices")
            form["csrf"] = fields.get("csrf", self.csrf)
        return self._noting_token(self.http.post(path, data=form, headers={"Origin": self.origin}))

    def read(self, path: str) -> str:
        return words(self.get(path))

    def _noting_token(self, response: httpx.Response) -> httpx.Response:
        if found := _CSRF.search(response.text):
            self.csrf = found[1]
        return response


def words(response: httpx.Response) -> str:
    return " ".join(unescape(re.sub(r"<[^>]*>", "", response.text)).split())
