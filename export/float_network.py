"""A PyTorch checkpoint behind the device's interface, so that training steps reuse its code."""

from pathlib import Path

import torch

from edge.arrays import Floats, Image
from edge.inference.manifest import NetworkSpec
from edge.vision.views import PLATE_VIEW_WH
from export.training import networks
from export.training.loop import normalize

_KINDS = {
    "locator": (networks.locator_network, (640, 368)),
    "characters": (networks.character_network, PLATE_VIEW_WH),
}


class FloatNetwork:
    def __init__(self, name: str, weights: Path) -> None:
        build, input_wh = _KINDS[name]
        self.module = networks.load_weights(build(), weights)
        self.spec = NetworkSpec(
            input_wh=input_wh,
            colour="grey" if name == "locator" else "bgr",
            pixel_mean=networks.PIXEL_MEAN,
            pixel_scale=networks.PIXEL_SCALE,
            stride_xy=self.module.stride_xy,
            centre_maps=self.module.centre_maps,
        )

    def run(self, pixels: Image) -> Floats:
        with torch.inference_mode():
            output: Floats = self.module(as_input(pixels))[0].numpy()
        return output


def as_input(pixels: Image) -> torch.Tensor:
    return normalize(pixels.reshape(1, *pixels.shape[:2], -1))
