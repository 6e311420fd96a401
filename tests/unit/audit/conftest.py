import shutil
import time
from pathlib import Path

import pytest

from events.messages import ProjectsSeen
from tools.golden_log import API, LogWriter


@pytest.fixture
def golden(tmp_path):
    """A copy of the first golden log: 47 records, in segments that open at 1, 16, 34 and 45."""
    return shutil.copytree(Path(__file__).parents[2] / "golden/format-1/log", tmp_path / "log")


@pytest.fixture
def new_york():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


@pytest.fixture
def log(tmp_path):
    writer = LogWriter(tmp_path / "written")
    writer.tell(ProjectsSeen((API,)))
    return writer
