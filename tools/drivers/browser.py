"""The system's Chromium, headless, with nothing to look up beyond loopback."""

import asyncio
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from playwright.sync_api import Browser, Page, sync_playwright

PHONE = (390, 844)
DESKTOP = (1200, 800)

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
]
_ONLY_LOOPBACK = "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"


def find_chromium() -> str | None:
    return shutil.which("chromium") or shutil.which("chromium-browser")


@contextmanager
def chromium(ports: Mapping[str, int] | None = None) -> Iterator[Browser]:
    """`ports` has the loopback port that stands for each of some host names."""
    rules = [f"MAP {name} 127.0.0.1:{port}" for name, port in (ports or {}).items()]
    flags = [*_FLAGS, f"--host-resolver-rules={', '.join([*rules, _ONLY_LOOPBACK])}"]
    if ports:  # Or it offers no passkey at a site whose certificate it was told to accept.
        flags.append("--ignore-certificate-errors")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium(), args=flags)
        try:
            yield browser
        finally:
            browser.close()


def new_page(browser: Browser, size: tuple[int, int] = PHONE, dark: bool = False) -> Page:
    """With cookies of its own."""
    return browser.new_context(
        viewport={"width": size[0], "height": size[1]},
        device_scale_factor=2 if size == PHONE else 1,
        is_mobile=size == PHONE,
        has_touch=size == PHONE,
        color_scheme="dark" if dark else "light",
        ignore_https_errors=True,  # The tests' proxy signs its own certificate.
    ).new_page()


def add_authenticator(page: Page) -> None:
    """A virtual one, which verifies its user at once."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("WebAuthn.enable")
    abilities = dict.fromkeys(("hasResidentKey", "hasUserVerification", "isUserVerified"), True)
    options = {"protocol": "ctap2", "transport": "internal", **abilities}
    devtools.send("WebAuthn.addVirtualAuthenticator", {"options": options})


def touch(page: Page, x: float, y: float) -> None:
    """A tap that may fall between two pages, where Playwright's would wait for ever for its ack."""
    with suppress(TimeoutError):
        page._sync(asyncio.wait_for(page.touchscreen._impl_obj.tap(x, y), 2))


@contextmanager
def animations_paused(page: Page) -> Iterator[None]:
    """On this page and those that it leads to, so that a test need not race one."""
    devtools = page.context.new_cdp_session(page)
    devtools.send("Animation.enable")
    devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
    try:
        yield
    finally:
        devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})
