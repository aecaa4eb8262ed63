"""Waits that grow while something keeps failing."""

import random

_FIRST_S = 0.5


class Backoff:
    def __init__(self, longest_s: float) -> None:
        self._longest_s, self._wait_s = longest_s, _FIRST_S

    def reset(self) -> None:
        self._wait_s = _FIRST_S

    def next_s(self) -> float:
        """A little random, so that a fleet does not return to its broker all at once."""
        wait_s = min(self._wait_s, self._longest_s)
        self._wait_s = wait_s * 2
        return wait_s * random.uniform(0.7, 1)
