"""Grid worlds, from their tables and step by step, against dynamic programming."""

import gymnasium
import numpy as np
import pytest

import valuebench
from support.running import assert_agree, assert_close, ceiling


def chain(env):
    """Under the random policy: the moves that go on, and each state's mean reward."""
    core, count = env.unwrapped, env.observation_space.n
    moves, rewards = np.zeros((count, count)), np.zeros(count)
    for state, by_action in core.P.items():
        legal = np.flatnonzero(core.action_mask(state)) if hasattr(core, "action_mask") else [*by_action]
        for chance, after, reward, is_over in (each for action in legal for each in by_action[action]):
            moves[state, after] += chance * (not is_over) / len(legal)
            rewards[state] += chance * reward / len(legal)
    return moves, rewards


def exact(env, discount, *, ends):
    """The mean and the variance of the value, over all decisions within the limit."""
    (moves, rewards), limit = chain(env), env.spec.max_episode_steps
    visits = [env.unwrapped.initial_state_distrib]
    values = [rewards if ends else np.linalg.solve(np.eye(len(moves)) - discount * moves, rewards)]
    for _ in range(limit - 1):
        visits.append(visits[-1] @ moves)
        values.insert(0, rewards + discount * moves @ values[0])
    mean = np.average(values, weights=visits)
    return values[0], mean, np.average((np.array(values) - mean) ** 2, weights=visits)


@pytest.mark.slow
def test_taxis_exact_critic_has_nothing_left_to_gain():
    values, mean, variance = exact(gymnasium.make("Taxi-v4"), 0.99, ends=False)
    result = valuebench.audit(
        "gymnasium:Taxi-v4", lambda seen: values[seen.argmax(1)], discount=0.99, games=800, progress=False
    )
    assert result.training_can_pay is False
    assert result.leaks is False
    assert_close(result.measured.mean_return, mean)
    assert_close(result.measured.explainable_variance, variance)


def test_where_taxi_ends_at_its_limit_the_hidden_clock_is_most_of_the_ceiling():
    _, mean, variance = exact(gymnasium.make("Taxi-v4"), 0.99, ends=True)
    result = ceiling("gymnasium:Taxi-v4", discount=0.99, truncation="end", games=800)
    assert_close(result.mean_return, mean)
    assert_close(result.explainable_variance, variance)
    assert result.player_ceiling.high < 0.2 < 0.6 < result.oracle_gain.low
    moves, _ = chain(env := gymnasium.make("Taxi-v4"))
    survive = (env.unwrapped.initial_state_distrib @ np.linalg.matrix_power(moves, 200)).sum()
    assert result.to_dict()["truncated_share"] == pytest.approx(survive, abs=0.05)


@pytest.mark.parametrize("truncation", ["auto", "end"])
def test_the_table_agrees_with_stepping_the_environment(tmp_path, truncation):
    (tmp_path / "lake.py").write_text(
        "import gymnasium\n"
        "def plain(): return gymnasium.make('FrozenLake-v1', desc=['SF', 'FG'], max_episode_steps=3)\n"
        "def wrapped(): return gymnasium.wrappers.RecordEpisodeStatistics(plain())\n"
    )
    options = {"discount": 0.8, "truncation": truncation, "games": 300, "replays": 4, "workers": 1}
    policy = lambda seen, masks: masks * (1 + 5 * seen)  # noqa: E731
    fast, slow = (
        ceiling(f"gymnasium:lake.py:{name}", policy=policy, **options) for name in ("plain", "wrapped")
    )
    for figure in ("mean_return", "noise_variance", "explainable_variance"):
        assert_agree(getattr(fast, figure), getattr(slow, figure))
    assert fast.perfect_information == slow.perfect_information == (truncation != "end")
    assert_agree(fast.player_ceiling, slow.player_ceiling)
    assert fast.origin.truncated_share == pytest.approx(slow.origin.truncated_share, abs=0.12)
