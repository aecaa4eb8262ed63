"""The visit's invariants, under any order of events."""

from dataclasses import replace

from hypothesis import settings
from hypothesis import strategies as some
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from edge.config.gates import GateConfig
from edge.gates.decision import Arrival
from edge.gates.visit import (
    RETRY_S,
    Command,
    OpenedByHand,
    Pulse,
    RelayAnswered,
    Restarted,
    SecondOpinion,
    Seen,
    SeenToGo,
    Unseen,
    Visit,
    step,
)
from edge.plate import Plate
from edge.tracking.direction import UNKNOWN, Movement
from edge.watchlists.entries import Entry
from edge.watchlists.matching import Answer, Hit

GATE = GateConfig(cameras=["in"], allow=["a"], deny=["d"], open={"gpio": 17})
MOVEMENTS = {
    "stands": Movement(),
    "leaves": Movement(frozenset({"receding"}), frozenset({"receding"})),
    "unknown": UNKNOWN,
}
TEXTS = some.sampled_from(["KT4728", "KT4728", "KT4723"])
RESULTS = some.sampled_from([Pulse("opened"), Pulse("unsent", "away"), Pulse("failed", "slow")])
USUALLY = some.sampled_from([True, True, True, False])


class AVisit(RuleBasedStateMachine):
    """It plays the visit's owner, and keeps its own account of what the relay was sent."""

    def __init__(self):
        super().__init__()
        self.visit = self.saved = Visit.at("g")
        self.allowed, self.banned, self.now_s = {"KT4728"}, set(), 0.0
        self.is_permitted, self.text, self.agreed = False, "", None
        self.automatic, self.by_hand = [], []

    def send(self, event):
        self.visit, commands = step(self.visit, event, GATE)
        for command in commands:
            if command is Command.SAVE:
                self.saved = self.visit
            elif command is Command.PULSE:
                assert self.is_permitted and self.agreed == self.text
                assert self.saved.automatic.state == "pending"
                assert set(self.by_hand) <= {"unsent"}
                self.automatic.append("pending")
        assert (Command.CLOSE in commands) == isinstance(event, SeenToGo)
        return commands

    @rule(
        text=TEXTS,
        wide=TEXTS | some.none(),
        is_sure=USUALLY,
        is_whole=USUALLY,
        movement=some.sampled_from(["stands", "stands", "leaves", "unknown"]),
    )
    def a_frame_shows_it(self, text, wide, is_sure, is_whole, movement):
        self.now_s, self.text = self.now_s + RETRY_S, text
        answers = {
            name: Answer((Hit(Entry(text), 0, True, True),) * (text in listed))
            for name, listed in (("a", self.allowed), ("d", self.banned))
        }
        plate = Plate(text, text, 0.99, (0, 0, 1, 1), None, partial=not is_whole)
        is_listed = text in self.allowed - self.banned
        self.is_permitted = is_listed and is_sure and is_whole and movement == "stands"
        arrival = Arrival(plate, 0, answers, MOVEMENTS[movement], is_sure)
        if Command.ASK_WIDE_NETWORK in self.send(Seen(arrival, self.now_s)):
            self.agreed = wide
            self.send(SecondOpinion(wide, self.now_s))
        if self.is_permitted and wide == text:
            assert set(self.automatic + self.by_hand) - {"unsent"}, (
                "an allowed car was kept waiting"
            )

    @rule(text=TEXTS, is_a_ban=some.booleans())
    def a_list_changes(self, text, is_a_ban):
        (self.banned if is_a_ban else self.allowed).symmetric_difference_update({text})

    @rule(wide=TEXTS)
    def the_camera_goes_blind_and_a_late_opinion_comes(self, wide):
        self.is_permitted, self.agreed = False, wide
        self.send(Unseen())
        self.send(SecondOpinion(wide, self.now_s))

    @precondition(lambda self: "pending" in self.automatic)
    @rule(result=RESULTS)
    def the_relay_answers(self, result):
        self.automatic[-1] = result.state
        self.send(RelayAnswered(result, self.now_s))

    @precondition(lambda self: "pending" not in self.by_hand)
    @rule()
    def someone_opens_by_hand(self):
        self.by_hand.append("pending")
        self.send(OpenedByHand(Pulse("pending")))

    @precondition(lambda self: "pending" in self.by_hand)
    @rule(result=RESULTS)
    def the_relay_answers_the_hand(self, result):
        self.by_hand[-1] = result.state
        self.send(OpenedByHand(result))

    @rule()
    def the_service_is_killed_and_starts(self):
        self.visit, self.is_permitted = replace(self.saved, arrival=None), False
        for sent in (self.automatic, self.by_hand):
            sent[:] = ["failed" if state == "pending" else state for state in sent]
        self.send(Restarted())

    @rule()
    def it_is_seen_to_go_and_another_comes(self):
        self.send(SeenToGo())
        self.visit = self.saved = Visit.at("g")
        self.automatic, self.by_hand = [], []

    @invariant()
    def at_most_one_automatic_pulse_may_have_reached_the_relay(self):
        assert sum(state != "unsent" for state in self.automatic) <= 1

    @invariant()
    def the_outcome_says_what_the_relay_did(self):
        sent, outcome = self.automatic + self.by_hand, self.visit.outcome
        if "pending" not in sent:
            assert outcome.opened == ("opened" in sent)
            assert outcome.opened or "failed" not in sent or outcome.reason == "relay_fault"


TestAVisit = AVisit.TestCase
TestAVisit.settings = settings(max_examples=300, stateful_step_count=25)
