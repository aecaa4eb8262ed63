"""Numbers fitted on validation data, which turn raw scores into chances of being right."""

import math
from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from edge.origin.finding import Finding
from edge.origin.serial_format import Settled

CALIBRATION_NAME = "calibration.json"


def team_name(methods: Iterable[str]) -> str:
    return "+".join(sorted(methods))


def text_features(settled: Settled) -> tuple[float, float, float]:
    """A constant, the raw score's log odds, and how surely the text follows a format."""
    raw = min(max(settled.serial.confidence, 0.001), 0.999)
    return 1.0, math.log(raw / (1 - raw)), settled.regularity


class Calibration(BaseModel, frozen=True):
    """`weights` gives each method's weight within each team of methods that may find something.

    Methods see some of the same things, so a method counts for less in a larger team.
    """

    weights: dict[str, dict[str, float]] = {}
    text: tuple[float, float, float] = (0.0, 1.0, 0.0)

    def weights_of(self, findings: Sequence[Finding]) -> list[float]:
        team = self.weights.get(team_name(finding.method for finding in findings), {})
        return [team.get(finding.method, 1.0) for finding in findings]

    def text_confidence(self, settled: Settled) -> float:
        odds = sum(a * b for a, b in zip(self.text, text_features(settled), strict=True))
        return 1 / (1 + math.exp(-odds))
