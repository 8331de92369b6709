"""Characters and monsters from stat lines, and the campaign's settings."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from dwindle.campaign.commands.party import new_item, owner_named
from dwindle.campaign.fights import kit, leaving
from dwindle.campaign.fights.handling import follow_dex, retagged
from dwindle.campaign.fights.roster import DUNGEON_WORLD, OLD_SCHOOL, UNARMED, Member, everyone, house_of
from dwindle.campaign.fights.things import CombatRules
from dwindle.campaign.fights.words import stat_summary
from dwindle.campaign.play import Play, clean_name, starts_a_campaign
from dwindle.campaign.things import SYSTEMS, Character
from dwindle.campaign.world import World, named
from dwindle.combat.fighter import Combatant, Fighter, Weapon
from dwindle.combat.house import change_classes, change_rules, settings_of
from dwindle.combat.stances import legal_stance
from dwindle.errors import DwindleError
from dwindle.gear.adventurer import CLASSES, read_adventurer
from dwindle.gear.arms import read_fighter
from dwindle.gear.items import read_gear
from dwindle.gear.tags import Gear, Tags
from dwindle.text import fold, listing, plain_key, split_count, tidy, unknown, whole

MOST_IN_GROUP = 100
_COUNT_AFTER = re.compile(r"(?i)(?:^| )[x×]([0-9]+)(?= |$)")
_WEAPON = re.compile(r"""(?i)\bweapon ?[=:] ?("[^"]*"|'[^']*'|[^\s,]+)""")
_NUMBER_FIRST = re.compile(r"(?i)(?<!\S)([^\s=]*[0-9\]]) (hp|armou?r|damage|piercing)(?![^\s,])")


@starts_a_campaign
def character(play: Play, name: str, line: str) -> None:
    """Make one of the party from a stat line, or change anyone's: then the line needs only what changes."""
    _cast(play, name, line, monster=False)


@starts_a_campaign
def monster(play: Play, name: str, line: str = "") -> None:
    """Make or change a monster, whose numbers only the GM sees. `6x` makes six, numbered."""
    _cast(play, name, line, monster=True)


def _group_size(text: str, bare: bool = False) -> tuple[str, str]:
    """The 6 of `6x Orc` or `Orc x6`, if there is one, and the rest."""
    count, rest = split_count(text, bare)
    if not count and (match := _COUNT_AFTER.search(text)):
        return match[1], _COUNT_AFTER.sub("", text, 1).strip()
    return count, rest


def _cast(play: Play, name: str, line: str, monster: bool) -> None:
    world, count = play.world, 0
    name, line = tidy(name, "name"), tidy(line, "stat line")
    in_name, name = _group_size(name, bare=monster and not named(name, world.all(Character)))
    in_line, line = _group_size(line)
    if in_name or in_line:
        count = whole(in_name or in_line, "The size of a group", 1, MOST_IN_GROUP)
    if _NUMBER_FIRST.match(line):
        # Dungeon World prints a monster as "10 HP 1 Armor".
        line = _NUMBER_FIRST.sub(r"\2=\1", line)
    monster = monster or fold(line).split()[:1] == ["monster"]
    members = _members(world, clean_name(name, "a character"), count, monster)
    fresh = [member for member in members if not member.has_stats]
    if not line and not (fresh and monster):
        raise DwindleError(f"Give {name} a stat line, such as: fighter level=2 hp=11 armor=chain")
    guessed = world.settings.system == "supplies"
    if guessed:
        world.put(replace(world.settings, system=_guess_system(world, line, members[0])))
    for member in members:
        try:
            _take_line(member, line)
        except DwindleError as error:
            raise _with_hint(error, world, _whole_line(line, member)) from None
    first = members[0]
    who = f"{first.name} to {members[-1].name}" if len(members) > 2 else listing(each.name for each in members)
    alike = len({stat_summary(member) for member in members}) == 1
    for title, member in [(who, first)] if alike else [(member.name, member) for member in members]:
        told = "" if member.monster else f"{title}: {stat_summary(member, players=True)}."
        play.confide(f"{title}: {stat_summary(member)}.", told)
    if guessed:
        system = world.settings.system
        other = DUNGEON_WORLD if system == OLD_SCHOOL else OLD_SCHOOL
        play.confide(f"This campaign now plays {system}. For {other}, use `settings system={other}`.")


