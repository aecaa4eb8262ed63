"""When a vehicle in view gets a trigger, and when it gets another."""

from edge.passage import Passage, unix_time_of
from edge.plate import fold
from edge.tracking.votes import is_part_of

# An open passage is saved again whenever it has lasted twice as long, within these bounds.
_SAVE_EVERY_S = (10.0, 900.0)


class TriggerPolicy:
    """Follows one passage. `count` is the number of its latest trigger, or 0."""

    def __init__(self) -> None:
        self.count, self._text, self._opened = 0, "", frozenset[str]()
        self._matches: list[tuple[str, str, str | None]] = []
        self._saved: Passage | None = None
        self._saved_s = 0.0

    def resume(self, passage: Passage) -> None:
        """Go on with a passage that had its triggers earlier. Their numbers must not come again."""
        if not self.count:
            self.next_trigger(passage)
            lasted_s = unix_time_of(passage.last_seen) - unix_time_of(passage.first_seen)
            self.count, self._saved = 1 + max(round(lasted_s), 1), None

    def next_trigger(self, passage: Passage) -> int | None:
        """A number, if the text or the matches are new, or another gate has opened."""
        text = fold(passage.text)
        matches = [(found.name, found.match, found.entry) for found in passage.lists]
        opened = self._opened | {decision.gate for decision in passage.gates if decision.opened}
        is_known = (text, matches, opened) == (self._text, self._matches, self._opened)
        if is_known or is_part_of(text, self._text):
            return None
        self._text, self._matches, self._opened = text, matches, opened
        self.count += 1
        self._saved, self._saved_s = passage, unix_time_of(passage.last_seen)
        return self.count

    def is_stale(self, passage: Passage) -> bool:
        """Whether what was saved of the passage should be replaced. It then counts as saved."""
        last_s, (soonest_s, latest_s) = unix_time_of(passage.last_seen), _SAVE_EVERY_S
        wait_s = min(max(self._saved_s - unix_time_of(passage.first_seen), soonest_s), latest_s)
        is_same = self._saved is not None and self._saved.gates == passage.gates
        if not self.count or (is_same and abs(last_s - self._saved_s) < wait_s):
            return False
        self._saved, self._saved_s = passage, last_s
        return True
