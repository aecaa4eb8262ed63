"""Finding the locator's mistakes, so that training can dwell on them."""

import cv2
import numpy as np
import torch

from edge.arrays import Floats, Image
from edge.vision.centernet import decode, overlaps, suppress
from export.training.loop import normalize
from export.training.networks import CenterNet


def false_boxes(locator: CenterNet, grey: Image, plates_xyxy: Floats) -> list[tuple[Floats, float]]:
    """Boxes where the locator fires away from every plate, each with the scale that it fired at."""
    mistakes = []
    for scale in (1.0, 0.4):
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        with torch.no_grad():
            output = locator(normalize(small[None, :, :, None]))[0].numpy()
        found = decode(output, locator.stride_xy, 1, min_score=0.17).boxes_xyxy
        boxes = np.array([found[index] for index in suppress(found, 0.2)]).reshape(-1, 4) / scale
        mistakes += [(box, scale) for box in boxes[~overlaps(boxes, plates_xyxy).any(axis=1)]]
    return mistakes
