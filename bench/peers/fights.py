"""Duels by icepool and Storm, and a skirmish by d20. Each gets its numbers ready-made, where Dwindle reads stat lines.

A duelist is (faces of a d20 that hit, faces of a d20 with which the foe parries, whether it needs its silver).
"""

from functools import cache

import d20
from icepool import Die

from bench.peers import loop, storm


def _blow(hits, parried, needs_silver):
    """One attack, as (damage, whether the silver survives)."""
    lands = hits * (20 - parried)
    wear = {True: 5, False: 1} if needs_silver else {True: 6}
    landed = {(damage, kept): lands * weight for damage in range(1, 7) for kept, weight in wear.items()}
    return Die({(0, True): 36 * (400 - lands), **landed}).simplify()


def by_icepool(a, b, hp):
    """The chance that the first wins, by memoised recursion. Only the first may need silver."""
    first, second = _blow(*a), _blow(*b)
    rounds = [
        (dealt, kept, taken, one * other)
        for (dealt, kept), one in first.items()
        for (taken, _), other in second.items()
        if dealt or taken
    ]
    weights = [weight for *_, weight in rounds]
    won, not_won = Die([True]), Die([False])

    @cache
    def wins(left, foe):
        def after(dealt, kept, taken):
            if left <= taken or (foe > dealt and not kept):
                return not_won
            return won if foe <= dealt else wins(left - taken, foe - dealt)

        return Die([after(*each[:3]) for each in rounds], times=weights).simplify()

    for left in range(1, hp + 1):
        wins(left, hp)
    return wins(hp, hp).probability(True)


def _prism_side(name, target, blow, hp):
    def change(damage, kept):
        # Once the silver is gone the first cannot win, so the model ends the duel there.
        left = f"max({target}-{damage},0)"
        return f"({target}'={left})" if kept else f"({target}'={target}>{damage}?{hp + 1}:0)"

    moves = " + ".join(f"{weight}/{blow.denominator()}:{change(*result)}" for result, weight in blow.items())
    return f"module {name}\n {target} : [0..{hp + 1}] init {hp};\n [round] a>0 & b>0 & b<={hp} -> {moves};\nendmodule\n"


def by_storm(a, b, hp):
    text = f"dtmc\n{_prism_side('first', 'b', _blow(*a), hp)}{_prism_side('second', 'a', _blow(*b), hp)}"
    # The quickest of its exact solvers here. Eigen is 3 times slower, and state elimination 5 times.
    return storm.solve(text, "P=? [F b=0 & a>0]", "TOPOLOGICAL")


def by_d20(a, b, fights):
    def rolls(text):
        # A little quicker than having d20 look the text up in its cache.
        dice = d20.parse(text)
        return lambda: d20.roll(dice).total

    return loop.skirmishes(a, b, fights, rolls("1d20"), rolls("1d6"))
