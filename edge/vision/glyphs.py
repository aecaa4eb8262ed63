"""Detected characters, before they have a meaning."""

from collections.abc import Sequence

import numpy as np

from edge.arrays import Floats
from edge.geometry import Box, hull
from edge.plate import ALPHABET, Character

_ZERO, _LETTER_O = ALPHABET.index("0"), ALPHABET.index("O")
# A centre that falls between two cells splits its score, so a plain character often peaks here.
_SURE_PRESENCE = 0.75
# Training smooths its labels, so this is as sure of a class as the model gets.
_SURE_CLASS = 0.99


class Glyphs:
    """Boxes are in the source picture's pixels, and keep each character's own width and height.

    `presence` is how surely a character is there, and `probabilities` (n x 36) says which it is.
    `class_probabilities` has that of each best class, counting O and 0 as one, as many plates print
    them alike. A plate has so few characters that lists are faster than arrays.
    """

    __slots__ = ("boxes", "class_probabilities", "confidences", "presence", "probabilities", "text")

    def __init__(
        self, boxes_xyxy: Sequence[Box], presence: Sequence[float], probabilities: Floats
    ) -> None:
        self.boxes, self.presence, self.probabilities = boxes_xyxy, presence, probabilities
        self.text, self.class_probabilities, self.confidences = "", list[float](), list[float]()
        of = probabilities.item
        for place, best in enumerate(probabilities.argmax(1).tolist()):
            is_round = best in (_ZERO, _LETTER_O)
            sure = of(place, _ZERO) + of(place, _LETTER_O) if is_round else of(place, best)
            there = presence[place] / _SURE_PRESENCE
            self.text += ALPHABET[best]
            self.class_probabilities.append(sure)
            self.confidences.append(
                (sure / _SURE_CLASS if sure < _SURE_CLASS else 1.0) * (there if there < 1 else 1.0)
            )

    def __len__(self) -> int:
        return len(self.presence)

    def __getitem__(self, places: Sequence[int]) -> "Glyphs":
        if (places := list(places)) == list(range(len(self.presence))):
            return self
        if not places:
            return NO_GLYPHS
        boxes, presence = [self.boxes[i] for i in places], [self.presence[i] for i in places]
        return Glyphs(boxes, presence, self.probabilities.take(places, 0))

    def __add__(self, other: "Glyphs") -> "Glyphs":
        both = np.concatenate([self.probabilities, other.probabilities])
        return Glyphs([*self.boxes, *other.boxes], [*self.presence, *other.presence], both)

    def where(self, is_kept: Floats | Sequence[bool]) -> "Glyphs":
        return self[[place for place, keep in enumerate(is_kept) if keep]]

    def left_to_right(self) -> "Glyphs":
        return self[sorted(range(len(self)), key=lambda i: self.boxes[i][0] + self.boxes[i][2])]

    def moved(self, dx: float, dy: float) -> "Glyphs":
        boxes = [(a + dx, b + dy, c + dx, d + dy) for a, b, c, d in self.boxes]
        return Glyphs(boxes, self.presence, self.probabilities)

    @property
    def boxes_xyxy(self) -> Floats:
        return np.array(self.boxes, float).reshape(-1, 4)

    @property
    def centres_xy(self) -> list[tuple[float, float]]:
        return [((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in self.boxes]

    @property
    def widths(self) -> list[float]:
        return [box[2] - box[0] for box in self.boxes]

    @property
    def heights(self) -> list[float]:
        return [box[3] - box[1] for box in self.boxes]

    @property
    def extent_xyxy(self) -> Box:
        return hull(self.boxes)

    @property
    def mean_confidence(self) -> float:
        return sum(self.confidences) / len(self.confidences)

    def characters(self, picture_wh: tuple[int, ...]) -> tuple[Character, ...]:
        """Their public form, with boxes that stay inside the picture."""
        boxes = self.boxes_xyxy.clip(0, picture_wh * 2).round().astype(int).tolist()
        each = zip(self.text, self.confidences, boxes, strict=True)
        return tuple(
            Character(character, round(sure, 4), (left, top, right - left, bottom - top))
            for character, sure, (left, top, right, bottom) in each
        )


NO_GLYPHS = Glyphs([], [], np.empty((0, len(ALPHABET))))
