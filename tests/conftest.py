import os
import subprocess
from dataclasses import dataclass

import pytest
from hypothesis import settings

from cutline.demo.site import write_site
from cutline.server import client, credentials
from tests.support import CUTLINE, wait_until

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=150, database=None
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """The user's own state is never touched. Their models are shared, being large."""
    os.environ["CUTLINE_HOME"] = str(tmp_path_factory.mktemp("home"))


@pytest.fixture(scope="session")
def models():
    from cutline.runtime import store

    for name in store.missing("full"):
        store.ensure(name)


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
