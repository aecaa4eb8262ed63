"""ONNX Runtime and LiteRT behind one interface. Each is imported only when it is chosen."""

import threading
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Protocol

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.config.reading import RuntimeConfig
from edge.errors import ConfigError
from edge.inference.manifest import ModelFolder, NetworkSpec

_SIZES_KEPT = 8


class Function(Protocol):
    """A graph with one input and one output. Safe to call from many threads."""

    def encode(self, values: Floats) -> Floats:
        """Real numbers as the graph takes them: float32, or quantized."""

    def __call__(self, encoded: Floats) -> Floats:
        """The output, as real numbers."""


class OnnxFunction:
    def __init__(self, model: bytes, threads: int) -> None:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.enable_cpu_mem_arena = False  # It would keep each model's largest buffers for good.
        # Spinning workers would take the cores from the next stage, and heat the board.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def encode(self, values: Floats) -> Floats:
        return values.astype(np.float32)

    def __call__(self, encoded: Floats) -> Floats:
        return np.asarray(self._session.run(None, {self._input: encoded})[0])


class LiteRtFunction:
    def __init__(self, model: bytes, threads: int) -> None:
        try:
            from ai_edge_litert.interpreter import Interpreter
        except ImportError as error:
            raise ConfigError(
                'runtime.backend: tflite needs the extra; in the checkout: pip install ".[tflite]"'
            ) from error

        def interpreter_for(shape: tuple[int, ...]) -> Any:
            interpreter = Interpreter(model_content=model, num_threads=threads)
            interpreter.resize_tensor_input(self._input["index"], shape)
            interpreter.allocate_tensors()
            return interpreter

        probe = Interpreter(model_content=model)
        self._input, self._output = probe.get_input_details()[0], probe.get_output_details()[0]
        # Resizing an interpreter repacks its weights, so each input size keeps its own.
        self._interpreter_for = lru_cache(_SIZES_KEPT)(interpreter_for)
        self._lock = threading.Lock()

    def encode(self, values: Floats) -> Floats:
        step, zero = self._input["quantization"]
        codes = np.clip(np.rint(values / step) + zero, -128, 127) if step else values
        return np.asarray(codes, self._input["dtype"])

    def __call__(self, encoded: Floats) -> Floats:
        with self._lock:
            interpreter = self._interpreter_for(encoded.shape)
            interpreter.set_tensor(self._input["index"], encoded)
            interpreter.invoke()
            output = interpreter.get_tensor(self._output["index"])
        step, zero = self._output["quantization"]
        return np.asarray((output.astype(np.float32) - zero) * step if step else output)


BACKENDS: dict[str, Callable[[bytes, int], Function]] = {
    "onnx": OnnxFunction,
    "tflite": LiteRtFunction,
}


class Network(Protocol):
    spec: NetworkSpec

    def run(self, pixels: Image) -> Floats:
        """One uint8 picture in; rows x columns x channels out."""


class ExportedNetwork:
    def __init__(self, function: Function, spec: NetworkSpec) -> None:
        self._function, self.spec = function, spec
        # One table look-up both normalizes and quantizes.
        self._levels = function.encode((np.arange(256) - spec.pixel_mean) * spec.pixel_scale)

    def run(self, pixels: Image) -> Floats:
        batch = cv2.LUT(pixels, self._levels).reshape(1, *pixels.shape[:2], -1)
        return np.asarray(self._function(batch)[0])


def load_function(folder: ModelFolder, name: str, runtime: RuntimeConfig) -> Function:
    return BACKENDS[runtime.backend](folder.read(f"{name}.{runtime.backend}"), runtime.threads)


def load_network(folder: ModelFolder, name: str, runtime: RuntimeConfig) -> Network:
    return ExportedNetwork(load_function(folder, name, runtime), folder.spec(name))
