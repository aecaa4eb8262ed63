"""The two CenterNets, and the design classifier.

The CenterNets are plain convolutions with no upsampling, so that one exported file takes any input
size in either back end. Their output layout is described in `edge.vision.centernet`.
"""

from pathlib import Path
from typing import TypeVar

import torch
from torch import Tensor, nn

from edge.origin.regions import ALL_REGIONS
from edge.vision.centernet import BOX_CHANNELS

PIXEL_MEAN = 128.0
PIXEL_SCALE = 1 / 64
Pair = int | tuple[int, int]


def _conv(inputs: int, outputs: int, stride: Pair = 1, kernel: int = 3) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, padding=min(kernel - 1, 1), bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class _Residual(nn.Module):
    def __init__(self, channels: int, dilation: Pair = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, 1, dilation, dilation, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.norm(self.conv(features)))


class ConvNet(nn.Module):
    """Takes normalized pixels and gives the output map, both batch x height x width x channels."""

    def __init__(self, body: nn.Sequential, width: int, outputs: int) -> None:
        super().__init__()
        self.body = body
        self.head = nn.Conv2d(width, outputs, 1)

    def forward(self, pixels: Tensor) -> Tensor:
        output: Tensor = self.head(self.body(pixels.permute(0, 3, 1, 2)))
        return output.permute(0, 2, 3, 1)


AnyNet = TypeVar("AnyNet", bound=ConvNet)


class CenterNet(ConvNet):
    def __init__(
        self, body: nn.Sequential, width: int, stride_xy: tuple[int, int], maps: int, classes: int
    ) -> None:
        super().__init__(body, width, BOX_CHANNELS + maps + classes)
        self.stride_xy = stride_xy
        self.centre_maps = maps
        assert self.head.bias is not None
        nn.init.constant_(self.head.bias[BOX_CHANNELS : BOX_CHANNELS + maps], -4.0)


def locator_network() -> CenterNet:
    """Grey frame in; one centre map, for plates."""
    body = nn.Sequential(
        _conv(1, 16, 4, kernel=6),
        _conv(16, 16),
        _conv(16, 32, 2),
        _Residual(32),
        _Residual(32),
        _conv(32, 64, 2),
        _Residual(64),
        _Residual(64, 2),
        _Residual(64),
        _Residual(64),
    )
    return CenterNet(body, 64, (16, 16), maps=1, classes=0)


def character_network() -> CenterNet:
    """BGR plate in; centre maps for serial characters and for code letters, and 36 classes.

    Characters stand closer side by side than row above row, so the output is finer along x.
    """
    body = nn.Sequential(
        _conv(3, 16, 2, kernel=4),
        _conv(16, 48, 2),
        _Residual(48),
        _conv(48, 80, (2, 1)),
        _Residual(80),
        _Residual(80, (1, 2)),
        _Residual(80, (1, 4)),
        _Residual(80, (1, 2)),
        _Residual(80),
    )
    return CenterNet(body, 80, (4, 8), maps=2, classes=36)


def design_network() -> ConvNet:
    """BGR plate in; one cell out, with a logit for each of `ALL_REGIONS`."""
    body = nn.Sequential(
        _conv(3, 48, 4, kernel=6),
        _Residual(48),
        _conv(48, 96, 2),
        _Residual(96),
        _Residual(96),
        _conv(96, 192, 2),
        _Residual(192),
        _Residual(192),
        _conv(192, 512, kernel=1),
        nn.AdaptiveAvgPool2d(1),
    )
    return ConvNet(body, 512, len(ALL_REGIONS))


def save_weights(network: nn.Module, path: Path) -> None:
    """Write the weights in half precision, which is small enough to commit."""
    state = network.state_dict()
    torch.save({k: v.half() if v.is_floating_point() else v for k, v in state.items()}, path)


def load_weights(network: AnyNet, path: Path) -> AnyNet:
    network.load_state_dict(torch.load(path, weights_only=True))
    return network.eval()
