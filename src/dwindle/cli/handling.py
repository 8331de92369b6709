"""Handling gear, and paying for it."""

from collections.abc import Sequence

from dwindle.cli.acting import act
from dwindle.cli.phrases import name_and_rest, off_option, phrase_command, read_phrase


def _item(words: Sequence[str], keys: Sequence[str] = ()) -> tuple[str, dict[str, str]]:
    plain, given = read_phrase(words, 1, None, keys)
    return " ".join(plain), given


@phrase_command("wield", "ITEM")
def wield(words: tuple[str, ...]) -> None:
    """Take a weapon in hand, or choose the ammunition to draw on."""
    item, _ = _item(words)
    act(lambda campaign: campaign.fights.wield(item))


@phrase_command("reload", "ITEM|NAME", dice=True)
def reload(words: tuple[str, ...]) -> None:
    """Reload a weapon, which takes an action."""
    item, _ = _item(words)
    act(lambda campaign: campaign.fights.reload(item))


@phrase_command("drop", "ITEM")
def drop(words: tuple[str, ...]) -> None:
    """Put an item down, so that it weighs nothing."""
    item, _ = _item(words)
    act(lambda campaign: campaign.fights.drop(item))


@phrase_command("recover", "ITEM|NAME")
def recover(words: tuple[str, ...]) -> None:
    """Pick up what was thrown or dropped."""
    item, _ = _item(words)
    act(lambda campaign: campaign.fights.recover(item))


@phrase_command("wear", "ITEM")
@off_option
def wear(words: tuple[str, ...], off: bool) -> None:
    """Put on armor or a shield, or with --off carry it instead."""
    item, _ = _item(words)
    act(lambda campaign: campaign.fights.wear(item, not off))


@phrase_command("tag", "ITEM TAGS")
@off_option
def tag(words: tuple[str, ...], off: bool) -> None:
    """Give an item more tags, or with --off take some away.

    \b
      dwindle tag Rapier +1 damage, messy
      dwindle tag Sword +1 enchanted, mastery 3
    """
    item, tags = name_and_rest(words, 2)
    act(lambda campaign: campaign.fights.tag(item, tags, not off))


@phrase_command("coins", "NAME AMOUNT")
def coins(words: tuple[str, ...]) -> None:
    """Set a character's coins, or add some with +20 or take some with -5."""
    plain, _ = read_phrase(words, 2, None, numbered=False)
    act(lambda campaign: campaign.fights.coins(" ".join(plain[:-1]), plain[-1]))


@phrase_command("buy", "NAME [3x] ITEM [price=N] [base=N] [charisma=N]")
def buy(words: tuple[str, ...]) -> None:
    """Buy a listed item, or any tag line with a price.

    A price marked -Charisma is haggled down by the buyer's score. `price` is what is paid instead, and `base` is the
    cost of the item that a repair or a custom job is for.

    \b
      dwindle buy Wren Fine Bow
      dwindle buy Wren 3x Bundle of Arrows
      dwindle buy Wren "Spyglass: 40-Charisma coins, 1 weight"
    """
    (name, *item), given = read_phrase(words, 2, None, ("price", "base", "charisma"), numbered=False)
    terms = given.get("price"), given.get("base"), given.get("charisma")
    act(lambda campaign: campaign.fights.buy(name, " ".join(item), *terms))


@phrase_command("silver", "ITEM [price=N]")
def silver(words: tuple[str, ...]) -> None:
    """Have a metal weapon or plate silvered, at ten times its price."""
    item, given = _item(words, ("price",))
    act(lambda campaign: campaign.fights.silver(item, given.get("price")))