def _members(world: World, name: str, count: int, monster: bool) -> list[Member]:
    characters = world.all(Character)
    group = [each for each in characters if each.group and fold(each.group) == fold(name)]
    if count > 1 or (count and group):
        taken = {fold(each.name) for each in characters}
        names = (f"{name} {number}" for number in range(1, len(taken) + count + 1))
        free = [each for each in names if fold(each) not in taken][:count]
        found = [world.put(replace(owner_named(world, each), group=name, monster=monster)) for each in free]
    else:
        found = group if group and not named(name, characters) else [owner_named(world, name)]
    if monster and not found[0].monster:
        if Member(world, found[0]).has_stats:
            raise DwindleError(
                f"{found[0].name} is one of the party. Change them with `character`, or pick a new name."
            )
        found = [world.put(replace(each, monster=True)) for each in found]
    return [Member(world, each) for each in found]


def _whole_line(line: str, member: Member) -> str:
    """A new monster's line may leave out its class."""
    first = re.split("[ ,;:]", fold(line))[0]
    classes = {*house_of(member.world).tables, *CLASSES, "magic"}
    return f"monster {line}".strip() if member.monster and first not in classes else line


def _guess_system(world: World, line: str, member: Member) -> str:
    """Old-school, unless only Dungeon World can read the line."""
    line = _whole_line(line, member)
    try:
        read_fighter(line, house_of(world))
    except DwindleError as error:
        try:
            read_adventurer(_WEAPON.sub("", line))
        except DwindleError:
            if line.lower().partition(" ")[0] in CLASSES.keys() - house_of(world).tables.keys():
                raise
            raise error from None
        return DUNGEON_WORLD
    return OLD_SCHOOL


def _with_hint(error: DwindleError, world: World, line: str) -> DwindleError:
    """The error, with the way to the other system if that one could read the line."""
    other = DUNGEON_WORLD if world.settings.system == OLD_SCHOOL else OLD_SCHOOL
    try:
        read_adventurer(_WEAPON.sub("", line)) if other == DUNGEON_WORLD else read_fighter(line, house_of(world))
    except DwindleError:
        return error
    return DwindleError(
        f"{str(error).partition('. ')[0].rstrip('.')}. For {other} stat lines, use `settings system={other}`."
    )


def _take_line(member: Member, line: str) -> None:
    changing = member.has_stats
    hp, wounds = member.body.hp, member.most_hp - member.body.hp if changing else 0
    text = line if changing else _whole_line(line, member)
    if member.world.settings.system == OLD_SCHOOL:
        _take_old_school(member, text)
    else:
        member.change(adventurer=read_adventurer(_WEAPON.sub("", text), member.adventurer if changing else None))
        if weapon := _WEAPON.search(text):
            _equip(member, read_gear(weapon[1].strip("\"'")))
        for item in member.items:
            follow_dex(member, item)
    hp = 0 if changing and not hp else max(1, member.most_hp - wounds)
    member.change(hp=hp, line="" if changing else text)


def _equip(member: Member, gear: Gear) -> None:
    """Take up the weapon of this name, which is added unless it is carried."""
    world, name = member.world, gear.name or "Weapon"
    item = next(iter(named(name, member.items)), None) or retagged(
        world, new_item(world, member.character, name), gear.tags
    )
    member.change(weapon=item.key)


def _take_old_school(member: Member, line: str) -> None:
    """The weapon and silver that a line names become items, so that they can wear out and change hands."""
    rules, changing = house_of(member.world), member.has_stats
    before = member.combatant().fighter if changing else Fighter("", 0, 0)
    after = read_fighter(line, rules, before if changing else None)
    own = member.stored.fighter if changing else before
    # What its items gave it is no part of its own stats.
    unchanged = {key: getattr(own, key) for key in ("armor", "shield") if getattr(after, key) == getattr(before, key)}
    fighter = replace(after, name="", weapon=Weapon(), silver_armor=False, **unchanged)
    who = member.stored if changing else Combatant("", fighter, 0)
    mended = re.search(r"(?i)\bshield\b", line) is not None
    member.change(combatant=replace(who, fighter=fighter, shield_broken=who.shield_broken and not mended))
    if after.weapon != before.weapon:
        _arm(member, after.weapon, before.weapon)
    if after.silver_armor != before.silver_armor:
        _coat_armor(member, after.silver_armor)
    member.keep(member.stored, legal_stance(member.combatant(), rules).fighter.stance, next_stance=None)


