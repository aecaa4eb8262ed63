"""Detected characters, before they have a meaning."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats
from edge.plate import ALPHABET


@dataclass(frozen=True)
class Glyphs:
    """Boxes are in the source picture's pixels, and keep each character's own width and height.

    `presence` is how surely a character is there, and `probabilities` (n x 36) says which it is.
    """

    boxes_xyxy: Floats
    presence: Floats
    probabilities: Floats

    def __len__(self) -> int:
        return len(self.presence)

    def __getitem__(self, chosen: Floats | Sequence[int]) -> "Glyphs":
        rows = np.asarray(chosen) if len(chosen) else np.empty(0, int)
        return Glyphs(self.boxes_xyxy[rows], self.presence[rows], self.probabilities[rows])

    def __add__(self, other: "Glyphs") -> "Glyphs":
        return Glyphs(
            np.vstack([self.boxes_xyxy, other.boxes_xyxy]),
            np.concatenate([self.presence, other.presence]),
            np.vstack([self.probabilities, other.probabilities]),
        )

    @property
    def centres_xy(self) -> Floats:
        return np.asarray((self.boxes_xyxy[:, :2] + self.boxes_xyxy[:, 2:]) / 2)

    @property
    def sizes_wh(self) -> Floats:
        return np.asarray(self.boxes_xyxy[:, 2:] - self.boxes_xyxy[:, :2])

    @property
    def extent_xyxy(self) -> Floats:
        return np.concatenate(
            [self.boxes_xyxy[:, :2].min(axis=0), self.boxes_xyxy[:, 2:].max(axis=0)]
        )

    @property
    def text(self) -> str:
        return "".join(ALPHABET[index] for index in self.probabilities.argmax(axis=1))

    @property
    def confidences(self) -> Floats:
        """O and 0 count as one class here, since many plates print them alike."""
        best = self.probabilities.max(axis=1)
        either = self.probabilities[:, _ZERO] + self.probabilities[:, _LETTER_O]
        return np.asarray(
            np.minimum(np.maximum(best, either) / _SURE_CLASS, 1)
            * np.minimum(self.presence / _SURE_PRESENCE, 1)
        )


_ZERO, _LETTER_O = ALPHABET.index("0"), ALPHABET.index("O")
# A centre that falls between two cells splits its score, so a plain character often peaks here.
_SURE_PRESENCE = 0.75
# Training smooths its labels, so this is as sure of a class as the model gets.
_SURE_CLASS = 0.99
