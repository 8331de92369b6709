"""The one stopwatch, used on Dwindle and on its peers alike."""

from time import perf_counter
from typing import NamedTuple


class Timed(NamedTuple):
    seconds: float
    answer: object


def best(work, *args, seconds=0.4, runs=5):
    """The fastest of at least `runs` calls, which other load on the machine disturbs least, with the answer.

    Quick calls are repeated for `seconds`. Slow ones stop after ten times that, once there have been two.
    """
    times, began = [], perf_counter()
    while True:
        start = perf_counter()
        answer = work(*args)
        end = perf_counter()
        times.append(end - start)
        if (len(times) >= runs and end - began >= seconds) or (len(times) >= 2 and end - began >= 10 * seconds):
            return Timed(min(times), answer)
