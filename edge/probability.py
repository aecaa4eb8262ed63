"""From scores to probabilities, and back."""

import math
from collections.abc import Sequence
from operator import mul

import numpy as np

from edge.arrays import Floats


def softmax(logits: Floats) -> Floats:
    """Along the last axis."""
    odds: Floats = np.exp(logits - np.maximum.reduce(logits, -1, keepdims=True))
    odds /= np.add.reduce(odds, -1, keepdims=True)
    return odds


def sigmoid(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


def log_odds(probability: float) -> float:
    probability = min(max(probability, 0.001), 0.999)
    return math.log(probability / (1 - probability))


def logistic(weights: Sequence[float], features: Sequence[float]) -> float:
    if len(weights) != len(features):
        raise ValueError(f"expected {len(weights)} features, got {len(features)}")
    return sigmoid(sum(map(mul, weights, features)))
