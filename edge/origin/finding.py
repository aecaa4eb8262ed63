"""What one method makes of a plate, in the form that the decision takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from edge.arrays import Floats
from edge.origin.regions import ALL_REGIONS, is_us, region_class
from edge.plate import Evidence

INDEX_OF = {region: index for index, region in enumerate(ALL_REGIONS)}
IS_US = np.array([is_us(region) for region in ALL_REGIONS])
_MOST_LISTED, _LEAST_LISTED = 3, 0.02
# No method is ever surer than this, so none can rule a region out.
_SUREST = 0.9999
_RIVAL_SHARE = 0.05


def right_answers(labelled: str) -> Floats:
    """Which of `ALL_REGIONS` fit a label. `US` leaves the state open."""
    return IS_US if labelled == "US" else np.array(ALL_REGIONS) == region_class(labelled)


@dataclass(frozen=True)
class Finding:
    """`chances` follows `ALL_REGIONS`. What it leaves short of 1 favours no region."""

    method: str
    chances: Floats
    detail: str
    box: tuple[int, int, int, int] | None = None

    @classmethod
    def of(cls, evidence: Sequence[Evidence]) -> "Finding | None":
        if not evidence:
            return None
        chances = np.zeros(len(ALL_REGIONS))
        for item in evidence:
            chances[INDEX_OF[item.region]] += item.score
        return cls(evidence[0].method, chances, evidence[0].detail, evidence[0].box)

    @cached_property
    def log_chances(self) -> Floats:
        spare = max(1 - float(self.chances.sum()), 1 - _SUREST)
        return np.asarray(np.log(self.chances + spare / len(self.chances)))

    def allows(self, index: int) -> bool:
        """Whether that region is a serious rival to its own favourite."""
        return bool(self.chances[index] >= _RIVAL_SHARE * self.chances.max())

    def evidence(self, chosen: str) -> list[Evidence]:
        """Its likeliest regions, and its word on the chosen one."""
        best = np.argsort(-self.chances, kind="stable")[:_MOST_LISTED].tolist()
        listed = [i for i in best if self.chances[i] >= _LEAST_LISTED or i == best[0]]
        if INDEX_OF[chosen] not in listed and self.chances[INDEX_OF[chosen]] >= 1e-4:
            listed.append(INDEX_OF[chosen])
        scores = self.chances[listed].astype(float).round(4).tolist()
        return [
            Evidence(self.method, ALL_REGIONS[index], score, self.detail, self.box)
            for index, score in zip(listed, scores, strict=True)
        ]
