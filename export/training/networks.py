"""The networks that the device runs. `edge.vision.centernet` describes their maps."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.plate import ALPHABET
from edge.regions import ALL_REGIONS
from edge.vision.centernet import BOX_CHANNELS

PIXEL_MEAN = 128.0
PIXEL_SCALE = 1 / 64
CHARACTER_CHANNELS = BOX_CHANNELS + 2 + len(ALPHABET)
WHOLE_LOGITS = len(ALL_REGIONS) + 2
Pair = int | tuple[int, int]


def normalize(pixels: Tensor) -> Tensor:
    return (pixels.float() - PIXEL_MEAN) * PIXEL_SCALE


def conv(
    inputs: int, outputs: int, stride: Pair = 1, kernel: int = 3, padding: int = 1
) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, min(kernel - 1, padding), bias=False),
        nn.BatchNorm2d(outputs),
        nn.ReLU(inplace=True),
    )


class Residual(nn.Module):
    def __init__(self, channels: int, dilation: Pair = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(channels, channels, 3, 1, dilation, dilation, bias=False)
        self.norm = nn.BatchNorm2d(channels)

    def forward(self, features: Tensor) -> Tensor:
        return torch.relu(features + self.norm(self.conv(features)))


def centre_head(inputs: int, outputs: int, maps: int) -> nn.Conv2d:
    """A head whose centre maps start out nearly empty."""
    head = nn.Conv2d(inputs, outputs, 1)
    nn.init.constant_(head.get_parameter("bias")[BOX_CHANNELS : BOX_CHANNELS + maps], -4.0)
    return head


class CharacterNet(nn.Module):
    """The plate network's CenterNet alone: centre maps for the serial and the code, and classes.

    Characters stand closer side by side than row above row, so the map is finer along x.
    """

    def __init__(self) -> None:
        super().__init__()
        self.front = nn.Sequential(
            conv(3, 16, 2, kernel=4),
            conv(16, 48, 2),
            Residual(48),
            conv(48, 80, (2, 1)),
            Residual(80),
            Residual(80, (1, 2)),
            Residual(80, (1, 4)),
        )
        self.back = nn.Sequential(Residual(80, (1, 2)), Residual(80))
        self.characters = centre_head(80, CHARACTER_CHANNELS, maps=2)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return (self.characters(self.back(self.front(pixels))),)


class PlateNet(CharacterNet):
    """A BGR view in. Out: the characters' map; logits for each region, for "is a plate" and for
    "is cut short"; and the pooled features behind those logits.
    """

    def __init__(self) -> None:
        super().__init__()
        self.coarse = nn.Sequential(
            conv(80, 96, 2), Residual(96), conv(96, 192, 2), Residual(192), Residual(192)
        )
        self.context = nn.Conv2d(192, 80, 1)
        self.pooled = nn.Sequential(conv(192, 512, kernel=1), nn.AdaptiveAvgPool2d(1))
        self.whole = nn.Conv2d(512, WHOLE_LOGITS, 1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        fine = self.front(pixels)
        coarse = self.coarse(fine)
        context = functional.interpolate(self.context(coarse), scale_factor=4.0)
        features = self.pooled(coarse)
        return self.characters(self.back(fine + context)), self.whole(features), features


class WidePlateNet(PlateNet):
    """The plate network at one and a half times the width, with the same outputs."""

    def __init__(self) -> None:
        super().__init__()
        self.front = nn.Sequential(
            conv(3, 32, 2, kernel=4),
            conv(32, 64, 2),
            Residual(64),
            Residual(64),
            conv(64, 112, (2, 1)),
            Residual(112),
            Residual(112, (1, 2)),
            Residual(112, (1, 4)),
        )
        self.back = nn.Sequential(Residual(112, (1, 2)), Residual(112))
        self.characters = centre_head(112, CHARACTER_CHANNELS, maps=2)
        self.coarse = nn.Sequential(
            conv(112, 160, 2),
            Residual(160),
            Residual(160),
            conv(160, 256, 2),
            Residual(256),
            Residual(256),
        )
        self.context = nn.Conv2d(256, 112, 1)
        self.pooled = nn.Sequential(conv(256, 512, kernel=1), nn.AdaptiveAvgPool2d(1))


class Locator(nn.Module):
    """A grey frame of any multiple of 16 px in. Out: a box and a centre logit per 16 px cell."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 4, kernel=4, padding=0),
            conv(16, 32, 2),
            Residual(32),
            conv(32, 48, 2),
            Residual(48),
            Residual(48, 2),
            Residual(48, 2),
            Residual(48),
        )
        self.head = centre_head(48, BOX_CHANNELS + 1, maps=1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return (self.head(self.body(pixels)),)
