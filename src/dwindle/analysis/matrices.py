"""The timeline's work on chains that are too large for plain Python. Only this part of it needs NumPy."""

import numpy as np
from numpy.typing import NDArray

from dwindle.analysis.chain import Progress

# Products of numbers below this would be subnormal, which processors handle a hundred times slower.
_TINY = 1e-140


def table(rows: list[list[float]]) -> NDArray[np.float64]:
    return np.array(rows)


def product(rows: NDArray[np.float64], matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """The product, with each row brought back to a sum of 1."""
    result = rows @ matrix
    result[result < _TINY] = 0
    result /= result.sum(axis=1, keepdims=True)
    return result


def step(
    live: dict[int, float],
    moves: list[tuple[int, int, float]],
    history: list[float],
    share: float,
    units: int,
    progress: Progress,
) -> dict[int, float]:
    """Extend the history until it reaches `share` or `units`, and return where the live chance then lies."""
    states = moves[-1][0] + 1
    sources, targets, chances = map(np.array, zip(*moves, strict=True))
    now = np.zeros(states + 1)
    now[list(live)] = list(live.values())
    while history[-1] < share and len(history) <= units:
        if len(history) % 32 == 0:
            progress(max(history[-1] / share, len(history) / units))
            now[now < _TINY] = 0
        now = np.bincount(targets, now.take(sources) * chances, states + 1).astype(np.float64, copy=False)
        history.append(history[-1] + float(now[-1]))
    return {state: chance for state, chance in enumerate(now[:-1].tolist()) if chance}
