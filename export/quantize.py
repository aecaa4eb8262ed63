"""A float network as int8 ONNX and int8 TFLite, calibrated on the same pictures."""

import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import litert_torch
import numpy as np
import onnx
import torch
from ai_edge_quantizer import quantizer, recipe
from onnxruntime import quantization

from edge.arrays import Image
from export.float_network import as_input


class _Pictures(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, pictures: Sequence[Image]) -> None:
        self._feeds = ({"pixels": as_input(picture).numpy()} for picture in pictures)

    def get_next(self) -> dict[str, Any] | None:
        return next(self._feeds, None)


def to_onnx(module: torch.nn.Module, pictures: Sequence[Image]) -> bytes:
    """QDQ, per channel, with uint8 activations, which run twice as fast as int8 ones on x86."""
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        plain, tidy, small = (Path(folder, f"{name}.onnx") for name in ("plain", "tidy", "small"))
        torch.onnx.export(
            module,
            (as_input(pictures[0]),),
            plain,
            dynamo=False,
            opset_version=17,
            input_names=["pixels"],
            output_names=["output"],
            dynamic_axes={"pixels": {1: "height", 2: "width"}, "output": {1: "rows", 2: "columns"}},
        )
        quantization.quant_pre_process(plain, tidy, skip_symbolic_shape=True)
        quantization.quantize_static(
            tidy,
            small,
            _Pictures(pictures),
            per_channel=True,
            activation_type=quantization.QuantType.QUInt8,
            # x86 processors without VNNI sum pairs of products in 16 bits, which full-range
            # weights overflow.
            reduce_range=True,
        )
        return bytes(onnx.load(small).SerializeToString())


def to_tflite(module: torch.nn.Module, pictures: Sequence[Image]) -> bytes:
    """int8 from input to output."""
    with tempfile.TemporaryDirectory() as folder:
        plain = str(Path(folder, "plain.tflite"))
        litert_torch.convert(module, (as_input(pictures[0]),)).export(plain)
        converter = quantizer.Quantizer(plain, recipe.static_wi8_ai8())
        # The library averages each tensor's range over the pictures, which clips the peaks.
        ranges: dict[str, dict[str, Any]] = {}
        for picture in pictures:
            feed = {"serving_default": [{"args_0": as_input(picture).numpy()}]}
            for name, seen in converter.calibrate(feed).items():
                known = ranges.setdefault(name, seen)
                if seen:
                    known["min"] = np.minimum(known["min"], seen["min"])
                    known["max"] = np.maximum(known["max"], seen["max"])
        return bytes(converter.quantize(ranges).quantized_model)
