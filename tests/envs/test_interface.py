"""Every kind of game keeps the one interface, and can be played in a match."""

import numpy as np
import pytest

import valuebench
from support.high_card import HighCard
from support.running import assert_close
from valuebench.api.names import load_simulator
from valuebench.engine.random import derive_keys
from valuebench.envs.interface import Forks, Games

GAMES = [
    "leduc",
    HighCard,
    "openspiel:goofspiel(num_cards=3)",
    "pgx:kuhn_poker",
    "pettingzoo:rps_v2(parallel=True,max_cycles=3)",
    "gymnasium:Blackjack-v1",
    "gymnasium:FrozenLake-v1",
]
KEYS = derive_keys(0, np.arange(24)), derive_keys(1, np.arange(24))


@pytest.mark.parametrize("game", GAMES)
def test_stepping_by_hand_gives_the_games_and_the_discounted_return_of_a_replay(game):
    def last_legal(observations, masks):
        return masks * (masks[:, ::-1].cumsum(axis=1)[:, ::-1] == 1)

    simulator, rows = load_simulator(game, last_legal), np.arange(24)
    env, seat = simulator.env, simulator.traits.seats - 1
    started = env.reset(*KEYS, seat=seat)
    while len(waiting := (running := started.running())[~started.prompted(running)]):
        started.step(waiting, started.legal(waiting).argmax(axis=1))
    rows = started.running()
    forks = Forks(
        started.snapshots(rows), np.arange(len(rows)), *(keys[rows] for keys in KEYS), seat, discount=0.5
    )

    games, total, factor = env.fork(forks), np.zeros(len(rows)), np.ones(len(rows))
    while len(rows := games.running()):
        before = games.returns()[:, seat]
        games.step(rows, last_legal(None, games.legal(rows)).argmax(axis=1))
        total += factor * (games.returns()[:, seat] - before)
        factor[rows[games.prompted(rows)]] *= 0.5
    replayed = env.replay(simulator.policy, forks)
    assert replayed.total == pytest.approx(total)
    assert replayed.prompts.tolist() == games.standing().prompts.tolist()


@pytest.mark.parametrize("pause", [False, True])
def test_the_general_loop_plays_the_kernels_games(pause):
    env = load_simulator("leduc").env
    lineup, general, kernel = (
        [env.policies["random"], env.policies["rules"]],
        env.reset(*KEYS),
        env.reset(*KEYS),
    )
    Games.play(general, lineup, pause=pause)
    kernel.play(lineup, pause=pause)
    assert general.states.tobytes() == kernel.states.tobytes()


def test_the_general_forms_of_a_short_playout_agree_with_the_kernels():
    env, rows = load_simulator("leduc").env, np.arange(24)
    for method, arguments in (("play_for", (rows, 1 + rows % 3)), ("play_through", (np.ones_like(rows),))):
        general, kernel = env.reset(*KEYS), env.reset(*KEYS)
        getattr(Games, method)(general, env.policies["random"], *arguments)
        getattr(kernel, method)(env.policies["random"], *arguments)
        assert general.states.tobytes() == kernel.states.tobytes() != env.reset(*KEYS).states.tobytes()


def always(action):
    return lambda observations, masks: masks * (np.arange(masks.shape[1]) == action)


@pytest.mark.parametrize(
    ("game", "bet"), [("openspiel:kuhn_poker", 1), ("pgx:kuhn_poker", 0)], ids=["OpenSpiel", "pgx"]
)
def test_a_match_at_kuhn_poker_finds_the_exact_lead_of_always_betting(game, bet):
    """The random player folds half the time. Second to act, the bettor also meets a bet half the time."""
    result = valuebench.match(game, always(bet), "random", games=2000, workers=1, progress=False)
    assert_close(result.t_interval, (1 / 2 + 1 / 4) / 2)
    assert result.verdict == "ahead"


@pytest.mark.parametrize("form", ["", ",parallel=True"])
def test_seats_that_move_at_once_each_play_their_own_policy(form):
    rock, paper = always(0), always(1)
    result = valuebench.match(
        f"pettingzoo:rps_v2(max_cycles=3{form})", paper, rock, games=8, workers=1, progress=False
    )
    assert (result.wins, result.mean_return.value) == (8, 3)


def test_a_gauntlet_takes_a_plain_class_on_worker_processes():
    class Duel(HighCard):
        return_range = (-10, 10)

    result = valuebench.gauntlet(Duel, ["random", always(0), always(1)], games=40, workers=2, progress=False)
    assert result.games == 120
    assert not result.beaten  # Bets change nothing in this game.


def test_a_game_of_one_seat_is_refused():
    with pytest.raises(valuebench.ValuebenchError, match="has one"):
        valuebench.match("gymnasium:FrozenLake-v1", "random", "random", progress=False)
