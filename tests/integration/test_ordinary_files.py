"""State files and batch input, as editors and people leave them."""

import json

import pytest

from events.errors import PagrError
from events.policy import Policy
from pagr.state.home import Home
from pagr.state.policy_file import PolicyFile

LINE = '{"command": "ls"}\n'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(tmp_path, encoding):
    home = Home(tmp_path)
    home.policy.write_bytes('{\r\n"approvalTimeoutSeconds": 90\r\n}\r\n'.encode(encoding))
    assert PolicyFile(home).load() == Policy(approval_timeout_seconds=90)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"approvalTimeoutSeconds": "90"}', "approvalTimeoutSeconds"),
        ('{"guardAutoMode": true, "guardAutoMode": false}', "appears twice"),
        ('{"guardAutoMode": true,}', "line 1"),
    ],
)
def test_a_policy_that_cannot_be_read_is_not_replaced(tmp_path, text, cause):
    home = Home(tmp_path)
    home.policy.write_text(text)
    with pytest.raises(PagrError, match=cause):
        PolicyFile(home).save(Policy())
    assert home.policy.read_text() == text


def test_blank_lines_may_end_a_batch(scratch):
    (verdict,) = scratch.pagr("classify", "--batch", stdin=LINE + "\n \r\n").stdout.splitlines()
    assert json.loads(verdict)["tier"] == "A"


def test_each_bad_line_of_a_batch_keeps_its_place_and_names_its_cause(scratch):
    causes = {"": "blank", '{"path": "a", "op": "Read"}': "'Read'", "[]": "list", "{,": "column 2"}
    run = scratch.pagr("classify", "--batch", stdin="\n".join([*causes, LINE]), expect=2)
    *errors, verdict = map(json.loads, run.stdout.splitlines())
    for error, cause in zip(errors, causes.values(), strict=True):
        assert cause in error["error"]
    assert verdict["tier"] == "A"
