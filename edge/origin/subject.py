"""The plate that the origin methods examine."""

from dataclasses import dataclass
from functools import cached_property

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

    @property
    def could_be_us(self) -> bool:
        """A US plate has one row, and is short for the height of its characters."""
        one_row = self.reading.serial.rows == 1
        return one_row and self.upright.width_in_character_heights <= self.config.max_us_width
