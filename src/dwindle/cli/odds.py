"""`odds`."""

from contextlib import suppress

import click

from dwindle.analysis.chain import TooLarge
from dwindle.analysis.lifetime import Odds
from dwindle.analysis.variants import short_spec
from dwindle.cli.analysing import csv_option, overwrite_option, plot_option, prints_csv, save, watching
from dwindle.cli.frame import campaign_option, json_option, option, say, say_json, say_table
from dwindle.cli.specs import supply_from
from dwindle.report.bars import life_bars
from dwindle.report.odds import odds_data, odds_sentences, spread_csv

within_option = click.option(
    "--within",
    type=click.IntRange(min=0),
    multiple=True,
    metavar="N",
    help="Also give the chance of running dry within N units. May be repeated.",
)
fights_option = click.option("--fights", is_flag=True, help="Measure in fights, through the per-fight habit.")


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
    supply, printing, chart = supply_from(spec), prints_csv(csv), []
    with watching("Working out the odds") as progress:
        found = Odds(supply, fights, progress)
        table = spread_csv(found) if csv else ""
        if plot:
            from dwindle.report.chart import spread_chart

            picture = spread_chart(found).svg()
        if option("json"):
            data = odds_data(found, within)
        elif not printing:
            sentences = odds_sentences(found, within)
            # The sentences say so when a life is too long to chart.
            with suppress(TooLarge):
                chart = life_bars(found)
    if plot:
        save(plot, picture)
    if printing:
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
