"""Rolls and exact distributions."""

from statistics import fmean

from bench.frame import agree, faster, peer
from bench.timing import best
from dwindle.dice import distribution, parse, roll

ROLLS = 2_000


def rolls(text):
    return [roll(text).total for _ in range(ROLLS)]


def weights(text):
    parse.cache_clear()
    return distribution(text).weights


def rows():
    for text in ("1d20+5", "4d6kh3"):
        ours, theirs = best(rolls, text), peer("dice.rolls", text, ROLLS)
        exact = distribution(text)
        for totals in (ours.answer, theirs.answer):
            # Over five standard errors for either roll.
            agree(f"Roll {text}", True, set(totals) <= set(exact.weights), abs(fmean(totals) - exact.mean) < 0.7)
        yield faster(f"Roll `{text}`", ours.seconds / ROLLS, {"d20": theirs.seconds / ROLLS}, 4)
    for text, *pool in (("100d6", 100, 6, 100), ("20d10kh5", 20, 10, 5), ("4d6kh3", 4, 6, 3)):
        ours, peers = best(weights, text), {name: peer(f"dice.by_{name}", *pool) for name in ("icepool", "dyce")}
        agree(text, ours.answer, *(timed.answer for timed in peers.values()))
        yield faster(f"Distribution of `{text}`", ours.seconds, {name: t.seconds for name, t in peers.items()}, 5)
