"""A channel that is registered from outside works as Pagr's own do."""

import subprocess
from contextlib import contextmanager

import httpx

from pagr.services import calls
from tests.toys import agent, launch
from tests.toys import channel as toy
from tools.drivers.dashboard_client import Dashboard
from tools.drivers.scratch import wait_until


@contextmanager
def running(scratch, *arguments, **variables):
    command = [*launch.COMMAND, *arguments]
    env, pipe = scratch.env | variables, subprocess.PIPE
    with subprocess.Popen(command, env=env, cwd=scratch.home, stdout=pipe, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def await_text(folder, words):
    wait_until(lambda: any(words in text for text in toy.sent(folder)), repr(words))


def test_a_toy_channel_carries_a_toy_agents_requests_to_their_decisions(pagr, tmp_path):
    scratch, plain_program = pagr.scratch, pagr.scratch.program
    pagr.kill("bridge", "gateway")  # `up` started the plain program.
    scratch.program = launch.COMMAND
    with (
        running(scratch, "daemon", "gateway", "--quiet"),
        running(scratch, "daemon", "run", "--quiet"),
    ):
        gateway = wait_until(lambda: calls.GATEWAY_STATUS.if_running(pagr.home), "the gateway")
        assert "telegram, slack, ntfy, sms, push or toy." in scratch.pagr("channel", "list").stdout
        add = ("channel", "add", "toy", "--folder", tmp_path)
        with running(scratch, *add, TOY_TOKEN="secret") as adding:
            assert adding.stdout.readline() == f"Reply {toy.CODE}\n"
            toy.reply(tmp_path, toy.CODE)
            assert adding.wait(30) == 0
        assert "sent a test message on toy" in scratch.pagr("channel", "test", "toy").stdout

        wait_until(lambda: calls.GATEWAY_STATUS(pagr.home).bridges, "the bridge")
        hook = agent.ask(pagr.home, pagr.repo, "npm install left-pad")
        await_text(tmp_path, "Toy Agent\nWants to run: npm install left-pad")
        webhook = f"{gateway.url}/v1/toy"
        for token, status in (("wrong", 403), ("secret", 200)):
            answer = httpx.post(webhook, content="yes", headers={"token": token}, trust_env=False)
            assert answer.status_code == status
        assert agent.answer(hook) == "yes"

        later = {"id": "later", "decision": "allow", "label": "After <lunch>"}
        hook = agent.ask(pagr.home, pagr.repo, "npm install yup", options=[later])
        await_text(tmp_path, "npm install yup")
        toy.reply(tmp_path, "yes 2")
        await_text(tmp_path, "Nothing was done. #2 does not take that answer.")
        dashboard, asked = Dashboard(pagr.sign_in_link()), pagr.pending()[0]["approvalId"]
        assert 'value="later" class="primary">After &lt;lunch&gt;<' in dashboard.get("/").text
        assert dashboard.post("/answer", approval=asked, decision="allow").status_code == 404
        dashboard.post("/answer", approval=asked, decision="later")
        dashboard.http.close()
        assert agent.answer(hook) == "later"
        assert pagr.events("approval.requested")[-1]["options"] == [later]
        assert pagr.endings() == [("allowed", "text"), ("allowed", "dashboard")]

    pagr.await_exit("bridge", "gateway")
    scratch.program = plain_program
    pagr.up()
    [channel] = scratch.json_lines("channel", "list")[0]
    assert channel["kind"] == "toy" and "has no such channel" in channel["problem"]
    scratch.program = launch.COMMAND
    scratch.pagr("channel", "remove", "toy")
    assert calls.GATEWAY_STATUS(pagr.home).channel_problems == {}
