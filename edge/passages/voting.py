"""One text from many reads, a character at a time, in constant memory."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from edge.arrays import Floats
from edge.vision.glyphs import Glyphs
from edge.vision.lines import Serial


@dataclass(frozen=True)
class Vote:
    text: str
    display: str
    confidence: float


@dataclass
class _Tally:
    """Weighted sums over the reads of one length."""

    weight: float = 0.0
    probabilities: Floats = field(default_factory=lambda: np.zeros(()))
    presence: Floats = field(default_factory=lambda: np.zeros(()))
    gaps: Floats = field(default_factory=lambda: np.zeros(()))

    def add(self, other: "_Tally") -> None:
        self.weight += other.weight
        self.probabilities = self.probabilities + other.probabilities
        self.presence = self.presence + other.presence
        self.gaps = self.gaps + other.gaps


class Ballot:
    """The weightiest length wins, and then the weightiest character at each place."""

    def __init__(self) -> None:
        self._tallies: dict[int, _Tally] = defaultdict(_Tally)

    def add(self, serial: Serial, weight: float) -> None:
        glyphs, gaps = serial.glyphs, np.zeros(len(serial.glyphs))
        gaps[np.cumsum([len(word) for word in serial.display.split()])[:-1]] = weight
        tally = _Tally(weight, glyphs.probabilities * weight, glyphs.presence * weight, gaps)
        self._tallies[len(glyphs)].add(tally)

    def absorb(self, other: "Ballot") -> None:
        for length, tally in other._tallies.items():
            self._tallies[length].add(tally)

    def result(self) -> Vote:
        length, tally = max(self._tallies.items(), key=lambda item: item[1].weight)
        mean = Glyphs(
            np.zeros((length, 4)), tally.presence / tally.weight, tally.probabilities / tally.weight
        )
        share = tally.weight / sum(other.weight for other in self._tallies.values())
        spaced = zip(tally.gaps > tally.weight / 2, mean.text, strict=True)
        display = "".join(" " * bool(gap) + character for gap, character in spaced)
        return Vote(mean.text, display, round(float(mean.confidences.prod()) * share**0.5, 4))
