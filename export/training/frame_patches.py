"""Training patches for the plate locator, cut from real frames."""

import math
import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator
from tqdm import tqdm

from edge.arrays import Floats, Image
from edge.evaluation.labels import Label
from edge.sources.images import read_image
from edge.vision.window import move_boxes
from export.training.targets import Batch

PATCH = 192
_STRIDE = 16
_PLATE_WIDTHS_PX = (13, 170)
_LEAST_WIDTH_PX = 10


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def _grey(label: Label) -> Image:
    return cv2.cvtColor(read_image(label.path), cv2.COLOR_BGR2GRAY)


def boxes_xyxy(label: Label) -> Floats:
    return np.array([(x, y, x + w, y + h) for x, y, w, h in label.boxes_xywh or ()]).reshape(-1, 4)


class FramePatches:
    """Draws patches around plates, around the locator's own mistakes, and anywhere."""

    def __init__(
        self, frames: Sequence[Label], crops: Sequence[Label], loose_sets: Sequence[str]
    ) -> None:
        self._loose_sets = loose_sets
        self.labels = [label for label in frames if label.boxes_xywh is not None]
        self.images = [_grey(label) for label in tqdm(self.labels, "frames")]
        self.boxes_xyxy = [boxes_xyxy(label) for label in self.labels]
        self.complete = [i for i, label in enumerate(self.labels) if label.all_plates_boxed]
        # Frame, x, y and scale of false detections.
        self.hard_negatives: list[tuple[int, float, float, float]] = []
        self._with_plates = [i for i, boxes in enumerate(self.boxes_xyxy) if len(boxes)]
        self._plates = [_grey(label) for label in tqdm(crops, "crops") if label.margin == 0]

    def draw(self, rng: Generator, count: int) -> Batch:
        batch = Batch(count, (PATCH, PATCH, 1), (_STRIDE, _STRIDE), maps=1)
        for index in range(count):
            kind = rng.random()
            if kind < 0.05 and self._plates:
                patch, boxes, complete = self._close_up(rng)
            else:
                view = self._choose_view(rng, kind)
                patch, boxes, complete = self._cut(rng, *view)
                batch.size_weight[index] = self.labels[view[0]].set not in self._loose_sets
            if not complete:
                batch.background_weight[index] = 0
            for box in boxes:
                _mark(batch, index, box, complete)
            batch.pixels[index, :, :, 0] = _vary(rng, patch)
        return batch

    def _choose_view(self, rng: Generator, kind: float) -> tuple[int, float, float, float]:
        if kind < 0.65 or not self.complete:
            frame = self._with_plates[rng.integers(len(self._with_plates))]
            boxes = self.boxes_xyxy[frame]
            left, top, right, bottom = boxes[rng.integers(len(boxes))]
            scale = _log_uniform(rng, *_PLATE_WIDTHS_PX) / (right - left)
            if scale > 1.6:
                scale = rng.uniform(0.7, 1.6)
            return frame, (left + right) / 2, (top + bottom) / 2, scale
        if kind < 0.82 and self.hard_negatives:
            frame, x, y, scale = self.hard_negatives[rng.integers(len(self.hard_negatives))]
            return frame, x, y, scale * rng.uniform(0.8, 1.25)
        frame = self.complete[rng.integers(len(self.complete))]
        height, width = self.images[frame].shape
        return frame, rng.uniform(0, width), rng.uniform(0, height), _log_uniform(rng, 0.25, 1.4)

    def _cut(
        self, rng: Generator, frame: int, x: float, y: float, scale: float
    ) -> tuple[Image, Floats, bool]:
        image, boxes = self.images[frame], self.boxes_xyxy[frame]
        if scale < 0.7:
            image = cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            boxes, x, y, scale = boxes / 2, x / 2, y / 2, scale * 2
        angle = rng.uniform(-30, 30) if rng.random() < 0.15 else rng.normal(0, 3)
        matrix = cv2.getRotationMatrix2D((0, 0), angle, scale)
        matrix[0] *= rng.uniform(0.85, 1.15) * (-1 if rng.random() < 0.25 else 1)
        matrix[:, 2] = rng.uniform(0.15, 0.85, 2) * PATCH - matrix[:, :2] @ (x, y)
        patch = cv2.warpAffine(image, matrix, (PATCH, PATCH), borderValue=(128,))
        boxes = move_boxes(boxes, matrix)
        complete = self.labels[frame].all_plates_boxed
        if rng.random() < 0.15:
            _write_caption(rng, patch, boxes)
        if self._plates and len(boxes) and abs(angle) < 6 and rng.random() < 0.25:
            self._swap_plate(rng, patch, boxes[0])
        return patch, boxes, complete

    def _swap_plate(self, rng: Generator, patch: Image, box_xyxy: Floats) -> None:
        """Cover a plate with another crop, since the crops hold many more designs."""
        plate = self._plates[rng.integers(len(self._plates))]
        left, top, right, bottom = box_xyxy.round().astype(int).tolist()
        height = max(round((right - left) * plate.shape[0] / plate.shape[1]), bottom - top)
        top = (top + bottom - height) // 2
        bottom = top + height
        if min(left, top) < 0 or max(right, bottom) > PATCH or min(right - left, height) < 5:
            return
        plate = cv2.resize(plate, (right - left, height), interpolation=cv2.INTER_AREA)
        plate = cv2.GaussianBlur(plate, (3, 3), rng.uniform(0.3, 0.9))
        gain = rng.uniform(0.35, 0.9)
        patch[top:bottom, left:right] = cv2.convertScaleAbs(plate, None, gain, rng.uniform(0, 40))
        box_xyxy[:] = left, top, right, bottom

    def _close_up(self, rng: Generator) -> tuple[Image, Floats, bool]:
        """A plate that fills the picture, which the device pads with grey."""
        plate = self._plates[rng.integers(len(self._plates))]
        scale = rng.uniform(90, 170) / max(plate.shape)
        plate = cv2.resize(plate, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        height, width = plate.shape
        left, top = rng.integers(PATCH - width + 1), rng.integers(PATCH - height + 1)
        patch = np.full((PATCH, PATCH), 128 if rng.random() < 0.7 else rng.integers(256), np.uint8)
        patch[top : top + height, left : left + width] = plate
        return patch, np.array([[left, top, left + width, top + height]], float), True


def _mark(batch: Batch, index: int, box_xyxy: Floats, complete: bool) -> None:
    size = box_xyxy[2:] - box_xyxy[:2]
    seen = np.clip(box_xyxy, 0, PATCH)
    share_seen = (seen[2:] - seen[:2]).prod() / size.prod()
    clear = share_seen > 0.8 and size[0] >= _LEAST_WIDTH_PX
    if clear:
        batch.add(index, seen)
    if clear == complete:
        return
    # Around a clear plate the background is known. On a tiny or cut one, either answer is fair.
    reach = size[0] if clear else 0
    left, top = np.maximum((box_xyxy[:2] - reach) // _STRIDE, 0).astype(int)
    right, bottom = np.maximum((box_xyxy[2:] + reach) // _STRIDE + 1, 0).astype(int)
    batch.background_weight[index, top:bottom, left:right] = clear


def _write_caption(rng: Generator, patch: Image, plates_xyxy: Floats) -> None:
    """Write a clock or a camera's name, as recorders burn them in, clear of the plates."""
    if rng.random() < 0.5:
        text = "{}-{:02}-{:02} {:02}:{:02}".format(
            *rng.integers((2000, 1, 1, 0, 0), (2040, 13, 29, 24, 60))
        )
    else:
        text = "".join(rng.choice(list(string.ascii_letters + "  012"), rng.integers(4, 16)))
    x, y = rng.integers(0, PATCH - 10, 2).tolist()
    if not any(top - 8 < y < bottom + 24 for _, top, _, bottom in plates_xyxy):
        shade = (int(rng.choice([0, 230, 255])),)
        cv2.putText(patch, text, (x - 20, y), 0, rng.uniform(0.25, 0.7), shade, 1, cv2.LINE_AA)


def _vary(rng: Generator, patch: Image) -> Image:
    levels = (np.arange(256) / 255) ** _log_uniform(rng, 0.6, 1.7)
    gain = rng.uniform(0.3, 0.7) if rng.random() < 0.2 else rng.uniform(0.7, 1.2)
    levels = levels * gain + rng.uniform(0, max(1 - gain, 0.05)) * rng.random()
    patch = cv2.LUT(patch, np.clip(levels * 255, 0, 255).astype(np.uint8))
    if rng.random() < 0.25:
        patch = cv2.GaussianBlur(patch, (5, 3), rng.uniform(0.4, 1.2))
    if rng.random() < 0.2:
        noise = rng.integers(0, rng.integers(4, 20), patch.shape, np.uint8)
        patch = cv2.add(patch, noise)
    return patch
