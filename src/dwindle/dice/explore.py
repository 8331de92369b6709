"""Every way that a function's dice can fall, with exact weights."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from dwindle.dice.distribution import distribution
from dwindle.dice.notation import Dice, parse
from dwindle.dice.rolling import COIN, Roll, Roller

T = TypeVar("T")
_Branches = tuple[list[tuple[Roll, int]], int]


class Explorer(Roller):
    """Runs a function once for each path through its rolls. Rolls have totals only, no faces."""

    def __init__(self) -> None:
        super().__init__()
        self._known: dict[tuple[str, int | None], _Branches] = {}
        self._path: list[list[int]] = []
        self._depth = 0
        self._weight = self._ways = 1

    def outcomes(self, function: Callable[[Roller], T]) -> Iterator[tuple[T, int, int]]:
        """Each result with its chance, as a weight out of so many ways."""
        path = self._path = []
        while True:
            self._depth, self._weight, self._ways = 0, 1, 1
            yield function(self), self._weight, self._ways
            while path and path[-1][0] == path[-1][1]:
                path.pop()
            if not path:
                return
            path[-1][0] += 1

    def roll(self, dice: str, purpose: str, *, need_faces: bool = False) -> Roll:
        if need_faces:
            raise NotImplementedError("Exploring walks totals, not faces.")
        return self.branch(dice, None)

    def branch(self, dice: str, target: int | None) -> Roll:
        known = self._known.get((dice, target))
        if known is None:
            known = self._known[dice, target] = _branches(parse(dice), target)
        rolls, ways = known
        if self._depth == len(self._path):
            self._path.append([0, len(rolls) - 1])
        roll, weight = rolls[self._path[self._depth][0]]
        self._depth += 1
        self._weight *= weight
        self._ways *= ways
        return roll

    def _roll(self, dice: Dice, purpose: str, need_faces: bool) -> Roll:
        return self.roll(dice.text, purpose, need_faces=need_faces)

    def _toss(self, purpose: str) -> str:
        return COIN[self.branch("d2", None).total - 1]


def _branches(dice: Dice, target: int | None) -> _Branches:
    spread = distribution(dice.text)
    weights = spread.weights
    if target is not None:
        passing = sum(weight for total, weight in weights.items() if total >= target)
        weights = {min(weights): spread.ways - passing} if passing < spread.ways else {}
        if passing:
            weights[max(spread.weights)] = passing
    return [(Roll(dice, total, total, []), weight) for total, weight in weights.items()], spread.ways


def roll_against(roller: Roller, dice: str, purpose: str, target: int) -> Roll:
    """A roll of which only reaching `target` matters, so that exploring walks two branches and not one a face."""
    return roller.branch(dice, target) if isinstance(roller, Explorer) else roller.roll(dice, purpose)
