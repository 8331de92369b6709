"""`add`, `use`, `end` and `pass`."""

import re

import click

from dwindle.campaign.campaign import Campaign
from dwindle.campaign.views import Entry
from dwindle.cli.acting import act, campaign_command, complete_character, complete_item, split_values
from dwindle.cli.frame import choose, on_terminal, option
from dwindle.errors import ChoiceNeeded, DwindleError
from dwindle.supply import PERIODS
from dwindle.supply.spec import split_spec
from dwindle.supply.variables import settings_text
from dwindle.text import whole


@campaign_command("add")
@click.argument("owner", shell_complete=complete_character)
@click.argument("item")
@click.argument("spec", nargs=-1)
@click.option("--hidden", is_flag=True, help="Players see only whether a use worked.")
@click.option("--secret-odds", is_flag=True, help="Players see its state, but no die, roll or odds.")
def add(owner: str, item: str, spec: tuple[str, ...], hidden: bool, secret_odds: bool) -> None:
    """Give a character an item.

    ITEM is a name followed by its rule, a known weapon, or a pasted weapon line.

    \b
      dwindle add Mira Torches Ud6
      dwindle add Mira Carbine
      dwindle add Ash Wand lights die=8 --hidden
    """

    def command(campaign: Campaign) -> Entry:
        words = " ".join(spec)
        try:
            return campaign.add(owner, item, words, hidden=hidden, secret_odds=secret_odds)
        except ChoiceNeeded as needed:
            if not on_terminal():
                raise
            rating, (rule, values) = choose(needed.question, needed.options), split_spec(words)
            line = item if rule.startswith("[") else f"{item} {rule}"
            words = f"{rating} {settings_text(values)}".rstrip()
            return campaign.add(owner, line, words, hidden=hidden, secret_odds=secret_odds)

    act(command)


_no_roll_option = click.option("--no-roll", is_flag=True, help="Real dice: you rolled, and nothing came of it.")


def _refuse_rolls_with(no_roll: bool) -> None:
    if no_roll and (option("rolled") is not None or option("ask")):
        raise DwindleError("--no-roll takes no dice. Leave out either it or --rolled and --ask.")


@campaign_command("use", dice=True)
@click.argument("item", shell_complete=complete_item)
@click.argument("words", nargs=-1, metavar="[ACTION] [NAME=VALUE]...")
@_no_roll_option
def use(item: str, words: tuple[str, ...], no_roll: bool) -> None:
    """Use an item, or take another of its actions.

    \b
      dwindle use SMG
      dwindle use Mira/SMG burst --rolled 2,won
      dwindle use SMG find amount=some
    """
    _refuse_rolls_with(no_roll)
    plain, given = split_values(words)
    if len(plain) > 1:
        raise DwindleError(f"'{plain[1]}' should be name=value. A name with spaces goes in quotes.")
    act(lambda campaign: campaign.use(item, plain[0] if plain else None, given, no_roll=no_roll))


@campaign_command("end", dice=True)
@click.argument("words", nargs=-1, metavar="[ITEM] [NAME=VALUE]...", shell_complete=complete_item)
@_no_roll_option
def end(words: tuple[str, ...], no_roll: bool) -> None:
    """End the fight, making every check that is owed.

    With an ITEM, make only that item's check.

    \b
      dwindle end
      dwindle end Bow penalty=1 --rolled 2
    """
    _refuse_rolls_with(no_roll)
    plain, given = split_values(words)
    item = re.sub("(?i)^(the )?(fight|combat)$", "", " ".join(plain))
    act(lambda campaign: campaign.end(item or None, given, no_roll=no_roll))


@campaign_command("pass", dice=True)
@click.argument("period", metavar="turn|hour|day", shell_complete=lambda *_: list(PERIODS))
@click.argument("count", metavar="[N]", default="1")
def pass_time(period: str, count: str) -> None:
    """Let time pass for everything that burns or recharges.

    An hour is six turns, and a day is 24 hours.
    """
    if period.isdigit():
        period, count = count, period
    act(lambda campaign: campaign.pass_time(period, whole(count, "N")))
