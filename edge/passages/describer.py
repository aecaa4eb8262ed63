"""Turning a track into a passage: its origin, its lists and its identity."""

import uuid
from collections.abc import Sequence
from dataclasses import replace

import cv2

from edge.config import Config
from edge.origin.edit_costs import load_costs
from edge.passages.passage import Passage, timestamp
from edge.passages.track import Track
from edge.passages.watchlists import Watchlists
from edge.passages.zones import direction_of
from edge.plate import Origin
from edge.reader import PlateReader
from edge.sources.feeds import Feed

_WIDEST_CROP_PX = 480


class Describer:
    """Everything that a config decides about a passage. A reload replaces it whole."""

    def __init__(self, config: Config) -> None:
        self.config, self.reader = config, PlateReader(config)
        self.lists = Watchlists(
            config.lists, load_costs(self.reader.models), self.reader.origin.names
        )

    def origin(self, track: Track) -> Origin | None:
        readings = [self.reader.text.read(crop.image_bgr, crop.plate_xyxy) for crop in track.crops]
        origins = [self.reader.origin.find(reading) for reading in readings if reading]
        return agreed_origin(origins, self.config.origin.min_confidence)

    def passage(self, track: Track, origin: Origin | None, camera: str, feed: Feed) -> Passage:
        passage = Passage(
            id="",
            site=self.config.site,
            camera=camera,
            first_seen=timestamp(feed.unix_time(track.first_s)),
            last_seen=timestamp(feed.unix_time(track.last_s)),
            text=track.vote.text,
            display=track.vote.display,
            confidence=track.vote.confidence,
            origin=origin,
            reads=track.reads,
            zone=track.zones.most_common(1)[0][0],
            direction=direction_of(track.first_whole_xyxy, track.last_whole_xyxy),
            lists=self.lists.match(track.vote, origin),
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

    def best_crop_jpeg(self, track: Track) -> bytes | None:
        if not self.config.store.images or self.config.store.pseudonym_key:
            return None
        image = track.crops[0].image_bgr
        scale = min(_WIDEST_CROP_PX / max(image.shape), 1)
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 88])[1].tobytes()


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
