from dwindle.campaign.campaign import Campaign
from dwindle.web.access import make_keys


class Table:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.keys = make_keys(campaign)
        self.origins: list[str] = []

    def close(self) -> None:
        pass
