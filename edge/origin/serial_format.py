"""The serial's pattern: evidence for its region, and a way to settle its doubtful characters."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from edge.arrays import Floats
from edge.origin.finding import INDEX_OF, Finding
from edge.origin.patterns import Pattern, RegionFormats
from edge.origin.regions import ALL_REGIONS, OTHER
from edge.origin.subject import Subject
from edge.plate import ALPHABET, fold
from edge.vision.glyphs import Glyphs
from edge.vision.lines import Serial, arrange

_ROUND = slice(ALPHABET.index("0"), None, ALPHABET.index("O"))
# A row for each sure character, and a last one for any unsure character.
_MAY_BECOME = np.array([[fold(a) == fold(b) for b in ALPHABET] for a in ALPHABET] + [[True] * 36])
_SHAPES = str.maketrans(ALPHABET, "#" * 10 + "@" * 26)
# The chance of seeing a gap where a pattern has one, where it has none, and in an irregular serial.
_GAP_SEEN, _GAP_IMAGINED, _GAP_ANYWHERE = 0.8, 0.04, 0.15
_ANY_LENGTH = 0.18
_MOST_DOUBTS = 2
# A character that is more surely there than this is never dropped.
_PLAINLY_THERE = 0.7
# Presence is a peak's height, not a chance. This many times its log odds are about the chance's.
_PRESENCE_SHARPNESS = 3.0


@dataclass(frozen=True)
class Settled:
    """`regularity` is the chance that the serial follows one of its region's patterns."""

    serial: Serial
    regularity: float


class _Patterns:
    """All patterns of one length. Fits are likelihoods over that of an irregular serial."""

    def __init__(self, rows: list[tuple[int, float, Pattern]]) -> None:
        patterns = [pattern for _, _, pattern in rows]
        self.regions = np.array([region for region, _, _ in rows])
        kinds = {kind: n for n, kind in enumerate(sorted({p for x in patterns for p in x.places}))}
        self._allowed = np.array([[c in kind for c in ALPHABET] for kind in kinds], float)
        self._allowed *= len(ALPHABET) / self._allowed.sum(axis=1, keepdims=True)
        self._kinds = np.array([[kinds[place] for place in x.places] for x in patterns])
        self._cells = (self._kinds + np.arange(self._kinds.shape[1]) * len(kinds)).T.copy()
        gaps = np.array([[place in x.gaps for place in range(len(x.places))] for x in patterns])
        seen = np.where(gaps, _GAP_SEEN, _GAP_IMAGINED)[:, 1:]
        unseen = np.log((1 - seen) / (1 - _GAP_ANYWHERE))
        self._gap_gains = np.log(seen / _GAP_ANYWHERE) - unseen
        self._base = np.log([share / _ANY_LENGTH for _, share, _ in rows]) + unseen.sum(axis=1)

    def fits(self, probabilities: Floats, gaps: tuple[bool, ...]) -> Floats:
        by_place = (probabilities @ self._allowed.T).take(self._cells)
        by_gaps = np.exp(self._base + self._gap_gains @ np.array(gaps[1:], float))
        return np.asarray(by_place.prod(axis=0) * by_gaps)

    def expected(self, probabilities: Floats, weights: Floats) -> Floats:
        """Each place's characters as the likeliest patterns see them, summed by `weights`."""
        best = weights.argsort()[-8:]
        views = self._allowed[self._kinds[best]] * probabilities
        views /= views.sum(axis=2, keepdims=True) + 1e-30
        return np.asarray(weights[best] @ views.reshape(len(best), -1)).reshape(views.shape[1:])


