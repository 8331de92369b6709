"""Each built-in supply rule at its defaults, written again for icepool from the rules as the games give them.

A model returns its first state and a function from a state to the die of the next. The tests use these too, as a
second opinion.
"""

from fractions import Fraction
from functools import cache

import icepool
from icepool import Die


def one_in(hits, sides, hit, miss):
    return Die({hit: hits, miss: sides - hits})


def steps(count, hits, sides):
    return count, lambda left: one_in(hits, sides, left - 1, left)


def ladder(dice, hits):
    return len(dice), lambda left: one_in(hits, dice[-left], left - 1, left)


def lara(rise=1):
    # The state is 100 * load + tn. A drop is a fumble (1 in 36) with the coin won.
    def drop(state):
        return 100 * (state // 100 - 1) + 5 if state >= 200 else 0

    @cache
    def attack(state):
        return one_in(1, 72, drop(state), state) if state else 0

    @cache
    def end(state):
        if not state:
            return 0
        passes = sum(6 - abs(7 - total) for total in range(state % 100, 13))
        return one_in(passes, 36, state + rise, drop(state))

    return 305, lambda state: attack(state).map(attack, star=False, repeat=2).map(end, star=False)


def supply_roll(supply=6):
    return supply, lambda left: left - min(left, 6) @ one_in(1, 6, 1, 0)


def daily_charges(charges=7, spend=5):
    def day(left):
        rest = max(left - spend, 0)
        dawn = Die([min(rest + regained, charges) for regained in range(2, 8)])
        return dawn if rest else Die([0, dawn], times=[1, 19])

    return charges, day


MODELS = {
    "lara": lara,
    "lara-packs": lambda: steps(3, 1, 36),
    "mutant-future": lambda: steps(6, 3, 20),
    "wand": lambda: steps(1, 1, 20),
    "lights": lambda: steps(3, 1, 8),
    "ammo-die": lambda: steps(1, 1, 6),
    "silver": lambda: steps(1, 1, 6),
    "dw-ammo": lambda: steps(3, 15, 36),
    "counted": lambda: (20, lambda left: left - 1),
    "usage-die": lambda: ladder((20, 12, 10, 8, 6, 4), 2),
    "risk-die": lambda: ladder((12, 10, 8, 6, 4), 3),
    "resource-die": lambda: ladder((12, 10, 8, 6), 2),
    "depletion": lambda: steps(1, 1, 20),
    "usage-dots": lambda: steps(3, 3, 6),
    "supply-roll": supply_roll,
    "ammo-check": lambda: steps(1, 1, 12),
    "daily-charges": daily_charges,
}


def solve(start, step):
    """The exact mean life and its 10th, 50th and 90th percentiles. State 0 is dry."""

    @cache
    def unit(state):
        return step(state) if state else 0

    mean = icepool.mean_time_to_absorb(unit, start, star=False)
    now, units, percentiles = Die([start]), 0, []
    for percent in (10, 50, 90):
        while now.quantity(0) * 100 < percent * now.denominator():
            now, units = now.map(unit, star=False), units + 1
        percentiles.append(units)
    return Fraction(mean), percentiles


def built_in(name):
    return solve(*MODELS[name]())
