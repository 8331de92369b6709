"""Reading the words of a fight's commands, where quotes are easily forgotten."""

from collections.abc import Callable, Collection, Sequence

import click

from dwindle.cli.acting import campaign_command, complete_character
from dwindle.errors import DwindleError
from dwindle.text import listing, pairs, unknown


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
    return words[0], " ".join(words[1:])


def read_phrase(
    words: Sequence[str], least: int, most: int | None, keys: Collection[str] | None = (), numbered: bool = True
) -> tuple[list[str], dict[str, str]]:
    """The plain words, padded to `most`, and the name=value ones. `keys=None` allows any name.

    A number goes with the word before it, as in Orc 2, and words after a name=value go with its value.
    """
    check_options(words)
    plain: list[str] = []
    valued: list[str] = []
    for word in words:
        if "=" in word:
            valued.append(word)
        elif valued and len(plain) >= least and not valued[-1].partition("=")[2].lstrip("+-").isdecimal():
            valued[-1] += f" {word}"
        elif plain and numbered and word.isdecimal():
            plain[-1] += f" {word}"
        else:
            plain.append(word)
    if len(plain) < least:
        raise _usage()
    if most is not None and len(plain) > most:
        raise DwindleError(f"'{plain[most][:40]}' is one word too many. A name with spaces goes in quotes.")
    given = pairs(valued)
    for key in given if keys is not None else ():
        if keys is not None and key not in keys:
            takes = listing(f"{name}=" for name in keys) or "no name=value"
            raise DwindleError(f"{click.get_current_context().info_name} does not take {key[:40]}. It takes {takes}.")
    return plain + [""] * ((most or 0) - len(plain)), given


off_option = click.option("--off", is_flag=True, help="Take it away instead.")
