"""Rolls by d20, and distributions by icepool and dyce."""

import d20
import dyce
import icepool


def rolls(text, count):
    return [d20.roll(text).total for _ in range(count)]


def by_icepool(count, sides, keep):
    # A new die and an emptied evaluator hold nothing from the run before.
    vars(icepool.evaluator.sum_evaluator).pop("_cache", None)
    die = icepool.Die(range(1, sides + 1))
    return dict((count @ die if keep == count else die.highest(count, keep)).items())


def by_dyce(count, sides, keep):
    die = dyce.H(sides)
    return dict((count @ die if keep == count else (count @ dyce.P(die)).at(slice(-keep, None))).items())
