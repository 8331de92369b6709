"""The chance of being dry as units pass, in floats.

It goes one unit at a time while that is cheap, then leaps by powers of the chain's matrix. No chance is ever found by
subtraction, so even tiny ones keep their precision.
"""

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property
from math import inf
from operator import mul
from typing import Any

from dwindle.analysis.chain import Chain, TooLarge

_NEGLIGIBLE = 1e-40
_FEW_STATES = 16
_MOST_SQUARED_STATES = 1_200
_MOST_DOUBLINGS = 200
_MOST_STORED_CELLS = 60_000_000
# About what importing NumPy costs.
_PLAIN_WORK = 600_000

Table = Any
"""Rows of chances, with dry as the last column: lists for a few states and a NumPy array for more."""


def _plain_product(rows: Table, matrix: Table) -> Table:
    columns = list(zip(*matrix, strict=True))
    result = []
    for row in rows:
        cells = [sum(map(mul, row, column)) for column in columns]
        # Rounding would otherwise compound with each squaring.
        total = sum(cells)
        result.append([cell / total for cell in cells])
    return result


class Timeline:
    def __init__(self, chain: Chain) -> None:
        chain.explore()
        self._chain = chain
        self._to_dry = [row.dry / row.total for row in chain.rows]
        self._onward = [
            [(target, weight / row.total) for target, weight in moves.items()]
            for row, moves in zip(chain.rows, chain.moves, strict=True)
        ]
        self.dry = [0.0]
        """The chance of being dry after each number of units stepped so far."""
        self._live = {0: 1.0}
        self._states = states = len(chain.moves)
        self._few = states <= _FEW_STATES
        self._work_left = min(1_000 + 10 * states**3 if self._few else _PLAIN_WORK, chain.effort.work // 4)
        able = self._few or chain.effort.numpy
        squares = able and states <= _MOST_SQUARED_STATES
        self._doublings = min(_MOST_DOUBLINGS, _MOST_STORED_CELLS // states**2) if squares else 0
        sparse_work = min(states**3 // 150, chain.effort.work) if able and not self._few else 0
        self._most_sparse_units = sparse_work // (50 + chain.move_count // 15)

    def first(self, share: float, mean: Callable[[], Fraction | None] = lambda: None) -> int:
        """The fewest units after which the chance of being dry reaches `share`. The mean shows a hopeless search."""
        self._step(share, inf)
        if self.dry[-1] < share and (mean() or 0) < max(2**self._doublings, self._most_sparse_units):
            self._step_sparse(share, self._most_sparse_units)
            if self.dry[-1] < share and (units := self._search(share)):
                return units
        if self.dry[-1] < share:
            raise TooLarge("That supply lasts too long for the spread of its life to be found. Use smaller numbers.")
        return bisect_left(self.dry, share)

    def at(self, units: int) -> float:
        return self.dry[units] if units < len(self.dry) else self.every(units, 1)[0]

    def every(self, width: int, count: int) -> list[float]:
        """The chance of being dry after `width` units, twice `width`, and so on."""
        last = width * count
        if width == 1 and self._few:
            self._work_left = max(self._work_left, last * (self._chain.move_count + self._states + 3))
        self._step(inf, last)
        if last <= self._most_sparse_units or (self._most_sparse_units and not self._doublings):
            self._step_sparse(inf, last)
        if last < len(self.dry) or not self._live:
            return [self.dry[min(units, len(self.dry) - 1)] for units in range(width, last + 1, width)]
        if width.bit_length() > self._doublings:
            raise TooLarge("That supply lasts too long for its chances to be charted. Use smaller numbers.")
        first, *others = (self._power(level) for level in range(width.bit_length()) if width >> level & 1)
        for other in others:
            first = self._product(first, other)
        row, chances = first[:1], []
        for _ in range(count):
            chances.append(float(row[0][-1]))
            row = self._product(row, first)
        return chances

    def _step(self, share: float, units: float) -> None:
        history, live, to_dry, onward, left = self.dry, self._live, self._to_dry, self._onward, self._work_left
        dry = history[-1]
        while dry < share and len(history) <= units and left > 0 and live:
            after: dict[int, float] = {}
            for state, chance in live.items():
                if chance > _NEGLIGIBLE:
                    dry += chance * to_dry[state]
                    for target, move in onward[state]:
                        after[target] = after.get(target, 0.0) + chance * move
                    left -= len(onward[state]) + 1
            history.append(dry)
            live = after
        self._live, self._work_left = live, left

    def _step_sparse(self, share: float, units: int) -> None:
        if len(self.dry) <= units and self._live and self.dry[-1] < share:
            from dwindle.analysis.matrices import step

            self._live = step(self._live, self._onward, self._to_dry, self.dry, share, units, self._chain.progress)

    def _search(self, share: float) -> int | None:
        top = next((level for level in range(self._doublings) if self._power(level)[0][-1] >= share), None)
        if top is None:
            return None
        units, row = 0, [[1.0] + [0.0] * self._states]
        for level in reversed(range(top)):
            further = self._product(row, self._power(level))
            if further[0][-1] < share:
                units, row = units + 2**level, further
        return units + 1

    def _power(self, level: int) -> Table:
        """The matrix for 2 ** level units."""
        powers = self._powers
        while len(powers) <= level:
            self._chain.progress(len(powers) / self._doublings)
            powers.append(self._product(powers[-1], powers[-1]))
        return powers[level]

    @cached_property
    def _product(self) -> Callable[[Table, Table], Table]:
        if self._few:
            return _plain_product
        from dwindle.analysis.matrices import product

        return product

    @cached_property
    def _powers(self) -> list[Table]:
        matrix = [[0.0] * self._states + [dry] for dry in [*self._to_dry, 1.0]]
        for row, onward in zip(matrix, self._onward, strict=False):
            for target, chance in onward:
                row[target] = chance
        if self._few:
            return [matrix]
        from dwindle.analysis.matrices import table

        return [table(matrix)]
