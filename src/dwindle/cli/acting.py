"""Running a campaign command from the terminal: real dice, prompts, and saying what happened."""

from collections.abc import Callable, Iterable
from typing import Any

import click
from click.shell_completion import CompletionItem

from dwindle.campaign import folder
from dwindle.campaign.campaign import Campaign
from dwindle.campaign.things import Character, Item
from dwindle.campaign.views import Entry
from dwindle.cli.frame import (
    Function,
    campaign_option,
    current_campaign,
    json_option,
    on_terminal,
    option,
    printable,
    remembered,
    say,
    say_json,
)
from dwindle.dice import RollNeeded
from dwindle.dice.typed import ImpossibleRoll, split_entries
from dwindle.errors import DwindleError
from dwindle.text import pairs

_DICE_OPTIONS = (
    remembered("--rolled", metavar="ROLLS", help="Real dice, one entry a roll: 7, or 3+4, or 2,won."),
    remembered("--ask", is_flag=True, help="Real dice: ask for each roll."),
    remembered("--seed", type=int, metavar="N", help="Make the app's own rolls repeatable."),
)


def campaign_command(name: str, *, dice: bool = False) -> Callable[[Callable[..., None]], click.Command]:
    """A command with --campaign and --json and, if it rolls, with --rolled, --ask and --seed."""

    def decorate(function: Function) -> click.Command:
        command = click.command(name)(function)
        for add_option in (*(_DICE_OPTIONS if dice else ()), json_option, campaign_option):
            add_option(command)
        return command

    return decorate


def name_campaign(campaign: Campaign) -> None:
    """Say which campaign this is, if it is one of several in the data folder."""
    if folder.chosen_file(option("campaign")) is None and len(folder.campaign_files()) > 1:
        say(f"[{campaign.path.stem}]", dim=True)


def entry_data(entry: Entry) -> dict[str, Any]:
    data = {"text": str(entry), "lines": entry.lines, "by": entry.by, "undone": entry.undone}
    return data if entry.number is None else {"number": entry.number, "at": entry.at, **data, **entry.facts}


def act(command: Callable[[Campaign], Entry]) -> Entry:
    """Run a command and print what happened."""
    campaign = current_campaign()
    real = option("rolled") is not None or option("ask")
    entry = _with_real_dice(campaign, command) if real else command(campaign)
    if option("json"):
        say_json(entry_data(entry))
    else:
        name_campaign(campaign)
        for line in entry.lines:
            say(line.text)
    return entry


def _with_real_dice(campaign: Campaign, command: Callable[[Campaign], Entry]) -> Entry:
    """The command runs afresh after each answer, so the campaign is never locked while someone reaches for a die."""
    entries = split_entries(option("rolled") or "")
    typed = len(entries)
    while True:
        try:
            return command(campaign.rolled(entries, asking=bool(option("ask")) and not typed))
        except RollNeeded as needed:
            if not (option("ask") or on_terminal()):
                raise
            entries.append(click.prompt(printable(f"Roll {needed.purpose} ({needed.dice}): {needed.form}"), err=True))
        except ImpossibleRoll as error:
            if len(entries) == typed:
                raise
            click.echo(printable(str(error)), err=True)
            entries.pop()


def split_values(words: Iterable[str]) -> tuple[list[str], dict[str, str]]:
    """The plain words, and the name=value ones."""
    words = list(words)
    return [word for word in words if "=" not in word], pairs(word for word in words if "=" in word)


def _completing(kind: type[Item] | type[Character]) -> Callable[..., list[CompletionItem]]:
    def complete(ctx: click.Context, _parameter: click.Parameter, start: str) -> list[CompletionItem]:
        try:
            world = Campaign(ctx.meta.get("dwindle.campaign")).world()
        except DwindleError:
            return []
        names = [thing.name for thing in (world.all(Item) if kind is Item else world.all(Character))]
        return [CompletionItem(printable(name)) for name in names if name.casefold().startswith(start.casefold())]

    return complete


complete_item = _completing(Item)
complete_character = _completing(Character)
