"""The plate that the origin methods examine."""

from dataclasses import dataclass
from functools import cached_property
from statistics import median

from edge.config.origin import UprightConfig
from edge.vision.text import Reading
from edge.vision.upright import Upright, make_upright


@dataclass(frozen=True)
class Subject:
    """Straightening is done once, and only if a method asks for it."""

    reading: Reading
    config: UprightConfig

    @cached_property
    def upright(self) -> Upright:
        return make_upright(self.reading, self.config)

    @cached_property
    def could_be_us(self) -> bool:
        """A US serial has one row, and is short for the height of its characters."""
        serial = self.reading.serial
        left, _, right, _ = serial.glyphs.extent_xyxy
        longest = self.config.max_us_length * median(serial.glyphs.sizes_wh[:, 1].tolist())
        return serial.rows == 1 and bool(right - left <= longest)
