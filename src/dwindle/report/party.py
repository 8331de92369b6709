"""The party in words."""

from dwindle.campaign.views import ItemView, Party
from dwindle.report.odds import outlook_phrase
from dwindle.text import counted


def party_titles(party: Party) -> tuple[str, dict[str, str]]:
    """A line on the fight, if there is one, and by name the line that heads each one's items."""
    heading, phrases = "", {character.name: list[str]() for character in party.characters}
    if party.fight:
        from dwindle.report.fighters import fight_heading, fighter_phrases

        heading = fight_heading(party.fight)
        phrases |= {fighter.name: fighter_phrases(fighter, party.fight) for fighter in party.fight.fighters}
    for character in party.characters:
        phrases[character.name] += [counted(character.coins, "coin")] if character.coins else []
    return heading, {name: f"{name}: {'; '.join(said)}" if said else name for name, said in phrases.items()}


def item_row(item: ItemView) -> tuple[str, str, str]:
    """An item's name, its state, and how long it should last."""
    state = [item.sheet, *item.notes, "owes a check" if item.owes_check else "", item.tags, item.place]
    if item.secrecy != "open":
        state.append(item.secrecy.replace("-", " "))
    if item.grade:
        state.append(f"identified as {item.grade}")
    return item.name, "; ".join(filter(None, state)), outlook_phrase(item.outlook) if item.outlook else ""
