"""LiteRT and ONNX Runtime behind one call: a square picture in, named float arrays out."""

import os
import platform
import threading
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from .arrays import Floats, Pixels
from .errors import ModelError, SettingError, reason
from .modelfile import ModelFile

# ONNX Runtime's builds report usage over the network unless this is set before they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

Outputs = dict[str, Floats]  # without the batch axis
Engine = Callable[[Pixels], Outputs]
SUFFIXES = {"litert": "tflite", "onnx": "onnx"}
_MODULES = {"litert": ("ai_edge_litert", "tflite_runtime"), "onnx": ("onnxruntime",)}


def installed_engines() -> list[str]:
    return [engine for engine, modules in _MODULES.items() if any(map(find_spec, modules))]


def default_engine() -> str:
    on_x86 = platform.machine().lower() in ("x86_64", "amd64")
    return "onnx" if on_x86 and "onnx" in installed_engines() else "litert"


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(4, cores or 1)


def open_engine(file: ModelFile, threads: int) -> Engine:
    module = next(filter(find_spec, _MODULES[file.engine]), None)
    if module is None:
        fix = "polyp-edge[onnx]" if file.engine == "onnx" else "ai-edge-litert"
        raise SettingError(f"{file.origin}: needs the {file.engine} engine; install {fix}")
    try:
        if file.engine == "onnx":
            return _Onnx(file.data, threads)
        return _LiteRt(file.data, threads, module)
    except Exception as error:  # each engine has its own error types
        raise ModelError(f"{file.origin}: {file.engine} cannot load it: {reason(error)}") from error


class _LiteRt:
    def __init__(self, data: bytes, threads: int, module: str) -> None:
        interpreter = import_module(f"{module}.interpreter").Interpreter
        self._interpreter = interpreter(model_content=data, num_threads=threads)
        self._interpreter.allocate_tensors()
        # Only the signature has the outputs' names.
        self._outputs = self._interpreter.get_signature_runner().get_output_details()
        self._input = self._interpreter.get_input_details()[0]
        self._lock = threading.Lock()  # an interpreter is not thread-safe

    def __call__(self, picture: Pixels) -> Outputs:
        batch = picture[None].astype(self._input["dtype"], copy=False)
        outputs = {}
        with self._lock:
            self._interpreter.set_tensor(self._input["index"], batch)
            self._interpreter.invoke()
            for name, details in self._outputs.items():
                values = self._interpreter.get_tensor(details["index"])[0].astype(np.float32)
                scale, zero = details["quantization"]
                outputs[name] = (values - zero) * scale if scale else values
        return outputs


class _Onnx:
    def __init__(self, data: bytes, threads: int) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_mem_pattern = False  # it takes more memory, and saves no time
        options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between frames
        self._session = onnxruntime.InferenceSession(data, options, ["CPUExecutionProvider"])
        image = self._session.get_inputs()[0]
        self._input = image.name
        self._dtype = np.uint8 if image.type == "tensor(uint8)" else np.float32
        self._names = [output.name for output in self._session.get_outputs()]

    def __call__(self, picture: Pixels) -> Outputs:
        batch = picture[None].astype(self._dtype, copy=False)
        values = self._session.run(self._names, {self._input: batch})
        return {name: value[0] for name, value in zip(self._names, values, strict=True)}
