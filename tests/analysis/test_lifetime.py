from fractions import Fraction

import pytest

from bench.peers import models
from dwindle.analysis.chain import TooLarge
from dwindle.analysis.lifetime import Approximate, odds
from dwindle.errors import DwindleError
from dwindle.supply import Supply, compile_rule

LARA_MEAN = Fraction(
    int(
        "2348412691836463222951944717074602687764068114154305179111445899774232354696144735319578075524152181"
        "4639043897588212799243058888244370845966906681198408061242471004258041471"
    ),
    int(
        "2844565715159236367200782276026316869046271993350951532193433222241949596177715607836042214287577030"
        "396668077400404732100188924471931498111190521369341208135298392147361792"
    ),
)
# Each was checked by a second program: the mean, the 10th, 50th and 90th percentiles, and being dry within 5.
FIGURES = {
    "lara": (LARA_MEAN, (5, 8, 11), "90054889893521376400089803999611/675966143593875737553924853334016"),
    "lara mode=burst": (
        "26583230275396405384709713028721500680752901065854033110764064156620548915245730989713106591/3831100"
        "923631672791540219509808279827912116073449381704719530872738340965868632806598377472",
        (5, 7, 9),
        "11693068968912570388164117645893/56330511966156311462827071111168",
    ),
    "lara fumble=0": ("2162659067/241864704", (6, 9, 12), "3341/46656"),
    "lara fumble=0 mode=burst": ("38347/5184", (5, 7, 10), "3829/31104"),
    "lara-packs packs=2": ("108", (41, 96, 190), "2071/10077696"),
    "lara-packs packs=1 mode=burst": ("12", (4, 10, 22), "763/3888"),
    "[3D]": ("20", (8, 18, 34), "42579/1600000"),
    "[2E]": ("20", (6, 17, 38), "4073/50000"),
    "[1A]": ("120", (64, 114, 184), "0"),
    "wand die=10": ("10", (1, 7, 22), "40951/100000"),
    "lights die=8": ("24", (10, 22, 41), "263/16384"),
    "lights die=8 mishap=10 mishap-destroys=yes": ("352/17", (8, 18, 36), "852193/32768000"),
    "ammo-die": ("6", (1, 4, 13), "4651/7776"),
    "ammo-die quivers=2 volleys=1": ("756/121", (2, 5, 11), "10389767/20155392"),
    "ammo-die penalty=1": ("3", (1, 2, 6), "211/243"),
    "silver dice=2": ("36/11", (1, 2, 7), "50700551/60466176"),
    "usage-die die=20": ("30", (16, 28, 47), "0"),
}

FORK = """
name = "fork"
state.luck = ["new", "blessed", "fading", "gone"]
[actions.use]
roll = "d4"
results = [
  { when = "luck = blessed" },
  { when = "luck = new and roll <= 2", do = "set luck to blessed" },
  { when = "luck = new", do = "set luck to fading" },
  { on = "1-%d", do = "lower luck" },
  {},
]
"""


def house(text):
    return odds(Supply.of(compile_rule(text)))


@pytest.mark.parametrize("spec", FIGURES)
def test_known_figures(spec):
    mean, marks, within_five = FIGURES[spec]
    found = odds(spec)
    assert (found.mean, found.dry_within(5)) == (Fraction(mean), Fraction(within_five))
    assert found.percentiles == dict(zip((10, 50, 90), marks, strict=True))


@pytest.mark.parametrize(
    ("spec", "model"),
    [
        *models.MODELS.items(),
        ("lara mode=burst", lambda: models.lara(rise=2)),
        ("d12>d8>d4 on 1-3", lambda: models.ladder((12, 8, 4), 3)),
        ("supply-roll supply=25", lambda: models.supply_roll(25)),
        ("daily-charges charges=40 spend=6", lambda: models.daily_charges(40, 6)),
    ],
)
def test_icepool_agrees(spec, model):
    found = odds(spec)
    assert (found.mean, list(found.percentiles.values())) == models.solve(*model())


def test_a_failing_use_is_not_a_working_one():
    assert [odds(spec).working for spec in ("wand", "lights", "Ud8", "wand charge=dead")] == [19, 23, 9, 0]


def test_fights_go_through_per_fight():
    in_fights = odds("[3D] per-fight=4", fights=True)
    assert (in_fights.unit, in_fights.habits) == ("fight", {"per-fight": 4})
    assert in_fights.dry_within(3) == odds("[3D]").dry_within(12)
    assert odds("counted rounds=10 per-fight=3", fights=True).mean == 4
    with pytest.raises(DwindleError, match="runs on time"):
        odds("daily-charges", fights=True)


