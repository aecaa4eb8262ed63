"""Turning a track into a passage: its origin, its settled text, its lists and its identity."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.config import Config
from edge.origin.edit_costs import load_costs
from edge.origin.regions import ALL_REGIONS
from edge.passages.exhibit import Exhibit
from edge.passages.passage import Passage, timestamp
from edge.passages.track import Track
from edge.passages.voting import Vote
from edge.passages.watchlists import Watchlists
from edge.passages.zones import direction_of
from edge.plate import Origin
from edge.reader import PlateReader
from edge.sources.feeds import Feed

_NO_IDEA = np.full(len(ALL_REGIONS), 1 / len(ALL_REGIONS))


class Describer:
    """Everything that a config decides about a passage. A reload replaces it whole."""

    def __init__(self, config: Config) -> None:
        self.config, self.reader = config, PlateReader(config)
        self.lists = Watchlists(
            config.lists, load_costs(self.reader.models), self.reader.origin.names
        )

    def examine(self, track: Track) -> tuple[Vote, Exhibit]:
        """The vote as the likely regions' formats settle it, with its calibrated confidence."""
        finder, exhibits, chances = self.reader.origin, [], []
        for crop in track.crops:
            if reading := self.reader.text.read(crop.image_bgr, crop.plate_xyxy):
                verdict = finder.judge(reading, in_full=True)
                shown = replace(
                    reading, serial=finder.settle(reading.serial, verdict.chances).serial
                )
                exhibits.append(Exhibit.of(crop, shown, verdict.origin, verdict.evidence))
                chances.append(verdict.chances)
        serial, agreement = track.ballot.winner()
        settled = finder.settle(serial, np.mean(chances or [_NO_IDEA], axis=0))
        confidence = round(finder.calibration.text_confidence(settled) * agreement, 4)
        vote = Vote(settled.serial.glyphs.text, settled.serial.display, confidence)
        return vote, self._agreed(exhibits) if exhibits else Exhibit.of(track.crops[0], None, None)

    def _agreed(self, exhibits: Sequence[Exhibit]) -> Exhibit:
        """The crops' agreed origin, shown on the best crop that names it."""
        agreed = agreed_origin([e.origin for e in exhibits], self.config.origin.min_confidence)
        for exhibit in exhibits:
            if agreed and exhibit.origin and exhibit.origin.region == agreed.region:
                return replace(exhibit, origin=replace(agreed, evidence=exhibit.origin.evidence))
        return replace(exhibits[0], origin=None)

    def passage(
        self, track: Track, settled: Vote, origin: Origin | None, camera: str, feed: Feed
    ) -> Passage:
        passage = Passage(
            id="",
            site=self.config.site,
            camera=camera,
            first_seen=timestamp(feed.unix_time(track.first_s)),
            last_seen=timestamp(feed.unix_time(track.last_s)),
            text=settled.text,
            display=settled.display,
            confidence=settled.confidence,
            origin=origin,
            reads=track.reads,
            zone=track.zones.most_common(1)[0][0],
            direction=direction_of(track.first_whole_xyxy, track.last_whole_xyxy),
            lists=self.lists.match(settled, origin),
            models=self.reader.models.version,
        )
        if key := self.config.store.pseudonym_key:
            passage = passage.pseudonymized(key)
        if track.id is None:
            # A file's passages get the same ids each time, so reading it twice stores them once.
            name = f"{feed.fingerprint}/{passage.site}/{camera}/{track.first_s:.3f}/{passage.text}"
            track.id = str(
                uuid.uuid5(uuid.NAMESPACE_URL, name) if feed.fingerprint else uuid.uuid4()
            )
        return replace(passage, id=track.id)


def agreed_origin(origins: Sequence[Origin | None], min_confidence: float) -> Origin | None:
    """The region that at least half of the crops name. One that names another counts against it."""
    named = sorted(filter(None, origins), key=lambda o: ("-" not in o.region, -o.confidence))
    for origin in named:
        # US-CA backs US, and US is no objection to US-CA.
        backing = [o.confidence for o in named if f"{o.region}-".startswith(f"{origin.region}-")]
        fitting = [o.confidence for o in named if origin.region.startswith(f"{o.region}-")]
        against = sum(o.confidence for o in named) - sum(backing) - sum(fitting)
        lead = max(sum(backing) - against, 0) / max(sum(backing) + against, 1e-9)
        confidence = round(origin.confidence * lead**0.5, 4)
        if 2 * len(backing) >= len(origins) and confidence and confidence >= min_confidence:
            return replace(origin, confidence=confidence)
    return None
