import csv
import io

import pytest

from dwindle import Campaign

CLEAN = 'owner,item,rule,hidden\nZoë,SMG,lara load=some,\nAsh,"Wand, old",1-2 in 1d20,yes\n'


def party(campaign):
    return [(item.owner, item.name, item.spec, item.secrecy, item.damage) for item in campaign.show().items]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Our party, year 3;;\n\nRule; HIDDEN ;Item;Owner;Notes\n"
        " lara load=some ;no;SMG;Zoë;new\n;;;;\n1–2\u00a0in 1d20;TRUE;Wand, old;Ash\n",
        "sep=\t\nowner\titem\trule\thidden\t\nZoë\tSMG\tLARA Load=Some\n"
        "owner\titem\trule\thidden\nAsh\tWand, old\t1−2 in 1d20\tx\t\n\n",
    ],
)
def test_a_sheet_as_people_save_it(dwindle, tmp_path, text):
    (tmp_path / "party.csv").write_bytes(text.encode())
    dwindle("import party.csv")
    assert party(Campaign()) == [
        ("Zoë", "SMG", "lara load=some", "open", {"single": "d6+1", "burst": "2d6"}),
        ("Ash", "Wand, old", "depletion range=1-2", "hidden", {}),
    ]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (b"", "header row"),
        (b"owner,item,rule\n", "no item below"),
        (b"Party\nowner,item,spec\n", "Row 2 looks like the header, but has no column called rule"),
        (b"owner,item,rule,item\n", "two columns"),
        (b"owner,item,rule,hiden\nAsh,Wand,wand,yes", "is 'hiden' the column hidden"),
        (b"owner,item,rule\nAsh,Wand, old,wand", "Row 2 has more cells"),
        (b"owner,item,rule\nAsh,Wand,wand\n\n,Bow,ammo-die", "Row 4 has no owner"),
        (
            b"owner,item,rule\nAsh,Wand,wand\nAsh,Bow,amo-die",
            "Row 3: There is no rule 'amo-die'. Did you mean ammo-die?",
        ),
        (b"owner,item,rule,hidden\nAsh,Wand,wand,maybe", "Row 2: hidden must be"),
        (b"owner,item,rule\nMira,Carbine,[1F]", "Row 2: Mira already has Carbine"),
        (b"owner,item,rule\nAsh,Torch,./torch.toml", "only in the terminal"),
        (b"x" * 1_000_001, "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_sheet_names_its_cause_and_adds_nothing(dwindle, tmp_path, data, cause):
    dwindle("add Mira Carbine")
    (tmp_path / "party.csv").write_bytes(data)
    assert cause in dwindle.refuses("import party.csv")
    assert len(Campaign().log()) == 1


def test_an_exported_party_comes_back_and_no_cell_is_a_formula(campaign, tmp_path):
    campaign.add("=cmd()", "+1 Wand", "wand die=6", hidden=True)
    campaign.add("'@Ash", 'a;=b,"c"', "d8>d8>d4 on 1-2 die=d8.2", secret_odds=True)
    campaign.add("-Mira", "Blaster (single: 1d8 /burst: 3d4) Ammo: Little, TN: 9")
    text = campaign.exported("csv").decode("utf-8-sig")
    assert not [cell for row in csv.reader(io.StringIO(text)) for cell in row if cell.startswith(tuple("=+-@"))]
    other = Campaign(tmp_path / "other.dwindle")
    other.import_party(text)
    assert party(other) == party(campaign)
    other.undo()
    assert party(other) == []


def test_one_name_in_two_unicode_spellings_is_one_owner(campaign):
    campaign.import_party("owner,item,rule\nZo\u00eb,Wand,wand\nZOE\u0308,Bow,ammo-die")
    assert [character.name for character in campaign.show().characters] == ["Zoë"]
