"""Training pictures for the design classifier.

Each source of photos has its own camera, borders and sharpness, and mostly its own regions. So that
the network cannot go by those, plates are cut from their surroundings and remounted on the same
clutter, every plate goes through one simulated camera, and most regions also have generated plates.
"""

import math
from collections import Counter
from collections.abc import Sequence, Sized
from dataclasses import dataclass

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from tqdm import tqdm

from edge.arrays import Floats, Image
from edge.evaluation.labels import Label
from edge.origin.finding import right_answers
from edge.origin.patterns import load_formats
from edge.origin.regions import ALL_REGIONS, OTHER, US_TERRITORIES, is_us
from edge.sources.images import read_image
from edge.vision.views import DESIGN_VIEW_WH
from edge.vision.window import Window, cut_view
from export.annotations import Annotation
from export.synth.canvas import any_colour, choose
from export.synth.road import Cutout, DealerFrames, on_the_road

_SHARES = {"us": 0.5, "elsewhere": 0.21, "generated": 0.28, "clutter": 0.01}
_SMOOTHING = 0.03


@dataclass
class DesignBatch:
    """`allowed` marks each picture's right answers: one, or every state for a label of `US`."""

    pixels: Image
    allowed: Floats

    def loss(self, output: Tensor) -> Tensor:
        log_p = output.flatten(1).float().log_softmax(dim=1)
        right = log_p.masked_fill(torch.from_numpy(~self.allowed), -math.inf).logsumexp(dim=1)
        return -((1 - _SMOOTHING) * right + _SMOOTHING * log_p.mean(dim=1)).mean()


class _RealPool:
    def __init__(self, labels: Sequence[Label], weights: Sequence[float]) -> None:
        self._labels, self._cumulative = labels, np.cumsum(weights)
        self._images = [read_image(x.path) for x in tqdm(labels, "crops", mininterval=5)]

    def __len__(self) -> int:
        return len(self._labels)

    def pick(self, rng: Generator) -> tuple[Label, Cutout]:
        index = int(self._cumulative.searchsorted(rng.random() * self._cumulative[-1]))
        label = self._labels[index]
        return label, Cutout.with_margin(self._images[index], label.margin)


def _us_weights(labels: Sequence[Label]) -> list[float]:
    """Collectors favour old and odd plates, so road photos and standard serials count for more."""
    formats = load_formats()

    def is_standard(label: Label) -> bool:
        text = label.text or label.ocr_text
        return label.region in formats and any(
            len(text) == len(pattern.places) and all(map(str.__contains__, pattern.places, text))
            for pattern in formats[label.region].patterns
        )

    return [
        3 if x.margin else 0.3 if x.region in US_TERRITORIES else 1 + is_standard(x) for x in labels
    ]


class DesignViews:
    def __init__(
        self,
        real: Sequence[Label],
        generated: Sequence[Annotation],
        clutter: Sequence[Image],
        frames: DealerFrames,
    ) -> None:
        us = [x for x in real if is_us(x.region)]
        elsewhere = [x for x in real if x.region and not is_us(x.region)]
        counts = Counter(x.region for x in elsewhere)
        self._real = {
            "us": _RealPool(us, _us_weights(us)),
            "elsewhere": _RealPool(elsewhere, [(counts[x.region] + 40) ** -0.6 for x in elsewhere]),
        }
        self._generated = [plate for plate in generated if plate.region]
        self._clutter, self._frames = clutter, frames
        pools: dict[str, Sized] = {**self._real, "generated": self._generated, "clutter": clutter}
        self._kinds = [kind for kind in _SHARES if len(pools[kind])]

    def draw(self, rng: Generator, count: int) -> DesignBatch:
        batch = DesignBatch(
            np.zeros((count, *DESIGN_VIEW_WH[::-1], 3), np.uint8),
            np.zeros((count, len(ALL_REGIONS)), bool),
        )
        shares = np.array([_SHARES[kind] for kind in self._kinds])
        for index, kind in enumerate(rng.choice(self._kinds, count, p=shares / shares.sum())):
            region, plate, severity = self._plate(rng, kind)
            batch.pixels[index] = self._view(rng, plate, severity)
            batch.allowed[index] = right_answers(region)
        return batch

    def _plate(self, rng: Generator, kind: str) -> tuple[str, Cutout, float]:
        """A region, a plate from it, and how much more degrading that picture can take."""
        if kind == "clutter":
            return OTHER, Cutout.with_margin(choose(rng, self._clutter), 0), 0.3
        if kind == "generated":
            drawn = choose(rng, self._generated)
            plate = Cutout(read_image(drawn.path), np.array(drawn.plate_xyxy))
            severity = rng.uniform(0.1, 0.5) if is_us(drawn.region) else rng.uniform(0.3, 1)
            return drawn.region, plate.alone() if rng.random() < 0.6 else plate, severity
        label, plate = self._real[kind].pick(rng)
        if label.margin:
            return label.region, plate.alone() if rng.random() < 0.5 else plate, rng.uniform(0, 0.6)
        if kind == "us":
            plate = self._disguise(rng, plate)
        return label.region, plate, rng.random() ** 1.3

    def _disguise(self, rng: Generator, plate: Cutout) -> Cutout:
        """Spoil the name or spoil the rest, so that either comes to be enough."""
        image, choice = plate.image.copy(), rng.random()
        height, width = image.shape[:2]
        if choice < 0.25:
            return self._frames.around(rng, plate)
        if choice < 0.4:
            rows = np.s_[int(height * 0.32) : int(height * 0.72)]
            image[rows] = cv2.resize(self._real["us"].pick(rng)[1].image, (width, height))[rows]
        elif choice < 0.52:
            image = np.ascontiguousarray(image[..., rng.permutation(3)])
            image = ~image if rng.random() < 0.4 else image
        elif choice < 0.7:
            left, top = (rng.random(2) * (width, height)).astype(int)
            size = (rng.uniform(0.1, 0.35, 2) * (width, height)).astype(int)
            image[top : top + size[1], left : left + size[0]] = any_colour(rng)
        return Cutout(image, plate.plate_xyxy)

    def _view(self, rng: Generator, plate: Cutout, severity: float) -> Image:
        _, _, width, height = plate.plate_xyxy - np.tile(plate.plate_xyxy[:2], 2)
        narrowest = 38 * math.sqrt(width / height)
        width_px = narrowest * math.exp(rng.uniform(0, 1.5))
        behind = self._clutter if rng.random() < 0.75 else ()
        shot, window = on_the_road(rng, plate, width_px, severity, behind)
        slack = rng.random() ** 1.5
        size = window.size_wh * (1 + slack * np.array([0.24, 0.4]) + rng.normal(0, 0.035, 2))
        x, y = window.centre_xy + rng.normal(0, 0.015 + 0.025 * slack, 2) * window.size_wh
        loose = Window((x, y), (size[0], size[1]), window.angle_deg + rng.normal(0, 1.5))
        return cut_view(shot.image, loose, DESIGN_VIEW_WH)
