"""From `pagr expose` to a step-up by passkey. Real nginx carries what Tailscale would."""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tools.drivers.browser import add_authenticator, chromium, find_chromium, new_page
from tools.drivers.tls_proxy import NGINX, TlsProxy
from tools.fakes.fake_tailscale import NAME, FakeTailscale

pytestmark = pytest.mark.skipif(not (NGINX and find_chromium()), reason="needs nginx and Chromium")
expect.set_options(timeout=20_000)


def test_a_phone_signs_in_by_the_code_and_allows_tier_c_with_a_passkey(pagr, telegram, tmp_path):
    scratch, tailscale = pagr.scratch, FakeTailscale(pagr.scratch.home)
    tailscale.install(scratch.home / "bin/tailscale")
    scratch.env["PATH"] = f"{scratch.home}/bin:{scratch.env['PATH']}"
    sign_in = re.search(r"https://\S+/sign-in/\w+", scratch.pagr("expose").stdout)[0]
    target = tailscale.state["config"]["Web"][f"{NAME}:443"]["Handlers"]["/"]["Proxy"]

    with (
        TlsProxy(tmp_path / "nginx", urlsplit(target).port, NAME) as proxy,
        chromium({NAME: proxy.port}) as browser,
    ):
        phone = new_page(browser)
        add_authenticator(phone)

        def press(name, role="button"):
            phone.get_by_role(role, name=name).click()

        phone.goto(sign_in)
        press("Settings", "link")
        press("Add passkey")
        expect(phone.get_by_text(f"Passkey for {NAME}")).to_be_visible()
        press("Approve high-risk actions by text", "switch")
        expect(phone.get_by_text("Saved.")).to_be_visible()

        phone.get_by_role("textbox", name="Public address").fill("https://pagr.example.com")
        phone.keyboard.press("Enter")
        expect(phone.get_by_text("you would be locked out")).to_be_visible()
        press("Sign out")
        phone.wait_for_url("**/sign-in")

        hook = pagr.agent.ask("vercel --prod")
        telegram.wait_for("Wants to run")
        telegram.say("approve")
        link = re.search(r"http\S+", telegram.wait_for("signed link")["text"])[0]
        assert link.startswith(f"https://{NAME}/approve/")
        phone.goto(link)
        expect(phone.get_by_text("vercel --prod")).to_have_count(0)
        press("Use a passkey")
        press("Allow")
        assert (hook.behavior(), pagr.endings()) == ("allow", [("allowed", "step_up")])
