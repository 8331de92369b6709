"""The fighters of a campaign, and their fight, in words."""

from dwindle.campaign.fights.views import FighterView, FightView
from dwindle.campaign.fights.words import spell_stats
from dwindle.text import listing


def fight_heading(fight: FightView) -> str:
    """Empty unless a fight is under way."""
    if not fight.under_way:
        return ""
    sentences = [f"Round {fight.round}" if fight.round else "A fight is under way", fight.order_text]
    sentences.append("" if fight.gap is None else f"The chase holds at {fight.gap} ft")
    return " ".join(f"{sentence}." for sentence in sentences if sentence)


def fighter_phrases(fighter: FighterView, fight: FightView) -> list[str]:
    """Its numbers, then all that is passing: conditions, stance and a waiting choice."""
    phrases = []
    if fighter.hp is not None and fighter.max_hp is not None:
        held = next((weapon.name for weapon in fighter.weapons if weapon.held), "")
        phrases.append(spell_stats(fighter.kind, fighter.hp, fighter.max_hp, fighter.numbers, held))
    phrases += fighter.conditions
    if fighter.side not in ("party", "monsters") or (fighter.side == "party") == fighter.monster:
        phrases.append(f"for the {fighter.side}")
    if fighter.stance and fighter.stance.text:
        phrases.append(f"{'next round: ' if fighter.stance.waits else ''}{fighter.stance.text}")
    if fighter.waiting:
        phrases.append(f"must choose {listing(fighter.waiting.options, 'or')}")
    if fighter.acted and not fighter.down:
        phrases.append("has acted")
    if fight.under_way and not fighter.in_fight:
        phrases.append("not in the fight")
    return phrases
