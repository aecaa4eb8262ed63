"""Random numbers for a batch, one per picture, on the device that draws it."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional


@dataclass(frozen=True)
class BatchRandom:
    count: int
    device: torch.device

    def uniform(self, low: float = 0.0, high: float = 1.0, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(self.count, *shape, device=self.device)

    def normal(self, spread: float, *shape: int) -> Tensor:
        return spread * torch.randn(self.count, *shape, device=self.device)

    def log_uniform(self, low: float, high: float) -> Tensor:
        return self.uniform(math.log(low), math.log(high)).exp()

    def chance(self, share: float | Tensor) -> Tensor:
        return self.uniform() < share

    def index(self, size: int) -> Tensor:
        return torch.randint(size, (self.count,), device=self.device)

    def colour(self) -> Tensor:
        """A grey with a slight tint, as batch x 3 x 1 x 1."""
        return self.uniform(0, 255, 1, 1, 1) + self.normal(15, 3, 1, 1)

    def smooth_noise(self, rows: int, columns: int, like: Tensor) -> Tensor:
        """A coarse random grid, from 0 to 1, stretched over pictures of the same size as `like`."""
        grid = self.uniform(0, 1, 1, rows, columns)
        return functional.interpolate(grid, like.shape[2:], mode="bilinear", align_corners=True)


def per_picture(values: Tensor) -> Tensor:
    """One value per picture, shaped to scale a batch x channels x height x width tensor."""
    return values[:, None, None, None]


def pixel_centres(size: int, device: torch.device) -> Tensor:
    return torch.arange(size, device=device) + 0.5
