"""`roll` and `odds`. Each imports what it needs as it runs, so that a plain roll starts quickly."""

from contextlib import suppress

import click

from dwindle.cli.analysing import csv_option, overwrite_option, plot_option, save, watching
from dwindle.cli.frame import campaign_option, json_option, option, say, say_json, say_table, supply_from
from dwindle.dice import Dice, RandomRoller, TypedRoller, distribution, parse

within_option = click.option(
    "--within",
    type=click.IntRange(min=0),
    multiple=True,
    metavar="N",
    help="Also give the chance of running dry within N units. May be repeated.",
)
fights_option = click.option("--fights", is_flag=True, help="Measure in fights, through the per-fight habit.")


@click.command("roll")
@click.argument("dice", nargs=-1, required=True)
@click.option("--odds", "with_odds", is_flag=True, help="Give the chance of each total, and roll nothing.")
@click.option("--seed", type=int, metavar="N", help="Make the roll repeatable.")
@click.option("--rolled", metavar="FACES", help="Add up real dice: 7, or 3+4.")
@csv_option
@plot_option
@overwrite_option
@json_option
def roll(
    dice: tuple[str, ...], with_odds: bool, seed: int | None, rolled: str | None, csv: str | None, plot: str | None
) -> None:
    """Roll dice, such as d20, 2d6+1, 4d6kh3, d% or b[2d8]."""
    read = parse(" ".join(dice))
    if with_odds or csv or plot:
        if seed is not None or rolled is not None:
            raise click.UsageError("Odds roll nothing, so leave out --seed and --rolled.")
        return _dice_odds(read, csv, plot)
    roller = RandomRoller(seed) if rolled is None else TypedRoller(rolled)
    result = roller.roll(read.text, "these dice")
    roller.finish()
    return (
        say_json({"dice": read.text, "total": result.total, "faces": result.faces})
        if option("json")
        else say(str(result))
    )


def _dice_odds(dice: Dice, csv: str | None, plot: str | None) -> None:
    from dwindle.report.bars import dice_bars
    from dwindle.report.odds import dice_csv, dice_data, dice_sentence

    chances = distribution(dice.text)
    if plot:
        from dwindle.report.chart import dice_chart

        save(plot, dice_chart(dice.text, chances).svg())
    if csv == "-":
        return click.echo(dice_csv(chances), nl=False)
    if csv:
        save(csv, dice_csv(chances))
    if option("json"):
        return say_json({"dice": dice.text, **dice_data(chances)})
    say(f"{dice}: {dice_sentence(chances)}", bold=True)
    return say_table(dice_bars(chances))


@click.command("odds")
@click.argument("spec", nargs=-1, required=True)
@within_option
@fights_option
@csv_option
@plot_option
@overwrite_option
@json_option
@campaign_option
def odds(spec: tuple[str, ...], within: tuple[int, ...], fights: bool, csv: str | None, plot: str | None) -> None:
    """Say how long a supply lasts.

    \b
      dwindle odds "[3D]"
      dwindle odds lara mode=burst --within 5
    """
    from dwindle.analysis.chain import TooLarge
    from dwindle.analysis.lifetime import Odds
    from dwindle.analysis.variants import short_spec
    from dwindle.report.bars import life_bars
    from dwindle.report.odds import odds_data, odds_sentences, spread_csv

    supply, chart = supply_from(spec), []
    with watching("Working out the odds") as progress:
        found = Odds(supply, fights, progress)
        table = spread_csv(found) if csv else ""
        if plot:
            from dwindle.report.chart import spread_chart

            picture = spread_chart(found).svg()
        if option("json"):
            data = odds_data(found, within)
        elif csv != "-":
            sentences = odds_sentences(found, within)
            # The sentences say so when a life is too long to chart.
            with suppress(TooLarge):
                chart = life_bars(found)
    if plot:
        save(plot, picture)
    if csv == "-":
        return click.echo(table, nl=False)
    if csv:
        save(csv, table)
    if option("json"):
        return say_json(data)
    say(f"{short_spec(supply, supply.chosen())}: {sentences[0]}", bold=True)
    for sentence in sentences[1:]:
        say(sentence)
    if chart:
        say()
    return say_table(chart)
