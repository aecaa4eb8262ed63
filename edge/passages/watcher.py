"""One camera's frames in; triggers and finished passages out."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from edge.config.service import CameraConfig
from edge.geometry import Box
from edge.passages.announcer import Announcer
from edge.passages.arrival import Arrival
from edge.passages.attention import Attention, area_around, area_to_search, field_of, is_at
from edge.passages.builder import PassageBuilder
from edge.passages.course import Step
from edge.passages.motion import Change, MotionGate
from edge.passages.passage import GateDecision, Passage
from edge.passages.stored_crop import StoredCrop
from edge.passages.track import Track
from edge.passages.tracker import Read, Tracker
from edge.passages.zones import zone_of
from edge.picture import Picture
from edge.sources.feeds import Feed, Frame
from edge.stages.identifying import Identity
from edge.vision.candidates import FrameCandidates
from edge.vision.reading import Reading

# A still scene is read again for a plate that needs reads, up to this many times what it needs.
_MOST_STILL_READS = 4
# A plate is read less often once it has had this many times a trigger's reads in a row.
_SETTLED_READS, _CLOCK_SLACK_S = 2, 0.001


class Listener(Protocol):
    """Only a live feed gives triggers. A passage's are numbered from 1."""

    def trigger(self, passage: Passage, crop: StoredCrop, number: int) -> None: ...

    def still_open(self, passage: Passage, crop: StoredCrop) -> None: ...

    def record(self, passage: Passage, crop: StoredCrop, *, is_live: bool) -> None: ...


@dataclass(frozen=True)
class Plan:
    """What is worth reading in an upright frame, and where plates lie that are already known."""

    picture: Picture
    change: Change
    known: Sequence[Step] = ()


@dataclass(frozen=True)
class FrameReads:
    """An upright frame, and the latest read of each plate in view.

    It only refers to what the loop already has. Whoever looks does the drawing and measuring.
    """

    picture: Picture
    reads: list[Read]
    number: int


