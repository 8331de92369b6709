"""The sliders and boxes with which a supply is tuned."""

from msgspec import Struct

from dwindle.analysis.lifetime import Odds
from dwindle.analysis.variants import choices
from dwindle.supply import Supply, Value, Variable
from dwindle.supply.variables import show

_SHORT_RANGE = 30


class Knob(Struct, frozen=True):
    """A slider over its `stops`, or with none, a box to type in."""

    name: str
    about: str
    value: str
    stops: list[str]


def knobs(odds: Odds) -> list[Knob]:
    """One for each thing on the sheet, each setting, and each habit that these odds rest on."""
    supply = odds.supply
    settings = [each for each in supply.rule.variables.values() if each.role == "setting" or each.name in odds.habits]
    return [
        Knob(each.name, each.about, show(supply[each.name]), [show(stop) for stop in _stops(each, supply)])
        for each in (*supply.rule.tracks, *settings)
    ]


def _stops(variable: Variable, supply: Supply) -> list[Value]:
    values, now = choices(variable, supply), supply[variable.name]
    if variable.kind == "range":
        return []
    if variable.kind != "number":
        # A track lists its words from fullest to emptiest, and a slider has more to the right.
        return list(values[::-1] if variable.role == "state" and variable.kind == "word" else values)
    if isinstance(values, range):
        values = values[: max(_SHORT_RANGE, min(3 * variable.default(supply.frame, 0), 300)) + 1]
    return sorted({*values, now})
