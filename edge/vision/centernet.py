"""The output layout of both CenterNets, and decoding it into boxes.

An output is rows x columns x channels. Its channels are four for the box (the centre's offset from
the middle of the cell, then the logarithm of the size, all in cells), then one logit per centre
map, then one logit per class where the network has classes.
"""

from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats

BOX_CHANNELS = 4
# Box channels are stretched to the range of the logits, since int8 gives all channels one scale.
BOX_GAIN = 4.0
_MOST_CANDIDATES = 256


@dataclass(frozen=True)
class Centres:
    """Cells that may hold an object's centre, best first."""

    boxes_xyxy: Floats
    scores: Floats
    class_logits: Floats


def decode(
    output: Floats, stride_xy: tuple[int, int], centre_maps: int, min_score: float, which: int = 0
) -> Centres:
    """Turn each cell of centre map `which` that reaches `min_score` into a box, in input pixels."""
    first_class = BOX_CHANNELS + centre_maps
    logits = output[..., BOX_CHANNELS + which]
    rows, columns = np.nonzero(logits >= np.log(min_score / (1 - min_score)))
    order = np.argsort(-logits[rows, columns], kind="stable")[:_MOST_CANDIDATES]
    rows, columns = rows[order], columns[order]
    cells = output[rows, columns]
    box = cells[:, :BOX_CHANNELS] / BOX_GAIN
    centre = (np.stack([columns, rows], axis=1) + 0.5 + box[:, :2]) * stride_xy
    half = np.exp(box[:, 2:]) * stride_xy / 2
    return Centres(
        boxes_xyxy=np.hstack([centre - half, centre + half]),
        scores=1 / (1 + np.exp(-logits[rows, columns])),
        class_logits=cells[:, first_class:],
    )


def overlaps(a_xyxy: Floats, b_xyxy: Floats, *, of_smaller: bool = False) -> Floats:
    """Intersection over union for every pair, or intersection over the smaller box's area."""
    low = np.maximum(a_xyxy[:, None, :2], b_xyxy[None, :, :2])
    high = np.minimum(a_xyxy[:, None, 2:], b_xyxy[None, :, 2:])
    shared = np.maximum(high - low, 0).prod(axis=2)
    area_a = (a_xyxy[:, 2:] - a_xyxy[:, :2]).prod(axis=1)[:, None]
    area_b = (b_xyxy[:, 2:] - b_xyxy[:, :2]).prod(axis=1)[None, :]
    whole = np.minimum(area_a, area_b) if of_smaller else area_a + area_b - shared
    return np.asarray(shared / np.maximum(whole, 1e-9))


def suppress(boxes_xyxy: Floats, max_overlap: float, *, of_smaller: bool = False) -> list[int]:
    """Non-maximum suppression across classes. Boxes come best first; returns the kept indices."""
    clashes = overlaps(boxes_xyxy, boxes_xyxy, of_smaller=of_smaller) > max_overlap
    dropped = np.zeros(len(boxes_xyxy), bool)
    kept = []
    for index in range(len(boxes_xyxy)):
        if not dropped[index]:
            kept.append(index)
            dropped |= clashes[index]
    return kept
