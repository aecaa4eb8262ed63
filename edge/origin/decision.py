"""Turning the methods' evidence into one origin, or none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from edge.config.origin import OriginConfig
from edge.origin.regions import is_us
from edge.plate import Evidence, Origin

_SUREST = 0.9999


def decide(
    findings: Sequence[Sequence[Evidence]], names: Mapping[str, str], config: OriginConfig
) -> Origin | None:
    """Multiply the methods' chances for each region, as if the methods were independent.

    A method's unassigned chance is spread over all regions, and its chance for plain `US` over the
    US ones. So a shared logo narrows the field, methods that agree strengthen each other, methods
    that clash cancel out, and one method alone decides as it would by itself.
    """
    findings = [found for found in findings if found]
    if not findings:
        return None
    us_regions = [region for region in names if is_us(region)]
    chances = dict.fromkeys(names, 1.0)
    for found in findings:
        given: dict[str, float] = defaultdict(float)
        for evidence in found:
            regions = us_regions if evidence.region == "US" else [evidence.region]
            for region in regions:
                given[region] += evidence.score / len(regions)
        spare = max(1 - sum(given.values()), 1 - _SUREST) / len(names)
        chances = {region: chance * (given[region] + spare) for region, chance in chances.items()}
    total = sum(chances.values())
    region = max(chances, key=chances.__getitem__)
    confidence = chances[region] / total
    if confidence < config.min_confidence:
        region, confidence = "US", sum(chances[r] for r in us_regions) / total
        if confidence < config.min_us_confidence:
            return None
    evidence_seen = tuple(evidence for found in findings for evidence in found)
    return Origin(region, names[region], round(confidence, 4), evidence_seen)
