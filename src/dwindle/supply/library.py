"""The built-in rule files."""

from functools import cache
from pathlib import Path

from dwindle.supply.compiler import compile_rule
from dwindle.supply.rule import Rule
from dwindle.text import unknown

_FOLDER = Path(__file__).with_name("rules")


@cache
def builtin_names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _FOLDER.glob("*.toml")))


@cache
def _text(name: str) -> str:
    return (_FOLDER / f"{name}.toml").read_text(encoding="utf-8")


@cache
def builtin_rule(name: str) -> Rule:
    if name not in builtin_names():
        raise unknown("rule", name, builtin_names())
    return compile_rule(_text(name))


def builtin_rules() -> list[Rule]:
    return [builtin_rule(name) for name in builtin_names()]


@cache
def rules_with_shorthands() -> tuple[Rule, ...]:
    # Compiling only these keeps a command that names a shorthand quick to start.
    return tuple(builtin_rule(name) for name in builtin_names() if "shorthands" in _text(name))
