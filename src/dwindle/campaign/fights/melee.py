"""An old-school attack in a campaign."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dwindle.campaign.fights import arming, kit, rounds
from dwindle.campaign.fights.arming import Arms
from dwindle.campaign.fights.roster import Member, fighting, foes_of, house_of
from dwindle.campaign.fights.screen import ScreenedDice, say, say_with
from dwindle.campaign.play import Play
from dwindle.campaign.world import World
from dwindle.combat.attack import Blow, attack, why_not_attack, why_not_parry
from dwindle.combat.fighter import Combatant, Weapon, armed
from dwindle.combat.telling import tell
from dwindle.dice import Throw
from dwindle.errors import DwindleError
from dwindle.supply import Step
from dwindle.text import counted, fold

VOLLEY_AIMS = ("hit", "damage")
_TO_HIT = ("attack", "attack dice")
_TO_HURT = ("damage", "second damage", "damage dice")


class Terms(Struct, frozen=True):
    """All that was said about an attack besides who makes it, on whom and with what."""

    chosen: bool
    bonus: int
    volley: str
    surprise: bool
    extra: bool
    parry: bool | None
    distance: str | None
    given: Mapping[str, object]


def why_not_turn(member: Member, whole_action: bool = False) -> str | None:
    """Why it has no attack left this round or, with `whole_action`, no action."""
    done, fighter = member.body.done, member.stored.fighter
    if whole_action and fighter.stance.defending and member.in_fight:
        return f"{member.name} is spending the action on the shield. Change stance first."
    made = done.count("attack")
    if "action" in done or made >= (1 if whole_action else fighter.attacks):
        deed = f"made {counted(made, 'attack')}" if made > 1 else "acted"
        return f"{member.name} has already {deed} this round. The GM starts the next round."
    return None


def weapon_in(arms: Arms) -> Weapon:
    return kit.weapon_for(arms.weapon, arms.gear, arms.throw) if arms.weapon and arms.gear else Weapon()


def _step(world: World, arms: Arms, volley: str) -> Step | None:
    if not volley:
        return arming.attack_step(world, arms)
    if volley not in VOLLEY_AIMS:
        raise DwindleError(f"A volley's bonus goes to hit or damage, not to '{volley[:40]}'.")
    step = kit.answer(world, arms.source, "volley") if arms.source else None
    if step is None:
        raise DwindleError("A volley needs ammunition under a rule that has volleys, such as ammo-die.")
    return step


def _facing(member: Member) -> Combatant:
    who = member.combatant()
    if not who.fighter.shield:
        return who
    return replace(
        who, fighter=replace(who.fighter, stance=replace(who.fighter.stance, facing=rounds.facing_of(member)))
    )


def strike(play: Play, attacker: Member, target: Member, arms: Arms, terms: Terms) -> None:
    world, rules = play.world, house_of(play.world)
    joining = rounds.engage(play, [attacker, target])
    others = [
        member.combatant() if member.stored.fighter.stance.guards else member.stored
        for member in fighting(world)
        if member.key not in (attacker.key, target.key)
    ]
    bare, foe = attacker.combatant(Weapon()), _facing(target)
    if reason := (
        why_not_attack(bare, foe, rules, others)
        or (None if terms.extra else why_not_turn(attacker))
        or arming.why_not_in_hand(world, arms.weapon)
        or (terms.parry and why_not_parry(foe, attacker.name, rules))
    ):
        raise DwindleError(reason)
    arming.refuse_options(play, arms, terms.given or terms.volley)
    step = _step(world, arms, fold(terms.volley))
    arms = arming.with_habits(world, arms, step, terms.given)
    who = armed(bare, weapon_in(arms))
    if who.fighter.weapon.kind == "missile" and fold(terms.distance or "") in ("hand", "close", "reach"):
        raise DwindleError("A missile weapon cannot be used in melee. Use another weapon.")
    crowded = why_not_attack(who, foe, rules, others)
    spoiled = crowded or arming.why_not_ready(world, arms, step)
    if spoiled and not (kit.is_hidden(arms.weapon) if crowded else arming.blames_hidden(arms)):
        raise DwindleError(spoiled)
    # A hidden item's attack is rolled even when it is bound to fail, or the dice would give that away.
    blow, throws = _roll(play, (attacker, target), (bare if crowded else who, foe, *others), arms, terms)
    drawn = None if spoiled else arming.draw(play, arms, step, terms.given, blow.d20)
    if spoiled:
        arming.misfire(play, attacker, arms, spoiled)
    elif drawn and drawn.outcome.failed:
        arming.account(play, attacker, arms, drawn)
    else:
        _land(play, blow, arms, throws)
        if blow.outcome == "hit" and foe.parried and foe.fighter.stance.facing == who.name:
            say(play, [target], why_not_parry(foe, who.name, rules) or "")
        arming.account(play, attacker, arms, drawn)
        if who.fighter.silver_only and foe.fighter.silver_armor:
            _remind_of_silver(play, attacker)
        _wear(play, blow, target, arms)
        arming.caution(play, attacker, arms, "", terms.distance, who.has_shield)
    arming.after_attack(play, attacker, arms, terms.chosen)
    attacker.change(target=target.key)
    attacker.note("attacked" if terms.extra else "attack")
    if joining:
        play.announce(joining)
    if foe.hp and not target.standing:
        if target.able and not why_not_turn(target):
            say(play, [target], f"The sides act at once, so {target.name} still has this round's action.", "")
        rounds.remark_on_victory(play, target)


def _roll(
    play: Play, pair: tuple[Member, Member], field: Sequence[Combatant], arms: Arms, terms: Terms
) -> tuple[Blow, list[Throw]]:
    """The attack, not yet stored. `field` starts with the pair."""
    rules, (who, foe, *others) = house_of(play.world), field
    boost = (("volley", rules.volley_bonus),)
    # A hidden item's rule may read the attack roll, so its player makes none of these.
    dice = ScreenedDice(play, lambda purpose: purpose in (*_TO_HIT, *_TO_HURT) and not arms.hidden)
    blow = attack(
        who,
        foe,
        rules,
        dice,
        others,
        bonuses=(("bonus", terms.bonus), *(boost if fold(terms.volley) == "hit" else ())),
        damage_bonuses=boost if fold(terms.volley) == "damage" else (),
        surprise=terms.surprise,
        together=rounds.together(*pair),
        parry=terms.parry is not False,
    )
    return blow, dice.throws


def _wear(play: Play, blow: Blow, target: Member, arms: Arms) -> None:
    for item in (*arms.items, *target.worn):
        if blow.outcome == "hit":
            arming.wear(play, item, max(1, blow.silver_dice) if item in arms.items else 1)
        else:
            arming.skip_wear(play, item)


def _remind_of_silver(play: Play, attacker: Member) -> None:
    """Whom it can reach is the GM's to judge, so the attack is not refused."""
    if bare := [foe for foe in foes_of(attacker) if foe.standing and not foe.combatant().fighter.silver_armor]:
        play.confide(f"{attacker.name} would sooner attack someone without silvered armor: {rounds.names_of(bare)}.")


