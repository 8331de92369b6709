"""Bringing in a party from a spreadsheet."""

from dwindle.campaign.commands.party import add
from dwindle.campaign.play import Play, starts_a_campaign
from dwindle.campaign.things import Secrecy
from dwindle.errors import DwindleError
from dwindle.text import counted


@starts_a_campaign
def import_party(play: Play, text: str) -> None:
    """Add every item in the text of a CSV file, as one step to undo."""
    from dwindle.campaign.spreadsheet import read_sheet

    rows = read_sheet(text)
    play.confide(f"Imported {counted(len(rows), 'item')}.")
    for row in rows:
        hidden, secret_odds = row.secrecy == Secrecy.HIDDEN, row.secrecy == Secrecy.SECRET_ODDS
        try:
            add(play, row.owner, row.item, row.rule, hidden=hidden, secret_odds=secret_odds, files=False)
        except DwindleError as error:
            raise DwindleError(f"Row {row.number}: {error}") from None
