"""A PyTorch checkpoint behind the device's interface, so that training steps reuse its code."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from edge.arrays import Floats, Image
from edge.inference.manifest import NetworkSpec
from edge.regions import ALL_REGIONS
from edge.vision.views import PLATE_STRIDE_XY, PLATE_VIEW_WH
from export.training.networks import PIXEL_MEAN, PIXEL_SCALE, WHOLE_LOGITS, CharacterNet, normalize
from export.training.weights import NAMES, load_weights

_SPECS = {
    "locator": NetworkSpec(
        input_wh=(640, 368),
        colour="grey",
        pixel_mean=PIXEL_MEAN,
        pixel_scale=PIXEL_SCALE,
        packing="four_columns",
        stride_xy=(16, 16),
        centre_maps=1,
    ),
    "plate": NetworkSpec(
        input_wh=PLATE_VIEW_WH,
        colour="bgr",
        pixel_mean=PIXEL_MEAN,
        pixel_scale=PIXEL_SCALE,
        packing="fourth_channel",
        stride_xy=PLATE_STRIDE_XY,
        centre_maps=2,
        classes=ALL_REGIONS,
    ),
}


class ChannelsLast(nn.Module):
    """A network as it is exported: channels come last, and pooled outputs are flat."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        centres, *pooled = self.network(pixels.permute(0, 3, 1, 2))
        return centres.permute(0, 2, 3, 1), *(vector.flatten(1) for vector in pooled)


class FloatNetwork:
    def __init__(self, weights: Path) -> None:
        self.module = ChannelsLast(load_weights(weights)).eval()
        self.name = NAMES[type(self.module.network)]
        self.spec = _SPECS["plate" if isinstance(self.module.network, CharacterNet) else "locator"]

    def run(self, pixels: Image) -> list[Floats]:
        batch = torch.tensor(pixels.reshape(1, *pixels.shape[:2], -1))
        with torch.inference_mode():
            outputs = [output[0].numpy() for output in self.module(normalize(batch))]
        if self.name == "witness":  # It has only the characters' map.
            outputs += [np.zeros(WHOLE_LOGITS), np.zeros(0)]
        return outputs
