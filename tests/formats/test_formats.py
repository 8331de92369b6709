"""What a release stored opens whole in every later one. Never change a sample: add a folder for a new format."""

import shutil
from pathlib import Path

import pytest

from dwindle import Campaign, DwindleError, odds
from dwindle.campaign import archive, store
from dwindle.supply import compiler

FIRST = Path(__file__).with_name("1")


def test_each_present_format_has_a_sample():
    for version, name in [
        (store.FORMAT, "campaign.dwindle"),
        (archive.FORMAT, "export.json"),
        (compiler.FORMAT, "rule.toml"),
    ]:
        assert FIRST.with_name(str(version)).joinpath(name).exists()


@pytest.mark.parametrize(
    "opened",
    [
        lambda path: Campaign(shutil.copy(FIRST / "campaign.dwindle", path)),
        lambda path: Campaign.restore((FIRST / "export.json").read_text(encoding="utf-8"), path),
    ],
    ids=["campaign", "export"],
)
def test_format_1_opens_whole_and_plays_on(opened, tmp_path):
    campaign = opened(tmp_path / "copy.dwindle")
    party, items = campaign.show(), {item.name: item for item in campaign.show().items}
    assert (party.system, party.turns, party.characters[0].coins) == ("old-school", 2, 40)
    assert items["SMG"].state == {"load": "lots", "tn": 5, "gun": "jammed", "fired": "burst"}
    assert (items["Wand"].secrecy, items["Wand"].grade, items["Bundle of Arrows"].state) == (
        "hidden",
        "Average",
        {"ammo": 2},
    )
    assert [(each.name, each.hp) for each in party.fight.fighters] == [
        ("Wren", 18),
        ("Zoë", 20),
        ("Orc 1", 5),
        ("Orc 2", 9),
    ]
    assert (party.fight.round, party.fight.rules["progression"], party.fight.fighters[1].stance.armor) == (1, "dice", 1)
    assert list(campaign.house_rules()) == ["blaster"]
    assert len(campaign.log()) == 27
    assert "yellow" not in "".join(map(str, campaign.log(players=True)))

    assert "17 hp left" in str(campaign.redo())
    assert "Now lots, TN 7" in str(campaign.rolled("9").end())
    for _ in range(26):
        campaign.undo()
        campaign.show()
    assert (campaign.show().system, campaign.show().characters) == ("dungeon-world", [])


def test_a_format_1_rule_file_and_party(campaign):
    assert odds(f"{FIRST / 'rule.toml'} cells=1 die=4").dry_within(1) == 0.625
    campaign.save_rule((FIRST / "rule.toml").read_text(encoding="utf-8"))
    campaign.import_party((FIRST / "party.csv").read_text(encoding="utf-8-sig"))
    assert [item.rule for item in campaign.show().items] == ["", "dw-ammo", "silver", "lara", "lights", "blaster"]


def test_an_export_with_an_impossible_fighter_is_refused(tmp_path):
    text = (FIRST / "export.json").read_text(encoding="utf-8").replace('"armor":"chain"', '"armor":"cheese"')
    with pytest.raises(DwindleError, match="damaged"):
        Campaign.restore(text, tmp_path / "copy.dwindle")
