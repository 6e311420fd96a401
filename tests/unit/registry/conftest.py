import subprocess

import pytest

from pagr.state.home import Home
from pagr.state.project_file import ProjectFile
from pagr.system.filesystem import LocalFilesystem
from tools.drivers.scratch import Scratch


@pytest.fixture
def fs():
    return LocalFilesystem()


@pytest.fixture
def scratch(scratch_home):
    return Scratch(scratch_home)


@pytest.fixture
def git(scratch):
    def run(folder, *args):
        identity = ["-c", "user.name=Sam", "-c", "user.email=sam@example.test"]
        subprocess.run(["git", *identity, *args], cwd=folder, env=scratch.env, check=True)

    return run


@pytest.fixture
def repo(scratch, git):
    folder = scratch.repository()
    git(folder, "commit", "-q", "--allow-empty", "-m", "Begin")
    return folder


@pytest.fixture
def home():
    return Home.locate()


@pytest.fixture
def projects(home):
    return ProjectFile(home)
