"""CPU time, which a busy machine disturbs less than wall time."""

import time
from collections.abc import Callable


def cpu_ms(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return (time.process_time() - start) * 1000
