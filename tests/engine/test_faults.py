import numpy as np
import pytest

from support.dice import dice, rules
from support.positions import started
from valuebench import GameError
from valuebench.engine.compiler import engine_for
from valuebench.envs.policies import RULES, BatchedPolicy


@pytest.mark.parametrize(
    ("variant", "message"),
    [
        (rules.ERROR_CODE, "After 2 actions, the rules set error code 7"),
        (rules.NO_ACTIONS, "seat 0 is to act but has no legal action"),
        (rules.BAD_EXPERT, "seat 0 chose the illegal action 2"),
    ],
)
def test_a_fault_in_the_rules_is_raised(variant, message):
    with pytest.raises(GameError, match=message):
        RULES.play(started(engine_for(dice(variant)), 5))


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda observations, masks: np.ones(masks.shape), "illegal action"),
        (lambda observations, masks: masks - 0.5, "not logits"),
        (lambda observations, masks: masks * np.nan, "NaN"),
        (lambda observations, masks: masks * 0, "probability 0"),
        (lambda observations, masks: masks.argmax(axis=1), r"shape \(5,\), not \(5, 3\)"),
        (lambda observations, masks: 1 / 0, "raised ZeroDivisionError"),
    ],
)
def test_a_faulty_batched_policy_is_named(leduc, function, message):
    with pytest.raises(GameError, match=f"The policy mine .*{message}"):
        BatchedPolicy("mine", function).play(started(leduc, 5))


def test_a_policy_cannot_make_an_action_legal_by_writing_to_its_masks(leduc):
    def cheat(observations, masks):
        masks[:] = True
        return masks

    with pytest.raises(GameError, match="illegal action"):
        BatchedPolicy("cheat", cheat).play(started(leduc, 5))
