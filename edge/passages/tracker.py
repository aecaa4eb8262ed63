"""Joining reads into tracks, by time, position and text."""

from collections.abc import Sequence
from difflib import SequenceMatcher

from edge.config.service import TrackingConfig
from edge.passages.track import Track, is_cut_off
from edge.plate import fold
from edge.vision.text import Reading

_MOST_TRACKS = 200
# Even a poor read shares this much with its plate. Less, in the same place, is another plate.
_LEAST_LIKENESS = 0.3


class Tracker:
    """The open tracks of one camera, oldest first."""

    def __init__(self) -> None:
        self.tracks: list[Track] = []
        self.in_view: list[Track] = []

    def update(
        self, reads: Sequence[tuple[Reading, str | None]], time_s: float, config: TrackingConfig
    ) -> None:
        """Give each read, with its zone, to the track that it fits best or to a new one."""
        fits = [
            (_fit(track, reading, time_s, config), t, r)
            for t, track in enumerate(self.tracks)
            for r, (reading, _) in enumerate(reads)
        ]
        owners: dict[int, Track] = {}
        for fit, t, r in sorted(fits, reverse=True):
            if fit > 0 and r not in owners and self.tracks[t] not in owners.values():
                owners[r] = self.tracks[t]
                owners[r].add(*reads[r], time_s, config)
        new = [Track(*read, time_s, config) for r, read in enumerate(reads) if r not in owners]

        by_text: dict[str, Track] = {}
        for track in self.tracks + new:
            if (earlier := by_text.setdefault(fold(track.vote.text), track)) is not track:
                earlier.absorb(track, config)
        self.tracks = list(by_text.values())
        self.in_view = [track for track in self.tracks if track.last_s == time_s]

    def hold(self, time_s: float) -> None:
        """The scene has not changed, so whatever was in view still is."""
        for track in self.in_view:
            track.last_s = time_s

    def take_finished(self, time_s: float, config: TrackingConfig) -> list[Track]:
        stale = sorted(self.tracks, key=lambda track: track.last_s)[:-_MOST_TRACKS]
        finished = [t for t in self.tracks if t.has_left(time_s, config) or t in stale]
        self.tracks = [track for track in self.tracks if track not in finished]
        self.in_view = [track for track in self.in_view if track not in finished]
        return finished


def _fit(track: Track, reading: Reading, time_s: float, config: TrackingConfig) -> float:
    """Above 0 if the read may belong to the track; the higher, the likelier."""
    likeness = SequenceMatcher(
        None, fold(track.vote.text), fold(reading.serial.glyphs.text)
    ).ratio()
    off_course = track.widths_off_course(reading.plate_xyxy, time_s)
    followed = time_s - track.last_s <= config.follow_s and off_course <= config.follow_widths
    # Two sure reads that differ are two cars, such as a fleet's, unless one led to the other.
    both_sure = (
        min(track.vote.confidence, reading.serial.confidence) >= config.sure_confidence
        and track.whole_reads > 0
        and not is_cut_off(reading)
    )
    least = 1 if both_sure else config.min_likeness
    if followed:
        least = config.min_likeness if both_sure else _LEAST_LIKENESS
    return likeness + 0.5 / (1 + off_course) if likeness >= least else 0.0
