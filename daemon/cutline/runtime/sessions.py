"""Running an ONNX graph."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from onnxruntime.capi.onnxruntime_pybind11_state import Fail, InvalidProtobuf, NoSuchFile

from cutline.arrays import Floats
from cutline.process import usable_cores
from cutline.runtime.seal import damaged

OVERFLOW_PROBE = "overflow-probe.onnx"
PROBE_WIDTH = 64

# For a program that imported onnxruntime before Cutline could turn its telemetry off.
onnxruntime.disable_telemetry_events()


class Session:
    """A loaded graph."""

    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _threads()
        # Models take turns, and the idle threads of one would spin on the cores of the next.
        options.add_session_config_entry("session.intra_op.spin_duration_us", "500")
        if _int8_overflows(path.with_name(OVERFLOW_PROBE)):
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = _load(path, options)
        self._input_names = [tensor.name for tensor in self._session.get_inputs()]

    def run(self, *tensors: NDArray[Any]) -> list[Floats]:
        return list(self._session.run(None, dict(zip(self._input_names, tensors, strict=True))))

    def metadata(self, key: str) -> str:
        return str(self._session.get_modelmeta().custom_metadata_map[key])


def _threads() -> int:
    """Left to itself, onnxruntime takes every physical core, even those barred to this process."""
    chosen = os.environ.get("CUTLINE_THREADS", "")
    if chosen.isdecimal():
        return int(chosen)
    return usable_cores() if usable_cores() < (os.cpu_count() or 1) else 0


def _int8_overflows(probe: Path) -> bool:
    """Whether this processor's fast int8 product saturates, as it does on x86 without VNNI.

    Asked on loading, not on converting, so that a model is right on any machine it is copied to.
    """
    ones = np.ones((PROBE_WIDTH, PROBE_WIDTH), np.float32)
    (product,) = _load(probe, onnxruntime.SessionOptions()).run(None, {"x": ones})
    return not np.allclose(product, ones, rtol=0.01)


def _load(path: Path, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    try:
        return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    except (Fail, InvalidProtobuf, NoSuchFile) as error:
        raise damaged(path, path.parent) from error
