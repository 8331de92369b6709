"""What a campaign stores. Each thing is one JSON value under a key such as `item:7`.

These shapes are the stored format: a new field needs a default, and any other change needs a new format version.
"""

from enum import IntEnum

from msgspec import Struct

from dwindle.supply import Value

SYSTEMS = ("supplies", "old-school", "dungeon-world")


class Thing(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    key: str


class Settings(Thing, frozen=True):
    name: str = ""
    system: str = "supplies"


class Clock(Thing, frozen=True):
    turns: int = 0


class Character(Thing, frozen=True):
    name: str
    monster: bool = False
    real_dice: bool = False
    """Its player rolls on the table, so checks wait on their card."""


class Secrecy(IntEnum):
    """How little the players are told of an item."""

    OPEN = 0
    SECRET_ODDS = 1
    HIDDEN = 2
    UNSEEN = 3
    """A monster's."""


class Item(Thing, frozen=True):
    name: str
    owner: str
    rule: str = ""
    """The key of its copy of a supply rule, if it follows one."""
    values: dict[str, Value] = {}
    """Settings, habits and present state."""
    added: dict[str, Value] = {}
    """The state in which it was added."""
    secrecy: Secrecy = Secrecy.OPEN
    grade: str = ""
    damage: dict[str, str] = {}
    details: str = ""
    offers: tuple[str, ...] = ()
    """Actions that its last use left to the player's choice."""
    waiting: bool = False
    """The fight is over, and its check waits for the player's dice."""


class RuleFile(Thing, frozen=True):
    """Under `rule:DIGEST`, the copy that items keep. Under `house:NAME`, a house rule that specs may name."""

    text: str


KINDS: dict[str, type[Thing]] = {
    "settings": Settings,
    "clock": Clock,
    "character": Character,
    "item": Item,
    "rule": RuleFile,
    "house": RuleFile,
}
