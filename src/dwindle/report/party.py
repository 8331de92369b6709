"""The party in words."""

from dwindle.campaign.views import ItemView
from dwindle.report.odds import outlook_phrase


def item_row(item: ItemView) -> tuple[str, str, str]:
    """An item's name, its state, and how long it should last."""
    state = [item.sheet, *item.notes, "owes a check" if item.owes_check else ""]
    if item.secrecy != "open":
        state.append(item.secrecy.replace("-", " "))
    if item.grade:
        state.append(f"identified as {item.grade}")
    return item.name, "; ".join(filter(None, state)), outlook_phrase(item.outlook) if item.outlook else ""
