"""The state paper's own order of deciding: the first method that names a region wins."""

from collections.abc import Sequence

from edge.arrays import Floats
from edge.inference.calibration import FusionWeights
from edge.origin.decision import Decision, Effort
from edge.origin.fusion import Fusion
from edge.origin.method import OriginInput, RegionScores
from edge.regions import has_states

_UNWEIGHTED = Fusion(FusionWeights())


class Cascade(Decision):
    sure_country = 0.0

    def _examine(
        self, plates: Sequence[OriginInput], effort: Effort
    ) -> tuple[list[RegionScores], list[RegionScores], Floats]:
        """A format or a shared logo narrows the field for the methods after it."""
        narrowing, chosen, is_named = list[RegionScores](), list[RegionScores](), False
        for method in self._quick if effort == "quick" else self._methods:
            if not (scores := method.examine(plates[0])):
                continue
            counted = [*narrowing, scores]
            origin = self.result(counted, _UNWEIGHTED.combine(counted)).origin
            if origin or not is_named:
                chosen, is_named = counted, origin is not None
            if origin and method.name != "format" and not has_states(origin.region):
                break
            if method.name in ("logo", "format"):
                narrowing.append(scores)
        return chosen, [], _UNWEIGHTED.combine(chosen)
