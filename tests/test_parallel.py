import threading
from itertools import count

import pytest

from edge.parallel import in_order


def test_jobs_overlap_and_results_keep_their_order():
    both = threading.Barrier(2, timeout=60)

    def job(number):
        both.wait()
        return number

    assert [outcome.result() for outcome in in_order(job, range(6), 2)] == list(range(6))


def test_only_a_few_items_are_taken_ahead():
    numbers = count()
    next(in_order(str, numbers, 2))
    assert next(numbers) == 3


def test_results_before_a_failure_come_out():
    def items():
        yield from "ab"
        raise OSError

    seen = []
    with pytest.raises(OSError):
        seen.extend(outcome.result() for outcome in in_order(str.upper, items(), 4))
    assert seen == ["A", "B"]
