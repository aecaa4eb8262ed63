"""The whole pipeline: locate, read, and name the origin."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace

from edge.arrays import Image, check_bgr
from edge.config import Config
from edge.inference.backends import load_network
from edge.inference.manifest import ModelFolder
from edge.origin.finder import OriginFinder
from edge.plate import Plate
from edge.vision.characters import CharacterDetector
from edge.vision.finds import as_plate, distinct, is_legible, is_plate
from edge.vision.locator import PlateLocator
from edge.vision.text import Reading, TextReader

Stopwatch = Callable[[str], AbstractContextManager[object]]
"""Called with each stage's name, to time it."""


class PlateReader:
    """Loads the models once. After that it keeps no state and does no I/O, so threads may share it.

    Pictures are uint8 arrays of height x width x 3, in OpenCV's BGR order.
    """

    def __init__(self, config: Config | None = None) -> None:
        self.config = config = config or Config()
        self.models = models = ModelFolder.open(config.runtime.models)
        characters = load_network(models, "characters", config.runtime)
        detector = CharacterDetector(characters, config.characters)
        self.locator = PlateLocator(load_network(models, "locator", config.runtime), config.locator)
        self.text = TextReader(detector, config)
        self.origin = OriginFinder(models, detector, config)

    def read(self, frame_bgr: Image, stopwatch: Stopwatch = nullcontext) -> list[Plate]:
        """Every legible plate in a frame, surest first."""
        readings = self.find(frame_bgr, stopwatch)
        with stopwatch("origin"):
            plates = filter(None, map(self._plate, readings))
            return sorted(plates, key=lambda plate: -plate.confidence)

    def find(self, frame_bgr: Image, stopwatch: Stopwatch = nullcontext) -> list[Reading]:
        """The plates in a frame, read but with no origin yet."""
        check_bgr(frame_bgr)
        with stopwatch("locate"):
            candidates = self.locator.locate(frame_bgr)
        readings = []
        with stopwatch("text"):
            for candidate in candidates:
                reading = self.text.read(frame_bgr, candidate.box_xyxy)
                if reading and is_plate(reading, candidate.score, self.config.plates):
                    readings.append(reading)
            return distinct(readings)

    def read_crop(self, crop_bgr: Image, stopwatch: Stopwatch = nullcontext) -> Plate | None:
        """The plate that fills a picture, or `None` if it holds no legible one."""
        check_bgr(crop_bgr)
        with stopwatch("text"):
            reading = self.text.read(crop_bgr)
        if reading is None or not is_legible(reading, self.config.plates):
            return None
        with stopwatch("origin"):
            return self._plate(reading)

    def _plate(self, reading: Reading) -> Plate | None:
        verdict = self.origin.judge(reading)
        settled = self.origin.settle(reading.serial, verdict.chances)
        confidence = self.origin.calibration.text_confidence(settled)
        if confidence < self.config.plates.min_confidence:
            return None
        plate = as_plate(replace(reading, serial=settled.serial), verdict.origin)
        return replace(plate, confidence=round(confidence, 4))

    def read_any(
        self, image_bgr: Image, stopwatch: Stopwatch = nullcontext, *, is_crop: bool
    ) -> list[Plate]:
        """`read` or `read_crop`, for callers that handle both kinds of picture."""
        if not is_crop:
            return self.read(image_bgr, stopwatch)
        plate = self.read_crop(image_bgr, stopwatch)
        return [plate] if plate else []
