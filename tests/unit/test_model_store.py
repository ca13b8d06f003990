import hashlib
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save

from cutline import ModelError
from cutline.runtime import store
from cutline.runtime.manifest import Model, PinnedFile, manifest
from cutline.runtime.recipes import convert_tower
from cutline.runtime.sessions import Session
from tests.support import mock_server


def small_dinov2():
    """A real checkpoint's layout, with two narrow layers of random weights."""
    chance, width = np.random.default_rng(0), 64
    shapes = {
        "embeddings.cls_token": (1, 1, width),
        "embeddings.position_embeddings": (1, 65, width),
        "embeddings.patch_embeddings.projection.weight": (width, 3, 14, 14),
        "embeddings.patch_embeddings.projection.bias": (width,),
        "layernorm.weight": (width,),
        "layernorm.bias": (width,),
    }
    linears = [f"attention.attention.{name}" for name in ("query", "key", "value")]
    for layer in ("encoder.layer.0", "encoder.layer.1"):
        for name in [*linears, "attention.output.dense", "mlp.fc1", "mlp.fc2", "norm1", "norm2"]:
            shapes[f"{layer}.{name}.weight"] = (width,) if "norm" in name else (width, width)
            shapes[f"{layer}.{name}.bias"] = (width,)
        shapes |= {f"{layer}.layer_scale{n}.lambda1": (width,) for n in (1, 2)}
    return save({n: chance.normal(0, 0.2, shape).astype(np.float32) for n, shape in shapes.items()})


CHECKPOINT = small_dinov2()


def ranged(request):
    start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-"))
    return 206, {}, CHECKPOINT[start:]


def cut_short(request):
    status, _, body = ranged(request)
    return status, {"Content-Length": len(body)}, body[:70_000]


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs the small model from a hub that answers as told, and returns what it was asked."""
    pinned = PinnedFile(
        "model.safetensors", len(CHECKPOINT), hashlib.sha256(CHECKPOINT).hexdigest()
    )
    monkeypatch.setitem(manifest(), "dinov2", Model("huggingface", "us/small", "abc", [pinned]))
    monkeypatch.setenv("CUTLINE_MODELS", str(tmp_path / "models"))

    def install_from(answer, callers=1, progress=lambda *_: None):
        with mock_server(answer) as (url, requests), ThreadPoolExecutor(callers) as threads:
            monkeypatch.setenv("HF_ENDPOINT", url)
            list(threads.map(lambda _: store.ensure("dinov2", progress), range(callers)))
        return requests

    return install_from


def test_a_model_is_fetched_once_and_converted(install):
    steps = []
    (request,) = install(ranged, progress=lambda *step: steps.append(step))
    assert request.path == "/us/small/resolve/abc/model.safetensors"
    assert ("Downloading us/small", len(CHECKPOINT), len(CHECKPOINT)) in steps
    (tokens,) = Session(store.location("dinov2") / "image.onnx").run(
        np.ones((1, 256, 588), np.float32)
    )
    assert tokens.shape == (1, 257, 64)
    assert install(ranged) == []


def cut_and_then_silent(request):
    status, headers, body = cut_short(request)
    return status, headers, body if request.headers["Range"] == "bytes=0-" else b""


def test_a_download_that_gets_no_further_says_so_and_later_goes_on_where_it_stopped(install):
    with pytest.raises(ModelError, match=r"could not download model\.safetensors.*CUTLINE_MODELS"):
        install(cut_and_then_silent)
    assert "dinov2" in store.missing("facets")
    (request,) = install(ranged)
    assert request.headers["Range"] == "bytes=70000-"
    assert "dinov2" not in store.missing("facets")


def test_a_download_outlasts_any_number_of_drops_while_it_advances(install):
    assert len(install(cut_short)) == len(CHECKPOINT) // 70_000 + 1 > 5
    assert "dinov2" not in store.missing("facets")


def test_a_server_that_cannot_resume_starts_the_file_again(install):
    with pytest.raises(ModelError, match="connection was lost"):
        install(lambda _: (200, {"Content-Length": len(CHECKPOINT)}, CHECKPOINT[:70_000]))
    install(lambda _: (200, {}, CHECKPOINT))
    assert "dinov2" not in store.missing("facets")


def test_a_changed_file_is_refused_and_not_kept(install):
    with pytest.raises(ModelError, match="wrong checksum"):
        install(lambda _: (200, {}, CHECKPOINT[::-1]))
    assert install(ranged)[0].headers["Range"] == "bytes=0-"


@pytest.mark.parametrize("status", [403, 429])
def test_a_refusal_names_the_status(install, status):
    with pytest.raises(ModelError, match=f"answered {status}"):
        install(lambda _: (status, {"Retry-After": 0}, b""))


def test_a_busy_hub_is_given_the_time_that_it_asks_for_and_learns_nothing(install, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    ready = time.monotonic() + 2

    def busy(request):
        return (429, {"Retry-After": 2}, b"") if time.monotonic() < ready else ranged(request)

    _, second = install(busy)
    assert "dinov2" not in store.missing("facets")
    assert not re.search("hf_secret|hf_hub|torch", str(second.headers))


def test_callers_at_once_download_once(install):
    assert len(install(ranged, callers=3)) == 1


def test_a_filled_folder_works_after_being_copied(install, tmp_path, monkeypatch):
    install(ranged)
    monkeypatch.setenv(
        "CUTLINE_MODELS", str(shutil.copytree(tmp_path / "models", tmp_path / "copy"))
    )
    assert install(ranged) == []


def test_a_damaged_model_names_the_folder_to_delete(install):
    install(ranged)
    path = store.location("dinov2") / "image.onnx"
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ModelError, match="damaged. Delete the folder"):  # noqa: RUF043
        Session(path)


def test_a_conversion_that_loses_the_result_is_refused(tmp_path):
    def tower(graph, weights):
        # The answer lies wholly in the small input, which one int8 scale rounds to nothing.
        weight = np.array([[0, 1], [0, -1]], np.float32)
        return graph.serialise(
            {"y": graph.linear(graph.input("x", [1, 2]), weight, np.zeros(2, np.float32))}
        )

    with pytest.raises(ModelError, match="lost too much"):
        convert_tower(tower, {}, tmp_path / "tower.onnx", np.array([[1e6, 1]], np.float32))
