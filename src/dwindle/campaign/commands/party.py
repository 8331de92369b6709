"""Who is in the campaign and what they carry."""

import hashlib
from collections.abc import Mapping

from msgspec.structs import replace

from dwindle.campaign.commands.using import reading, store_supply
from dwindle.campaign.play import MOST_THINGS, Play, clean_name, open_to_players, starts_a_campaign
from dwindle.campaign.things import Character, Item, RuleFile, Secrecy
from dwindle.campaign.world import World, named
from dwindle.errors import DwindleError
from dwindle.gear.weapon_lines import SAMPLE_WEAPONS, WeaponLine, read_weapon_line, sample_weapon
from dwindle.supply import Rule, Supply, builtin_names, builtin_rule, read_spec
from dwindle.supply.spec import split_spec
from dwindle.text import counted, fold, nearest, tidy


def keep_copy(world: World, rule: Rule) -> str:
    """The key of the campaign's own copy of a rule, which no later edit to the rule's file can reach."""
    key = f"rule:{hashlib.sha256(rule.text.encode()).hexdigest()[:16]}"
    if world.get(key, RuleFile) is None:
        world.put(RuleFile(key, rule.text))
    return key


def owner_named(world: World, name: str) -> Character:
    """The character with exactly this name, who joins the party if need be."""
    name, characters = clean_name(name, "a character"), world.all(Character)
    if found := world.get(name, Character) or next(iter(named(name, characters)), None):
        return found
    if len(characters) >= MOST_THINGS:
        raise DwindleError(f"A campaign holds at most {MOST_THINGS:,} characters. Remove some.")
    return world.put(Character(world.new_key("character"), name))


def free_name(world: World, owner: Character, name: str) -> str:
    name = clean_name(name, "an item")
    if named(name, world.items_of(owner)):
        raise DwindleError(f"{owner.name} already has {name}. Choose another name, such as '{name} 2'.")
    return name


def new_item(world: World, owner: Character, name: str) -> Item:
    """An item that is not yet put into the world."""
    if len(world.all(Item)) >= MOST_THINGS:
        raise DwindleError(f"A campaign holds at most {MOST_THINGS:,} items. Remove some.")
    return Item(world.new_key("item"), free_name(world, owner, name), owner.key)


def require_playable(supply: Supply) -> None:
    """Refuse a user's rule that would come to a roll with no result in the middle of a game."""
    rule = supply.rule
    if rule.name not in builtin_names() or rule.text != builtin_rule(rule.name).text:
        from dwindle.analysis import check

        check.require_playable(supply)


def with_supply(world: World, item: Item, supply: Supply) -> Item:
    require_playable(supply)
    return replace(item, rule=keep_copy(world, supply.rule), values=supply.values(), added=supply.values("state"))


@starts_a_campaign
def join(play: Play, name: str) -> None:
    """Add a character who carries nothing yet."""
    if found := named(name, play.world.all(Character)):
        raise DwindleError(f"{found[0].name} is already in the campaign.")
    play.announce(f"{owner_named(play.world, name).name} joins the party.")


@starts_a_campaign
def add(
    play: Play,
    owner: str,
    item: str,
    spec: str = "",
    *,
    hidden: bool = False,
    secret_odds: bool = False,
    files: bool = True,
) -> None:
    """Give an item. `item` is its name, a sample weapon or a pasted weapon line. `files=False` refuses a path."""
    world = play.world
    name, weapon, supply = read_item(item, spec, world.house_rules, files)
    secrecy = Secrecy.HIDDEN if hidden else Secrecy.SECRET_ODDS if secret_odds else Secrecy.OPEN
    holder = owner_named(world, owner)
    new = with_supply(world, replace(new_item(world, holder, name), secrecy=secrecy), supply)
    new = world.put(replace(new, damage=weapon.damage, details=weapon.details) if weapon else new)
    opening = f"{holder.name} now has {new.name}"
    play.tell_of(
        new, f"{opening} ({supply.spec}): {reading(supply)}.", f"{opening}: {reading(supply, True)}.", f"{opening}."
    )


