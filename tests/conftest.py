import os
import signal
import subprocess
from dataclasses import dataclass

import pytest
from hypothesis import settings

from cutline import folders
from cutline.api import with_shared_engine
from cutline.demo.site import write_site
from cutline.server import client, credentials
from tests.support import CUTLINE, wait_until

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl+C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """The user's own state is never touched. Their models are shared, being large."""
    os.environ["CUTLINE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture
def own_home(home, tmp_path_factory, monkeypatch):
    """With a library of its own, and without the daemon that other tests share."""
    monkeypatch.setenv("CUTLINE_HOME", str(tmp_path_factory.mktemp("it's home")))


@pytest.fixture
def user_home(own_home, models, tmp_path, monkeypatch):
    """Where `cutline install` finds and sets up the browsers."""
    monkeypatch.setenv("CUTLINE_MODELS", str(folders.models()))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    yield tmp_path
    if port := client.running_port():
        client.stop(port)


@pytest.fixture(scope="session")
def engine(home):
    """The one that `cutline.describe` uses, so that the models are loaded once."""
    return with_shared_engine(lambda shared: shared)


@pytest.fixture(scope="session")
def models(engine):
    engine.store.ensure_all("full")


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A folder with the demo page and its photos."""
    return write_site(tmp_path_factory.mktemp("site")).parent


@dataclass
class RunningDaemon:
    port: int
    token: str


@pytest.fixture(scope="session")
def daemon(home, models):
    with subprocess.Popen([*CUTLINE, "serve", "--port", "0"]) as process:
        try:
            port = wait_until(client.running_port)
            wait_until(lambda: b'"ready"' in client.call(port, "GET", "/v1/status"))
            yield RunningDaemon(port, credentials.token())
        finally:
            process.terminate()
