import hashlib
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from safetensors.numpy import save

from cutline import ModelError
from cutline.runtime.conversion import Conversion
from cutline.runtime.dinov2 import DINOv2
from cutline.runtime.sessions import Session
from cutline.runtime.store import ModelStore
from cutline.settings import Settings
from tests.support import mock_server, photo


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
CONFIG = (
    b'{"patch_size": 14, "num_attention_heads": 2, "layer_norm_eps": 1e-6, "hidden_act": "gelu"}'
)
FILES = {"config.json": CONFIG, "model.safetensors": CHECKPOINT}
LISTED = (f"{hashlib.sha256(x).hexdigest()} {len(x)} {name}" for name, x in FILES.items())


class Small(DINOv2):
    SOURCE, REVISION, FILES = "us/small", "abc", " ".join(LISTED)


def ranged(request):
    start = int(request.headers["Range"].removeprefix("bytes=").rstrip("-"))
    return 206, {}, CHECKPOINT[start:]


def cut_short(request):
    status, _, body = ranged(request)
    return status, {"Content-Length": len(body)}, body[:70_000]


def store():
    return ModelStore(Settings.from_environment())


def is_installed():
    return store().location(Small).is_dir()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs the small model from a hub that answers as told, and returns what it was asked."""
    monkeypatch.setenv("CUTLINE_MODELS", str(tmp_path / "models"))

    def install_from(answer, callers=1, progress=lambda *_: None):
        def hub(request):
            return (200, {}, CONFIG) if request.path.endswith("config.json") else answer(request)

        with mock_server(hub) as (url, requests), ThreadPoolExecutor(callers) as threads:
            monkeypatch.setenv("HF_ENDPOINT", url)
            list(threads.map(lambda _: store().ensure(Small, progress), range(callers)))
        return [request for request in requests if not request.path.endswith("config.json")]

    return install_from


def test_a_model_is_fetched_once_and_converted(install):
    steps = []
    (request,) = install(ranged, progress=lambda *step: steps.append(step))
    assert request.path == "/us/small/resolve/abc/model.safetensors"
    assert ("Downloading us/small", len(CHECKPOINT), len(CHECKPOINT)) in steps
    features = DINOv2(store().location(Small)).patch_features(photo("chelsea.png").convert("RGB"))
    assert features.shape == (256, 64)
    assert install(ranged) == []


def cut_and_then_silent(request):
    status, headers, body = cut_short(request)
    return status, headers, body if request.headers["Range"] == "bytes=0-" else b""


def test_a_download_that_gets_no_further_says_so_and_later_goes_on_where_it_stopped(install):
    with pytest.raises(ModelError, match=r"could not download model\.safetensors.*CUTLINE_MODELS"):
        install(cut_and_then_silent)
    assert not is_installed()
    (request,) = install(ranged)
    assert request.headers["Range"] == "bytes=70000-"
    assert is_installed()


def test_a_download_outlasts_any_number_of_drops_while_it_advances(install):
    assert len(install(cut_short)) == len(CHECKPOINT) // 70_000 + 1 > 5
    assert is_installed()


def test_a_server_that_cannot_resume_starts_the_file_again(install):
    with pytest.raises(ModelError, match="connection was lost"):
        install(lambda _: (200, {"Content-Length": len(CHECKPOINT)}, CHECKPOINT[:70_000]))
    install(lambda _: (200, {}, CHECKPOINT))
    assert is_installed()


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
    assert is_installed()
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
    path = store().location(Small) / "image.onnx"
    path.write_bytes(path.read_bytes()[:999])
    with pytest.raises(ModelError, match="damaged. Delete the folder"):  # noqa: RUF043
        Session(path)


def test_a_conversion_that_loses_the_result_is_refused(tmp_path):
    def tower(graph, weights):
        # The answer lies wholly in the small input, which one int8 scale rounds to nothing.
        weight = np.array([[0, 1], [0, -1]], np.float32)
        graph.save({"y": graph.linear(graph.input("x", [1, 2]), weight, np.zeros(2, np.float32))})

    def trial():
        return Session(tmp_path / "tower.onnx").run(np.array([[1e6, 1]], np.float32))[0]

    for name, content in FILES.items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(ModelError, match="lost too much"):
        Conversion(tmp_path, tmp_path).add_graph("tower", tower, trial)


def test_installing_a_model_removes_outdated_ones_and_nothing_else(install):
    names = ["siglip-7fd15f0689c7-v1", "wordnet-0.0.23-v1", "siglip-my-own-v2", "notes"]
    for name in names:
        (store().folder / name).mkdir(parents=True)
    install(ranged)
    assert [name for name in names if (store().folder / name).exists()] == names[2:]
