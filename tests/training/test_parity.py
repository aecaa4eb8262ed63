import numpy as np
import pytest
import torch

from edge.config.reading import RuntimeConfig
from edge.inference.backends import load_network
from edge.inference.manifest import ModelFolder
from export.data import fitting_labels
from export.export_models import sample_inputs
from export.float_network import FloatNetwork
from export.parity import ParityError, check_parity
from tests.commands import ROOT


def original_and_pictures(folder, name):
    original = FloatNetwork(ROOT / "export" / "checkpoints" / f"{name}.pt")
    labels = fitting_labels(folder, "frames" if name == "locator" else "crops")
    return original, sample_inputs(labels, original.spec, 6, np.random.default_rng(0))


@pytest.mark.parametrize("backend", ["onnx", "tflite"])
@pytest.mark.parametrize("precision", ["int8", "float"])
@pytest.mark.parametrize("name", ["locator", "plate", "plate-wide"])
def test_shipped_models_match_their_checkpoints(folder, name, precision, backend):
    original, pictures = original_and_pictures(folder, name)
    runtime = RuntimeConfig(backend=backend, precision=precision)
    shipped = load_network(ModelFolder.open(), name, runtime)
    assert shipped.spec == original.spec
    check_parity(original, shipped, pictures)


@pytest.mark.parametrize(
    ("name", "head", "channel", "change"),
    [
        ("locator", "head", 4, -2),
        ("locator", "head", 0, 2),
        ("plate", "characters", 4, -2),
        ("plate", "characters", 6, 20),
        ("plate", "whole", 0, 20),
        ("plate", "whole", -2, -20),
        ("plate", "whole", -1, 20),
    ],
    ids=["centre", "box", "serial", "class", "region", "is a plate", "is cut short"],
)
def test_a_change_in_any_output_fails(folder, name, head, channel, change):
    (original, pictures), (changed, _) = (original_and_pictures(folder, name) for _ in range(2))
    check_parity(original, changed, pictures)
    with torch.no_grad():
        changed.module.network.get_submodule(head).bias[channel] += change
    with pytest.raises(ParityError):
        check_parity(original, changed, pictures)
