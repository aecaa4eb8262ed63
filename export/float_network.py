"""A PyTorch checkpoint behind the device's interface, so that training steps reuse its code."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import torch

from edge.arrays import Floats, Image
from edge.inference.manifest import NetworkSpec
from edge.origin.regions import ALL_REGIONS
from edge.vision.views import DESIGN_VIEW_WH, PLATE_VIEW_WH
from export.training import networks
from export.training.loop import normalize

NetworkName = Literal["locator", "characters", "design"]
_KINDS: dict[str, tuple[Callable[[], networks.ConvNet], tuple[int, int]]] = {
    "locator": (networks.locator_network, (640, 368)),
    "characters": (networks.character_network, PLATE_VIEW_WH),
    "design": (networks.design_network, DESIGN_VIEW_WH),
}


class FloatNetwork:
    def __init__(self, name: str, weights: Path) -> None:
        build, input_wh = _KINDS[name]
        self.module = module = networks.load_weights(build(), weights)
        self.spec = NetworkSpec(
            input_wh=input_wh,
            colour="grey" if name == "locator" else "bgr",
            pixel_mean=networks.PIXEL_MEAN,
            pixel_scale=networks.PIXEL_SCALE,
            packing="fourth_channel" if name == "characters" else "four_columns",
        ).model_copy(
            update={"stride_xy": module.stride_xy, "centre_maps": module.centre_maps}
            if isinstance(module, networks.CenterNet)
            else {"classes": ALL_REGIONS}
        )

    def run(self, pixels: Image) -> Floats:
        with torch.inference_mode():
            output = self.module(normalize(pixels.reshape(1, *pixels.shape[:2], -1)))
        return np.asarray(output[0].numpy())
