"""ONNX Runtime and LiteRT behind one interface. Each is imported only when it is chosen."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.config import RuntimeConfig
from edge.errors import ConfigError
from edge.inference.manifest import ModelFolder, NetworkSpec

_SIZES_KEPT = 8


class Network(Protocol):
    spec: NetworkSpec

    def run(self, pixels: Image) -> Floats:
        """One uint8 picture in; rows x columns x channels out. Safe to call from many threads."""


def _levels(spec: NetworkSpec) -> Floats:
    """The normalized value of each of the 256 pixel levels."""
    return ((np.arange(256) - spec.pixel_mean) * spec.pixel_scale).astype(np.float32)


def _as_batch(pixels: Image, levels: Floats) -> Floats:
    return cv2.LUT(pixels, levels).reshape(1, *pixels.shape[:2], -1)


class OnnxNetwork:
    def __init__(self, model: bytes, spec: NetworkSpec, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        # Spinning workers would take the cores from the next stage, and heat the board.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name
        self.spec, self._levels = spec, _levels(spec)

    def run(self, pixels: Image) -> Floats:
        output: Floats = self._session.run(None, {self._input: _as_batch(pixels, self._levels)})[0]
        return output[0]  # type: ignore[no-any-return]


class LiteRtNetwork:
    def __init__(self, model: bytes, spec: NetworkSpec, threads: int) -> None:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError as error:
            raise ConfigError(
                'runtime.backend: tflite needs the extra; run pip install ".[tflite]" in the checkout'
            ) from error

        def interpreter_for(shape: tuple[int, ...]) -> Any:
            interpreter = Interpreter(model_content=model, num_threads=threads)
            interpreter.resize_tensor_input(self._input, shape)
            interpreter.allocate_tensors()
            return interpreter

        probe = Interpreter(model_content=model)
        source, result = probe.get_input_details()[0], probe.get_output_details()[0]
        self._input, self._output = source["index"], result["index"]
        step, zero = source["quantization"]
        self._levels = np.clip(np.rint(_levels(spec) / step) + zero, -128, 127).astype(np.int8)
        self._step, self._zero = result["quantization"]
        # Resizing an interpreter repacks its weights, so each input size keeps its own.
        self._interpreter_for = lru_cache(_SIZES_KEPT)(interpreter_for)
        self._lock = threading.Lock()
        self.spec = spec

    def run(self, pixels: Image) -> Floats:
        batch = _as_batch(pixels, self._levels)
        with self._lock:
            interpreter = self._interpreter_for(batch.shape)
            interpreter.set_tensor(self._input, batch)
            interpreter.invoke()
            output = interpreter.get_tensor(self._output)[0]
        return np.asarray((output.astype(np.float32) - self._zero) * self._step)


BACKENDS: dict[str, Callable[[bytes, NetworkSpec, int], Network]] = {
    "onnx": OnnxNetwork,
    "tflite": LiteRtNetwork,
}


def load_network(folder: ModelFolder, name: str, runtime: RuntimeConfig) -> Network:
    model = folder.read(f"{name}.{runtime.backend}")
    return BACKENDS[runtime.backend](model, folder.spec(name), runtime.threads)
