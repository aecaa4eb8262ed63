"""Turning the methods' findings into one origin, or none."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.config.origin import OriginConfig
from edge.origin.calibration import Calibration
from edge.origin.finding import IS_US, Finding
from edge.origin.regions import ALL_REGIONS, KNOWN_STRANGERS, REGION_NAMES
from edge.plate import Evidence, Origin


@dataclass(frozen=True)
class Verdict:
    """`chances` follows `ALL_REGIONS`. Even where no origin is named, it helps with the text, and
    `findings` say why.
    """

    origin: Origin | None
    chances: Floats
    findings: Sequence[Finding] = ()

    @property
    def evidence(self) -> tuple[Evidence, ...]:
        if self.origin:
            return self.origin.evidence
        return _listed(self.findings, ALL_REGIONS[int(self.chances.argmax())])


def _listed(findings: Sequence[Finding], region: str) -> tuple[Evidence, ...]:
    return tuple(item for finding in findings for item in finding.evidence(region))


def combine(findings: Sequence[Finding], calibration: Calibration) -> Floats:
    """Multiply the methods' chances for each region, each raised to its fitted weight.

    So a shared logo narrows the field, methods that agree strengthen each other, methods that clash
    cancel out, and one method alone decides as it would by itself.
    """
    total = np.zeros(len(ALL_REGIONS))
    for finding, weight in zip(findings, calibration.weights_of(findings), strict=True):
        total += weight * finding.log_chances
    odds = np.exp(total - total.max())
    return np.asarray(odds / odds.sum())


def _looks_unsupported(finding: Finding) -> bool:
    """A Brazilian plate has a Virginian's serial, dash and small print, which outvote its look."""
    return finding.method == "design" and ALL_REGIONS[finding.chances.argmax()] in KNOWN_STRANGERS


def decide(findings: Sequence[Finding], chances: Floats, config: OriginConfig) -> Verdict:
    best = int(chances.argmax())
    region, confidence = ALL_REGIONS[best], float(chances[best])
    if confidence < config.min_confidence or region == "US":
        region, confidence = "US", float(chances[IS_US].sum())
        if confidence < max(config.min_us_confidence, config.min_confidence):
            return Verdict(None, chances, findings)
    if not findings or region not in REGION_NAMES or any(map(_looks_unsupported, findings)):
        return Verdict(None, chances, findings)
    origin = Origin(region, REGION_NAMES[region], round(confidence, 4), _listed(findings, region))
    return Verdict(origin, chances, findings)