def _land(play: Play, blow: Blow, arms: Arms, throws: Sequence[Throw]) -> None:
    """Store the blow, and tell it to each viewer."""
    rules, members = house_of(play.world), {member.name: member for member in fighting(play.world)}
    attacker, target = members[blow.attacker.name], members[blow.target.name]
    guards = [each for each in members.values() if target.name in dict(each.stored.fighter.stance.guards)]
    for who in blow.changed:
        members[who.name].keep(who)
    for member in (target, *guards):
        if "attacked" not in member.body.done:
            member.note("attacked")

    full = tell(blow, rules)
    if attacker.monster:
        blow = replace(blow, attacker=armed(blow.attacker, replace(blow.attacker.fighter.weapon, name="")))
    plain = tell(blow, rules, numbers=False)
    veiled = list(plain)
    if blow.outcome == "hit":
        left = f" {target.name} has {blow.target.hp} hp left." if blow.target.hp and not target.monster else ""
        plain[1] += left
        veiled[1] = left.strip() if blow.target.hp else f"{target.name} falls."
    shown = list(plain)
    if not any(each.monster for each in (attacker, target, *guards)) and not any(map(kit.is_hidden, target.worn)):
        shown = full
    elif not attacker.monster:
        own = "; ".join(str(throw) for throw in throws if throw.purpose in (*_TO_HIT, *_TO_HURT))
        shown[0] = f"{plain[0].removesuffix('.')} ({own})."
    for at, text in enumerate(full):
        told = (plain[at],) * 3 if attacker.monster else (shown[at], plain[at], veiled[at])
        say_with(play, [] if attacker.monster else arms.items, text, told, () if at else throws)
