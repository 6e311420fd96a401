from random import Random

import pytest

from actors.classifier.evidence import classify_with_evidence
from events.actions import RunCommand
from pagr.filesystem import LocalFilesystem
from tools.planted_secrets import leaks, planted


def all_that_is_kept(command, place):
    return repr(classify_with_evidence(RunCommand(command), place, LocalFilesystem()))


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_secret_is_in_neither_verdict_nor_evidence(place, seed):
    random = Random(seed)
    for _ in range(200):
        command, secret = planted(random)
        assert leaks(secret, command)
        assert not leaks(secret, all_that_is_kept(command, place)), command


def test_no_line_of_a_secrets_file_is_kept(place):
    assert "hunter" not in all_that_is_kept("cat > .env <<E\nPLAIN_NAME=hunter\nE", place)


def test_naming_a_word_as_a_password_does_not_hide_it_as_a_command(rate):
    preview = rate("PASSWORD=terraform; terraform destroy").preview
    assert preview == "PASSWORD=[masked]; terraform destroy"
