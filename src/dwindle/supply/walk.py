"""Walking every result of a rule's dice, with its exact weight."""

from collections.abc import Callable
from functools import partial
from math import gcd, lcm
from typing import Any

from msgspec import Struct

from dwindle.errors import DwindleError
from dwindle.supply.rule import Branch, Call, Change, Group, Rule, Signal, Step
from dwindle.supply.variables import BLANK, FAILED, MARKS, ROLLS, WENT_DRY, Frame, put

MOST_WORK = 400_000
"""Results followed within one unit of play."""

Spread = tuple[dict[Frame, int], int]
"""Weights by frame, and their total."""


class Unit(Struct):
    """How one unit of play can end, as weights out of `total`. `live` and `dry` add up to it."""

    live: dict[Frame, int]
    dry: int
    failed: int
    total: int
    rolls: int = 0
    """With `tally`, the mean number of extra rolls times `total`. An attack roll is made anyway, so it is not extra."""
    marks: int = 0
    """Likewise for changes to the sheet."""


class Walk:
    """Remembers each step from each frame. Frames carry their settings, so one walk serves any supplies of its rule."""

    def __init__(self, rule: Rule, tally: bool = False) -> None:
        self.rule = rule
        self._tally = tally
        self._whole = {*rule.actions.values(), *rule.answers.values()}
        self._steps: dict[tuple[Step, Frame, bool], Spread] = {}
        self._groups: dict[tuple[Any, ...], tuple[list[Group], int]] = {}
        self._roll_slots: dict[Step, list[int]] = {}
        self._work = 0

    def unit(self, frame: Frame) -> Unit:
        return self._close(self.rule.routine, frame)

    def fight(self, frame: Frame) -> Unit:
        if self.rule.fight is None:
            raise DwindleError(f"{self.rule.name} runs on time ({self.rule.unit}s), not on fights.")
        return self._close(self.rule.fight, frame)

    def action(self, step: Step, frame: Frame) -> Spread:
        """Where one action leads, whether dry or not. A refused action leads nowhere new."""
        self._work = 0
        weights, total = self._step(step, frame, False)
        return _map(weights, lambda after, blank: blank + after[4:], BLANK), total

    def _close(self, routine: Step, frame: Frame) -> Unit:
        self._work = 0
        weights, total = self._branch(routine.opening, frame, 0, True)
        common = gcd(*weights.values())
        unit = Unit({}, 0, 0, total // common)
        is_dry = self.rule.dry.get
        for after, weight in weights.items():
            weight //= common
            went_dry = after[WENT_DRY] or is_dry(after, 0)
            if after[:4] != BLANK:
                unit.failed += after[FAILED] * weight
                unit.rolls += after[ROLLS] * weight
                unit.marks += after[MARKS] * weight
                after = BLANK + after[4:]
            if went_dry:
                unit.dry += weight
            else:
                unit.live[after] = unit.live.get(after, 0) + weight
        return unit

    def _step(self, step: Step, frame: Frame, outside: bool) -> Spread:
        """`outside` holds until an action begins. A supply counts as dry only between actions."""
        key = (step, frame, outside)
        if known := self._steps.get(key):
            return known
        if not step.applies(frame):
            return {frame: 1}, 1
        closes = outside and step in self._whole
        within = outside and not closes
        weights, total = self._branch(step.opening, frame, 0, within)
        if step.roll or step.branches:
            weights, total = self._then(weights, total, lambda now: self._results(step, now, within))
        if closes:
            weights = _map(weights, self._after_action, frame)
        self._steps[key] = weights, total
        return weights, total

    def _after_action(self, after: Frame, before: Frame) -> Frame:
        if self._tally and any(before[track.slot] != after[track.slot] for track in self.rule.tracks):
            after = put(after, MARKS, after[MARKS] + 1)
        return put(after, WENT_DRY, True) if self.rule.dry.get(after, 0) else after

    def _results(self, step: Step, frame: Frame, outside: bool) -> Spread:
        if not step.roll:
            branch = step.branch_for(frame, 0)
            return self._branch(branch, frame, 0, outside) if branch else ({frame: 1}, 1)
        if (slots := self._roll_slots.get(step)) is None:
            reads = step.roll.reads.union(*(branch.test.reads for branch in step.branches if branch.test))
            slots = self._roll_slots[step] = [variable.slot for variable in reads]
        key = (step, *[frame[slot] for slot in slots])
        if not (known := self._groups.get(key)):
            known = self._groups[key] = step.groups(frame)
            self._spend(sum(len(group.results) for group in known[0]))
        groups, ways = known
        if self._tally and step.called != "attack":
            frame = put(frame, ROLLS, frame[ROLLS] + 1)
        return self._mix(
            [(group.weight, self._branch(group.branch, frame, group.results[0], outside)) for group in groups], ways
        )

    def _branch(self, branch: Branch, frame: Frame, roll: Any, outside: bool) -> Spread:
        weights, total = {frame: 1}, 1
        for effect in branch.effects:
            if isinstance(effect, Call):
                weights, total = self._then(weights, total, partial(self._call, effect, roll, outside))
            elif isinstance(effect, Change):
                weights = _map(weights, effect.apply, roll)
            elif effect.verb == "fail":
                weights = _map(weights, partial(_fail, effect), roll)
        return weights, total

    def _call(self, call: Call, roll: Any, outside: bool, frame: Frame) -> Spread:
        weights, total = {call.enter(frame, roll) if call.using else frame: 1}, 1
        for _ in range(call.repeats(frame, roll)):
            weights, total = self._then(weights, total, lambda now: self._step(call.step, now, outside))
        return _map(weights, call.leave, frame) if call.using else weights, total

    def _then(self, weights: dict[Frame, int], total: int, follow: Callable[[Frame], Spread]) -> Spread:
        if len(weights) == 1:
            self._spend(1)
            return follow(next(iter(weights)))
        return self._mix([(weight, follow(frame)) for frame, weight in weights.items()], total)

    def _mix(self, parts: list[tuple[int, Spread]], total: int) -> Spread:
        common = lcm(*[part_total for _, (_, part_total) in parts])
        mixed: dict[Frame, int] = {}
        followed = 0
        for weight, (weights, part_total) in parts:
            scale = weight * (common // part_total)
            followed += len(weights)
            for frame, own in weights.items():
                mixed[frame] = mixed.get(frame, 0) + own * scale
        total *= common
        self._spend(followed * (1 + total.bit_length() // 500))
        return mixed, total

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise DwindleError(
                f"One {self.rule.unit} of {self.rule.name} can go too many ways for exact odds. Use smaller numbers."
            )


def _map(weights: dict[Frame, int], change: Callable[[Frame, Any], Frame], detail: Any) -> dict[Frame, int]:
    changed: dict[Frame, int] = {}
    for frame, weight in weights.items():
        after = change(frame, detail)
        changed[after] = changed.get(after, 0) + weight
    return changed


def _fail(signal: Signal, frame: Frame, roll: Any) -> Frame:
    return put(frame, FAILED, True) if not signal.when or signal.when.get(frame, roll) else frame
