"""The region, from the look of the whole plate. It needs no legible small print."""

import numpy as np

from edge.errors import ModelError
from edge.inference.backends import Network
from edge.origin.finding import IS_US, Finding
from edge.origin.regions import ALL_REGIONS
from edge.origin.subject import Subject
from edge.vision.straighten import tightened
from edge.vision.window import cut_view

# The view is stretched, so the network cannot see that a serial is too long for a US plate.
_US_IN_ANOTHER_SHAPE = 0.03


class Design:
    def __init__(self, network: Network) -> None:
        if network.spec.classes != ALL_REGIONS:
            raise ModelError(
                "the design model knows other regions than this version; train it again"
            )
        self._network = network

    def examine(self, subject: Subject) -> Finding:
        reading = subject.reading
        window = tightened(reading.sighting.window, reading.serial)
        view = cut_view(reading.image_bgr, window, self._network.spec.input_wh)
        logits = self._network.run(view).ravel()
        odds = np.exp(logits - logits.max())
        if not subject.could_be_us:
            odds[IS_US] *= _US_IN_ANOTHER_SHAPE
        return Finding("design", odds / odds.sum(), "whole plate")
