"""The everyday changes to a party, and its secrets."""

import click

from dwindle.cli.acting import act, campaign_command, complete_character, complete_item
from dwindle.text import pairs

_item = click.argument("item", shell_complete=complete_item)


@campaign_command("give")
@_item
@click.argument("owner", shell_complete=complete_character)
def give(item: str, owner: str) -> None:
    """Hand an item to another character."""
    act(lambda campaign: campaign.give(item, owner))


@campaign_command("rename")
@click.argument("name", shell_complete=complete_item)
@click.argument("new_name")
def rename(name: str, new_name: str) -> None:
    """Rename an item or a character."""
    act(lambda campaign: campaign.rename(name, new_name))


@campaign_command("remove")
@click.argument("name", shell_complete=complete_item)
def remove(name: str) -> None:
    """Remove an item, or a character and what they carry."""
    act(lambda campaign: campaign.remove(name))


@campaign_command("set")
@_item
@click.argument("values", nargs=-1, metavar="NAME=VALUE...")
def set_state(item: str, values: tuple[str, ...]) -> None:
    """Set an item's state, settings or habits outright.

    \b
      dwindle set SMG load=some tn=7
    """
    act(lambda campaign: campaign.set(item, pairs(values)))


@campaign_command("fresh")
@_item
@click.argument("name", default="")
def fresh(item: str, name: str) -> None:
    """Swap an item for a fresh one of the same kind.

    With a NAME, keep the old one and add the fresh one under that name.
    """
    act(lambda campaign: campaign.fresh(item, name))


@campaign_command("hide")
@_item
@click.option("--secret-odds", is_flag=True, help="Leave its state in view, and hide only its dice and odds.")
def hide(item: str, secret_odds: bool) -> None:
    """Hide an item's state from the players."""
    act(lambda campaign: campaign.hide(item, odds_only=secret_odds))


@campaign_command("reveal")
@_item
def reveal(item: str) -> None:
    """Show the players a hidden item from now on."""
    act(lambda campaign: campaign.reveal(item))


@campaign_command("identify")
@_item
def identify(item: str) -> None:
    """Grade a hidden item as High, Average or Low."""
    act(lambda campaign: campaign.identify(item))
