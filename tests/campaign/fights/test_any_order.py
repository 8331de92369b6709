"""Commands in any order and with any names give a result or a refusal, and leave a fight that can be shown."""

import random

import pytest

from dwindle.campaign.commands import party, passing, secrets, using
from dwindle.campaign.fights import attacks, cast, chase, handling, leaving, moves, rounds, tactics, trade
from dwindle.campaign.fights.roster import fighting
from dwindle.campaign.play import OPEN_TO_PLAYERS, Play
from dwindle.campaign.things import Character
from dwindle.campaign.views import see_party
from dwindle.campaign.world import World
from dwindle.dice import RandomRoller, TypedRoller
from dwindle.errors import DwindleError

NAMES = ["Mira", "Mira", "Ash", "Ash", "Orc", "Orc", "Orc 2", "Wight", "party", "monsters", ""]
GEAR = [
    *[(name, "") for name in ("Spear", "Crossbow", "Silver Dagger", "Elven Arrows", "Silver Arrow", "Plate", "Shield")],
    *[("Carbine", ""), ("SMG", ""), ("Wand", "lights die=2"), ("Arrows", "ammo-die die=2"), ("Bow", "Ud4")],
    *[("Darts: thrown, near, 2 uses", ""), ("Brew: 1 use, +1 forward", ""), ("Axe (damage: 2d4)", "")],
]
LINES = [
    *["fighter", "fighter", "thief", "cleric hp=30", "hp=9", "level=7", "shield", "shield=no", "silver-only", "str=18"],
    *["weapon=dagger silvered", "weapon=none", "weapon=halberd", "silver-armor", "enchanted=1", "defend=1", "2x hp=4"],
]
SETTINGS = [{"progression": "dice"}, {"progression": "ranks"}, {"shield-saves": "no"}, {"threat": "book"}]


def some_command(chance):
    pick = chance.choice
    a, b, (gear, spec) = pick(NAMES), pick(NAMES), pick(GEAR)
    item = pick(GEAR)[0].partition(":")[0].partition(" (")[0]
    owned, maybe, on = f"{a}/{item}", pick([None, None, item]), chance.random() < 0.7
    attack = attacks.attack, (a, b, maybe, pick([None] * 5 + ["Arrows"])), {"throw": chance.random() < 0.1}
    return pick(
        [
            *[attack] * 10,
            *[(party.add, (a, gear, spec), {"hidden": chance.random() < 0.2})] * 4,
            *[(pick([cast.character, cast.monster]), (a, pick(LINES)), {})] * 2,
            *[(rounds.next_round, (), {})] * 3,
            *[(moves.choose, (a, pick(["ammo", "damage", "extra"])), {})] * 4,
            *[(pick([attacks.volley, attacks.hack_and_slash]), (a, b, maybe), {})] * 4,
            *[(pick([handling.wield, handling.reload, handling.drop, handling.recover, using.use]), (owned,), {})] * 3,
            (pick([secrets.hide, secrets.reveal, trade.silver, party.remove, party.fresh]), (owned,), {}),
            (pick([leaving.leave, attacks.heal, attacks.heal, tactics.break_away, party.remove]), (a,), {}),
            (attacks.attack, (a, b), {"volley": "hit"}),
            (attacks.damage, (a, "d6"), {}),
            (
                cast.settings,
                (pick([*SETTINGS * 3, {"system": pick(["supplies", "old-school", "dungeon-world"])}]),),
                {},
            ),
            (rounds.start, (pick([(), (a,)]), pick(["", "", "roll", b]), pick(["", "", "", "party", "rebels"])), {}),
            (chase.escape, (pick([None, 10, 40]), a, on), {}),
            (tactics.stance, (a, pick([0, 1]), None, pick([{}, {b: 1}]), pick([None, b]), not on), {}),
            (tactics.save, (a, "breath"), {}),
            (tactics.hold_at_bay, (a, b, on), {}),
            (tactics.mark, (a, pick(list(tactics.MARKS)), on), {}),
            (moves.bonus, (a, "+1 forward", on), {}),
            (handling.wear, (owned, on), {}),
            (handling.tag, (owned, pick(["silvered", "2 uses", "reload", "thrown", "+1 damage"]), on), {}),
            (trade.buy, (a, f"2x {gear}", 0), {}),
            (party.give, (owned, b), {}),
            (party.rename, (a, pick(["Ash", "Wight", "Mira"])), {}),
            (passing.end, (), {"wait": on}) if chance.random() < 0.4 else attack,
        ]
    )


def play_at_random(seed, turns):
    chance, rows = random.Random(seed), {}
    script = [
        (cast.settings, ({"system": ("old-school", "dungeon-world")[seed % 2]},), {}),
        *[(cast.character, (name, "fighter hp=30"), {}) for name in ("Mira", "Ash")],
        *[(cast.monster, (name, "hp=20"), {}) for name in ("2x Orc", "Wight")],
    ]
    done = 0
    for command, args, options in [*script, *(some_command(chance) for _ in range(turns))]:
        world = World(rows)
        players = [each for each in world.all(Character) if not each.monster]
        player = chance.choice(players) if players and command in OPEN_TO_PLAYERS and chance.random() < 0.3 else None
        dice = TypedRoller([3] * 9) if chance.random() < 0.2 else RandomRoller(chance)
        play = Play(world, dice, player)
        try:
            command(play, *args, **options)
        except DwindleError:
            continue
        done += 1
        assert play.lines, command
        rows |= {change.key: (bytes(change.after), "") for change in world.changes()}
        world = World(rows)
        names = {member.name for member in fighting(world)}
        assert all(member.has_stats for member in fighting(world))
        for member in fighting(world) if world.settings.system == "old-school" else ():
            assert {member.stored.inside, member.stored.at_bay} <= {None, *names}
        see_party(world, players=bool(done % 2))
    assert done > len(script) + turns // 20


@pytest.mark.parametrize("seed", range(4))
def test_commands_in_any_order(seed):
    play_at_random(seed, 400)


@pytest.mark.trial
@pytest.mark.parametrize("seed", range(4, 104))
def test_commands_in_any_order_at_length(seed):
    play_at_random(seed, 600)
