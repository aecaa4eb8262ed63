"""The output layout of both CenterNets, and decoding it into boxes.

An output is rows x columns x channels. Its channels are four for the box (the centre's offset from
the middle of the cell, then the logarithm of the size, all in cells), then one logit per centre
map, then one logit per class where the network has classes.
"""

import math
from typing import NamedTuple

from edge.arrays import Floats
from edge.geometry import Box

BOX_CHANNELS = 4
# Box channels are stretched to the range of the logits, since int8 gives all channels one scale.
BOX_GAIN = 4.0
_MOST_PEAKS = 256


class Peak(NamedTuple):
    """`cell` counts along the output's rows."""

    score: float
    box_xyxy: Box
    cell: int


def decode(
    output: Floats, stride_xy: tuple[int, int], min_score: float, centre_map: int = 0
) -> list[Peak]:
    """Each peak of a centre map that reaches `min_score`, best first, in input pixels.

    Stacked letters may lie in neighbouring rows, so a peak need only beat the cells beside it.
    """
    (stride_x, stride_y), (_, columns, channels) = stride_xy, output.shape
    cells, channel = output.reshape(-1, channels), BOX_CHANNELS + centre_map
    (strong,) = (cells[:, channel] >= math.log(min_score / (1 - min_score))).nonzero()
    if not len(strong):
        return []
    values = dict(zip(strong.tolist(), cells[strong, : channel + 1].tolist(), strict=True))
    peaks = []
    for cell, own in values.items():
        (row, column), logit = divmod(cell, columns), own[channel]
        before, after = values.get(cell - 1), values.get(cell + 1)
        if (before and column and before[channel] > logit) or (
            after and column + 1 < columns and after[channel] > logit
        ):
            continue
        x = (column + 0.5 + own[0] / BOX_GAIN) * stride_x
        y = (row + 0.5 + own[1] / BOX_GAIN) * stride_y
        dx = math.exp(own[2] / BOX_GAIN) * stride_x / 2
        dy = math.exp(own[3] / BOX_GAIN) * stride_y / 2
        peaks.append(Peak(1 / (1 + math.exp(-logit)), (x - dx, y - dy, x + dx, y + dy), cell))
    peaks.sort(reverse=True)
    return peaks[:_MOST_PEAKS]
