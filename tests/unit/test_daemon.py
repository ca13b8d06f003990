import json
import os
import socket
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from cutline import folders
from cutline.page.markup import read_html
from cutline.server.messages import MAX_BODY_BYTES
from tests.support import CUTLINE, call, cutline, mock_server, photo_bytes, wait_until

FIGURE = '<figure><img src="a.png"><figcaption>At home</figcaption></figure>'


def body(count=1, **changes):
    snapshot = read_html(FIGURE * count, "https://example.org/")
    images = dict.fromkeys(range(count), photo_bytes("chelsea.png"))
    return msgspec.json.encode({"snapshot": snapshot, "images": images, **changes})


def test_captions_come_first_and_then_facets(daemon):
    response = call(daemon, "POST", "/v1/describe", data=body())
    first, second, end = map(json.loads, response.iter_lines())
    assert response.headers["Content-Type"] == "application/x-ndjson"
    assert (first["final"], first["description"]["caption"]["text"]) == (False, "At home")
    assert (second["final"], second["description"]["facets"]["object"][0]["label"]) == (True, "cat")
    assert end == {"done": True}


def test_while_models_work_status_answers_and_an_asked_image_goes_first(daemon):
    with (
        call(daemon, "POST", "/v1/describe", data=body(40), stream=True) as busy,
        ThreadPoolExecutor() as threads,
    ):
        rest = threads.submit(lambda: (busy.content, time.monotonic()))
        assert call(daemon, "GET", "/v1/status").json()["models"]["state"] == "ready"
        assert b'"done"' in call(daemon, "POST", "/v1/describe", data=body(asked=0)).content
        assert time.monotonic() < rest.result()[1]


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", "/v1/status"),
        ("POST", "/v1/describe"),
        ("POST", "/v1/stop"),
        ("OPTIONS", "/v1/describe"),
        ("GET", "/other"),
    ],
)
@pytest.mark.parametrize("authorization", [None, "Bearer wrong", "Bearer é"])
def test_every_route_needs_the_token(daemon, method, path, authorization):
    response = call(
        daemon, method, path, {"Authorization": authorization, "Origin": "https://example.org"}
    )
    assert response.status_code == 401
    assert "Access-Control-Allow-Origin" not in response.headers


@pytest.mark.parametrize("origin", ["https://example.org", "null", "moz-extension://1"])
def test_only_an_extension_may_ask_across_origins_and_it_too_needs_the_token(daemon, origin):
    headers, is_extension = {"Authorization": None, "Origin": origin}, "extension" in origin
    preflight = call(daemon, "OPTIONS", "/v1/describe", headers)
    assert preflight.ok == ("Access-Control-Allow-Origin" in preflight.headers) == is_extension
    assert call(daemon, "GET", "/v1/status", headers).status_code == 401


def test_a_name_pointed_at_loopback_is_refused(daemon):
    assert (
        call(daemon, "GET", "/v1/status", {"Host": f"example.org:{daemon.port}"}).status_code == 403
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_the_user_can_read_the_token(daemon):
    assert stat.S_IMODE((folders.home() / "token").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "bad",
    [
        b"",
        b"\xff",
        b"[]",
        b"[" * 100_000,
        body(depth="deep"),
        body(only=[1]),
        body(asked=-1),
        body(images={0: "%"}),
        body().replace(b"[[-1,", b"[[7,"),
    ],
    ids=["empty", "binary", "list", "nested", "depth", "only", "asked", "base64", "tree"],
)
def test_a_bad_body_is_refused_with_its_cause(daemon, bad):
    response = call(daemon, "POST", "/v1/describe", data=bad)
    assert response.status_code == 400
    assert response.json()["error"]


def test_an_oversized_body_is_refused_before_it_is_sent(daemon):
    with socket.create_connection(("127.0.0.1", daemon.port), timeout=10) as connection:
        connection.sendall(
            f"POST /v1/describe HTTP/1.1\r\nHost: 127.0.0.1:{daemon.port}\r\nAuthorization: Bearer {daemon.token}\r\n"
            f"Content-Length: {MAX_BODY_BYTES + 1}\r\n\r\n".encode()
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_second_daemon_and_a_taken_port_are_explained(daemon, tmp_path):
    assert "running already" in cutline("serve", "--port", 0).stderr
    assert (
        "may be in use"
        in cutline("serve", "--port", daemon.port, CUTLINE_HOME=str(tmp_path)).stderr
    )


def test_serve_status_and_stop(tmp_path, models):
    home = {"CUTLINE_HOME": str(tmp_path)}
    assert cutline("status", **home).returncode == 1
    with subprocess.Popen(
        [*CUTLINE, "serve", "--port", "0"], env={**os.environ, **home}
    ) as process:
        try:
            wait_until(lambda: f"process {process.pid}" in cutline("status", **home).stdout)
            assert cutline("stop", **home).stdout == "The daemon has stopped.\n"
            assert process.wait(10) == 0
        finally:
            process.kill()
    assert cutline("status", **home).returncode == 1


def test_another_program_on_the_port_never_gets_the_token(tmp_path):
    with mock_server(lambda _: (200, {}, b'{"proof": "guess"}')) as (url, seen):
        (tmp_path / "port").write_text(url.rpartition(":")[2])
        assert cutline("status", CUTLINE_HOME=str(tmp_path)).returncode == 1
    assert [request.headers["Authorization"] for request in seen] == [None]


def lines_of(daemon, path, data):
    return [json.loads(line) for line in call(daemon, "POST", path, data=data).iter_lines()]


def test_at_depth_full_the_lighter_result_comes_before_the_sentence(daemon):
    images = {0: photo_bytes("coffee.png")}
    lines = lines_of(daemon, "/v1/describe", body(depth="full", images=images))
    *earlier, last = [line for line in lines if "picture" in line]
    assert not any(line["final"] for line in earlier)
    assert any(e["description"]["type"] and not e["description"]["sentence"] for e in earlier)
    assert last["final"]
    assert any(x in last["description"]["sentence"].lower() for x in ("coffee", "espresso"))


def test_a_question_is_answered_and_a_bad_image_explained(daemon):
    question = {"image": photo_bytes("chelsea.png"), "question": "What animal is this?"}
    *_, answer, end = lines_of(daemon, "/v1/ask", msgspec.json.encode(question))
    assert ("cat" in answer["answer"].lower(), end) == (True, {"done": True})
    broken = msgspec.json.encode({**question, "image": b"junk"})
    assert "not an image" in lines_of(daemon, "/v1/ask", broken)[-1]["error"]


def test_a_named_page_need_not_be_sent_again(daemon):
    first = lines_of(daemon, "/v1/describe", body(page="mine"))
    assert lines_of(daemon, "/v1/describe", body(page="mine", snapshot=None)) == first
    unknown = call(daemon, "POST", "/v1/describe", data=body(page="other", snapshot=None))
    assert unknown.status_code == 410


def test_a_daemon_told_to_exits_when_idle(tmp_path, models):
    result = cutline("serve", "--port", 0, "--idle-exit", 1, CUTLINE_HOME=str(tmp_path))
    assert result.returncode == 0
    assert not (tmp_path / "port").exists()
