"""The region, from the serial's pattern of letters, digits and gaps."""

from edge.origin.method import ANYWHERE, Method, OriginInput, RegionScores
from edge.plate import ALPHABET
from edge.text.formats import SerialFormats

_SHAPES = str.maketrans(ALPHABET, "#" * 10 + "@" * 26)


class Format(Method):
    name, is_slow, tells_apart = "format", False, ANYWHERE

    def __init__(self, formats: SerialFormats) -> None:
        self._formats = formats

    def examine(self, plate: OriginInput) -> RegionScores:
        serial = plate.reading.serial
        shape = serial.display.translate(_SHAPES)
        return RegionScores(self.name, self._formats.probabilities(serial), shape)
