"""Web Push in Chromium. It has no push service here, so the test carries each push to it."""

import json

import pytest

from tools.drivers.browser import chromium, new_page
from tools.drivers.phones.push import PushPhone
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until

SUBSCRIBE = """PushManager.prototype.subscribe = async (options) => {
  const made = await subscribeAtFake(options.applicationServerKey);
  localStorage.subscribed = true;
  return { toJSON: () => made };
};
PushManager.prototype.getSubscription = async () => (localStorage.subscribed ? {} : null);"""
# Chromium forgets a notification that is asked for before it is on the screen, so each gets a rest.
WATCH = """() => {
  const show = registration.showNotification.bind(registration);
  self.titles = [];
  registration.showNotification = async (title, options) => {
    await show(title, options);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    titles.push(title);
  };
}"""
SHOWN = """async () => (await registration.getNotifications()).map(
  ({ tag, title, body, actions }) => ({ tag, title, body, buttons: actions.map((it) => it.title) })
)"""
# Only a person's own tap may extend an event or open a window.
TAP = """async ([tag, label]) => {
  const [notification] = await registration.getNotifications({ tag });
  const action = label ? notification.actions.find((it) => it.title === label).action : "";
  const event = new NotificationEvent("notificationclick", { notification, action });
  let work, opened;
  event.waitUntil = (promise) => (work = promise);
  clients.openWindow = async (page) => (opened = page);
  dispatchEvent(event);
  await work;
  return opened;
}"""


class Device:
    def __init__(self, pagr, phone, page):
        self.pagr, self.phone, self.page = pagr, phone, page
        link = pagr.sign_in_link()
        self.origin = link.partition("/sign-in")[0]
        page.context.grant_permissions(["notifications"])
        page.expose_function("subscribeAtFake", self._subscribe)
        page.add_init_script(SUBSCRIBE)
        self._registrations = []
        self.devtools = page.context.new_cdp_session(page)
        self.devtools.on(
            "ServiceWorker.workerRegistrationUpdated",
            lambda event: self._registrations.extend(event["registrations"]),
        )
        page.goto(f"{link}?to=channels")
        self.devtools.send("ServiceWorker.enable")
        page.get_by_role("button", name="Turn on notifications").click()
        page.get_by_text("They are on for this device.").wait_for()
        self.worker = page.context.service_workers[0]
        self.worker.evaluate(WATCH)

    def _subscribe(self, key):
        self.phone.subscribe(key)
        return {"endpoint": self.phone.subscription.endpoint, "keys": self.phone.subscription.keys}

    def deliver(self, data):
        to = {"origin": self.origin, "registrationId": self._registrations[-1]["registrationId"]}
        before = self.worker.evaluate("titles")
        self.devtools.send("ServiceWorker.deliverPushMessage", to | {"data": data})
        wait_until(lambda: self.worker.evaluate("titles") != before, "the push to show something")

    def shown(self, title):
        every = self.worker.evaluate(SHOWN)
        found = [each for each in every if each["title"].startswith(title)]
        assert len(found) == 1, (every, self.worker.evaluate("titles"))
        return found[0]

    def ask(self, command):
        hook, prompt = self.pagr.agent.ask(command), self.phone.wait_for(command)
        self.deliver(json.dumps(self.phone.contents(prompt)[0]))
        return hook, prompt

    def tap(self, tag, label=None):
        return self.worker.evaluate(TAP, [tag, label])


@pytest.fixture
def device(scratch, network):
    with (
        RunningPagr(scratch) as pagr,
        PushPhone(network) as phone,
        chromium() as browser,
    ):
        phone.route(phone.url)
        yield Device(pagr, phone, new_page(browser))


def test_a_push_is_shown_and_its_button_allows_the_asker(device):
    manifest = device.devtools.send("Page.getAppManifest")
    assert manifest["errors"] == [] and json.loads(manifest["data"])["display"] == "standalone"
    icons = [icon["src"] for icon in json.loads(manifest["data"])["icons"]]
    icons.append(device.page.locator("link[rel=apple-touch-icon]").get_attribute("href"))
    assert all(device.page.request.get(device.origin + it).body()[1:4] == b"PNG" for it in icons)

    hook, prompt = device.ask("pnpm add zod")
    shown = device.shown("Wants to run · checkout-api")
    assert shown["body"].startswith("pnpm add zod\n") and shown["buttons"] == ["Allow", "Deny"]
    device.tap(prompt.ref, "Allow")
    assert hook.behavior() == "allow"
    wait_until(lambda: "Approved" in device.phone.latest(prompt).text, "its outcome")
    asked, *_, outcome = device.phone.contents(prompt)
    device.deliver(json.dumps(outcome))
    device.shown("✅ Approved · ")

    device.deliver(json.dumps(asked))  # Late, and out of order.
    assert device.shown("✅ Approved · ")["buttons"] == []
    device.deliver("not JSON")
    assert device.shown("Pagr")["body"] == "Tap to see what is waiting."

    hook, risky = device.ask("vercel --prod")
    assert device.shown("⚠️ Wants to run")["buttons"] == ["Deny"]
    device.page.goto(device.origin + device.tap(risky.ref))
    assert hook.is_waiting
    device.page.get_by_role("button", name="Allow").click()
    assert hook.behavior() == "allow"


def test_a_tap_that_fails_says_so(device):
    ended, gone = device.ask("pnpm add dropped")
    ended.process.terminate()
    wait_until(lambda: "Withdrawn" in device.phone.latest(gone).text, "its outcome")
    device.tap(gone.ref, "Allow")
    assert "already ended" in device.shown("Nothing was done · checkout-api")["body"]

    hook, prompt = device.ask("pnpm add zod")
    device.page.context.clear_cookies()
    device.tap(prompt.ref, "Allow")
    assert device.shown("Nothing was done: you are signed out")["buttons"] == []

    other, prompt = device.ask("pnpm add left-pad")
    device.pagr.kill("gateway")
    device.tap(prompt.ref, "Allow")
    assert device.shown("Not confirmed, try again")["buttons"] == ["Allow", "Deny"]
    assert hook.is_waiting and other.is_waiting
