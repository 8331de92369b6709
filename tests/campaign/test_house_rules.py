import pytest

from dwindle import DwindleError

TORCH = """name = "torch"
unit = "turn"
answers.turn = "burn"
settings.die = 6
state = { flame = ["bright", "dim", "out"], lit = false }
actions.light.do = "set lit to yes"
[steps.burn]
when = "lit and not dry"
roll = "d{die}"
results = [{ on = 1, do = "lower flame" }, {}]
"""


def test_a_torch_burns_only_while_lit(campaign):
    campaign.save_rule(TORCH)
    campaign.add("Mira", "Torch", "torch")
    assert str(campaign.pass_time("day")) == "1 day passes."
    campaign.use("Torch")
    campaign.rolled("2,3,1,4,5,6").pass_time("hour")
    assert campaign.show().items[0].state["flame"] == "dim"


def test_a_revision_reaches_items_in_one_undoable_step_and_keeps_their_state(campaign):
    campaign.save_rule(TORCH)
    campaign.add("Mira", "Torch", "torch flame=dim")
    campaign.add("Ash", "Brand", "torch die=4")
    before, revised = campaign.show(), TORCH.replace("die = 6", "die = 10")
    campaign.save_rule(revised)
    assert campaign.show() == before
    campaign.save_rule(revised, apply=True)
    assert [(supply["die"], supply["flame"]) for _, supply in campaign.world().supplies()] == [
        (10, "dim"),
        (4, "bright"),
    ]
    campaign.undo()
    assert campaign.show() == before
    with pytest.raises(DwindleError, match="Mira's Torch cannot keep its state"):
        campaign.save_rule(TORCH.replace('"dim", ', ""), apply=True)
    campaign.remove_rule("torch")
    assert campaign.show() == before


@pytest.mark.parametrize(
    ("old", "new", "cause"), [('"torch"', '"wand"', "built-in"), (", {}]", ', { on = "2-5" }]', "6")]
)
def test_a_rule_that_would_confuse_or_stall_play_is_refused(campaign, old, new, cause):
    with pytest.raises(DwindleError, match=cause):
        campaign.save_rule(TORCH.replace(old, new))
    assert not campaign.path.exists()
