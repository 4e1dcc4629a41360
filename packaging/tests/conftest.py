import os

import pytest
from support import call

KEPT_OUT = ("KINEGRAPH", "ORT_", "XDG_", "PYTHON", "CARGO", "LD_")


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: builds an archive or the program")


@pytest.fixture(scope="session")
def new_home(tmp_path_factory):
    """One for all tests, so that only the first downloads the text encoder."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def user(new_home, tmp_path, tmp_path_factory):
    """Runs a command as a new user would: in an empty folder, with no settings and no cached results."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(KEPT_OUT)}
    environment |= {"HOME": str(new_home), "KINEGRAPH_CACHE": str(tmp_path_factory.mktemp("cache"))}
    environment["PATH"] = "/usr/bin:/bin"
    assert not any(tmp_path.iterdir())
    return lambda *command, **variables: call(*command, cwd=tmp_path, env=environment | variables)
