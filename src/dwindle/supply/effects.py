"""Reading the effects of a step, such as `lower load` or `do check 2 times if jammed`."""

from collections.abc import Callable
from typing import Any

from dwindle.errors import DwindleError
from dwindle.supply.expressions import Expression, Reader, Scope, constant
from dwindle.supply.rule import Call, Change, Effect, Signal, Step
from dwindle.supply.variables import Frame, Getter, Variable
from dwindle.text import hint

VERBS = ("set", "raise", "lower", "do", "offer", "fail", "mishap")


def read_effect(text: str, scope: Scope, find_step: Callable[[str], Step]) -> Effect:
    reader = Reader(text, scope)
    verb = reader.take()
    effect: Effect
    if verb in ("fail", "mishap"):
        effect = Signal(verb, _condition(reader))
    elif verb in ("do", "offer"):
        effect = _call(verb, reader, find_step(reader.take()))
    elif verb in VERBS:
        variable = _state(reader.take(), scope)
        if verb == "set":
            reader.expect("to", "=")
            amount = reader.value_for(variable)
        elif variable.kind == "flag":
            raise DwindleError(f"{variable.name} is yes or no, so write: set {variable.name} to yes")
        else:
            amount = reader.read("number") if reader.take("by") else constant(1)
        when = _condition(reader)
        effect = Change(
            verb, variable, amount, when, _applying(variable.slot, _new_value(verb, variable, amount), when)
        )
    else:
        raise DwindleError(f"an effect cannot start with '{verb}'. {hint(verb, VERBS)}")
    reader.finish()
    return effect


def _condition(reader: Reader) -> Expression | None:
    return reader.read("flag") if reader.take("if") else None


def _state(name: str, scope: Scope) -> Variable:
    states = {name: part.variable for name, part in scope.items() if part.variable and part.variable.role == "state"}
    if name not in states:
        cause = "is not under [state], so play cannot change it" if name in scope else "is not a state"
        raise DwindleError(f"'{name}' {cause}. {hint(name, states)}")
    return states[name]


def adjustable(step: Step, name: str, scope: Scope) -> Variable:
    """The argument or habit that a caller gives to `step` under this name."""
    habits = [part.variable for part in scope.values() if part.variable and part.variable.role == "habit"]
    known = {variable.name: variable for variable in (*habits, *step.arguments)}
    if name not in known:
        raise DwindleError(f"'{name}' is not a habit or an argument of {step.name}. {hint(name, known)}")
    return known[name]


def _call(verb: str, reader: Reader, step: Step) -> Call:
    if verb == "offer" and not step.is_action:
        raise DwindleError(f"only an action can be offered, and {step.name} is under [steps]")
    times = None
    if reader.next not in ("", "with", "if"):
        times = reader.read("number")
        reader.expect("times", "time")
    using = []
    while reader.take("with", ","):
        variable = adjustable(step, reader.take(), reader.scope)
        reader.expect("=")
        using.append((variable, reader.value_for(variable)))
    return Call(verb, step, times, tuple(using), _condition(reader))


def _new_value(verb: str, variable: Variable, amount: Expression) -> Getter:
    """Numbers stop at their least and most, and words at the ends of their list."""
    slot, get, least, most = variable.slot, amount.get, variable.least, variable.most
    sign = 1 if verb == "raise" else -1

    def number(frame: Frame, roll: Any) -> Any:
        value = get(frame, roll) if verb == "set" else frame[slot] + sign * get(frame, roll)
        return max(min(value, most(frame, roll)), least(frame, roll))

    def word(frame: Frame, roll: Any) -> str:
        words = variable.words_in(frame)
        at: int = words.index(frame[slot]) - sign * get(frame, roll)
        return words[0 if at < 0 else at if at < len(words) else -1]

    return number if variable.kind == "number" else get if verb == "set" else word


def _applying(slot: int, value: Getter, when: Expression | None) -> Callable[[Frame, Any], Frame]:
    holds = when.get if when else None

    def apply(frame: Frame, roll: Any) -> Frame:
        if holds and not holds(frame, roll):
            return frame
        # `put`, written out: odds spend much of their time here.
        changed = list(frame)
        changed[slot] = value(frame, roll)
        return tuple(changed)

    return apply
