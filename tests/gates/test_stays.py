import pytest

from edge.gates.stays import Crossing, pair
from edge.passage import timestamp
from edge.text.edit_costs import EditCosts


@pytest.mark.parametrize(
    ("events", "stays"),
    [
        ("", []),
        ("-AB123", []),
        ("+AB123 +CD456 -AB123", [(1, None), (0, 2)]),
        ("+AB123 -AB128", [(0, 1)]),
        ("+AB123 -AB199", [(0, None)]),
        ("-AB128 +AB123", [(1, None)]),
        ("+AB123 -AB128 -AB123", [(0, 2)]),
        ("+AB123 +AB128 -AB128", [(1, 2), (0, None)]),
        ("+AB123 +AB123 -AB123", [(1, 2)]),
        ("+AB123 -AB128 +AB123", [(2, None), (0, 1)]),
    ],
)
def test_pairing(events, stays):
    crossings = [
        Crossing(n, timestamp(60 * n), event[0] == "+", event[1:], event[1:])
        for n, event in enumerate(events.split())
    ]
    found = pair(crossings[::-1], EditCosts.unit())
    assert [(stay.entry_id, stay.exit_id) for stay in found] == stays
    assert all(s.seconds == 60 * (s.exit_id - s.entry_id) for s in found if s.left)
