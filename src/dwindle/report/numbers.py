"""Numbers as text: exact for scripts, rounded for people."""

import sys
from decimal import Context, Decimal
from fractions import Fraction

from dwindle.text import plural

_LARGEST_FLOAT = int(sys.float_info.max)
_GREAT = {10**12: "trillion", 10**9: "billion", 10**6: "million"}


def exact_text(value: Fraction | int) -> str:
    """Such as `38347/5184` or `20`, however long. `str` refuses an integer past 4,300 digits; `Decimal` does not."""
    top = str(Decimal(value.numerator))
    return top if value.denominator == 1 else f"{top}/{Decimal(value.denominator)}"


def exact_fields(key: str, value: Fraction | dict[int, Fraction] | None) -> dict[str, object]:
    """An exact value, or a table of them, for JSON: text under `key` and a float under `key_approx`."""
    if isinstance(value, dict):
        return {
            key: {str(at): exact_text(each) for at, each in value.items()},
            f"{key}_approx": {str(at): _approx(each) for at, each in value.items()},
        }
    return {key: None if value is None else exact_text(value), f"{key}_approx": _approx(value)}


def _approx(value: Fraction | None) -> float | None:
    return None if value is None or abs(value) > _LARGEST_FLOAT else float(value)


def about(value: Fraction | float) -> str:
    """A mean as someone would say it: `8.3`, `20`, `1,250` or `3.4 million`."""
    whole = abs(int(value))
    if whole < 10**6:
        return f"{float(value):,.0f}" if whole >= 10 else f"{float(value):.2g}"
    if whole >= 10**15:
        digits, power = f"{Context(prec=2).create_decimal(int(value)):.1e}".split("e+")
        return f"{digits} × 10^{power}"
    size = next(size for size in _GREAT if whole >= size)
    return f"{round(float(value) / size, 1):g} {_GREAT[size]}"


def amount(value: Fraction | float, unit: str) -> str:
    """Such as `8.3 fights`."""
    text = about(value)
    return f"{text} {plural(unit, text)}"


def precise(value: Fraction | float) -> str:
    """A mean to two decimal places, for a table."""
    return f"{float(value):,.2f}".rstrip("0").rstrip(".") if abs(int(value)) < 10**6 else about(value)


def percent(chance: Fraction | float) -> str:
    """A chance that reads as 0% or 100% only when it is."""
    if chance in (0, 1):
        return f"{float(chance):.0%}"
    if chance < 0.001:
        return "under 0.1%"
    if chance > 0.999:
        return "over 99.9%"
    return f"{float(chance):.1%}".replace(".0%", "%")
