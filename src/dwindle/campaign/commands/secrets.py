"""Hiding items from the players, and telling them a little."""

from msgspec.structs import replace

from dwindle.analysis.outlook import grade
from dwindle.campaign.play import Play
from dwindle.campaign.things import Item, Secrecy
from dwindle.errors import DwindleError

_WORDS = {
    Secrecy.OPEN: "open: players see everything",
    Secrecy.SECRET_ODDS: "under secret odds: players see its state, but no die, roll or odds",
    Secrecy.HIDDEN: "hidden: players see only whether a use worked",
}


def _set_secrecy(play: Play, item: Item, secrecy: Secrecy) -> None:
    title = play.world.title(item)
    if item.secrecy == secrecy:
        raise DwindleError(f"{title} is already {_WORDS[secrecy]}.")
    play.world.put(replace(item, secrecy=secrecy))
    play.confide(f"{title} is now {_WORDS[secrecy]}.")


def hide(play: Play, item: str, *, odds_only: bool = False) -> None:
    """Hide an item's state from the players, or only its dice and odds."""
    _set_secrecy(play, play.item(item), Secrecy.SECRET_ODDS if odds_only else Secrecy.HIDDEN)


def reveal(play: Play, item: str) -> None:
    """Show the players everything about an item from now on."""
    _set_secrecy(play, play.item(item), Secrecy.OPEN)


def identify(play: Play, item: str) -> None:
    """Tell the players whether an item's charge is High, Average or Low, as of now."""
    found = play.item(item)
    supply = play.world.supply(found)
    play.facts["grade"] = graded = grade(supply, supply.changed(found.added))
    play.world.put(replace(found, grade=graded))
    text = f"{play.world.title(found)} is identified: {graded}."
    play.announce_of(found, text)
