"""Finding plates in a frame."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.config.reading import LocatorConfig
from edge.inference.backends import Network
from edge.vision.centernet import decode, suppress

# The network sees plates from 13 to 170 px wide, so each level is a quarter of the one before.
_LEVEL_RATIO = 4
_WIDEST_PLATE_PX = 170
_PADDING_GREY = (128,)


@dataclass(frozen=True)
class Candidate:
    box_xyxy: Floats
    score: float


def pyramid(frame_bgr: Image, search_pixels: int) -> list[Image]:
    """Grey copies of the frame, down to one in which a plate that fills it is narrow enough."""
    level = cv2.cvtColor(frame_bgr, cv2.COLOR_BGR2GRAY)
    levels = [shrink(level, math.sqrt(search_pixels / level.size))]
    while (longest := max(levels[-1].shape)) > _WIDEST_PLATE_PX:
        levels.append(shrink(levels[-1], max(1 / _LEVEL_RATIO, 0.75 * _WIDEST_PLATE_PX / longest)))
    return levels


def shrink(grey: Image, scale: float) -> Image:
    """Area averaging is fast only for exact halves, so halve first and interpolate the rest."""
    size_wh = [max(round(side * min(scale, 1)), 1) for side in grey.shape[::-1]]
    while grey.shape[1] >= 2 * size_wh[0] and grey.shape[0] >= 2 * size_wh[1]:
        grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return cv2.resize(grey, size_wh)


def pad_to_stride(level: Image, stride_xy: tuple[int, int]) -> Image:
    right, bottom = -level.shape[1] % stride_xy[0], -level.shape[0] % stride_xy[1]
    return cv2.copyMakeBorder(level, 0, bottom, 0, right, cv2.BORDER_CONSTANT, value=_PADDING_GREY)


class PlateLocator:
    def __init__(self, network: Network, config: LocatorConfig) -> None:
        self._network, self._config = network, config

    def locate(self, frame_bgr: Image) -> list[Candidate]:
        """Boxes that may hold a plate, best first, in the frame's pixels."""
        config, spec = self._config, self._network.spec
        frame_wh = np.array(frame_bgr.shape[1::-1])
        found_boxes, found_scores = [], []
        for level in pyramid(frame_bgr, config.search_pixels):
            output = self._network.run(pad_to_stride(level, spec.stride_xy))
            centres = decode(output, spec.stride_xy, spec.centre_maps, config.min_score)
            found_boxes.append(centres.boxes_xyxy * np.tile(frame_wh / level.shape[::-1], 2))
            found_scores.append(centres.scores)
        scores = np.concatenate(found_scores)
        boxes = np.vstack(found_boxes).clip(0, np.tile(frame_wh, 2))
        order = np.argsort(-scores, kind="stable")
        order = order[(boxes[order, 2:] - boxes[order, :2]).min(axis=1) >= 2]
        kept = order[suppress(boxes[order], config.max_overlap)]
        return [Candidate(boxes[i], float(scores[i])) for i in kept[: config.max_plates]]
