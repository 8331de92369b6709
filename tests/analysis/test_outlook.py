import subprocess
import sys

import pytest

from dwindle.analysis.lifetime import odds
from dwindle.analysis.outlook import Outlook, grade, outlook, outlooks
from dwindle.supply import builtin_names, read_spec


@pytest.mark.parametrize("spec", [*builtin_names(), "wand die=10", "counted rounds=500", "daily-charges spend=3"])
def test_it_agrees_with_the_exact_odds(spec):
    exact = odds(spec)
    expected = Outlook(exact.unit, exact.habits, float(exact.mean), tuple(exact.percentiles.values()))
    assert outlook(read_spec(spec)) == expected


@pytest.mark.parametrize("spec", ["counted rounds=5000", "daily-charges charges=1000", "supply-roll supply=1000"])
def test_a_large_supply_gets_a_true_and_useful_bound(spec):
    quick = outlook(read_spec(spec))
    assert quick.mean is None
    assert odds(spec).mean / 5 < quick.more_than < odds(spec).mean


def test_a_party_keeps_its_order():
    party = [read_spec(spec) for spec in ("wand", "Ud8", "wand die=6", "wand", "ammo-check ammo=1", "lara load=none")]
    assert [(each.mean, each.never) for each in outlooks(party)] == [
        (20, 0),
        (9, 0),
        (6, 0),
        (20, 0),
        (None, 1),
        (0, 0),
    ]


def test_it_never_imports_numpy():
    script = """
import sys
from dwindle.analysis.lifetime import odds
from dwindle.analysis.outlook import outlook
from dwindle.report.odds import odds_sentences
from dwindle.supply import builtin_names, read_spec
for name in builtin_names():
    odds_sentences(odds(name)), odds(name).spread()
for spec in ("daily-charges charges=50 spend=4", "lara-packs packs=200", "wand die=1000"):
    outlook(read_spec(spec))
print("numpy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize(
    ("now", "added", "expected"),
    [
        ("lights", "lights", "High"),
        ("lights light=yellow", "lights", "Average"),
        ("lights light=red", "lights light=red", "Low"),
        ("lights light=empty", "lights", "Low"),
        ("wand die=14", "wand die=14", "High"),
        ("wand die=13", "wand die=13", "Average"),
        ("wand die=7", "wand die=7", "Low"),
        ("wand charge=dead", "wand", "Low"),
        ("counted rounds=7", "counted rounds=9", "High"),
        ("counted rounds=6", "counted rounds=9", "Average"),
        ("[1F]", "[1A]", "Low"),
        ("Ud4", "Ud4", "High"),
        ("ammo-check ammo=1", "ammo-check ammo=1", "High"),
    ],
)
def test_grades(now, added, expected):
    assert grade(read_spec(now), read_spec(added)) == expected
