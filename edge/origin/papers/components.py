"""Character boxes with no network: section 2.2, step 1, of the state paper."""

import cv2
import numpy as np

from edge.arrays import Floats, Image

# The paper's overlapping height intervals, as shares of the plate's height.
_HEIGHT_GROUPS = ((0.65, 0.8), (0.55, 0.7), (0.45, 0.6), (0.35, 0.5), (0.25, 0.4), (0.15, 0.3))
_HEIGHTS, _ASPECTS, _LEAST_AREA_SHARE = (0.15, 0.75), (0.08, 0.9), 0.002
_THRESHOLD_OFFSET = 8


def component_boxes(plate_grey: Image) -> Floats:
    """Boxes (xyxy) of the most numerous height group, for dark or light ink, whichever has more."""
    block = len(plate_grey) // 6 * 2 + 3
    groups: list[Floats] = []
    for ink in (plate_grey, ~plate_grey):
        binary = cv2.adaptiveThreshold(
            ink,
            255,
            cv2.ADAPTIVE_THRESH_GAUSSIAN_C,
            cv2.THRESH_BINARY_INV,
            block,
            _THRESHOLD_OFFSET,
        )
        x, y, width, height, _ = cv2.connectedComponentsWithStats(binary)[2][1:].T
        share = height / len(binary)
        plausible = (  # Equation 1.
            (width * height > _LEAST_AREA_SHARE * binary.size)
            & _between(share, *_HEIGHTS)
            & _between(width / height, *_ASPECTS)
        )
        boxes = np.column_stack([x, y, x + width, y + height]).astype(float)
        groups += [boxes[plausible & _between(share, *limits)] for limits in _HEIGHT_GROUPS]
    # Counting by height keeps a long state name from outvoting a short serial.
    return max(groups, key=lambda boxes: (boxes[:, 3] - boxes[:, 1]).sum())


def _between(values: Floats, low: float, high: float) -> Floats:
    return np.asarray((low <= values) & (values <= high))
