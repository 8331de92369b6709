"""Playing with real dice without typing them: the player says only which way the rolls went."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct

from dwindle.dice import Throw
from dwindle.errors import DwindleError
from dwindle.supply.play import Outcome, Player
from dwindle.supply.rule import Branch, Group, Step
from dwindle.supply.supply import Supply
from dwindle.supply.variables import runs_text

MOST_SHORTCUTS = 8


class QuietPlayer(Player):
    """Takes it that nothing came of any roll."""

    def decide(self, step: Step) -> tuple[Branch | None, Any]:
        groups, _ = step.groups(self.frame)
        if quiet := self.uneventful(groups):
            return self.known_roll(quiet[0]) if len(quiet) == 1 else (None, None)
        if decided := self.foregone(groups):
            return decided
        raise DwindleError(f"Something comes of every {step.called} roll ({step.dice(self.frame)}). Give the roll.")


class _Fork(DwindleError):
    def __init__(self, ways: int) -> None:
        super().__init__("Those rolls no longer fit this item. Choose again.")
        self.ways = ways


class PickingPlayer(Player):
    """Follows `picks`, which says for each roll in doubt which group of results came up."""

    def __init__(self, supply: Supply, picks: Sequence[int], throws: list[Throw]) -> None:
        super().__init__(supply)
        self._picks = list(picks)
        self.throws = throws
        self.eventful = False

    def decide(self, step: Step) -> tuple[Branch | None, Any]:
        groups, _ = step.groups(self.frame)
        if decided := self.foregone(groups):
            return decided
        if not self._picks or self._picks[0] not in range(len(groups)):
            raise _Fork(len(groups))
        group = groups[self._picks.pop(0)]
        self.thrown += 1
        self.eventful |= not self.uneventful([group])
        self.throws.append(Throw(step.called, step.dice(self.frame), _results_text(step, group)))
        return self.known_roll(group)

    def finish(self) -> Outcome:
        if self._picks:
            raise _Fork(0)
        return super().finish()


def _results_text(step: Step, group: Group) -> str:
    text = ", ".join(runs_text(group.results))
    return f"{text} showing {step.count}" if step.count else text


class Shortcut(Struct, frozen=True):
    """One way that an action can go, such as `Rolled 2, coin won`. `label` is empty if it takes no roll."""

    label: str
    picks: tuple[int, ...]
    eventful: bool
    """Whether anything came of a roll."""


def shortcuts(supply: Supply, step: Step, given: Mapping[str, object] | None = None) -> list[Shortcut] | None:
    """Each way that the step can change something, or None if there are too many for buttons."""
    found: list[Shortcut] = []
    waiting: list[tuple[int, ...]] = [()]
    for tried, picks in enumerate(waiting):
        if len(found) > MOST_SHORTCUTS or tried > 4 * MOST_SHORTCUTS:
            return None
        player = PickingPlayer(supply, picks, [])
        try:
            outcome = player.act(step, given)
        except _Fork as fork:
            waiting += [(*picks, pick) for pick in range(fork.ways)]
            continue
        if outcome.supply != supply or outcome.failed or outcome.mishap:
            found.append(Shortcut(_label(player.throws), picks, player.eventful))
    return sorted(found, key=lambda shortcut: shortcut.picks) if len(found) <= MOST_SHORTCUTS else None


def _label(throws: list[Throw]) -> str:
    several = sum(throw.dice != "coin" for throw in throws) > 1
    names = ["coin " if throw.dice == "coin" else f"{throw.purpose} " * several for throw in throws]
    text = ", ".join(name + throw.result for name, throw in zip(names, throws, strict=True))
    return text and (text.capitalize() if names[0] else f"Rolled {text}")
