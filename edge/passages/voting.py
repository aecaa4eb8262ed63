"""One text from many reads, a character at a time, in constant memory."""

from dataclasses import dataclass, replace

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
    """Weighted sums over the reads of one length, and the weightiest of those reads."""

    best: Serial
    best_weight: float
    weight: float
    probabilities: Floats
    presence: Floats
    gaps: Floats
    with_faint: float

    @classmethod
    def of(cls, serial: Serial, weight: float) -> "_Tally":
        seen = serial.glyphs.probabilities, serial.glyphs.presence, np.array(serial.gaps)
        probabilities, presence, gaps = (values * weight for values in seen)
        with_faint = weight * bool(serial.faint)
        return cls(serial, weight, weight, probabilities, presence, gaps, with_faint)

    def add(self, other: "_Tally") -> None:
        if other.best_weight > self.best_weight:
            self.best, self.best_weight = other.best, other.best_weight
        self.weight += other.weight
        self.probabilities = self.probabilities + other.probabilities
        self.presence = self.presence + other.presence
        self.gaps = self.gaps + other.gaps
        self.with_faint += other.with_faint

    def mean(self) -> Serial:
        """The voted characters, in the best read's places. What is faint there fades if rare."""
        best, weight = self.best, self.weight
        return replace(
            best,
            glyphs=Glyphs(
                best.glyphs.boxes_xyxy, self.presence / weight, self.probabilities / weight
            ),
            gaps=tuple((self.gaps > weight / 2).tolist()),
            faint=replace(best.faint, presence=best.faint.presence * self.with_faint / weight),
        )


class Ballot:
    """The weightiest length wins, and then the weightiest character at each place."""

    def __init__(self) -> None:
        self._tallies: dict[int, _Tally] = {}

    def add(self, serial: Serial, weight: float) -> None:
        self._count(_Tally.of(serial, weight))

    def absorb(self, other: "Ballot") -> None:
        for tally in other._tallies.values():
            self._count(tally)

    def winner(self) -> tuple[Serial, float]:
        """The voted serial, and a factor up to 1 for the doubt that other lengths cast on it."""
        tally = max(self._tallies.values(), key=lambda tally: tally.weight)
        share = tally.weight / sum(other.weight for other in self._tallies.values())
        return tally.mean(), share**0.5

    def result(self) -> Vote:
        """Before any format is applied, and with the characters' raw score."""
        serial, agreement = self.winner()
        score = float(serial.glyphs.confidences.prod()) * agreement
        return Vote(serial.glyphs.text, serial.display, round(score, 4))

    def _count(self, tally: _Tally) -> None:
        if (known := self._tallies.setdefault(len(tally.presence), tally)) is not tally:
            known.add(tally)
