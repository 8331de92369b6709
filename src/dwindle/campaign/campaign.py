"""`Campaign`: the one door to a campaign file, for the terminal, the page and Python."""

import copy
import random
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import update_wrapper
from pathlib import Path
from typing import TYPE_CHECKING, Concatenate, Literal, ParamSpec, Protocol, Self

from msgspec import Struct

from dwindle.campaign import folder, history
from dwindle.campaign.commands import house, importing, party, passing, secrets, using
from dwindle.campaign.events import Event, Line
from dwindle.campaign.play import OPEN_TO_PLAYERS, STARTERS, Play, clean_name
from dwindle.campaign.store import Store, is_started, transaction
from dwindle.campaign.things import SYSTEMS, Character, Item, Secrecy, Settings
from dwindle.campaign.views import Entry, Party, see_event, see_log, see_party
from dwindle.campaign.world import World
from dwindle.dice import RandomRoller, Roller
from dwindle.dice.typed import with_entries
from dwindle.errors import DwindleError
from dwindle.supply import Rule
from dwindle.text import capital, unknown, user_path, write_file

if TYPE_CHECKING:
    from dwindle.campaign.fights.door import Fights

P = ParamSpec("P")
WHOLE_LOG = "log"


class Tap(Struct, frozen=True):
    """Who sends a command from a page, and what they had seen."""

    player: str = ""
    """The key of the character being played, or empty for the GM."""
    request: str | None = None
    """A repeated request gets its first reply."""
    seen: Mapping[str, str] = {}
    """The stamp last seen on each thing that the tap rests on. Under `WHOLE_LOG`, that of the latest event."""


class Stale(DwindleError):
    """The tap was made on a state that has since changed."""


class Door(Protocol):
    """Whatever offers commands as its methods."""

    def run(self, command: Callable[Concatenate[Play, P], None], /, *args: P.args, **kwargs: P.kwargs) -> Entry: ...


def as_method(command: Callable[Concatenate[Play, P], None]) -> Callable[Concatenate[Door, P], Entry]:
    def method(door: Door, /, *args: P.args, **kwargs: P.kwargs) -> Entry:
        return door.run(command, *args, **kwargs)

    update_wrapper(method, command)
    return method


def _now() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


