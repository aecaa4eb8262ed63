"""Quantize a trained network, check it, and put it in a model folder."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import typer
from numpy.random import Generator
from tqdm import tqdm

from edge.arrays import Image
from edge.evaluation.labels import Label
from edge.inference.backends import BACKENDS, ExportedNetwork, model_file
from edge.inference.manifest import NetworkSpec
from edge.sources.images import read_image
from edge.vision.window import Window, cut_view
from export.data import DataFolder, fitting_labels
from export.float_network import FloatNetwork
from export.model_folder import ModelsOption, publish
from export.packing import packed_input, packed_network
from export.parity import check_parity
from export.quantize import CONVERTERS


def sample_inputs(
    labels: Sequence[Label], spec: NetworkSpec, count: int, rng: Generator
) -> list[Image]:
    """Inputs from each set in turn, so that a small set of night frames is not missed."""
    sets = [[x for x in labels if x.set == name] for name in sorted({x.set for x in labels})]
    inputs = []
    for number in range(count):
        members = sets[number % len(sets)]
        image = read_image(members[rng.integers(len(members))].path)
        if spec.colour == "grey":
            inputs.append(cv2.resize(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), spec.input_wh))
        else:
            whole = Window.around(np.array([0, 0, *image.shape[1::-1]]))
            inputs.append(cut_view(image, whole, spec.input_wh))
    return inputs


def main(
    weights: Annotated[
        Path, typer.Argument(exists=True, help="The locator's or a plate network's.")
    ],
    data: DataFolder,
    models: ModelsOption = Path("models"),
    pictures: Annotated[int, typer.Option(min=1, help="How many to calibrate on.")] = 100,
    seed: int = 0,
) -> None:
    """Write ONNX and TFLite, in int8 and in float. Nothing is written unless all four match."""
    network, rng = FloatNetwork(weights), np.random.default_rng(seed)
    name = network.name
    labels = fitting_labels(data, "frames" if name == "locator" else "crops")
    calibration, held_out = (sample_inputs(labels, network.spec, pictures, rng) for _ in range(2))
    if name == "locator":  # The device runs it at more than one size.
        width, height = network.spec.input_wh
        held_out += [p[: height // 32 * 16, : width // 32 * 16].copy() for p in held_out[:8]]
    module, files = packed_network(network.module, network.spec), {}
    inputs = [packed_input(picture, network.spec) for picture in calibration]
    for (backend, precision), convert in tqdm(CONVERTERS.items(), name):
        file = model_file(name, backend, precision)
        files[file] = model = convert(module, inputs)
        exported = ExportedNetwork(BACKENDS[backend](model), network.spec)
        tqdm.write(f"{file}: {len(model) // 1024} KB, {check_parity(network, exported, held_out)}")
    publish(models, files, {name: network.spec})


if __name__ == "__main__":
    typer.run(main)