class SerialFormat:
    def __init__(
        self, formats: Mapping[str, RegionFormats], sure_character: float, gap_widths: float
    ) -> None:
        self._sure_character, self._gap_widths = sure_character, gap_widths
        self._irregular = np.ones(len(ALL_REGIONS))
        by_length = defaultdict(list)
        for region, known in formats.items():
            index = INDEX_OF.get(region, INDEX_OF[OTHER])
            if region in INDEX_OF:
                self._irregular[index] = known.irregular
            total = sum(pattern.weight for pattern in known.patterns)
            for pattern in known.patterns:
                share = max(1 - known.irregular, 1e-9) * pattern.weight / total
                by_length[len(pattern.places)].append((index, share, pattern))
        self._patterns = {length: _Patterns(rows) for length, rows in by_length.items()}

    def examine(self, subject: Subject) -> Finding:
        """Each region's chance of issuing this serial."""
        serial, own = subject.reading.serial, np.zeros(len(ALL_REGIONS))
        if patterns := self._patterns.get(len(serial.glyphs)):
            fits = patterns.fits(self._open_to_doubt(serial.glyphs), serial.gaps)
            own += np.bincount(patterns.regions, fits, len(ALL_REGIONS))
        # An irregular serial is as likely to look like some other region's as to be arbitrary.
        likelihoods = own + self._irregular * (1 + own.sum() / len(own)) / 2
        return Finding("format", likelihoods / likelihoods.sum(), serial.display.translate(_SHAPES))

    def settle(self, serial: Serial, chances: Floats) -> Settled:
        """The likeliest reading, given each region's chance. Sure characters stay as they are."""
        irregular = float(chances @ self._irregular)
        options = []
        for odds, variant in self._variants(serial):
            seen, weights = self._open_to_doubt(variant.glyphs), np.zeros(0)
            if patterns := self._patterns.get(len(seen)):
                weights = patterns.fits(seen, variant.gaps) * chances[patterns.regions]
            total = float(weights.sum()) + irregular
            options.append((odds * total, total, variant, seen, weights))
        merit, total, variant, seen, weights = max(options, key=lambda option: option[0])
        regularity = (1 - irregular / total) * merit / sum(option[0] for option in options)
        glyphs = variant.glyphs
        if not len(weights) or np.count_nonzero(seen) == len(seen):
            return Settled(variant, regularity)
        believed = self._patterns[len(seen)].expected(seen, weights)
        believed += irregular * seen / seen.sum(axis=1, keepdims=True)
        # A sure character keeps its own score, which its lack of rivals would round up to 1.
        kept = [chance if chance >= self._sure_character else 1 for chance in glyphs.class_chances]
        believed *= (kept / believed.sum(axis=1))[:, None]
        settled = Glyphs(glyphs.boxes_xyxy, glyphs.presence, believed)
        return Settled(replace(variant, glyphs=settled), regularity)

    def _open_to_doubt(self, glyphs: Glyphs) -> Floats:
        """Each place's probabilities, with those of a sure character's rivals at zero."""
        rows = [
            ALPHABET.index(character) if chance >= self._sure_character else -1
            for character, chance in zip(glyphs.text, glyphs.class_chances, strict=True)
        ]
        return np.asarray(_round_alike(glyphs.probabilities) * _MAY_BECOME[rows])

    def _variants(self, serial: Serial) -> Iterator[tuple[float, Serial]]:
        """The serial as read, with a faint character added, or with a weak one dropped."""
        yield 1.0, serial
        glyphs, faint = serial.glyphs, serial.faint
        for index in (-faint.presence).argsort()[:_MOST_DOUBTS].tolist():
            longer = arrange(glyphs + faint[[index]], self._gap_widths)
            rest = faint[np.arange(len(faint)) != index]
            yield _odds_of(faint.presence[index]), replace(longer, faint=rest)
        for index in glyphs.presence.argsort()[:_MOST_DOUBTS].tolist():
            if glyphs.presence[index] < _PLAINLY_THERE and len(glyphs) > 4:
                shorter = arrange(glyphs[np.arange(len(glyphs)) != index], self._gap_widths)
                odds = 1 / _odds_of(glyphs.presence[index])
                yield odds, replace(shorter, faint=faint + glyphs[[index]])


def _odds_of(presence: float) -> float:
    return math.pow(presence / (1 - presence) / 0.8, _PRESENCE_SHARPNESS)


def _round_alike(probabilities: Floats) -> Floats:
    """Many plates print O and 0 alike, so the model's choice between them only breaks ties."""
    alike = probabilities.astype(float)
    pair = alike[:, _ROUND]  # A view, since it is a slice.
    pair[:] = (pair[:, :1] + pair[:, 1:]) ** 0.8 * pair**0.2
    return alike
