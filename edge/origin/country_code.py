"""The country, from the small letters on the plate (sections 3.2 and 3.3 of its paper)."""

import math
from collections.abc import Sequence
from statistics import fmean, median

import numpy as np

from edge.config.origin import CountryCodeConfig
from edge.origin.edit_costs import Confusions, EditCosts
from edge.origin.edit_distance import Dictionary
from edge.origin.regions import REGION_OF_CODE
from edge.origin.subject import Subject
from edge.plate import Evidence
from edge.vision.centernet import overlap
from edge.vision.characters import CharacterDetector
from edge.vision.finds import as_xywh
from edge.vision.glyphs import Glyphs
from edge.vision.text import Reading

# As shares of the serial's length. A two-row plate's code and Russia's reach a little way in.
_MIDDLE = (0.2, 0.7)


def single_linkage(points: Sequence[Sequence[float]], max_distance: float) -> list[list[int]]:
    """Groups in which every point is within `max_distance` of another."""
    groups: list[list[int]] = []
    for index, point in enumerate(points):
        near = [g for g in groups if any(math.dist(point, points[i]) <= max_distance for i in g)]
        joined = sorted([index, *(i for group in near for i in group)])
        groups = [group for group in groups if group not in near] + [joined]
    return sorted(groups)


def letter_groups(small: Glyphs, config: CountryCodeConfig) -> list[Glyphs]:
    """Words among the small letters, by their top left corners, each from left to right."""
    if len(small) < 2:
        return [small] * len(small)
    small = small[small.centres_xy[:, 0].argsort()]
    own, sizes = config.linkage_scale == "own_size", small.sizes_wh
    corners = small.boxes_xyxy[:, :2] / (sizes if own else median(sizes[:, 1].tolist()))
    return [small[group] for group in single_linkage(corners.tolist(), config.linkage_distance)]


def at_the_ends(small: Glyphs, serial: Glyphs) -> Glyphs:
    """Drop the letters of a slogan, over or under the serial's middle, and the serial's own."""
    if not len(small):
        return small
    (left, _, right, _), characters = serial.extent_xyxy.tolist(), serial.boxes_xyxy.tolist()
    return small[
        [
            index
            for index, box in enumerate(small.boxes_xyxy.tolist())
            if not _MIDDLE[0] <= ((box[0] + box[2]) / 2 - left) / (right - left) <= _MIDDLE[1]
            and all(overlap(box, other, of_smaller=True) < 0.5 for other in characters)
        ]
    ]


class CodeMatcher:
    """Matches small letters against every country code."""

    def __init__(self, confusions: Confusions, config: CountryCodeConfig) -> None:
        costs = (
            EditCosts.from_confusions(confusions) if config.similarity_weights else EditCosts.unit()
        )
        if config.operation_weights:
            costs = costs.weighted(
                config.substitution_weight, config.deletion_weight, config.insertion_weight
            )
        self._codes, self._config = Dictionary(list(REGION_OF_CODE), costs), config
        self._regions = list(REGION_OF_CODE.values())
        self._is_rival = np.array(self._regions) != np.array(self._regions)[:, None]

    def match(self, small: Glyphs) -> Evidence | None:
        """The nearest code to any group, the surer group winning a tie; `None` if all are poor."""
        groups = letter_groups(small, self._config)
        legible = [
            g for g in groups if fmean(g.sizes_wh[:, 1].tolist()) >= self._config.min_letter_px
        ]
        matches = [self._match_group(group) for group in legible]
        good = [match for match in matches if match[2].score >= self._config.min_confidence]
        return min(good, key=lambda match: match[:2])[2] if good else None

    def _match_group(self, group: Glyphs) -> tuple[float, float, Evidence]:
        config, confidences = self._config, group.confidences
        distances = self._codes.distances(
            group.text, confidences if config.confidence_weights else None
        )
        nearest, sureness = int(distances.argmin()), fmean(confidences.tolist())
        region = self._regions[nearest]
        # The paper always names a country. Here the nearest code must also beat its rivals, and the
        # chance that the letters are no supported code. Faint letters are near to everything.
        rivals = np.concatenate([distances[self._is_rival[nearest]], [config.foreign_distance]])
        lead = np.minimum((distances[nearest] - rivals) / config.temperature, 50)
        score = sureness / (1 + float(np.exp(lead).sum()))
        evidence = Evidence(
            "country_code", region, round(score, 4), group.text, as_xywh(group.extent_xyxy)
        )
        return float(distances[nearest]), -sureness, evidence


class CountryCode:
    def __init__(
        self, detector: CharacterDetector, confusions: Confusions, config: CountryCodeConfig
    ) -> None:
        self._detector, self._config = detector, config
        self._matcher = CodeMatcher(confusions, config)

    def small_letters(self, reading: Reading) -> Glyphs:
        if not self._config.second_look:
            return at_the_ends(self._detector.code_letters(reading.sighting), reading.serial.glyphs)
        hints = self._detector.small_letters(reading.sighting, self._config.look_min_score)
        hints = at_the_ends(hints, reading.serial.glyphs)
        if not len(hints):
            return hints
        close = self._detector.magnify(reading.image_bgr, hints, reading.serial.tilt_deg)
        return self._detector.small_letters(close)

    def examine(self, subject: Subject) -> list[Evidence]:
        evidence = self._matcher.match(self.small_letters(subject.reading))
        return [evidence] if evidence else []