class Watcher:
    """Each frame goes to `plan`, if there is one to `look`, and then to `follow`.

    The first two may run ahead of the last, and only save it time: it reads what it finds unread,
    and ignores what it does not need. Call `reconfigure` and `play` only while no frame is under
    way.
    """

    def __init__(
        self,
        name: str,
        camera: CameraConfig,
        feed: Feed,
        builder: PassageBuilder,
        listener: Listener,
    ) -> None:
        self.name, self._listener = name, listener
        self.reconfigure(camera, builder)
        self.play(feed)
        self._announcers: dict[Track, Announcer] = {}
        self._scenes: dict[Track, tuple[Reading, Picture]] = {}
        self._unread: set[Track] = set()
        self.frames = self.skipped = 0
        self.frame_reads: FrameReads | None = None
        self.legible_s: float | None = None

    def reconfigure(self, camera: CameraConfig, builder: PassageBuilder) -> None:
        self.builder = builder.for_camera(camera)
        self.set_camera(camera)

    def set_camera(self, camera: CameraConfig) -> None:
        """Any thread may change the zones. The next frame is searched whole."""
        self.camera, self._motion = camera, MotionGate()

    def is_legible(self, reading: Reading) -> bool:
        return reading.serial.confidence >= self.builder.config.tracking.min_confidence / 2

    def play(self, feed: Feed) -> None:
        """Start on a feed. Any before it must have ended and been expired."""
        self.feed, self._tracker, self._motion = feed, Tracker(), MotionGate()

    def see(self, frame: Frame) -> None:
        """All three steps, in this thread."""
        plan = self.plan(frame)
        self.follow(frame, plan, self.look(plan) if plan else None)

    def plan(self, frame: Frame) -> Plan | None:
        """`None` for a still frame."""
        picture = frame.picture.turned(self.camera.rotation, mirror=self.camera.mirror)
        change = self._motion.change(picture, frame.time_s, self.builder.config.motion)
        if change is None:
            return None
        return Plan(picture, change, [t.course.expected(frame.time_s) for t in self._settled()])

    def look(self, plan: Plan) -> FrameCandidates | None:
        """`None` if nothing has changed in the zones. Any number of threads may be in it."""
        reader, picture, zones = self.builder.reader, plan.picture, self.camera.zones
        field = field_of(picture, zones)
        if (area := area_to_search(picture, field, plan.change)) is None:
            return None
        # A GPU takes long to prepare for each new size.
        found = reader.search(
            picture, field, area if reader.config.runtime.provider == "cpu" else None
        )
        found.readings(Attention(picture, plan.change, zones, plan.known).wants)
        return found

    def follow(self, frame: Frame, plan: Plan | None, found: FrameCandidates | None) -> None:
        """Track the next frame in order. A plate that needs reads gets one, even if it is still."""
        self.expire(frame.time_s)
        self.frames += 1
        places = {t: self._place_of(t, frame.time_s) for t in self._tracker.in_view}
        unchanged = [t for t, area in places.items() if not (plan and plan.change.touches(area))]
        if owed := [track for track in unchanged if self._needs_a_read(track)]:
            picture = (
                plan.picture
                if plan
                else frame.picture.turned(self.camera.rotation, mirror=self.camera.mirror)
            )
            change = (plan.change if plan else Change.none(picture)).including(
                map(places.__getitem__, owed)
            )
            unchanged = [track for track in unchanged if track not in owed]
            found = self.look(plan := Plan(picture, change, plan.known if plan else ()))
        if plan and found:
            self._track(frame.time_s, plan.change, found, unchanged, owed)
        else:
            self.skipped += 1
            self._tracker.hold(frame.time_s)
        if any(self.is_legible(reading) for reading, _ in self._tracker.in_view.values()):
            self.legible_s = time.monotonic()
        self._announcers = {
            t: self._announcers.get(t) or Announcer(t, self.name, self.feed)
            for t in self._tracker.tracks
        }
        for track in self._tracker.in_view:
            self._announce(track, self._announcers[track])

    def expire(self, time_s: float = math.inf) -> None:
        """Finish the passages whose plates have left by `time_s`; by default, all of them."""
        builder = self.builder
        for track in self._tracker.take_finished(time_s, builder.config.tracking):
            if track.id or (
                track.is_legible(builder.config.tracking) and builder.is_a_plate(track)
            ):
                self._finish(track)
            self._scenes.pop(track, None)

    def _finish(self, track: Track) -> None:
        """A vehicle that has had a trigger always gets its record."""
        builder, announcer = self.builder, self._announcers.get(track)
        identity = builder.reader.identify(track.standing.voters)
        if (plate := identity.plate).confidence >= builder.config.plates.min_confidence or track.id:
            arrival = builder.arrival(
                track, plate, builder.lists.answers(plate), self.feed, is_sure=False
            )
            gates = (announcer and announcer.gates) or builder.decisions(self.name, arrival)
            passage, crop = self._report(track, identity, arrival, gates)
            self._listener.record(passage, crop, is_live=self.feed.is_live)

    def _track(
        self,
        time_s: float,
        change: Change,
        found: FrameCandidates,
        unchanged: list[Track],
        owed: list[Track],
    ) -> None:
        rules, picture, zones = self.builder.config.tracking, found.picture, self.camera.zones
        recent = {
            track: track.course.expected(time_s)
            for track in self._settled()
            if time_s - track.read_s < rules.reread_s - _CLOCK_SLACK_S
            if track not in unchanged and track not in owed
        }
        known = {t: at for t, at in recent.items() if any(is_at(c, at) for c in found.candidates)}
        readings = found.readings(Attention(picture, change, zones, list(known.values())).wants)
        reads = [(r, zone_of(r.in_frame(r.plate_xyxy), picture.size_wh, zones)) for r in readings]
        wanted = [(reading, zone) for reading, zone in reads if zone or not zones]
        self._tracker.update(picture, wanted, time_s, rules, unchanged=unchanged, unread=known)
        self._unread = set(known)
        shown = list(self._tracker.in_view.values())
        self.frame_reads = FrameReads(picture, shown, self.frames)
        self._keep_scenes(picture)

    def _settled(self) -> list[Track]:
        """The plates in view that have been announced, and of which more reads would say little."""
        rules, announcers = self.builder.config.tracking, self._announcers
        return [
            track
            for track in self._tracker.in_view
            if track in announcers and announcers[track].count and track.is_settled(rules)
            if track.standing.leader.streak >= _SETTLED_READS * rules.trigger_reads
        ]

    def _place_of(self, track: Track, time_s: float) -> Box:
        is_unread = track in self._unread
        return area_around(track.course.expected(time_s) if is_unread else track.course.steps[-1])

    def _keep_scenes(self, picture: Picture) -> None:
        """Of each track, the frame with its best reading."""
        config = self.builder.config
        if config.store.scenes or any(alert.picture == "scene" for alert in config.alerts.values()):
            self._scenes = {t: self._scenes[t] for t in self._tracker.tracks if t in self._scenes}
            for track in self._tracker.in_view:
                best = track.standing.leader.best[0]
                if track not in self._scenes or self._scenes[track][0] is not best:
                    self._scenes[track] = best, picture

    def _needs_a_read(self, track: Track) -> bool:
        """It has too few, or has come to rest since its last."""
        rules = self.builder.config.tracking
        enough = max(rules.min_reads, rules.trigger_reads)
        has_few = track.standing.leader.whole < enough and track.reads < _MOST_STILL_READS * enough
        return has_few or track in self._unread

    def _announce(self, track: Track, announcer: Announcer) -> None:
        if not track.id and self._tracker.may_be_part_of_another(
            track, self.builder.config.tracking
        ):
            return
        if news := announcer.news(self.builder):
            passage, crop = self._report(track, *news, announcer.gates)
            if self.feed.is_live:
                self._listener.trigger(passage, crop, announcer.count)
        elif self.feed.is_live and (stale := announcer.to_save(self.builder)):
            self._listener.still_open(*self._report(track, *stale, announcer.gates))

    def _report(
        self, track: Track, identity: Identity, arrival: Arrival, gates: tuple[GateDecision, ...]
    ) -> tuple[Passage, StoredCrop]:
        crop = StoredCrop.of(
            identity, self._scenes[track][1].bgr if track in self._scenes else None
        )
        arrival = replace(arrival, plate=replace(identity.plate, origin=crop.origin))
        passage = self.builder.passage(track, arrival, gates, self.name, self.feed)
        return replace(passage, why_unknown=identity.doubt), crop
