"""Comparing what was read with the labels."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from edge.evaluation.labels import Label
from edge.geometry import overlaps, xyxy
from edge.plate import Plate, fold
from edge.regions import REGION_NAMES, reported_region

MIN_IOU = 0.5

FIGURES = {
    "text": "text, O and 0 folded",
    "strict_text": "text, exact",
    "text_precision": "right of texts read",
    "detection": "boxed plates reported",
    "false_plates": "frames with a false plate",
    "origin": "origin right",
    "origin_code_visible": "origin right, code visible",
    "origin_precision": "right of origins named",
    "unsupported_unknown": "unsupported, left unknown",
}
_FAILS_WHEN = {"text": False, "detection": False, "false_plates": True, "origin_precision": False}


@dataclass
class Share:
    count: int = 0
    of: int = 0

    def __str__(self) -> str:
        return f"{self.count / self.of:.1%} ({self.count}/{self.of})" if self.of else "-"


@dataclass
class SetScore:
    images: int = 0
    figures: dict[str, Share] = field(default_factory=lambda: {name: Share() for name in FIGURES})


@dataclass(frozen=True)
class Verdict:
    """One image's outcome per figure. A figure that its labels cannot decide is absent."""

    label: Label
    plate: Plate | None
    outcomes: dict[str, list[bool]]
    false_plate: Plate | None = None

    @property
    def failed(self) -> bool:
        """An unknown origin is a failure only where the labels say that it could be read."""
        readable = self.label.code_visible == "yes" or self.label.region.startswith("US-")
        fails_when = _FAILS_WHEN | ({"origin": False} if readable else {})
        return any(bad in self.outcomes.get(name, ()) for name, bad in fails_when.items())


def judge(
    label: Label, plates: Sequence[Plate], nameable: Container[str] = REGION_NAMES
) -> Verdict:
    """A frame's text is right if any plate in it matches. `nameable` may add taught regions."""
    outcomes: dict[str, list[bool]] = {}
    shared = overlaps(xyxy(label.boxes_xywh or ()), xyxy(plate.box for plate in plates))
    if label.boxes_xywh is not None:
        outcomes["detection"] = [bool((row >= MIN_IOU).any()) for row in shared]
        if label.all_plates_boxed:
            outcomes["false_plates"] = [not shared.any(axis=0).all()]

    matching = [plate for plate in plates if fold(plate.text) == fold(label.text)]
    if label.text:
        outcomes["text"] = [bool(matching)]
        outcomes["strict_text"] = [any(plate.text == label.text for plate in plates)]
    placed = (
        [plates[i] for i in np.flatnonzero(shared.any(axis=0)).tolist()]
        if label.boxes_xywh
        else plates
    )
    plate = next(iter(matching or placed), None)

    if label.text and plate:
        outcomes["text_precision"] = [bool(matching)]
    if label.region:
        truth = label.region if label.region in nameable else reported_region(label.region)
        named = plate.origin.region if plate and plate.origin else ""
        right = named == truth or named.startswith(f"{truth}-")
        if truth in nameable:
            outcomes["origin"] = [right]
        else:
            outcomes["unsupported_unknown"] = [not named]
        if label.code_visible == "yes":
            outcomes["origin_code_visible"] = [right]
        if named:
            outcomes["origin_precision"] = [right or truth.startswith(f"{named}-")]
    false = (
        [plates[i] for i in np.flatnonzero(~shared.any(axis=0)).tolist()]
        if label.all_plates_boxed
        else []
    )
    return Verdict(label, plate, outcomes, next(iter(false), None))


def share_of(verdicts: Iterable[Verdict], figure: str) -> Share:
    outcomes = [outcome for verdict in verdicts for outcome in verdict.outcomes.get(figure, ())]
    return Share(sum(outcomes), len(outcomes))


def summarize(verdicts: Iterable[Verdict]) -> dict[str, SetScore]:
    scores: dict[str, SetScore] = {}
    for verdict in verdicts:
        score = scores.setdefault(verdict.label.set, SetScore())
        score.images += 1
        for name, outcomes in verdict.outcomes.items():
            score.figures[name].count += sum(outcomes)
            score.figures[name].of += len(outcomes)
    return scores