def _arm(member: Member, weapon: Weapon, old: Weapon) -> None:
    """Take up the weapon that a line names, or change the silver and enchantment of the one in hand."""
    world, held = member.world, member.held
    marks: Tags = {"silvered": weapon.silvered, "mastery": weapon.mastery}
    marks["enchanted"] = weapon.enchanted is not None and (weapon.enchanted or True)
    given = {tag: value for tag, value in marks.items() if value}
    if weapon == Weapon():
        member.change(weapon=UNARMED)
        return
    if held and old.name and replace(weapon, **{tag: getattr(old, tag) for tag in marks}) == old:
        item, tags = held, {tag: value for tag, value in held.tags.items() if tag not in marks}
    else:
        text = weapon.line or weapon.name
        gear = read_gear(text, old_school=True) if text else Gear("", {"close": True})
        carried = named(gear.name or "Weapon", member.items)
        item = (
            carried[0] if carried else replace(new_item(world, member.character, gear.name or "Weapon"), tags=gear.tags)
        )
        tags = gear.tags if weapon.line or not carried else item.tags
        tags = {tag: value for tag, value in tags.items() if carried or tag not in marks}
    member.change(weapon=retagged(world, replace(item, place=""), tags | given).key)


def _coat_armor(member: Member, silvered: bool) -> None:
    world = member.world
    suits = [item for item in member.worn if "silvered" in item.tags or kit.armor_tier(item)]
    for item in suits or [replace(new_item(world, member.character, "Silvered armor"), tags={"worn": True})]:
        plain = {tag: value for tag, value in item.tags.items() if tag != "silvered"}
        retagged(world, item, plain | {"silvered": True} if silvered else plain)


@starts_a_campaign
def settings(play: Play, changes: Mapping[str, str], classes: str = "") -> None:
    """Change the `system`, a house rule of combat, or a class table. `classes` is the text of a file of tables."""
    world = play.world
    changes = {plain_key(fold(key)): str(value) for key, value in changes.items()}
    if not changes and not classes:
        raise DwindleError("Say what to change, such as progression=dice.")
    system = changes.pop("system", None)
    before = house_of(world)
    rules = change_rules(change_classes(before, classes) if classes else before, changes)
    if changes or classes:
        world.put(CombatRules("combat", rules))
        values = settings_of(rules)
        if said := [f"{key}={values[key]}" for key in changes if key in values]:
            play.announce(f"House rules: {', '.join(said)}.")
        if classes or len(said) < len(changes):
            tables = [name for name, table in rules.tables.items() if table != before.tables.get(name)]
            play.confide(f"Class tables changed: {listing(tables) or 'none'}.")
    if system is not None:
        _change_system(play, fold(system).replace(" ", "-"))
    for member in everyone(world) if world.settings.system == OLD_SCHOOL else ():
        who = member.combatant()
        if (legal := legal_stance(who, rules)) != who or member.body.next_stance:
            member.keep(legal, legal.fighter.stance, next_stance=None)
            text = f"{member.name} gives up the part of their stance that these rules do not allow."
            if legal != who:
                play.confide(text, "" if member.monster else text)


def _change_system(play: Play, system: str) -> None:
    world = play.world
    if system not in SYSTEMS:
        raise unknown("system", system, SYSTEMS)
    play.announce(f"This campaign now plays {system}.")
    if system == world.settings.system:
        return
    members = everyone(world)
    leaving.disband(world)
    world.put(replace(world.settings, system=system))
    if system == "supplies":
        return
    for member in members:
        if not member.has_stats and member.body.line:
            try:
                _take_line(member, member.body.line)
            except DwindleError:
                continue
    for member in everyone(world):
        member.change(hp=member.most_hp if members else min(member.body.hp, member.most_hp))
    if lost := [member.name for member in members if not member.has_stats]:
        play.confide(f"These need a {system} stat line: {listing(lost)}.")
