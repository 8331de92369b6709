"""What every rule file must satisfy. A new file in either folder is picked up by itself."""

import os
import random
from math import sqrt
from pathlib import Path
from statistics import fmean, pstdev

import pytest

from dwindle import DwindleError, odds, read_spec
from dwindle.dice import RandomRoller, RollNeeded, TypedRoller
from dwindle.supply import DicePlayer, Supply, Walk, builtin_names
from dwindle.supply.shortcuts import PickingPlayer, shortcuts

EXAMPLES = Path(__file__).parents[2] / "examples"
SPECS = [*builtin_names(), *map(str, sorted(EXAMPLES.glob("*.toml")))]


@pytest.fixture(params=SPECS, ids=lambda spec: Path(spec).stem)
def spec(request):
    return request.param


def reachable(supply, most=300):
    """The supply in each state that its actions and answers lead to."""
    rule, walk = supply.rule, Walk(supply.rule)
    frames = [supply.frame]
    for frame in frames:
        for step in (*rule.actions.values(), *rule.answers.values()):
            frames += [after for after in walk.action(step, frame)[0] if after not in frames and len(frames) < most]
    return [Supply(rule, frame) for frame in frames]


def test_it_is_described_and_its_spec_reads_back(spec):
    supply = read_spec(spec)
    assert supply.rule.about
    assert supply.rule.credit or spec.endswith(".toml")
    assert supply.rule.name == Path(spec).stem
    for state in reachable(supply, 30):
        assert read_spec(state.spec, {supply.rule.name: supply.rule}) == state


def test_chances_sum_to_one(spec):
    supply = read_spec(spec)
    walk = Walk(supply.rule)
    for state in reachable(supply):
        unit = walk.unit(state.frame)
        assert sum(unit.live.values()) + unit.dry == unit.total
        for step in supply.rule.actions.values():
            weights, total = walk.action(step, state.frame)
            assert sum(weights.values()) == total


class Owner(DicePlayer):
    """Plays whole units as odds assume: it takes every offer, and notices the first dry."""

    went_dry = False
    depth = 0

    def run(self, step):
        rule = self.outcome.supply.rule
        whole = step.is_action or step in rule.answers.values()
        self.depth += whole
        super().run(step)
        while self.outcome.offers:
            self.run(rule.action(self.outcome.offers.pop()))
        self.depth -= whole
        self.went_dry |= not self.depth and rule.is_dry(self.frame)


def test_seeded_play_agrees_with_the_exact_odds(spec):
    start, chance, lives, worked = read_spec(spec), random.Random(7), [], []
    exact = odds(start)
    for _ in range(max(150, min(1500, 12_000 // int(exact.mean)))):
        supply, units, working = start, 0, 0
        while True:
            owner = Owner(supply, RandomRoller(chance))
            owner.run(start.rule.routine)
            supply, units, working = owner.finish().supply, units + 1, working + (not owner.outcome.failed)
            if owner.went_dry:
                break
        lives.append(units)
        worked.append(working)
    assert abs(fmean(lives) - exact.mean) <= 4 * pstdev(lives) / sqrt(len(lives))
    assert fmean(lives) - fmean(worked) == pytest.approx(float(exact.mean - exact.working), abs=0.1)
    median = exact.percentiles[50]
    assert abs(fmean(life <= median for life in lives) - exact.dry_within(median)) <= 2 / sqrt(len(lives))


def test_real_dice_buttons_reach_every_change_and_no_other(spec):
    supply = read_spec(spec)
    for state in reachable(supply, 40):
        for step in supply.rule.actions.values():
            buttons = None if step.refusal(state.frame) else shortcuts(state, step)
            if buttons is None or any(call.verb == "offer" for call in step.calls):
                continue
            tapped = {PickingPlayer(state, button.picks, []).act(step).supply.frame for button in buttons}
            assert tapped | {state.frame} == {*Walk(supply.rule).action(step, state.frame)[0], state.frame}


def test_real_dice_are_asked_for_whenever_the_outcome_is_in_doubt(spec):
    supply = read_spec(spec)
    for state in reachable(supply, 40):
        for step in supply.rule.actions.values():
            if len(Walk(supply.rule).action(step, state.frame)[0]) > 1:
                with pytest.raises(RollNeeded):
                    DicePlayer(state, TypedRoller("")).act(step)


def play_through(campaign, spec):
    """Use the item until it is dry, taking whatever a refusal calls for, and then try every action."""
    rule = read_spec(spec).rule
    yield str(campaign.add("Mira", "Kit", spec))

    def attempt(action):
        try:
            return str(campaign.use("Kit", action))
        except DwindleError as refusal:
            return f"Refused: {refusal}"

    for _ in range(40):
        for _ in range(3):
            yield (said := attempt(None))
            if " use " in said and (advised := said.rpartition(" use ")[2].rstrip(".")) in rule.actions:
                yield attempt(advised) if not rule.actions[advised].resupply else ""
        yield str(campaign.end() if rule.fight else campaign.pass_time(rule.unit))
        if campaign.show().items[0].dry:
            break
    yield from map(attempt, rule.actions)


def test_the_golden_playthrough_and_undo(spec, campaign):
    states, story = [], {}
    for said in play_through(campaign, spec):
        if said and not said.startswith("Refused"):
            states.append(campaign.world().supplies()[0][1])
        # Leaving out lines already seen keeps the file short enough to read.
        story.setdefault("".join(letter for letter in said if not letter.isdigit()), said)
    text = "\n".join(filter(None, story.values())) + "\n"
    golden = Path(__file__).with_name("golden") / f"{Path(spec).stem}.txt"
    if os.environ.get("DWINDLE_REWRITE_GOLDEN"):
        golden.write_text(text, encoding="utf-8")
    assert text == golden.read_text(encoding="utf-8")

    for state in reversed(states):
        assert campaign.world().supplies()[0][1] == state
        campaign.undo()
    assert campaign.show().items == []
