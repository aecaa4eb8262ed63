"""One camera's frames in; triggers and finished passages out."""

import math
from dataclasses import dataclass
from typing import Protocol

import cv2

from edge.arrays import Image
from edge.config.service import CameraConfig
from edge.passages.describer import Describer
from edge.passages.exhibit import keeps_images
from edge.passages.motion import MotionGate
from edge.passages.passage import Passage
from edge.passages.track import Track
from edge.passages.tracker import Tracker
from edge.passages.zones import zone_of
from edge.sources.feeds import Feed, Frame
from edge.vision.text import Reading

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Listener(Protocol):
    def trigger(self, passage: Passage) -> None: ...

    def record(self, passage: Passage, jpeg: bytes | None) -> None: ...


@dataclass(frozen=True)
class Glimpse:
    """The last frame that was read, upright, and each plate in it with its zone.

    It only refers to what the loop already has. Whoever looks does the drawing and measuring.
    """

    number: int
    image_bgr: Image
    reads: list[tuple[Reading, str | None]]


class Watcher:
    """`describer` and `camera` may be replaced between frames."""

    def __init__(
        self, name: str, camera: CameraConfig, feed: Feed, describer: Describer, listener: Listener
    ) -> None:
        self.name, self.camera, self.feed, self.describer = name, camera, feed, describer
        self._listener, self._tracker, self._motion = listener, Tracker(), MotionGate()
        self.frames = self.skipped = 0
        self.glimpse: Glimpse | None = None

    def see(self, frame: Frame) -> None:
        config, zones, image = self.describer.config, self.camera.zones, frame.image_bgr
        self.expire(frame.time_s)
        self.frames += 1
        enough = max(config.tracking.min_reads, config.tracking.trigger_reads)
        new_plate = any(track.reads < enough for track in self._tracker.in_view)
        if self._motion.passes(image, frame.time_s, config.motion, force=new_plate):
            if self.camera.rotation:
                image = cv2.rotate(image, _TURNS[self.camera.rotation])
            readings = self.describer.reader.find(image)
            reads = [(r, zone_of(r.plate_xyxy, image.shape[1::-1], zones)) for r in readings]
            self.glimpse = Glimpse(self.frames, image, reads)
            wanted = [(reading, zone) for reading, zone in reads if zone or not zones]
            self._tracker.update(wanted, frame.time_s, config.tracking)
        else:
            self.skipped += 1
            self._tracker.hold(frame.time_s)
        for track in self._tracker.tracks:
            self._trigger_if_sure(track, frame.time_s)

    def expire(self, time_s: float = math.inf) -> None:
        """Finish the passages whose plates have left by `time_s`; by default, all of them."""
        rules = self.describer.config.tracking
        for track in self._tracker.take_finished(time_s, rules):
            least = (
                rules.min_confidence
                if track.clear_reads >= rules.min_reads
                else rules.sure_confidence
            )
            if track.triggered or (track.whole_reads and track.vote.confidence >= least):
                exhibit = self.describer.examine(track)
                passage = self.describer.passage(track, exhibit.origin, self.name, self.feed)
                keep = keeps_images(self.describer.config.store)
                self._listener.record(passage, exhibit.to_jpeg() if keep else None)

    def _trigger_if_sure(self, track: Track, time_s: float) -> None:
        rules = self.describer.config.tracking
        sure = (
            track.whole_reads >= rules.trigger_reads
            and track.vote.confidence >= rules.sure_confidence
        )
        if track.triggered or not sure or time_s - track.last_s > rules.lost_s:
            return
        if track.sure_since_s is None:
            track.sure_since_s = time_s
        patient = time_s - track.sure_since_s < rules.origin_wait_s
        if patient and track.crops[0] is track.examined:
            return
        track.examined, origin = track.crops[0], self.describer.examine(track).origin
        if not (patient and self.describer.lists.awaits_origin(track.vote, origin)):
            track.triggered = True
            self._listener.trigger(self.describer.passage(track, origin, self.name, self.feed))
