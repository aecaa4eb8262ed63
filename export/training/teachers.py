"""Larger networks with the same outputs as the device's, from which those are distilled."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from edge.vision.centernet import BOX_CHANNELS
from export.training.networks import CHARACTER_CHANNELS, WHOLE_LOGITS, Residual, centre_head, conv


class WideLocator(nn.Module):
    """About three times the device's locator: small enough to teach on a processor."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(1, 16, 4, kernel=6),
            conv(16, 16),
            conv(16, 32, 2),
            Residual(32),
            Residual(32),
            conv(32, 64, 2),
            Residual(64),
            Residual(64, 2),
            Residual(64),
            Residual(64),
        )
        self.head = centre_head(64, BOX_CHANNELS + 1, maps=1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return (self.head(self.body(pixels)),)


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = 1 if inputs == outputs else 2
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn1, self.bn2 = nn.BatchNorm2d(outputs), nn.BatchNorm2d(outputs)
        self.downsample = conv(inputs, outputs, 2, kernel=1)[:2] if stride == 2 else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        change = self.bn2(self.conv2(torch.relu(self.bn1(self.conv1(features)))))
        return torch.relu(self.downsample(features) + change)


class _ResNet34(nn.Module):
    """Its parameters are named as in timm/resnet34.a1_in1k."""

    def __init__(self, imagenet: Mapping[str, Tensor] | None) -> None:
        super().__init__()
        self.conv1, self.bn1 = nn.Conv2d(3, 64, 7, 2, 3, bias=False), nn.BatchNorm2d(64)
        self.layer1, self.layer2, self.layer3, self.layer4 = (
            nn.Sequential(_Block(inputs, width), *(_Block(width, width) for _ in range(more)))
            for inputs, width, more in ((64, 64, 2), (64, 128, 3), (128, 256, 5), (256, 512, 2))
        )
        if imagenet:
            self.load_state_dict({k: v for k, v in imagenet.items() if not k.startswith("fc.")})


class PlateTeacher(nn.Module):
    """A ResNet-34 without its first pooling."""

    def __init__(self, imagenet: Mapping[str, Tensor] | None = None) -> None:
        super().__init__()
        net = _ResNet34(imagenet)
        self.fine = nn.Sequential(net.conv1, net.bn1, nn.ReLU(), net.layer1, net.layer2)
        self.middle, self.coarse = net.layer3, net.layer4
        self.to_middle, self.mix_middle = conv(512, 256, kernel=1), Residual(256)
        self.to_fine, self.down = conv(256, 192, kernel=1), conv(128, 192, (2, 1))
        self.mix_fine = nn.Sequential(Residual(192), Residual(192))
        self.characters = centre_head(192, CHARACTER_CHANNELS, maps=2)
        self.whole = nn.Sequential(
            nn.AdaptiveAvgPool2d(1), nn.Dropout(0.2), nn.Conv2d(512, WHOLE_LOGITS, 1)
        )

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(pixels.flip(1))  # ImageNet's weights take RGB.
        middle = self.middle(fine)
        coarse = self.coarse(middle)
        context = functional.interpolate(self.to_middle(coarse), scale_factor=2.0)
        middle = self.mix_middle(middle + context)
        fine = self.mix_fine(self.down(fine) + self.to_fine(middle).repeat_interleave(2, 3))
        return self.characters(fine), self.whole(coarse), coarse.mean((2, 3), keepdim=True)


class LocatorTeacher(nn.Module):
    """The first three stages of a ResNet-34."""

    def __init__(self, imagenet: Mapping[str, Tensor] | None = None) -> None:
        super().__init__()
        net, stem = _ResNet34(imagenet), nn.Conv2d(1, 64, 7, 2, 3, bias=False)
        stem.weight.data = net.conv1.weight.data.sum(1, keepdim=True)
        pool = nn.MaxPool2d(3, 2, 1)
        self.fine = nn.Sequential(stem, net.bn1, nn.ReLU(), pool, net.layer1, net.layer2)
        self.middle, self.down = net.layer3, conv(128, 256, 2)
        self.mix = nn.Sequential(Residual(256, 2), Residual(256))
        self.head = centre_head(256, BOX_CHANNELS + 1, maps=1)

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        fine = self.fine(pixels)
        return (self.head(self.mix(self.middle(fine) + self.down(fine))),)
