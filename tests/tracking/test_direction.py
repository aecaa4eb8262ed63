"""Which way a plate goes, from noisy positions."""

import numpy as np
import pytest

from edge.tracking.direction import movement_of
from edge.tracking.trajectory import Position


def track(away_m, fps, seed, side_m=0.0):
    rng, scales = np.random.default_rng(seed), 1700 / np.array(away_m)
    xs, ys, spans = side_m * scales, 1.5 * scales, 0.45 * scales
    return [
        Position(n / fps, *rng.normal((x, y), 0.3), span * 1.15, span / 6, rng.normal(span, 0.4), 7)
        for n, (x, y, span) in enumerate(zip(xs, ys, spans, strict=True))
    ]


@pytest.mark.parametrize("fps", [4, 15, 30])
def test_a_car_that_leaves_slowly_is_never_cleared(fps):
    for seed in range(30):
        positions = track(12 + np.arange(2 * fps) / fps * 3 / 3.6, fps, seed)
        assert all("receding" in movement_of(positions[:n]).possible for n in range(1, 2 * fps))
        assert "receding" in movement_of(positions).ways


@pytest.mark.parametrize("seed", range(10))
def test_a_standing_car_is_known_to_stand_in_two_seconds(seed):
    assert movement_of(track([6] * 30, 15, seed)).stands


def test_the_latest_movement_counts_and_stays_when_it_stops():
    there, back = np.linspace(12, 6, 15), np.linspace(6, 8, 10)
    for away_m, way in (
        (np.r_[there, [6] * 40], "approaching"),
        (np.r_[there, back, [8] * 40], "receding"),
    ):
        assert movement_of(track(away_m, 15, 0)).ways & {"approaching", "receding"} == {way}
