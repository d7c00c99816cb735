from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import valuebench
from support import nim
from support.episodes import BEST_OF_THREE, TIMEOUT, played_on_ours, rules_agent, save
from support.networks import QUIET, random_net
from support.positions import held
from valuebench.api.names import load_simulator
from valuebench.engine.contract import BLIND, ORACLE
from valuebench.engine.random import derive_keys
from valuebench.envs.policies import RULES
from valuebench.games.ptcg.decks.deck import load_deck, load_decks
from valuebench.games.ptcg.decks.variety import varied_pairings
from valuebench.games.ptcg.rules.terms import ATTACK, END_TURN
from valuebench.kaggle.episodes.corpus import load_corpus
from valuebench.nets.features import feature_map
from valuebench.runs.folder import RunFolder, encode_shard
from valuebench.runs.progress import Progress
from valuebench.training.advantages import lambda_returns, td_targets
from valuebench.training.collector import start_games
from valuebench.training.dataset import Demonstrations
from valuebench.training.episodes import Recorded
from valuebench.training.self_play import SelfPlay, packed_states
from valuebench.training.trajectories import from_shard


def recorded(game, games, policy=None, rate=1.0, **options):
    simulator = load_simulator(game, policy)
    source = Demonstrations(
        simulator, simulator.env.blanks, 5, games, games, False, (BLIND, ORACLE), rate, **options
    )
    return from_shard(source.play_shard(0))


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


@pytest.mark.parametrize("by_seat", [True, False])
def test_a_blind_critic_never_learns_from_another_seats_guess(by_seat):
    played = recorded("leduc", 200)
    plain, other = (
        lambda_returns(played, np.ones(2) * each * played.actors[:, None], 0.7, by_seat=by_seat)
        for each in (0, 1)
    )
    assert (plain == other)[played.actors == 0].all() == by_seat


@pytest.mark.parametrize("policy", ["rules", "argmax"])
def test_every_decision_is_as_likely_to_be_recorded_with_the_teachers_own_move(leduc, policy):
    every, some = (recorded("leduc", 6000, policy, rate) for rate in (1, 0.2))
    assert len(every) == every.actions.sum() == some.actions.sum()
    assert len(some) == pytest.approx(0.2 * len(every), rel=0.05)
    assert some.oracle.mean(0) == pytest.approx(every.oracle.mean(0), abs=0.1)
    games = start_games(leduc, leduc.game.blank_states(), derive_keys(5, np.arange(6000)))
    firsts = np.unique(every.games, return_index=True)[1]
    assert (
        every.moves[(every.firsts + every.chosen)[firsts], 0] == RULES.choose(games, games.running())
    ).all()


def test_replayed_labels_are_the_true_values():
    played = recorded(nim.GAME, 300, replays=300)
    (stones, moves), own = played.oracle.T, played.own(played.replayed)
    for left, value in ((1, 1), (2, 0), (3, 0), (4, -1 / 3)):  # Exact, under random play.
        assert own[(stones == left) & (moves > 0)].mean() == pytest.approx(value, abs=0.03)


def test_self_play_labels_each_move_with_its_own_lead_and_reanalyzes():
    simulator, net = load_simulator(nim.GAME), random_net(nim.GAME)
    plan = SelfPlay(simulator, nim.GAME.blank_states(), 1, 600, 600, net, 24, (random_net(nim.GAME, 1),))
    played = from_shard(shard := plan.play_shard(0))
    takes_all = played.moves[:, 0] == played.blind[played.owners, 0]
    assert takes_all.sum() > 100
    assert (played.leads == np.maximum.reduceat(played.leads, played.firsts)[played.owners])[takes_all].all()
    assert np.bincount(played.owners, played.leads) == pytest.approx(0, abs=1e-3)

    Path("old.npz").write_bytes(encode_shard(shard))
    again = from_shard(replace(plan, stale=(packed_states(simulator, Path("old.npz")),)).play_shard(0))
    assert (
        0 < np.isnan(again.return_to_go[:, 0]).sum() == len(again) - len(played) == len(shard["kept_games"])
    )


def test_episodes_give_their_players_choices_and_only_true_outcomes(ptcg):
    episodes = [played_on_ours(("lucario", "dragapult"), rules_agent(ptcg), seed) for seed in range(3)]
    paths = [save(each, f"{number}.json") for number, each in enumerate(episodes)]
    corpus = load_corpus([*paths, TIMEOUT], RunFolder(Path()), 1, Progress(shown=False))
    played = from_shard(
        Recorded(ptcg, feature_map(ptcg.game), corpus, [*range(len(corpus.games))]).play_shard(0)
    )
    assert set(played.games) == set(range(len(corpus.games)))
    assert (
        np.isnan(played.return_to_go[:, 0]).tolist() == (played.games == len(corpus.games) - 1).tolist()
    )  # It timed out.
    for game, episode in enumerate(episodes):
        winner = episode["steps"][-1][0]["observation"]["current"]["result"]
        assert (played.return_to_go[played.games == game, winner] == 1).all()
    games, rows = held(ptcg, corpus.states(0)), np.flatnonzero(played.games == 0)
    actions = played.moves[played.firsts + played.chosen, 0][rows]
    prompts = np.arange(len(corpus.plays[0].choices))
    experts = RULES.choose(games, prompts)
    assert (experts == END_TURN).sum() == (actions == END_TURN).sum()
    assert (
        experts[(experts >= ATTACK) & (experts <= END_TURN)].tolist()
        == actions[(actions >= ATTACK) & (actions <= END_TURN)].tolist()
    )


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
