"""When a vehicle in view gets a trigger, and when it gets another."""

from dataclasses import dataclass

from edge.passages.arrival import Arrival
from edge.passages.ballot import is_part_of
from edge.passages.builder import PassageBuilder
from edge.passages.lists.watchlists import Answer, awaits_origin
from edge.passages.passage import GateDecision
from edge.passages.track import Track
from edge.plate import fold
from edge.sources.feeds import Feed
from edge.stages.identifying import Identity
from edge.text.voting import weight_of

# A plate that has had its trigger is identified again once its vote has changed this much.
_BETTER = 1.2
# An open passage is saved again whenever it has lasted twice as long, within these bounds.
_SAVE_EVERY_S = (10.0, 900.0)


@dataclass(frozen=True)
class _Known:
    """An identity, with what it was worked out from."""

    identity: Identity
    builder: PassageBuilder
    text: str
    quality: float
    score: float


class Announcer:
    """Follows one track. `count` is the number of its triggers so far.

    `gates` holds the latest decisions. Once a gate has opened, that decision stands for the visit.
    """

    def __init__(self, track: Track, camera: str, feed: Feed) -> None:
        self._track, self._camera, self._feed = track, camera, feed
        self.count, self.gates = 0, tuple[GateDecision, ...]()
        self._known: _Known | None = None
        self._answers: tuple[object, dict[str, Answer]] = None, {}
        self._settled_s: float | None = None
        self._announced_text = ""
        self._announced: object = None
        self._saved_s = track.last_s

    def news(self, builder: PassageBuilder) -> tuple[Identity, Arrival] | None:
        """The plate, if it is sure and its text, its matches or its open gates have changed."""
        track, rules = self._track, builder.config.tracking
        if not track.is_settled(rules) or not builder.is_a_plate(track):
            return None
        identity, arrival = self._arrival(builder)
        plate, text = identity.plate, fold(identity.plate.text)
        if plate.confidence < builder.config.plates.min_confidence or is_part_of(
            text, self._announced_text
        ):
            return None
        opened = {decision.gate: decision for decision in self.gates if decision.opened}
        self.gates = tuple(opened.get(d.gate, d) for d in builder.decisions(self._camera, arrival))
        self._settled_s = track.last_s if self._settled_s is None else self._settled_s
        is_patient = track.last_s - self._settled_s < rules.origin_wait_s
        is_open = [decision.opened for decision in self.gates]
        if sum(is_open) == len(opened):
            if any(decision.reason == "too_early" for decision in self.gates):
                return None
            if is_patient and awaits_origin(plate, arrival.answers):
                return None
        matches = builder.lists.matches(arrival.answers, arrival.unix_s)
        gist = [(match.name, match.match, match.entry) for match in matches], is_open
        if (text, gist) == (self._announced_text, self._announced):
            return None
        self._announced_text, self._announced = text, gist
        self.count, self._saved_s = self.count + 1, track.last_s
        return identity, arrival

    def to_save(self, builder: PassageBuilder) -> tuple[Identity, Arrival] | None:
        """The plate, if what was saved of its passage has grown stale."""
        track, (soonest_s, latest_s) = self._track, _SAVE_EVERY_S
        wait_s = min(max(self._saved_s - track.first_s, soonest_s), latest_s)
        if not self.count or track.last_s - self._saved_s < wait_s:
            return None
        self._saved_s = track.last_s
        return self._arrival(builder)

    def _arrival(self, builder: PassageBuilder) -> tuple[Identity, Arrival]:
        standing, known = self._track.standing, self._known
        text, quality, score = (
            standing.leader.text,
            weight_of(standing.leader.best[0]),
            standing.vote.score,
        )
        if (
            not known
            or (known.builder, known.text) != (builder, text)
            or quality > known.quality * (_BETTER if self.count else 1)
            or 1 - known.score > (1 - score) * _BETTER + 0.01
        ):
            identity = builder.reader.identify(standing.voters)
            self._known = known = _Known(identity, builder, text, quality, score)
        plate = known.identity.plate
        asked = builder, builder.lists.version, plate.display, plate.origin and plate.origin.region
        if self._answers[0] != asked:
            self._answers = asked, builder.lists.answers(plate)
        return known.identity, builder.arrival(
            self._track, plate, self._answers[1], self._feed, is_sure=True
        )
