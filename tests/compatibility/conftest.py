import pytest

from tests.compatibility.released import COMMIT
from tools.drivers.namespace import CHECKOUT
from tools.fakes.fake_telegram import FakeTelegram
from tools.release.installing import build, build_release, why_unavailable


@pytest.fixture(scope="session")
def todays_build(tmp_path_factory):
    return build(CHECKOUT, tmp_path_factory.mktemp("today"))


@pytest.fixture(scope="session")
def released_build(tmp_path_factory):
    if cause := why_unavailable(COMMIT):
        pytest.skip(cause)
    return build_release(COMMIT, tmp_path_factory.mktemp("release"))


@pytest.fixture
def telegram():
    """Not yet linked. Its violations are ignored, since a killed gateway sends half a request."""
    with FakeTelegram() as fake:
        yield fake
