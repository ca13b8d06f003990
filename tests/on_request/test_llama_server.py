"""The user's own model, on a real `llama-server`. CI does not run it.

LLAMA_MODEL=model.gguf LLAMA_MMPROJ=mmproj.gguf pytest tests/on_request
"""

import os
import socket
import subprocess
from contextlib import suppress

import pytest
import requests

import cutline
from cutline.model_server.choice import Choice, choose
from tests.support import photo_bytes, wait_until


def is_ready(url):
    with suppress(requests.ConnectionError):
        return requests.get(f"{url}/health", timeout=5).ok


@pytest.fixture
def llama_server(own_home):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    files = "-m", os.environ["LLAMA_MODEL"], "--mmproj", os.environ["LLAMA_MMPROJ"]
    with subprocess.Popen(["llama-server", *files, "--port", str(port), "-c", "2048"]) as process:
        try:
            wait_until(lambda: is_ready(f"http://127.0.0.1:{port}"))
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()


def test_a_real_server_describes_and_answers(llama_server, models, tmp_path):
    choose(Choice(llama_server, "local", timeout=120))
    (tmp_path / "x.png").write_bytes(photo_bytes("chelsea.png"))
    (image,) = cutline.describe(tmp_path / "x.png", ask="What animal is this?").images
    assert (image.notice, image.describer.model, image.answered_by) == (None, "local", "describer")
    assert "cat" in image.sentence.lower()
    assert "cat" in image.answer.lower()
