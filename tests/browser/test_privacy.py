"""Behind a mock proxy and with an empty home folder, Cutline calls nobody and leaves nothing."""

import os
import subprocess
import sys
import time

import pytest

from cutline import folders
from tests.support import CUTLINE, PROSE, cutline, mock_server, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's folders")

# onnxruntime first reports after about ten seconds.
PATIENCE = 22
FORM = "<form><input name=email><input name=city><input name=street><input type=password></form>"
LINGERING = """
import sys, time
from cutline.sources.opener import Opener
with Opener(render=True) as opener, opener.open(sys.argv[1]):
    time.sleep(15)
"""
ON_A_CLUSTER = """
import sys
from distributed import LocalCluster
with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
    from cutline.cli.main import main
    sys.argv += ["--scheduler", cluster.scheduler_address]
    sys.exit(main())
"""


def test_no_entry_calls_out_or_writes_outside_its_own_folder(executable, models, site, tmp_path):
    (home := tmp_path / "home").mkdir()
    photo, live = site / "chelsea.png", (PROSE + FORM).encode()
    with (
        mock_server(lambda _: (502, {}, b"")) as (proxy, calls),
        mock_server(lambda _: (200, {"Content-Type": "text/html"}, live)) as (url, visits),
    ):
        # Not this process's variables, among which importing Cutline has set the switches.
        bare = {name: os.environ[name] for name in ("PATH", "CUTLINE_BROWSER") if name in os.environ}  # fmt: skip
        bare |= dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), proxy)
        bare |= {"HOME": str(home), "CUTLINE_MODELS": str(folders.models())}
        served = {"CUTLINE_HOME": str(tmp_path / "served")}
        alone = {"CUTLINE_HOME": str(tmp_path / "alone")}

        def run(state, *command):
            subprocess.run(command, env=bare | state, check=True, stdout=subprocess.DEVNULL)

        with (
            subprocess.Popen([*CUTLINE, "serve", "--port", "0"], env=bare | served) as daemon,
            subprocess.Popen([sys.executable, "-c", LINGERING, url], env=bare | alone) as tab,
        ):
            try:
                wait_until(lambda: "ready" in cutline("status", **served).stdout)
                ready = time.monotonic()
                run(served, *CUTLINE, "describe", site / "index.html")
                run(alone, *CUTLINE, "describe", *[photo] * 32)
                run(alone, sys.executable, "-c", "import cutline, sys; cutline.describe(sys.argv[1])", photo)  # fmt: skip
                run(alone, sys.executable, "-c", ON_A_CLUSTER, "describe", photo)
                time.sleep(max(ready + PATIENCE - time.monotonic(), 0))
            finally:
                daemon.terminate()
    assert (tab.returncode, visits[0].path) == (0, "/")
    assert [getattr(call, "path", call) for call in calls] == []
    assert list(home.rglob("*")) == []
