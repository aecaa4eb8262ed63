"""What a CenterNet should answer for a batch of boxes."""

from dataclasses import dataclass

import torch
from torch import Tensor

from export.training.batch_random import pixel_centres


@dataclass(frozen=True)
class Bells:
    """A bell around each box's centre, as batch x box x row x column, with its peak at 1.

    `dx` and `dy` lead from each cell's middle to the centre. All lengths are in cells.
    """

    heights: Tensor
    dx: Tensor
    dy: Tensor
    width: Tensor
    height: Tensor

    @classmethod
    def around(cls, boxes_cxcywh: Tensor, counted: Tensor, rows: int, columns: int) -> "Bells":
        x, y, width, height = boxes_cxcywh[..., None, None].unbind(2)
        dx = x - pixel_centres(columns, x.device)
        dy = y - pixel_centres(rows, x.device)[:, None]
        apart = (dx / (width / 6).clamp(min=0.5)) ** 2 + (dy / (height / 7).clamp(min=0.5)) ** 2
        heights = (-0.5 * (apart - apart.amin((2, 3), keepdim=True)).clamp(max=60)).exp()
        inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows) & counted[..., None, None]
        return cls(heights * inside, dx, dy, width.clamp(min=1e-3), height.clamp(min=1e-3))

    def owned(self, values: Tensor) -> Tensor:
        """At each cell, the value of the box whose bell is highest there."""
        owner = self.heights.max(1, keepdim=True).indices
        return values.expand_as(self.heights).gather(1, owner)

    @property
    def boxes(self) -> Tensor:
        """The four box channels, before `BOX_GAIN`."""
        parts = self.dx, self.dy, self.width.log(), self.height.log()
        owner = self.heights.max(1, keepdim=True).indices
        return torch.cat([part.expand_as(self.heights).gather(1, owner) for part in parts], 1)

    @property
    def weight(self) -> Tensor:
        """How much each cell's box and class count."""
        top = self.heights.amax(1)
        return top * (top > 0.2)
