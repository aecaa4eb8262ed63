"""The region, from the emblem beside the serial (section 2.3 of the state paper)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edge.config.origin import LogoConfig
from edge.origin.correlation import Strip
from edge.origin.regions import states_by_distance
from edge.origin.subject import Subject
from edge.origin.template_bank import TemplateBank, prepare
from edge.origin.templates import PART_ROWS, SHRINK, SLACK_ROWS, Part, Template, part_height
from edge.plate import Evidence


@dataclass(frozen=True)
class _Match:
    template: Template
    correlation: float
    top: int
    left: int


class _Round:
    """Templates that are searched together."""

    def __init__(self, templates: Sequence[Template], config: LogoConfig) -> None:
        self._config = config
        self._parts = {}
        for part in {template.part for template in templates}:
            members = [template for template in templates if template.part == part]
            bank = TemplateBank([t.image_bgr for t in members], part, colour=config.colour)
            thresholds = np.array([max(t.threshold, config.min_correlation) for t in members])
            self._parts[part] = members, bank, thresholds

    def search(self, subject: Subject, strips: dict[Part, Strip]) -> list[_Match]:
        """Equation 8, with a threshold per template. `strips` keeps the plate's transforms."""
        matches = []
        for part, (members, bank, thresholds) in sorted(self._parts.items()):
            if part not in strips:
                strips[part] = prepare(subject.upright.canvas_bgr, part, colour=self._config.colour)
            peaks = bank.peaks(strips[part], subject.upright.characters_xyxy[:, ::2])
            matches += [
                _Match(members[i], float(peaks.scores[i]), int(peaks.tops[i]), int(peaks.lefts[i]))
                for i in np.flatnonzero(peaks.scores >= thresholds)
            ]
        return matches


class Logo:
    def __init__(
        self,
        learned: Sequence[Template],
        taught: Sequence[Template],
        config: LogoConfig,
        home_region: str | None,
    ) -> None:
        nearby = set(states_by_distance(home_region)[: config.nearby_states] if home_region else ())
        self._taught = _Round(taught, config)
        self._near = _Round([t for t in learned if _only_in(t, nearby)], config)
        self._far = _Round([t for t in learned if not _only_in(t, nearby)], config)

    def examine(self, subject: Subject) -> list[Evidence]:
        strips: dict[Part, Strip] = {}
        matches = self._taught.search(subject, strips)
        if not matches and subject.could_be_us:
            matches = self._near.search(subject, strips)
            # A match nearby could be a visitor's look-alike, so only a sure one ends the search.
            if not any(match.correlation >= match.template.sure for match in matches):
                matches += self._far.search(subject, strips)
        if not matches:
            return []
        best = max(matches, key=_rank)
        template = best.template
        corner = np.array([best.left, PART_ROWS[template.part][0] - SLACK_ROWS + best.top])
        box_xyxy = np.r_[corner, corner + np.array([template.width, part_height(template.part)])]
        box, detail = (
            subject.upright.source_box(box_xyxy * SHRINK),
            f"{template.name} {best.correlation:.2f}",
        )
        return [
            Evidence("logo", region, chance, detail, box)
            for region, chance in template.regions.items()
        ]


def _only_in(template: Template, regions: set[str]) -> bool:
    return len(template.regions) == 1 and template.regions.keys() <= regions


def _rank(match: _Match) -> tuple[bool, bool, float]:
    template = match.template
    return len(template.regions) == 1, match.correlation >= template.sure, match.correlation
