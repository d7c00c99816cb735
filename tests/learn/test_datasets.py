from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from support import nim
from support.episodes import BEST_OF_THREE, TIMEOUT, played_on_ours, rules_agent, save
from support.towers import QUIET, random_net
from valuebench.api.names import load_simulator
from valuebench.engine.contract import BLIND, ORACLE
from valuebench.engine.layout import dtype_of
from valuebench.games.ptcg.decks.deck import load_deck, load_decks
from valuebench.games.ptcg.decks.variety import varied_pairings
from valuebench.kaggle.episodes.corpus import load_corpus
from valuebench.learn.episodes import Recorded
from valuebench.learn.lessons import Teaching, read_positions, td_targets
from valuebench.learn.selfplay import SelfPlay, packed_states
from valuebench.learn.watching import Watching
from valuebench.nets.net import Design
from valuebench.nets.shape import Shape
from valuebench.runs.folder import RunFolder, encode_shard
from valuebench.runs.progress import Progress


def watched(game, games, policy=None, sights=(ORACLE,), **options):
    simulator = load_simulator(game, policy)
    return Watching(
        simulator, simulator.engine.game.blank_states(), 5, games, games, sights, **options
    ).play_shard(0)


@given(st.lists(st.integers(0, 3), min_size=1, max_size=25), st.floats(0, 1), st.integers(0, 99))
def test_td_targets_are_the_weighted_mean_of_the_n_step_returns(chains, trace, seed):
    chains, (returns, said) = np.array(chains), np.random.default_rng(seed).normal(size=(2, len(chains), 2))
    for row, target in enumerate(td_targets(returns, said, chains, trace)):
        later = [each for each in range(row + 1, len(chains)) if chains[each] == chains[row]]
        steps = [
            (1 - trace) * trace**n * (returns[row] - returns[each] + said[each])
            for n, each in enumerate(later)
        ]
        assert target == pytest.approx(sum(steps) + trace ** len(later) * returns[row])


def test_a_blind_critic_never_learns_from_another_seats_guess():
    shard = watched("leduc", 200, sights=(BLIND, ORACLE), position_rate=1)
    Path("shard.npz").write_bytes(encode_shard(shard))

    def seat_zeros(sight, predict):
        found = read_positions([Path("shard.npz")], Design(Shape(), False, sight), Teaching(), predict)
        return found.targets[shard["actor"] == 0]

    for sight, differs in ((BLIND, False), (ORACLE, True)):
        plain = seat_zeros(sight, lambda summaries, actors: np.zeros((len(actors), 2)))
        assert (
            plain != seat_zeros(sight, lambda summaries, actors: np.ones(2) * actors[:, None])
        ).any() == differs


@pytest.mark.parametrize("policy", ["rules", "argmax"])
def test_every_decision_is_as_likely_to_be_recorded(policy):
    every = watched("leduc", 6000, policy, position_rate=1)
    some = watched("leduc", 6000, policy, position_rate=0.2, choice_rate=0.5)
    assert len(every["game"]) == every["actions"] == some["actions"]
    assert len(some["game"]) == pytest.approx(0.2 * every["actions"], rel=0.05)
    assert len(some["moves"]) == pytest.approx(0.5 * every["actions"], rel=0.05)
    assert some["oracle"].mean(0) == pytest.approx(every["oracle"].mean(0), abs=0.1)
    assert (some["options"][:, -1] == some["chosen"]).all()


def test_each_turns_start_is_recorded_once(ptcg):
    shard = watched("ptcg", 20, position_rate=1e-9, at_turn_starts=True)
    turns = shard["oracle"].view(dtype_of(ptcg.game.summary))["turn"][:, 0].clip(1)
    steps = np.diff(turns)[(np.diff(shard["game"]) == 0) & (turns[1:] < 30)]
    assert len(steps) > 150
    assert (steps == 1).all()
    assert (turns == 2).sum() == 20


def test_replayed_labels_are_the_true_values():
    shard = watched(nim.GAME, 300, position_rate=1, replays=300)
    stones, moves = shard["oracle"].T
    own = shard["replayed"][np.arange(len(stones)), shard["actor"]]
    for left, value in ((1, 1), (2, 0), (3, 0), (4, -1 / 3)):  # Exact, under random play.
        assert own[(stones == left) & (moves > 0)].mean() == pytest.approx(value, abs=0.03)


def test_self_play_labels_each_move_with_its_own_lead_and_reanalyzes(monkeypatch):
    simulator, net = load_simulator(nim.GAME), random_net(nim.GAME)
    plan = SelfPlay(
        simulator, nim.GAME.blank_states(), 1, 400, 400, net, 24, 1.0, 1.0, (random_net(nim.GAME, 1),)
    )
    shard = plan.play_shard(0)
    owners = np.repeat(np.arange(len(shard["moves"])), shard["moves"])
    takes_all = shard["options"][:, 0] == shard["seen"][owners, 0]
    best = np.maximum.reduceat(shard["lead"], shard["moves"].cumsum() - shard["moves"])[owners]
    assert takes_all.sum() > 100
    assert (shard["lead"] == best)[takes_all].all()
    assert np.bincount(owners, shard["lead"]) == pytest.approx(0, abs=1e-3)

    Path("old.npz").write_bytes(encode_shard(shard))
    again = SelfPlay(**vars(plan) | {"stale": (packed_states(plan.simulator, Path("old.npz")),)}).play_shard(
        0
    )
    assert (
        0
        < (again["choice_game"] == -1).sum()
        == len(again["moves"]) - len(shard["moves"])
        <= len(shard["state_game"])
    )


def test_episodes_give_their_players_choices_and_only_true_outcomes(ptcg):
    episodes = [played_on_ours(("lucario", "dragapult"), rules_agent(ptcg), seed) for seed in range(3)]
    paths = [save(each, f"{number}.json") for number, each in enumerate(episodes)]
    corpus = load_corpus([*paths, TIMEOUT], RunFolder(Path()), 1, Progress(shown=False))
    shard = Recorded(ptcg, corpus, list(range(len(corpus.games)))).play_shard(0)
    are_rules = np.repeat(shard["choice_game"] < 3, shard["moves"])
    assert shard["chosen"].sum() == len(shard["moves"]) > 200
    assert (shard["options"][:, -1] == shard["chosen"])[are_rules].all()
    assert set(shard["game"]) == set(range(len(corpus.games) - 1))  # The last ran out of time.
    assert len(corpus.games) - 1 in shard["choice_game"]
    for game, episode in enumerate(episodes):
        winner = episode["steps"][-1][0]["observation"]["current"]["result"]
        assert (shard["returns"][shard["game"] == game, winner] == 1).all()


def test_train_clones_a_folder_of_episodes():
    Path("episodes").mkdir()
    Path("episodes", BEST_OF_THREE.name).write_bytes(BEST_OF_THREE.read_bytes())
    Path("episodes", "notes.json").write_text("{}")
    result = valuebench.train("ptcg", episodes="episodes", rounds=0, test_games=16, variety=0, **QUIET)
    assert 0 < result.agreement <= 1
    assert "notes.json" in result.notes[0]
    assert result.weights.is_file()


def test_made_up_decks_are_legal_and_as_many_as_asked():
    decks = load_decks(["lucario", "starmie"])
    lists = varied_pairings(decks, 0.1, 3)["cards"]["id"].reshape(-1, 60)
    new = [each for each in map(tuple, lists.tolist()) if each not in {deck.cards for deck in decks}]
    assert len(new) / len(lists) == pytest.approx(0.1, abs=0.015)
    for cards in new[:150]:
        load_deck(cards)
