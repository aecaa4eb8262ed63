"""Everything known about one plate while it is in view."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Image
from edge.config.service import TrackingConfig
from edge.passages.voting import Ballot
from edge.vision.text import Reading

_CROP_BORDER = np.array([0.15, 0.4])
_STILL_WIDTHS = 0.25


@dataclass(frozen=True)
class Crop:
    """A copy of a plate and its surroundings, so that no whole frame is kept."""

    quality: float
    image_bgr: Image
    plate_xyxy: Floats


def is_cut_off(reading: Reading) -> bool:
    """Whether the frame ends so near the serial that it could hide another character."""
    glyphs = reading.serial.glyphs
    extent, room = glyphs.extent_xyxy, np.median(glyphs.sizes_wh, axis=0) * (1.0, 0.05)
    return bool(
        np.any(extent[:2] < room) or np.any(extent[2:] + room > reading.image_bgr.shape[1::-1])
    )


def centre_of(box_xyxy: Floats) -> Floats:
    return np.asarray((box_xyxy[:2] + box_xyxy[2:]) / 2)


class Track:
    """Times are on the feed's clock.

    `whole_reads` leaves out those at the frame's edge, and `clear_reads` the tiny ones too.
    """

    def __init__(
        self, reading: Reading, zone: str | None, time_s: float, config: TrackingConfig
    ) -> None:
        self.first_s = self.last_s = self._still_since_s = time_s
        self.box_xyxy = self._still_xyxy = reading.plate_xyxy
        self.first_whole_xyxy = self.last_whole_xyxy = reading.plate_xyxy
        self.reads = self.whole_reads = self.clear_reads = 0
        self.zones: Counter[str | None] = Counter()
        self.crops: list[Crop] = []
        self.id: str | None = None
        self.sure_since_s: float | None = None
        self.examined: Crop | None = None
        self.triggered = False
        self.ballot, self._velocity_xy = Ballot(), np.zeros(2)
        self.add(reading, zone, time_s, config)

    def add(
        self, reading: Reading, zone: str | None, time_s: float, config: TrackingConfig
    ) -> None:
        box, cut = reading.plate_xyxy, is_cut_off(reading)
        width = box[2] - box[0]
        if time_s > self.last_s:
            step = (centre_of(box) - centre_of(self.box_xyxy)) / (time_s - self.last_s)
            self._velocity_xy = (self._velocity_xy + step) / 2 if self.reads > 1 else step
        if np.abs(box - self._still_xyxy).max() > _STILL_WIDTHS * width:
            self._still_xyxy, self._still_since_s = box, time_s
        self.box_xyxy, self.last_s = box, time_s
        self.reads += 1
        self.zones[zone] += 1
        if not cut:
            self.first_whole_xyxy = self.first_whole_xyxy if self.whole_reads else box
            self.last_whole_xyxy = box
            self.whole_reads += 1
            character_px = np.median(reading.serial.glyphs.sizes_wh[:, 0])
            self.clear_reads += bool(character_px >= config.min_character_px)

        weight = (reading.serial.confidence**2 + 1e-6) * width * (config.edge_weight if cut else 1)
        self.ballot.add(reading.serial, float(weight))
        self.vote = self.ballot.result()
        if len(self.crops) < config.origin_crops or weight > self.crops[-1].quality:
            self._keep([_crop(reading, float(weight))], config)

    def absorb(self, later: "Track", config: TrackingConfig) -> None:
        """Take over a track that has turned out to be the same plate."""
        self.ballot.absorb(later.ballot)
        self.vote = self.ballot.result()
        self.reads += later.reads
        self.whole_reads += later.whole_reads
        self.clear_reads += later.clear_reads
        self.zones += later.zones
        self.id, self.triggered = self.id or later.id, self.triggered or later.triggered
        self._keep(later.crops, config)
        if later.last_s > self.last_s:
            self.last_s, self.box_xyxy = later.last_s, later.box_xyxy
            self.last_whole_xyxy, self._velocity_xy = later.last_whole_xyxy, later._velocity_xy

    def widths_off_course(self, box_xyxy: Floats, time_s: float) -> float:
        here = centre_of(self.box_xyxy)
        expected = np.array([here, here + self._velocity_xy * (time_s - self.last_s)])
        width = max(box_xyxy[2] - box_xyxy[0], self.box_xyxy[2] - self.box_xyxy[0])
        return float(np.hypot(*(expected - centre_of(box_xyxy)).T).min() / width)

    def has_left(self, time_s: float, config: TrackingConfig) -> bool:
        """A car moves before it leaves, so a standing plate that vanishes is only hidden."""
        hidden_s = min(2 * (self.last_s - self._still_since_s), config.max_hidden_s)
        return time_s - self.last_s > max(config.lost_s, hidden_s)

    def _keep(self, crops: list[Crop], config: TrackingConfig) -> None:
        self.crops = sorted(self.crops + crops, key=lambda crop: -crop.quality)[
            : config.origin_crops
        ]


def _crop(reading: Reading, quality: float) -> Crop:
    box = reading.plate_xyxy
    border = (box[2:] - box[:2]) * _CROP_BORDER
    left, top, right, bottom = np.r_[box[:2] - border, box[2:] + border].clip(0).astype(int)
    return Crop(quality, reading.image_bgr[top:bottom, left:right].copy(), box - (left, top) * 2)
