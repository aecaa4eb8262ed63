"""Whether a plate that comes into view is on a visit that began earlier."""

from typing import NamedTuple

from edge.tracking.report import TrackReport
from edge.tracking.trajectory import Position

# In plate widths.
_SAME_PLACE = 0.3
# A car that was moving when it was lost can still be on its way for this long.
_UNDER_WAY_S = 60.0


class Whereabouts(NamedTuple):
    """Where a plate came into view, where it was last seen, when, and whether it stood there."""

    entered: Position
    place: Position
    unix_s: float
    stands: bool

    @classmethod
    def of(cls, report: TrackReport) -> "Whereabouts":
        unix_s = report.last_s + report.unix_offset_s
        return cls(report.entered, report.place, unix_s, report.stands)

    def differs_from(self, other: "Whereabouts") -> bool:
        """Whether a restart would be misled by the other."""
        has_moved = self.place.widths_from(other.place) > _SAME_PLACE
        return self.stands != other.stands or (self.stands and has_moved)

    def is_continued_by(self, report: TrackReport) -> bool | None:
        """A plate with the same text is on the same visit, unless it is seen to arrive anew.

        `None` while it has been seen too briefly to tell.
        """
        start, came = report.entered, self.place.widths_from(self.entered)
        if start.widths_from(self.place) <= _SAME_PLACE:
            return True
        is_recent = abs(report.first_s + report.unix_offset_s - self.unix_s) <= _UNDER_WAY_S
        if (
            is_recent
            and start.widths_from(self.place) <= start.widths_from(self.entered) - came / 2
        ):
            return True
        if report.place.widths_from(start) > _SAME_PLACE:
            return False
        return True if report.movement.stands or report.stands else None
