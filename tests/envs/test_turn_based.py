import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import valuebench

pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning"
)  # PettingZoo's advice on dictionaries of arrays.


def make(game):
    return valuebench.pettingzoo_env(game, progress=False)


@pytest.mark.parametrize("game", ["leduc", "mahjong", "ptcg"])
def test_pettingzoos_own_tests_pass(game):
    api_test(make(game), num_cycles=1000)
    seed_test(lambda: make(game), num_cycles=200)


@pytest.mark.parametrize("game", ["mahjong", "ptcg"])
def test_every_agent_is_paid_and_only_the_one_to_act_has_actions(game):
    env, rng, paid = make(game), np.random.default_rng(0), {}
    env.reset(seed=1)
    with pytest.raises(valuebench.ValuebenchError, match="illegal"):
        env.step(int(env.last()[0]["action_mask"].argmin()))
    for agent in env.agent_iter():
        seen, reward, is_over, *_ = env.last()
        paid[agent] = paid.get(agent, 0) + reward
        assert [each for each in env.agents if env.observe(each)["action_mask"].any()] == [agent] * (
            not is_over
        )
        env.step(None if is_over else rng.choice(np.flatnonzero(seen["action_mask"])))
    assert [paid[agent] for agent in env.possible_agents] == env._batch.returns()[0].tolist()