class Campaign:
    """A campaign file: `path`, else DWINDLE_CAMPAIGN, else the current one. Each command is stored at once."""

    def __init__(self, path: str | Path | None = None, *, seed: int | None = None) -> None:
        self.path = folder.chosen_file(path) or folder.current_file()
        self._chance = random.Random(seed)
        self._typed: list[str | int] | str | None = None
        self._asking = False
        self._tap = Tap()

    @classmethod
    def create(cls, path: str | Path, system: str = "supplies", name: str = "") -> Self:
        """Start an empty campaign in a new file."""
        campaign, system = cls(path), system.casefold()
        if system not in SYSTEMS:
            raise unknown("system", system, SYSTEMS)
        world = World({})
        settings = world.put(Settings("settings", clean_name(name or campaign.path.stem, "a campaign"), system))
        line = Line(f"{capital(settings.name)} begins, with the {system} system.")
        campaign._start([Event("start", "new", _now(), (line,), world.changes())])
        return campaign

    @classmethod
    def restore(cls, text: str, path: str | Path | None = None, *, name: str = "", otherwise: str = "imported") -> Self:
        """Make a new campaign from the text of a JSON export.

        Without a `path` it goes in the data folder, under `name`, else the export's own name, else `otherwise`.
        """
        from dwindle.campaign.archive import Replay

        replay = Replay(text)
        campaign = cls(path or folder.file_for(name or replay.name or otherwise))
        campaign._start(replay.events)
        return campaign

    def _start(self, events: Iterable[Event]) -> None:
        self._make_folder()
        with transaction(self.path, create=True) as store:
            if store.latest_stamp():
                raise DwindleError(f"There is already a campaign in {self.path}. Choose another name or file.")
            for event in events:
                store.append(event)

    @property
    def exists(self) -> bool:
        return is_started(self.path)

    def rolled(self, entries: str | Iterable[str | int], *, asking: bool = False) -> Self:
        """This campaign with real dice for a command, as in `campaign.rolled("2,won").use("SMG")`."""
        twin = copy.copy(self)
        twin._typed, twin._asking = entries if isinstance(entries, str) else list(entries), asking
        return twin

    def tapped(self, tap: Tap) -> Self:
        """This campaign as one tap on a page reaches it."""
        twin = copy.copy(self)
        twin._tap = tap
        return twin

    def run(self, command: Callable[Concatenate[Play, P], None], /, *args: P.args, **kwargs: P.kwargs) -> Entry:
        """Carry out a command whole, or raise `DwindleError` and change nothing."""

        def event(_store: Store | None, world: World, player: Character | None) -> Event:
            if player and command not in OPEN_TO_PLAYERS:
                raise DwindleError("Only the GM can do that.")

            def attempt(dice: Roller) -> Event:
                world.rewind()
                play = Play(world, dice, player, self._asking, self._chance)
                command(play, *args, **kwargs)
                lines, actor = (*play.lines, *map(Line, dice.finish())), player.key if player else ""
                throws = tuple(dice.throws)
                return Event("do", command.__name__, _now(), lines, world.changes(), throws, actor, facts=play.facts)

            return attempt(RandomRoller(self._chance)) if self._typed is None else with_entries(self._typed, attempt)

        starting = command in STARTERS and not self.exists
        if starting:
            # A rehearsal, so that a mistake leaves no empty file behind.
            event(None, World({}), None)
            self._make_folder()
        return self._record(event, starting)

    def undo(self) -> Entry:
        """Take back the last command."""
        return self._record(lambda store, world, by: history.undoing(history.to_undo(store, world, by), by, _now()))

    def redo(self) -> Entry:
        """Restore the command last undone, with the result that it had."""
        if self._tap.player:
            raise DwindleError("Only the GM can redo.")
        return self._record(lambda store, _world, _by: history.redoing(history.to_redo(store), _now()))

    def _make_folder(self) -> None:
        if self.path.parent == folder.data_folder():
            self.path.parent.mkdir(parents=True, exist_ok=True)

    def _record(self, event: Callable[[Store, World, Character | None], Event], create: bool = False) -> Entry:
        tap = self._tap
        with transaction(self.path, write=True, create=create) as store:
            world = World(store.things())
            player = world.get(tap.player, Character)
            if tap.player and (player is None or player.monster):
                raise DwindleError("That character is not one of the party. Choose another.")
            logged = store.answered(tap.request) if tap.request else None
            if logged is None:
                _check_fresh(store, world, tap)
                logged = store.append(event(store, world, player), tap.request)
                if logged.event.target:
                    world = World(store.things())
            return see_event(world, logged, players=bool(tap.player))

    @contextmanager
    def reading(self) -> Iterator[tuple[Store, World]]:
        """The campaign at one moment, unfiltered. What goes to players has to pass through `views`."""
        with transaction(self.path) as store:
            yield store, World(store.things())

    def world(self) -> World:
        with self.reading() as (_, world):
            return world

    def show(self, *, players: bool = False) -> Party:
        """The party, with how long each supply should last."""
        return see_party(self.world(), players)

    def log(self, last: int | None = None, *, players: bool = False) -> list[Entry]:
        """The history, oldest first."""
        with self.reading() as (store, world):
            return see_log(world, store.newest_first(), players, last)

    @property
    def fights(self) -> "Fights":
        """The commands for characters, fights and gear, as in `campaign.fights.attack("Mira", "Orc")`."""
        from dwindle.campaign.fights.door import Fights

        return Fights(self)

    def house_rules(self) -> dict[str, Rule]:
        return self.world().house_rules if self.exists else {}

    def exported(self, kind: Literal["csv", "json"]) -> bytes:
        """The party as CSV, or the whole campaign with its history as JSON."""
        from dwindle.campaign.archive import write_archive
        from dwindle.campaign.spreadsheet import write_sheet

        with self.reading() as (store, world):
            # Without the byte-order mark, Excel misreads every accent.
            return write_sheet(world).encode("utf-8-sig") if kind == "csv" else b"".join(write_archive(store))

    def export(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write a `.csv` or a `.json` file."""
        path = user_path(path)
        if path.suffix.casefold() not in (".csv", ".json"):
            raise DwindleError(f"End the name {path.name} with .csv for the party, or .json for the whole campaign.")
        data = self.exported("csv" if path.suffix.casefold() == ".csv" else "json")
        if path.exists() and path.samefile(self.path):
            raise DwindleError(f"{path} is the campaign itself. Choose another file.")
        write_file(path, data, overwrite)

    import_party = as_method(importing.import_party)
    join = as_method(party.join)
    add = as_method(party.add)
    give = as_method(party.give)
    rename = as_method(party.rename)
    remove = as_method(party.remove)
    set = as_method(party.set_state)
    fresh = as_method(party.fresh)
    choose_dice = as_method(party.choose_dice)
    use = as_method(using.use)
    end = as_method(passing.end)
    settle = as_method(passing.settle)
    pass_time = as_method(passing.pass_time)
    hide = as_method(secrets.hide)
    reveal = as_method(secrets.reveal)
    identify = as_method(secrets.identify)
    save_rule = as_method(house.save_rule)
    remove_rule = as_method(house.remove_rule)


def _check_fresh(store: Store, world: World, tap: Tap) -> None:
    for key, stamp in tap.seen.items():
        item = world.get(key, Item)
        # Refusing a tap on a hidden item would tell the player that it had changed.
        if tap.player and (key == WHOLE_LOG or (item and world.secrecy(item) >= Secrecy.HIDDEN)):
            continue
        if stamp != (store.latest_stamp() if key == WHOLE_LOG else world.stamp(key)):
            raise Stale(f"{item.name if item else 'That'} changed just before your tap. Look again, then choose.")
