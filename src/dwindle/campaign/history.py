"""Undo and redo. Each appends an event that applies recorded changes; no rule is run again."""

from msgspec.structs import replace

from dwindle.campaign.events import Event, Line, Logged
from dwindle.campaign.store import Store
from dwindle.campaign.things import Character, Item, Secrecy
from dwindle.campaign.world import World
from dwindle.errors import DwindleError


def to_undo(store: Store, world: World, player: Character | None) -> Logged:
    """The last command, or a player's own last one if nothing later has touched the same things."""
    last = store.last_standing(player.key if player else None)
    if last is None:
        raise DwindleError(f"There is nothing {f'of {player.name} ' if player else ''}to undo.")
    if player:
        keys = [change.key for change in last.event.changes]
        if any((item := world.get(key, Item)) and item.secrecy >= Secrecy.HIDDEN for key in keys):
            raise DwindleError("Only the GM can undo the use of a hidden item.")
        if store.touched_since(last.number, keys):
            raise DwindleError("Something has happened since that builds on it. Ask the GM to undo it.")
    return last


def to_redo(store: Store) -> Logged:
    last = store.last_undone()
    if last is None:
        raise DwindleError("There is nothing to redo.")
    return last


def undoing(last: Logged, player: Character | None, at: str) -> Event:
    lines = _quoted(last.event, f"{player.name} undid: " if player else "Undid: ")
    return Event(
        "undo", "undo", at, lines, last.event.reversal(), actor=player.key if player else "", target=last.number
    )


def redoing(last: Logged, at: str) -> Event:
    return Event("redo", "redo", at, _quoted(last.event, "Redid: "), last.event.changes, target=last.number)


def _quoted(event: Event, opening: str) -> tuple[Line, ...]:
    """The event's headline, and the players' if theirs is another."""
    headlines = dict.fromkeys([*event.lines[:1], *[line for line in event.lines if line.told][:1]])
    return tuple(
        replace(line, text=opening + line.text, told=tuple(told and opening + told for told in line.told), throws=())
        for line in headlines
    )
