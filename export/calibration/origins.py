"""The fusion's weights, and which countries may be named."""

from collections import defaultdict
from collections.abc import Sequence
from typing import get_args

import numpy as np
from numpy.random import Generator
from scipy.optimize import minimize
from scipy.special import softmax

from edge.arrays import Floats
from edge.config.origin import OriginMethod
from edge.inference.calibration import FusionWeights
from edge.origin.fusion import LOG_STATES
from edge.origin.method import IS_OTHER, OriginInput
from edge.reader import PlateReader
from edge.regions import (
    ALL_REGIONS,
    CODES_OF_REGION,
    REGION_NAMES,
    country_of,
    fitting_classes,
    has_states,
)
from export.calibration.cases import Case

METHODS = get_args(OriginMethod)
# Pulls a number towards its neutral value as strongly as a few plates would.
_PRIOR_STRENGTH = 3.0
_LEAST_RIGHT, _RIGHT_PER_WRONG = 5, 20
_CONFIDENCES = (0.0, 0.8, 0.9, 0.95, 0.98, 0.99)


def fit_weights(
    logs: Floats, present: Floats, right: Floats, counts: Floats
) -> tuple[Floats, Floats, Floats]:
    """The likeliest `beside` (method x method), `other` and `per_state` of `FusionWeights`.

    `logs` is case x method x region, `present` is case x method, `right` is case x region, and
    `counts` says how much each case counts.
    """
    size, priors = logs.shape[1], np.stack([IS_OTHER, LOG_STATES])
    apart, several = 1 - np.eye(size), present * (present.sum(1, keepdims=True) > 1)

    def loss(flat: Floats) -> tuple[float, Floats]:
        log_factors, shifts = np.split(flat.reshape(-1, size), [size])
        weights = present * np.exp(present @ (log_factors * apart).T)
        fused = softmax((weights[:, None] @ logs)[:, 0] + several @ shifts.T @ priors, axis=1)
        hit = (fused * right).sum(1, keepdims=True) + 1e-30
        pull = counts[:, None] * (fused - fused * right / hit)
        by_weight = (logs @ pull[..., None])[..., 0] * weights
        slope = np.vstack([by_weight.T @ present * apart, priors @ pull.T @ several])
        value = -counts @ np.log(hit[:, 0]) + _PRIOR_STRENGTH * flat @ flat
        return value, slope.ravel() + 2 * _PRIOR_STRENGTH * flat

    start = np.zeros((size + 2) * size)
    fitted = minimize(loss, start, jac=True, bounds=[(-3, 3)] * len(start)).x.reshape(-1, size)
    return np.exp(fitted[:size] * apart), fitted[size], fitted[size + 1]


def fit_fusion(reader: PlateReader, cases: Sequence[Case], rng: Generator) -> FusionWeights:
    """Each case is seen with all methods, with only the quick ones, and with some left out."""
    cases, methods = [c for c in cases if c.label.region], reader.stages.models.origin.methods
    logs = np.zeros((len(cases), len(METHODS), len(ALL_REGIONS)))
    for row, case in zip(logs, cases, strict=True):
        plate = OriginInput(case.reading, reader.config.origin.upright)
        for scores in filter(None, (method.examine(plate) for method in methods)):
            row[METHODS.index(scores.method)] = scores.log_probabilities()
    answered = logs.any(axis=2)
    is_quick = np.isin(METHODS, [method.name for method in methods if not method.is_slow])
    present = np.vstack(
        [answered, answered & is_quick, answered & (rng.random(answered.shape) < 0.5)]
    )
    right = np.array([fitting_classes(case.label.region) for case in cases] * 3)
    counts = np.outer([1, 0.5, 0.5], [case.weight for case in cases]).ravel()
    beside, other, per_state = fit_weights(np.tile(logs, (3, 1, 1)), present, right, counts)

    def named(values: Floats) -> dict[str, float]:
        return dict(zip(METHODS, values.round(3).tolist(), strict=True))

    factors = {method: named(row) for method, row in zip(METHODS, beside, strict=True)}
    return FusionWeights(beside=factors, other=named(other), per_state=named(per_state))


def least_confidences(reader: PlateReader, cases: Sequence[Case]) -> dict[str, float]:
    """Countries with no code and no states are named only when so sure that it is often, and
    nearly always, right. `reader` must be free to name them all.

    A plate counts once, however many views it has.
    """
    right, wrong = (defaultdict[str, dict[str, float]](dict) for _ in range(2))
    for case in (case for case in cases if case.label.region):
        if origin := reader.identify([case.reading]).plate.origin:
            is_right = origin.region == country_of(case.label.region)
            plates = (right if is_right else wrong)[origin.region]
            plate = case.label.group or str(id(case))
            plates[plate] = max(plates.get(plate, 0), origin.confidence)

    def is_reliable(region: str, least: float) -> bool:
        hits, misses = (sum(c >= least for c in side[region].values()) for side in (right, wrong))
        return hits >= max(_LEAST_RIGHT, _RIGHT_PER_WRONG * misses)

    found = {
        region: next((least for least in _CONFIDENCES if is_reliable(region, least)), 1.0)
        for region in REGION_NAMES
        if region not in CODES_OF_REGION and not has_states(country_of(region))
    }
    return {region: least for region, least in found.items() if least}