def read_item(text: str, spec: str, house: Mapping[str, Rule], files: bool) -> tuple[str, WeaponLine | None, Supply]:
    """The name, weapon and supply that `add` is given. A spec overrides what a weapon's line says."""
    weapon = read_weapon_line(text)
    # A line pasted without quotes arrives as its first word and the rest.
    if weapon is None and (weapon := read_weapon_line(f"{text} {spec}")):
        spec = ""
    name = weapon.name if weapon else text
    weapon = weapon or sample_weapon(text)
    rule, given = split_spec(spec)
    if weapon and weapon.rule and not rule:
        return name, weapon, read_spec(weapon.rule, house, files=files, given=weapon.values | given)
    if not rule and fold(text) in (*builtin_names(), *house):
        return name, None, read_spec(f"{text} {spec}", house, files=files)
    if not rule:
        near = nearest(text, SAMPLE_WEAPONS)
        advice = f"Did you mean {near}? Or follow" if near else "Follow"
        raise DwindleError(f"How does {tidy(name)[:60]} run out? {advice} its name with a rule, such as Ud8 or lara.")
    supply = read_spec(spec, house, files=files)
    if weapon and weapon.rule.startswith("[") and supply.rule.name == "mutant-future":
        supply = supply.changed(weapon.values | given)
    return name, weapon, supply


def give(play: Play, item: str, owner: str) -> None:
    """Hand an item over."""
    world, old = play.world, play.item(item)
    giver, taker = world.owner(old), owner_named(world, owner)
    if giver == taker:
        raise DwindleError(f"{taker.name} already has {old.name}.")
    new = world.put(replace(old, owner=taker.key, name=free_name(world, taker, old.name)))
    text = f"{giver.name} hands {old.name} to {taker.name}."
    play.tell_of(old if taker.monster else new, text, text, text)


def _item_or_character(world: World, name: str) -> Item | Character:
    characters = named(name, world.all(Character))
    items = named(name, world.all(Item))
    if characters and items:
        raise DwindleError(f"'{name}' is both a character and an item. Write Owner/{name}, or {characters[0].key}.")
    return world.get(name, Character) or (characters[0] if characters else world.item(name))


def rename(play: Play, name: str, new_name: str) -> None:
    """Rename an item or a character."""
    world = play.world
    old = _item_or_character(world, name)
    new_name = clean_name(new_name, "an item or character")
    if isinstance(old, Item):
        if fold(new_name) != fold(old.name):
            free_name(world, world.owner(old), new_name)
        text = f"{world.title(old)} is now called {new_name}."
        play.tell_of(old, text, text, text)
    elif [other for other in named(new_name, world.all(Character)) if other != old]:
        raise DwindleError(f"There is already a character called {new_name}.")
    else:
        play.announce(f"{old.name} is now called {new_name}.")
    world.put(replace(old, name=new_name))


def remove(play: Play, name: str) -> None:
    """Remove an item, or a character with all that they carry."""
    world = play.world
    old = _item_or_character(world, name)
    if isinstance(old, Item):
        text = f"{world.title(old)} is gone."
        play.tell_of(old, text, text, text)
    else:
        carried = world.items_of(old)
        text = f"{old.name} leaves the campaign"
        play.confide(f"{text}, with {counted(len(carried), 'item')}." if carried else f"{text}.", f"{text}.")
        for item in carried:
            world.remove(item)
    world.remove(old)


def set_state(play: Play, item: str, values: Mapping[str, object]) -> None:
    """Set an item's state, settings or habits outright."""
    old = play.item(item)
    before = play.world.supply(old)
    if not values:
        raise DwindleError(f"Say what to set, as name=value. {old.name} has {', '.join(before.rule.variables)}.")
    after = before.changed({name.casefold().replace("_", "-"): value for name, value in values.items()})
    require_playable(after)
    opening = f"The GM sets {play.world.title(old)}"
    play.tell_of(old, f"{opening} to {after.spec}: {reading(after)}.", f"{opening}: {reading(after, True)}.")
    store_supply(play.world, old, after)


def fresh(play: Play, item: str, name: str = "") -> None:
    """Swap an item for a fresh one of its kind or, given a name, add the fresh one beside it."""
    world, old = play.world, play.item(item)
    owner, supply = world.owner(old), world.supply(old).changed(old.added).at_full()
    new = replace(old, values=supply.values(), grade="", offers=(), waiting=False)
    if name:
        blank = new_item(world, owner, name)
        new = replace(new, key=blank.key, name=blank.name)
    opening = f"{owner.name} has a fresh {new.name}"
    play.tell_of(
        world.put(new), f"{opening}: {reading(supply)}.", f"{opening}: {reading(supply, True)}.", f"{opening}."
    )


@open_to_players
def choose_dice(play: Play, character: str, real: bool) -> None:
    """Say whether a player rolls real dice, or has the app roll."""
    chosen = play.world.put(replace(play.character(character), real_dice=real))
    play.announce(f"{chosen.name} now rolls {'real dice' if real else 'with the app'}.")
