"""What every game must keep. Each check is also shown a planted fault."""

import numpy as np
import pytest

import valuebench
from support.dice import dice
from support.positions import decisions, held, observed, reopened, started
from valuebench.engine import lane
from valuebench.engine.compiler import Engine, engine_for
from valuebench.envs.policies import RANDOM, RULES, BatchedPolicy
from valuebench.envs.simulator import CompiledSimulator
from valuebench.games.ptcg.rules.terms import STOP
from valuebench.measure.check import probe

GAMES = {name: valuebench.load_game(name) for name in ("mahjong", "leduc", "ptcg")} | {"dice": dice()}
every_game = pytest.mark.parametrize("engine", GAMES, indirect=True)
hidden_games = pytest.mark.parametrize("engine", ["mahjong", "leduc", "ptcg"], indirect=True)
both_policies = pytest.mark.parametrize("policy", [RANDOM, RULES], ids=lambda policy: policy.name)


@pytest.fixture
def engine(request):
    return engine_for(GAMES[request.param])


def few(engine, games):
    """A game of ptcg has some ten times the decisions of the others."""
    return max(1, games // 12) if engine.game.name == "ptcg" else games


def expert_actions(engine, states):
    batch = reopened(engine, states, 5)
    batch.advance_for(batch.running(), lane.EXPERT, 1)
    return batch.lanes["action"]


@every_game
@both_policies
def test_interpreted_and_compiled_code_give_the_same_bytes(engine, policy):
    def run(engine):
        states = decisions(engine, policy, few(engine, 12))
        replays = reopened(engine, states[:: max(1, len(states) // few(engine, 20))], 1, resample=True)
        seen = observed(replays, oracle=True)
        policy.play(replays)
        return states.tobytes(), seen.tobytes(), replays.states.tobytes(), replays.lanes.tobytes()

    assert run(Engine(engine.game, interpreted=True)) == run(engine)


@every_game
@both_policies
def test_a_redraw_changes_the_future_and_nothing_present(engine, policy):
    states = decisions(engine, policy, few(engine, 200))
    one, again, other = (reopened(engine, states, seed) for seed in (1, 1, 2))
    assert (observed(one, oracle=True) == observed(held(engine, states), oracle=True)).all()
    for batch in (one, again, other):
        policy.play(batch)
    assert one.states.tobytes() == again.states.tobytes()
    assert (one.lanes["total"] != other.lanes["total"]).any()


@hidden_games
@both_policies
@pytest.mark.parametrize("seat", [0, 1])
def test_resampling_changes_what_is_hidden_and_nothing_seen(engine, policy, seat):
    states = decisions(engine, policy, few(engine, 300), seat)
    true, resampled = held(engine, states), reopened(engine, states, 1, resample=True)
    assert (observed(resampled) == observed(true)).all()
    assert (observed(resampled, oracle=True) != observed(true, oracle=True)).any(axis=1).mean() > 0.5


@hidden_games
@both_policies
def test_a_resampled_world_holds_no_trace_of_the_true_one(engine, policy):
    states = decisions(engine, policy, few(engine, 300))
    other_worlds = reopened(engine, states, 1, resample=True).states

    def agree(**options):
        return (
            reopened(engine, states, 2, **options).states.tobytes()
            == reopened(engine, other_worlds, 2, **options).states.tobytes()
        )

    assert agree(resample=True)
    assert not agree(resample=False)


@hidden_games
def test_the_expert_cannot_peek(engine):
    states = decisions(engine, RULES, few(engine, 2000))
    other_worlds = reopened(engine, states, 1, resample=True).states
    actions = expert_actions(engine, states)
    assert len(set(actions)) >= 3
    assert (expert_actions(engine, other_worlds) == actions).all()


def test_the_check_on_peeking_catches_an_expert_that_peeks(leduc, monkeypatch):
    monkeypatch.setattr(
        leduc.game.rules, "expert", lambda state, *_: 1 + (state.cards[1] < 2 and not state.raises)
    )
    peeking = Engine(leduc.game, interpreted=True)
    states = decisions(leduc, RULES, 20)
    other_worlds = reopened(leduc, states, 1, resample=True).states
    assert (expert_actions(peeking, other_worlds) != expert_actions(peeking, states)).any()


@every_game
def test_a_uniform_batched_policy_plays_the_very_games_of_compiled_random(engine):
    def uniform(observations, masks):
        masks[:, STOP:] = False  # In ptcg, `random` makes as many picks as it may.
        return masks

    compiled, waves = started(engine, few(engine, 200)), started(engine, few(engine, 200))
    RANDOM.play(compiled)
    BatchedPolicy("uniform", uniform).play(waves)
    assert (compiled.lanes["status"] == lane.FINISHED).all()
    assert waves.states.tobytes() == compiled.states.tobytes()
    assert np.array_equal(waves.lanes["prompts"], compiled.lanes["prompts"])


@pytest.mark.parametrize(
    ("engine", "version", "digest"),
    [("mahjong", 1, "6e1c0a0d734b1d36"), ("leduc", 1, "b3bc6bf2d5f5bba3"), ("ptcg", 3, "80aa33490ccdd6d3")],
    indirect=["engine"],
)
def test_play_changes_only_with_the_games_version(engine, version, digest):
    """Stored runs carry on only while this holds. It pins behaviour; other tests show that it is right."""
    assert (engine.game.version, probe(CompiledSimulator(engine, RULES), 0).fingerprint) == (version, digest)
