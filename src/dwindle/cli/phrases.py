"""Reading the words of a fight's commands, where quotes are easily forgotten."""

import re
from collections.abc import Callable, Collection, Sequence

import click

from dwindle.campaign.fights.roster import loosely
from dwindle.campaign.things import Character
from dwindle.cli.acting import campaign_command, complete_character
from dwindle.cli.frame import current_campaign
from dwindle.errors import DwindleError
from dwindle.text import hint, looks_like, pairs, unknown


def phrase_command(name: str, usage: str, *, dice: bool = False) -> Callable[[Callable[..., None]], click.Command]:
    """A command that takes its words as they come, among them such as -1."""

    def decorate(function: Callable[..., None]) -> click.Command:
        words = click.argument("words", nargs=-1, metavar=usage, shell_complete=complete_character)
        command = campaign_command(name, dice=dice)(words(function))
        # With -h, Click would find a request for help inside "-1 ongoing to hack and slash".
        command.context_settings.update(ignore_unknown_options=True, help_option_names=["--help"])
        return command

    return decorate


def _usage() -> DwindleError:
    ctx = click.get_current_context()
    return DwindleError(f"Write it as: {ctx.command_path} {ctx.command.params[0].metavar}. See its --help.")


def check_options(words: Sequence[str]) -> None:
    ctx = click.get_current_context()
    for word in words:
        if word == "-h":
            click.echo(ctx.get_help())
            ctx.exit()
        if word.startswith("--"):
            raise unknown("option", word, (name for each in ctx.command.params[1:] for name in each.opts))


def name_and_rest(words: Sequence[str], least: int = 1) -> tuple[str, str]:
    """A name, and the remaining words as one text."""
    check_options(words)
    if len(words) < least:
        raise _usage()
    words = _whole_names(list(words))
    return words[0], " ".join(words[1:])


def _with_signs(words: Sequence[str], keys: Collection[str]) -> list[str]:
    """`with Dagger` is with=Dagger, and `+2` is bonus=+2."""
    spelled: list[str] = []
    for word in words:
        if len(spelled) > 1 and spelled[-1].casefold() in keys and "=" not in word:
            spelled[-1] += f"={word}"
        else:
            spelled.append(f"bonus={word}" if "bonus" in keys and re.fullmatch("[+-][0-9]+", word) else word)
    return spelled


def _whole_names(plain: list[str]) -> list[str]:
    """Neighbouring words that make up someone's name become one."""
    campaign = current_campaign()
    characters = campaign.world().all(Character) if len(plain) > 1 and campaign.exists else []
    names = {loosely(name) for each in characters for name in (each.name, each.group)}
    joined = []
    while plain:
        count = next(
            (count for count in range(min(len(plain), 5), 1, -1) if loosely(" ".join(plain[:count])) in names), 1
        )
        joined.append(" ".join(plain[:count]))
        plain = plain[count:]
    return joined


def read_phrase(
    words: Sequence[str],
    least: int,
    most: int | None,
    keys: Collection[str] = (),
    *,
    numbered: bool = True,
    more: bool = False,
) -> tuple[list[str], dict[str, str]]:
    """The plain words, padded to `most`, and the name=value ones. `more` allows names besides `keys`.

    Words after a name=value go with its value. A number goes with the word before it, as in Orc 2, unless `numbered`
    is off: then the last word stands alone, as an amount does.
    """
    check_options(words)
    plain: list[str] = []
    valued: list[str] = []
    for word in _with_signs(words, keys):
        if "=" in word:
            valued.append(word)
        elif valued and len(plain) >= least and not valued[-1].partition("=")[2].lstrip("+-").isdecimal():
            valued[-1] += f" {word}"
        elif plain and numbered and word.isdecimal():
            plain[-1] += f" {word}"
        else:
            plain.append(word)
    plain = _whole_names(plain) if numbered else _whole_names(plain[:-1]) + plain[-1:]
    if len(plain) < least:
        raise _usage()
    if most is not None and len(plain) > most:
        raise DwindleError(f"'{plain[most][:40]}' is one word too many. {_usage()}")
    given = pairs(valued)
    for key in given.keys() - set(keys):
        if not more or looks_like(key, keys):
            takes = hint(key, keys) if keys else "It takes no name=value."
            raise DwindleError(f"{click.get_current_context().info_name} does not take {key[:40]}. {takes}")
    return plain + [""] * ((most or 0) - len(plain)), given


off_option = click.option("--off", is_flag=True, help="Take it away instead.")
