"""Small charts for a terminal, in ASCII so that they draw anywhere."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from dwindle.analysis.lifetime import Odds, Spread, round_size
from dwindle.dice import Distribution
from dwindle.report.odds import units_text
from dwindle.text import plural

MOST_ROWS = 14
MOST_DICE_ROWS = 30
_LONGEST_BAR = 30
_BAND = 50
_SLIGHT = 0.001
_SHADES = {"#": 0.9, "=": 0.5, "-": 0.1, ".": 0.01}


def _rows(labels: Sequence[str], chances: Sequence[float], running: Sequence[float]) -> list[list[str]]:
    scale = _LONGEST_BAR / max(chances)
    return [
        [label, "#" * round(chance * scale), f"{chance:6.1%}", f"{total:6.1%}"]
        for label, chance, total in zip(labels, chances, running, strict=True)
    ]


def _span(low: int, high: int) -> str:
    return f"{high:,}" if low == high else f"{low:,} to {high:,}" if high <= 10**6 else f"up to {units_text(high)}"


def life_bars(odds: Odds) -> list[list[str]]:
    """Rows of a table, with its header. The last says what outlasts the chart. There are none if nothing varies."""
    fine = odds.spread(until=odds.reach(0.99))
    if fine.dry[-1] == 0 or not any(0 < dry < 1 for dry in fine.dry):
        return []
    # A long wait before anything can happen takes one row.
    quiet = sum(dry < _SLIGHT * fine.dry[-1] for dry in fine.dry) - 1
    size = round_size((len(fine.dry) - 1 - quiet) / MOST_ROWS)
    spread = odds.spread(until=fine.units[-1], width=size * fine.width)
    edges = [0, *range(max(quiet // size, 1), len(spread.dry))]
    labels = [_span(spread.units[a] + 1, spread.units[b]) for a, b in pairwise(edges)]
    chances = [spread.dry[b] - spread.dry[a] for a, b in pairwise(edges)]
    rows = _rows(labels, chances, [spread.dry[edge] for edge in edges[1:]])
    if spread.tail > 1e-12:
        rows.append(["later or never" if odds.endless else "later", "", f"{spread.tail:6.1%}", ""])
    return [[plural(odds.unit).capitalize(), "Runs dry", "Chance", "By then"], *rows]


def dice_bars(dice: Distribution) -> list[list[str]]:
    """Rows of a table, with its header. Many totals share a row, and so does each faint end."""
    totals = list(dice.weights)
    if len(totals) == 1:
        return []
    below = [0, *accumulate(dice.weights.values())]
    edges = list(range(len(below)))
    if len(totals) > MOST_DICE_ROWS:
        middle = [edge for edge in edges if _SLIGHT < below[edge] / dice.ways < 1 - _SLIGHT]
        size = round_size(len(middle) / MOST_DICE_ROWS)
        edges = [0, *(edge for edge in middle if edge % size == 0), len(totals)]
    labels = [f"{totals[a]:,}" if b == a + 1 else f"{totals[a]:,} to {totals[b - 1]:,}" for a, b in pairwise(edges)]
    chances = [(below[b] - below[a]) / dice.ways for a, b in pairwise(edges)]
    at_least = [1 - below[edge] / dice.ways for edge in edges[:-1]]
    return [["Total", "", "Chance", "At least"], *_rows(labels, chances, at_least)]


def lasting_bands(spreads: Sequence[tuple[str, Spread]], unit: str) -> list[list[str]]:
    """A band for each supply, which fades as its chance of not being dry falls, then the axis and the key."""
    rows = []
    for label, spread in spreads:
        lasting = spread.lasting
        # Each mark shows the chance at the end of its stretch.
        chances = [lasting[-(-mark * (len(lasting) - 1) // _BAND)] for mark in range(1, _BAND + 1)]
        band = [next((shade for shade, least in _SHADES.items() if chance >= least), " ") for chance in chances]
        rows.append([label, f"|{''.join(band)}|"])
    if not rows:
        return []
    last = units_text(spreads[0][1].units[-1])
    key = "  ".join(f"{shade} {least:.0%}+" for shade, least in _SHADES.items())
    return [["Not dry", key], *rows, [plural(unit).capitalize(), "0" + last.rjust(_BAND + 1)]]
