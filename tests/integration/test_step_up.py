"""Tier C with high-risk-by-text off."""

import json
import re

import pytest

from tools.drivers.dashboard_client import Dashboard, words
from tools.drivers.scratch import wait_until

PASSWORD = "correct horse"


@pytest.fixture(autouse=True)
def step_up_is_on(pagr):
    pagr.scratch.pagr("password", "--stdin", stdin=PASSWORD)
    pagr.set("high-risk-by-text", "off")


def link_for(pagr, telegram, command):
    hook = pagr.agent.ask(command)
    prompt = telegram.wait_for(f"Wants to run: {command}")
    telegram.say("approve", reply_to=prompt["message_id"])
    text = telegram.wait_for(f"wants to run: {command}")["text"]
    assert "This is high-risk, so I can't take a text approval." in text
    link = re.search(r"http\S+", text)[0]
    return hook, link, "apr_" + link.rpartition("/")[2][:32]


def allow(browser, link, approval_id):
    return browser.post(f"{link}/answer", approval=approval_id, decision="allow")


def test_a_link_shows_nothing_until_it_is_confirmed_and_works_once(pagr, telegram):
    hook, link, approval_id = link_for(pagr, telegram, "vercel --prod")
    previewer, person = Dashboard(link), Dashboard(link)
    assert not re.search("vercel|checkout|<button[^>]*allow", previewer.first_page.text)
    assert allow(previewer, link, approval_id).status_code == 410
    assert person.post(link, password="wrong").status_code == 400
    assert allow(person, link, approval_id).status_code == 410

    assert "vercel --prod" in words(person.post(link, password=PASSWORD))
    assert previewer.post(link, password=PASSWORD).status_code == 410
    assert allow(previewer, link, approval_id).status_code == 410
    assert person.get("/").url.path == "/sign-in"
    assert hook.is_waiting

    assert "Approved" in words(allow(person, link, approval_id))
    assert (hook.behavior(), pagr.endings()) == ("allow", [("allowed", "step_up")])
    assert Dashboard(link).first_page.status_code == 410


def test_a_link_is_good_for_its_own_request_only(pagr, telegram):
    first, link, first_id = link_for(pagr, telegram, "vercel --prod")
    second, other_link, second_id = link_for(pagr, telegram, "npm publish")
    person = Dashboard(link)
    person.post(link, password=PASSWORD)
    assert allow(person, link, second_id).status_code == 400
    assert allow(person, other_link, second_id).status_code == 410
    assert allow(person, link.replace(first_id[4:], second_id[4:]), second_id).status_code == 410
    assert first.is_waiting and second.is_waiting


def test_deny_by_text_always_works_and_ends_the_link(pagr, telegram):
    hook, link, _ = link_for(pagr, telegram, "vercel --prod")
    telegram.say("no")
    assert hook.behavior() == "deny"
    telegram.wait_for_edit("Denied.")
    assert Dashboard(link).first_page.status_code == 410


def test_allow_in_the_dashboard_leads_to_the_same_step_up(pagr, dashboard):
    hook = pagr.agent.ask("vercel --prod")
    approval_id = pagr.pending()[0]["approvalId"]
    wait_until(lambda: approval_id in dashboard.get("/").text, "the request to be shown")
    dashboard.post("/confirm", password=PASSWORD)  # That unlocks settings, and nothing else.
    link = str(dashboard.post("/answer", approval=approval_id, decision="allow").url)
    assert allow(dashboard, link, approval_id).status_code == 410
    dashboard.post(link, password=PASSWORD)
    allow(dashboard, link, approval_id)
    assert (hook.behavior(), pagr.endings()) == ("allow", [("allowed", "step_up")])


def test_deleting_the_policy_file_does_not_end_step_up(pagr):
    pagr.scratch.pagr("down")
    pagr.home.policy.unlink()
    pagr.up()
    assert json.loads(pagr.home.policy.read_bytes())["highRiskByText"] is False