def test_only_habits_that_bear_on_the_answer_are_named():
    assert odds("lara mode=burst").habits == {"mode": "burst", "attacks": 3}
    assert odds("[3D]").habits == {}


def test_time_that_the_odds_leave_out_is_named():
    assert odds("lights").assumes == ["the passing of hours changes nothing"]
    assert odds("daily-charges").assumes == []


def test_exact_ties_count_as_reached():
    assert odds("wand die=10").percentiles[10] == 1
    assert [odds("wand die=10").percentiles[percent] for percent in (19, 27.1, 27.100000000001)] == [2, 3, 4]
    assert odds("wand die=2").percentiles[100 - Fraction(100, 2**60)] == 60


def test_the_hundredth_percentile_exists_only_for_a_bounded_life():
    assert odds("counted rounds=7").percentiles[100] == 7
    assert odds("wand").percentiles[100] is None
    assert 0 not in odds("wand").percentiles


def test_a_supply_that_may_never_run_dry():
    slow, sudden = house(FORK % 1), house(FORK % 4)
    assert (slow.mean, slow.working, slow.never) == (None, None, Fraction(1, 2))
    assert slow.percentiles == {10: 2, 50: None, 90: None}
    assert sudden.percentiles == {10: 2, 50: 2, 90: None}
    assert sudden.dry_within(10**14) == Fraction(1, 2)
    assert slow.spread().tail == pytest.approx(0.5, abs=0.003)
    assert odds("daily-charges spend=1").never == 1


def test_a_dry_supply_has_no_life():
    dry = odds("lara load=none")
    assert (dry.mean, dry.never, dry.dry_within(0), dry.percentiles[90], dry.spread().tail) == (0, 0, 1, 0, 0)


def test_far_percentiles_are_marked_and_close():
    # A life this long is all but memoryless, so its median is ln 2 of its mean.
    for spec in ("daily-charges charges=15 spend=3", "daily-charges charges=30 spend=3"):
        found = odds(spec)
        assert isinstance(found.percentiles[50], Approximate)
        assert found.percentiles[50] / found.mean == pytest.approx(0.693147, rel=1e-5)
    assert not isinstance(odds("daily-charges spend=3").percentiles[90], Approximate)


@pytest.mark.parametrize("spec", ["wand die=1000", "lights die=100", "supply-roll supply=150", "dw-ammo ammo=400"])
def test_each_way_of_finding_a_percentile_is_exact(spec):
    found = odds(spec)
    units = found.percentiles[90]
    assert found.dry_within(units - 1) < Fraction(9, 10) <= found.dry_within(units)
    spread = found.spread(most=50)
    assert spread.dry[30 * len(spread.dry) // 31] == pytest.approx(
        found.dry_within(spread.units[30 * len(spread.dry) // 31])
    )
    assert sum(spread.chances) + spread.tail == pytest.approx(1)
    assert len(spread.chances) <= 50 and 0 < spread.tail <= 0.005


def test_a_thousand_states_in_a_cycle():
    # Storm gives the same fraction; the benchmark compares all of it.
    mean = odds("daily-charges charges=1000").mean
    assert (float(mean), mean.denominator.bit_length()) == (2034.9878336821803, 2010)


GROWING = """
name = "hoard"
state.coins = 1
[actions.use]
roll = "d6"
results = [{ on = 1, do = "lower coins" }, { do = "raise coins" }]
"""


def test_past_a_limit_comes_a_refusal():
    with pytest.raises(TooLarge, match="20,000 states"):
        _ = house(GROWING).mean
    with pytest.raises(TooLarge, match="50,000 digits"):
        odds("wand").dry_within(10**14)
    with pytest.raises(TooLarge, match="50,000 digits"):
        _ = odds("ammo-die quivers=1000 die=1000 volleys=30").mean
    with pytest.raises(TooLarge, match="too long"):
        odds("daily-charges charges=100 spend=3").percentiles[50]
    with pytest.raises(DwindleError, match="at least 0"):
        odds("wand").dry_within(-1)


def test_the_near_future_needs_only_the_near_states():
    assert house(GROWING).dry_within(3) == Fraction(1, 6) + Fraction(5, 216)


def test_progress_can_cancel():
    def cancel(share):
        assert 0 <= share <= 1
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        _ = odds("daily-charges charges=1000", progress=cancel).mean
