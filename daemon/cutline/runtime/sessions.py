"""Running an ONNX graph."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutline.arrays import Floats
from cutline.runtime.checksums import damaged

OVERFLOW_PROBE = "overflow-probe.onnx"
PROBE_WIDTH = 64


class Session:
    def __init__(self, path: Path, threads: int = 0) -> None:
        # Models take turns, and the idle threads of one would spin on the cores of the next.
        settings = {"session.intra_op.spin_duration_us": "500"}
        if _int8_overflows(path.with_name(OVERFLOW_PROBE)):
            settings["session.x64quantprecision"] = "1"
        self._session = _load(path, threads, settings)
        self._input_names = [tensor.name for tensor in self._session.get_inputs()]
        self.input_shapes: list[list[int]] = [tensor.shape for tensor in self._session.get_inputs()]
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map

    def run(self, *tensors: NDArray[Any]) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self._input_names, tensors, strict=True))))


def _int8_overflows(probe: Path) -> bool:
    """Whether this processor's fast int8 product saturates, as it does on x86 without VNNI.

    Asked on loading, not on converting, so that a model is right on any machine it is copied to.
    """
    ones = np.ones((PROBE_WIDTH, PROBE_WIDTH), np.float32)
    (product,) = _load(probe, 1, {}).run(None, {"x": ones})
    return not np.allclose(product, ones, rtol=0.01)


def _load(path: Path, threads: int, settings: dict[str, str]) -> Any:
    import onnxruntime  # Listing the models does not need it.
    from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf, NoSuchFile

    # For a program that imported onnxruntime before Cutline could turn its telemetry off.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    for name, value in settings.items():
        options.add_session_config_entry(name, value)
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except (Fail, InvalidProtobuf, NoSuchFile) as error:
        raise damaged(path, path.parent) from error
