"""What a CenterNet should output for a batch of pictures, and the loss against that."""

import math

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edge.arrays import Floats
from edge.vision.centernet import BOX_CHANNELS, BOX_GAIN

NO_CLASS = -1
# O and 0 are one glyph on many plates, and real labels mix them up. This class accepts either.
ROUND_CLASS = 36
_ZERO, _LETTER_O = 0, 24


class Batch:
    """Pictures of one size, with their targets."""

    def __init__(
        self, count: int, shape_hwc: tuple[int, int, int], stride_xy: tuple[int, int], maps: int
    ) -> None:
        self.stride_xy = stride_xy
        grid = (count, shape_hwc[0] // stride_xy[1], shape_hwc[1] // stride_xy[0])
        self.pixels = np.zeros((count, *shape_hwc), np.uint8)
        self.heat = np.zeros((*grid, maps), np.float32)
        # 0 where the labels may be incomplete, so that a detection there is not punished.
        self.background_weight = np.ones((*grid, maps), np.float32)
        self.boxes = np.zeros((*grid, BOX_CHANNELS), np.float32)
        self.object_weight = np.zeros(grid, np.float32)
        # 0 for a picture whose boxes are drawn too loosely to learn sizes from.
        self.size_weight = np.ones(count, np.float32)
        self.classes = np.full(grid, NO_CLASS, np.int64)
        self._ys, self._xs = np.indices(grid[1:], np.float32) + 0.5

    def add(self, index: int, box_xyxy: Floats, centre_map: int = 0, kind: int = NO_CLASS) -> None:
        """Draw one object into picture `index`. Cells near its centre all learn its box."""
        left, top, right, bottom = box_xyxy.tolist()
        stride_x, stride_y = self.stride_xy
        x, y = (left + right) / 2 / stride_x, (top + bottom) / 2 / stride_y
        width, height = (right - left) / stride_x, (bottom - top) / stride_y
        rows, columns = self._xs.shape
        if not (0 <= x < columns and 0 <= y < rows) or min(width, height) <= 0:
            return
        row, column = int(y), int(x)
        near = np.s_[max(row - 3, 0) : row + 4, max(column - 3, 0) : column + 4]
        dx, dy = x - self._xs[near], y - self._ys[near]
        sigma_x, sigma_y = max(width / 6, 0.5), max(height / 7, 0.5)
        bell = np.exp(dx * dx * (-0.5 / sigma_x**2) + dy * dy * (-0.5 / sigma_y**2))
        bell /= bell.max()
        heat = self.heat[index, :, :, centre_map][near]
        np.maximum(heat, bell, out=heat)
        weight = self.object_weight[index][near]
        owned = (bell > 0.2) & (bell > weight)
        weight[owned] = bell[owned]
        self.classes[index][near][owned] = kind
        boxes = self.boxes[index][near]
        boxes[owned] = (0, 0, math.log(width), math.log(height))
        boxes[..., 0][owned], boxes[..., 1][owned] = dx[owned], dy[owned]

    def loss(self, output: Tensor) -> Tensor:
        """CenterNet's focal and L1 losses, and cross-entropy for the class, per object."""
        first_class = BOX_CHANNELS + self.heat.shape[-1]
        heat = torch.from_numpy(self.heat)
        logits = output[..., BOX_CHANNELS:first_class].float()
        score, is_centre = logits.sigmoid(), heat == 1
        hit = -functional.logsigmoid(logits) * (1 - score) ** 2
        miss = -functional.logsigmoid(-logits) * score**2 * (1 - heat) ** 4
        focal = torch.where(is_centre, hit, miss * torch.from_numpy(self.background_weight))
        total = focal.sum() / is_centre.sum().clamp(min=1)

        owned = self.object_weight > 0
        cells = output[torch.from_numpy(owned)].float()
        weight = torch.from_numpy(self.object_weight[owned])
        weight = weight / weight.sum().clamp(min=1)
        error = (cells[:, :BOX_CHANNELS] / BOX_GAIN - torch.from_numpy(self.boxes[owned])).abs()
        sized = torch.from_numpy(self.size_weight[np.nonzero(owned)[0]])
        total = total + ((error[:, :2].sum(dim=1) + sized * error[:, 2:].sum(dim=1)) * weight).sum()
        if output.shape[-1] > first_class:
            classes = torch.from_numpy(self.classes[owned])
            total = total + 2 * (_class_loss(cells[:, first_class:], classes) * weight).sum()
        return total


def _class_loss(logits: Tensor, classes: Tensor) -> Tensor:
    log_p = logits.log_softmax(dim=1)
    either = torch.logaddexp(log_p[:, _ZERO], log_p[:, _LETTER_O])
    surprise = functional.nll_loss(
        torch.cat([log_p, either[:, None]], dim=1), classes, ignore_index=NO_CLASS, reduction="none"
    )
    # Label smoothing bounds the logits, which keeps int8's steps fine.
    return 0.99 * surprise - 0.01 * log_p.mean(dim=1)
