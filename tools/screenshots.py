"""Photograph every page of a real dashboard: `python -m tools.screenshots FOLDER`."""

import sys
import tempfile
from pathlib import Path

from playwright.sync_api import Page

from tools.drivers.browser import DESKTOP, chromium, new_page
from tools.drivers.dashboard_tour import tour
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import Scratch
from tools.fakes import fake_claude
from tools.fakes.fake_telegram import FakeTelegram

_LOOKS = {"phone": (390, 844), "narrow": (320, 640), "wide": DESKTOP}


def main(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as home, FakeTelegram() as telegram, chromium() as browser:
        scratch, page = Scratch(Path(home).resolve()), new_page(browser)
        fake_claude.put_on_path(scratch)
        with RunningPagr(scratch) as pagr:
            for name in tour(page, pagr, telegram):
                _photograph(page, folder, name)


def _photograph(page: Page, folder: Path, name: str) -> None:
    for look, (width, height) in _LOOKS.items():
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(color_scheme="dark" if look == "narrow" else "light")
        page.screenshot(path=folder / f"{name}-{look}.png", animations="disabled")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
