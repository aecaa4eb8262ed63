"""One camera's frames in; triggers and finished passages out."""

import math
from dataclasses import dataclass, replace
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
from edge.passages.voting import Vote
from edge.passages.zones import zone_of
from edge.plate import Origin
from edge.sources.feeds import Feed, Frame
from edge.vision.text import Reading

_TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


class Listener(Protocol):
    def trigger(self, passage: Passage) -> None: ...

    def record(self, passage: Passage, jpeg: bytes | None) -> None: ...


@dataclass(frozen=True)
class Glimpse:
    """A frame that was read, upright, and each plate in it with its zone.

    It only refers to what the loop already has. Whoever looks does the drawing and measuring.
    """

    image_bgr: Image
    reads: list[tuple[Reading, str | None]]
    number: int = 0


class Watcher:
    """Each frame goes to `has_changed`, if so to `look`, and then to `follow`.

    The first two depend on no track, so they may run ahead of the last. `describer` and `camera`
    may be replaced while no frame is under way.
    """

    def __init__(
        self, name: str, camera: CameraConfig, feed: Feed, describer: Describer, listener: Listener
    ) -> None:
        self.name, self.camera, self.feed, self.describer = name, camera, feed, describer
        self._listener, self._tracker, self._motion = listener, Tracker(), MotionGate()
        self.frames = self.skipped = 0
        self.glimpse: Glimpse | None = None

    def see(self, frame: Frame) -> None:
        """All three steps, in this thread."""
        self.follow(frame, self.look(frame) if self.has_changed(frame) else None)

    def has_changed(self, frame: Frame) -> bool:
        return self._motion.passes(frame.image_bgr, frame.time_s, self.describer.config.motion)

    def look(self, frame: Frame) -> Glimpse:
        """Changes nothing, so any number of threads may be in it."""
        zones, image = self.camera.zones, frame.image_bgr
        if self.camera.rotation:
            image = cv2.rotate(image, _TURNS[self.camera.rotation])
        readings, size_wh = self.describer.reader.find(image), image.shape[1::-1]
        return Glimpse(image, [(r, zone_of(r.plate_xyxy, size_wh, zones)) for r in readings])

    def follow(self, frame: Frame, glimpse: Glimpse | None) -> None:
        """Track the next frame in order. A still one is read after all if a plate needs reads."""
        rules = self.describer.config.tracking
        self.expire(frame.time_s)
        self.frames += 1
        enough = max(rules.min_reads, rules.trigger_reads)
        if glimpse is None and any(track.reads < enough for track in self._tracker.in_view):
            glimpse = self.look(frame)
        if glimpse:
            self.glimpse = replace(glimpse, number=self.frames)
            wanted = [(read, zone) for read, zone in glimpse.reads if zone or not self.camera.zones]
            self._tracker.update(wanted, frame.time_s, rules)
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
                vote, exhibit = self.describer.examine(track)
                if track.triggered or self._is_reportable(vote):
                    keep = keeps_images(self.describer.config.store)
                    passage = self._passage(track, vote, exhibit.origin)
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
        track.examined, (vote, exhibit) = track.crops[0], self.describer.examine(track)
        if not self._is_reportable(vote):
            track.sure_since_s = None  # Start the wait again, rather than examine every frame.
        elif not (patient and self.describer.lists.awaits_origin(vote, exhibit.origin)):
            track.triggered = True
            self._listener.trigger(self._passage(track, vote, exhibit.origin))

    def _is_reportable(self, settled: Vote) -> bool:
        return settled.confidence >= self.describer.config.plates.min_confidence

    def _passage(self, track: Track, settled: Vote, origin: Origin | None) -> Passage:
        return self.describer.passage(track, settled, origin, self.name, self.feed)
