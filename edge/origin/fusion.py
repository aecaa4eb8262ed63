"""Weighing the methods' scores together."""

import math
from collections.abc import Collection, Sequence
from functools import cache

import numpy as np

from edge.arrays import Floats
from edge.inference.calibration import FusionWeights
from edge.origin.method import COUNTRY_INDEX, IS_OTHER, RegionScores
from edge.probability import softmax

LOG_STATES = np.log(np.bincount(COUNTRY_INDEX)[COUNTRY_INDEX])


class Fusion:
    """Multiplies the methods' probabilities for each region, each raised to its fitted weight.

    So a shared logo narrows the field, methods that agree strengthen each other, methods that
    clash cancel out, and one method alone decides as it would by itself.
    """

    def __init__(self, weights: FusionWeights) -> None:
        self._weights, self._terms = weights, cache(self._terms_for)

    def combine(self, each: Collection[RegionScores]) -> Floats:
        total, weights = self._terms(tuple([scores.method for scores in each]))
        for scores, weight in zip(each, weights, strict=True):
            total = total + weight * scores.weight * scores.log_probabilities()
        return softmax(total)

    def _terms_for(self, present: Sequence[str]) -> tuple[Floats, list[float]]:
        """The log prior and each method's weight, when just these methods have answered."""
        fitted = self._weights
        other, per_state = (
            sum(part.get(method, 0.0) for method in present) * (len(present) > 1)
            for part in (fitted.other, fitted.per_state)
        )
        factors = (fitted.beside.get(method, {}) for method in present)
        weights = [math.prod(own.get(method, 1.0) for method in present) for own in factors]
        return other * IS_OTHER + per_state * LOG_STATES, weights
