"""`Fights`: the commands for fights and gear, as `campaign.fights` offers them."""

from collections.abc import Callable
from typing import Concatenate, ParamSpec

from dwindle.campaign.campaign import Campaign
from dwindle.campaign.fights import attacks, cast, handling, moves, rounds, tactics, trade
from dwindle.campaign.fights.views import FightView, see_fight
from dwindle.campaign.play import Play
from dwindle.campaign.views import Entry

P = ParamSpec("P")


def _method(command: Callable[Concatenate[Play, P], None]) -> Callable[Concatenate["Fights", P], Entry]:
    def method(fights: "Fights", /, *args: P.args, **kwargs: P.kwargs) -> Entry:
        return fights.campaign.run(command, *args, **kwargs)

    method.__doc__ = command.__doc__
    return method


class Fights:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign

    def show(self, *, players: bool = False) -> FightView:
        """The fighters, the fight, and the moves that are legal now."""
        return see_fight(self.campaign.world(), players)

    character = _method(cast.character)
    monster = _method(cast.monster)
    settings = _method(cast.settings)
    start = _method(rounds.start)
    leave = _method(rounds.leave)
    next_round = _method(rounds.next_round)
    escape = _method(rounds.escape)
    attack = _method(attacks.attack)
    damage = _method(attacks.damage)
    heal = _method(attacks.heal)
    stance = _method(tactics.stance)
    save = _method(tactics.save)
    break_away = _method(tactics.break_away)
    hold_at_bay = _method(tactics.hold_at_bay)
    mark = _method(tactics.mark)
    volley = _method(attacks.volley)
    hack_and_slash = _method(attacks.hack_and_slash)
    choose = _method(moves.choose)
    move = _method(moves.move)
    bonus = _method(moves.bonus)
    wield = _method(handling.wield)
    reload = _method(handling.reload)
    drop = _method(handling.drop)
    recover = _method(handling.recover)
    wear = _method(handling.wear)
    tag = _method(handling.tag)
    coins = _method(trade.coins)
    buy = _method(trade.buy)
    silver = _method(trade.silver)
