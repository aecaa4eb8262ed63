"""Whether an exported model still does what its float original does."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cosine
from scipy.special import expit, softmax

from edge.arrays import Floats, Image
from edge.inference.backends import Network
from edge.vision.centernet import BOX_CHANNELS, BOX_GAIN

_STRONGEST_CELLS = 8
# No box is decoded from a cell with a lower score, so there it may be anything.
_LEAST_DECODED = 0.05


class ParityError(Exception):
    """An exported model differs from its original by more than rounding explains."""


@dataclass(frozen=True)
class Drift:
    """Mean differences at each picture's strongest cells, which are the ones that get decoded.

    The plate network's vectors add the last three: the likeliest region, the larger change in "is a
    plate" and "is cut short", and one less the cosine between the pooled features.
    """

    score: float
    box_cells: float
    class_probability: float
    region_probability: float = 0.0
    answer: float = 0.0
    features: float = 0.0


MOST_DRIFT = Drift(
    score=0.04,
    box_cells=0.08,
    class_probability=0.08,
    region_probability=0.08,
    answer=0.04,
    features=0.02,
)


def check_parity(original: Network, exported: Network, pictures: Sequence[Image]) -> Drift:
    first_class = BOX_CHANNELS + original.spec.centre_maps
    pairs, vectors = [], []
    for picture in pictures:
        (expected, *theirs), (actual, *ours) = original.run(picture), exported.run(picture)
        vectors += [_vector_gaps(theirs, ours)] if theirs else []
        if expected.shape != actual.shape:
            raise ParityError(f"expected an output of shape {expected.shape}, got {actual.shape}")
        both = np.stack([expected, actual]).reshape(2, -1, expected.shape[2])
        strength = both[:, :, BOX_CHANNELS:first_class].max(axis=(0, 2))
        pairs.append(both[:, np.argsort(strength)[-_STRONGEST_CELLS:]])
    boxes, centres, classes = np.split(np.hstack(pairs), [BOX_CHANNELS, first_class], axis=2)
    scores, odds = 1 / (1 + np.exp(-centres)), np.exp(classes)
    weights = scores.max(axis=(0, 2))

    def mean_gap(values: Floats) -> float:
        return float(
            np.average(np.abs(values[0] - values[1]).max(axis=1, initial=0), weights=weights)
        )

    drift = Drift(
        mean_gap(scores),
        mean_gap(boxes / BOX_GAIN * (weights >= _LEAST_DECODED)[:, None]),
        mean_gap(odds / odds.sum(axis=2, keepdims=True)),
        *(np.mean(vectors, axis=0).tolist() if vectors else ()),
    )
    return _within_limits(drift)


def _vector_gaps(expected: Sequence[Floats], actual: Sequence[Floats]) -> list[float]:
    (theirs, their_features), (ours, our_features) = expected, actual
    return [
        np.abs(softmax(theirs[:-2]) - softmax(ours[:-2])).max(),
        np.abs(expit(theirs[-2:]) - expit(ours[-2:])).max(),
        cosine(their_features, our_features),
    ]


def _within_limits(drift: Drift) -> Drift:
    if not all(getattr(drift, name) <= most for name, most in vars(MOST_DRIFT).items()):
        raise ParityError(f"{drift} is past the limit of {MOST_DRIFT}")
    return drift
