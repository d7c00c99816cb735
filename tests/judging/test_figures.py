"""A review's figures, on games where the truth is known from how they were played."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.episodes import (
    TIMEOUT,
    VERSION_1,
    answering,
    frames,
    load,
    played_on_ours,
    review,
    rules_agent,
    save,
)
from support.ptcg_play import every_state
from support.running import assert_agree
from valuebench.api.judges import load_judge
from valuebench.engine import lane
from valuebench.engine.layout import copy
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RULES
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import load_deck
from valuebench.games.ptcg.rules.terms import DECK_SIZE, Area, Context
from valuebench.judging.means import estimate, mean_of
from valuebench.judging.playouts import Playouts
from valuebench.judging.record import Decision, Move, PlayedGame, Trial
from valuebench.judging.review import judge_games
from valuebench.kaggle.episodes.decisions import played_game
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.reading import read_episode
from valuebench.nets.stored import save_net
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder
from valuebench.runs.progress import Progress
from valuebench.stats.score import difference_estimate

QUIET = Progress(shown=False)
DECKS = ("lucario", "starmie")


@pytest.fixture(scope="module")
def followed(ptcg):
    return follow(ptcg, read_episode(VERSION_1))[0]


@pytest.fixture(scope="module")
def decisions(ptcg, followed):
    return played_game(ptcg, followed, ("A", "B")).decisions


@pytest.fixture(scope="module")
def alphamon(ptcg):
    return load_judge(GAME, None, QUIET)


def playouts_of(judge, folder):
    return Playouts(judge, Executor(RunFolder(folder), 1, QUIET), 0)


@pytest.fixture
def playouts(ptcg, tmp_path):
    return playouts_of(load_judge(GAME, "rules", QUIET).judge, tmp_path)


def test_swings_add_up_and_each_cost_is_the_fall_of_the_chart():
    result = review(TIMEOUT, top=2)
    assert result.costliest
    for game in result.games:
        split, curve = game.split, [*(each.win_probability for each in game.moments), game.last_position]
        parts = [split.start, split.luck, *split.choices, split.forfeit]
        assert sum(part.value for part in parts) == pytest.approx(1 - game.winner) == split.end.value
        assert np.diff([each.value for each in curve]) == pytest.approx(
            [each.choice.value + each.luck.value + each.discovery.value for each in game.moments]
        )
        assert split.luck.value == pytest.approx(sum(each.luck.value for each in game.moments))
        assert (split.forfeit.half_width > 0) == bool(game.forfeit)
    moments = {each.step: each for game in result.games for each in game.moments}
    for each in result.costliest:
        moment, sign = moments[each.step], 1 if each.seat else -1
        assert each.cost.value == pytest.approx(sign * moment.choice.value)
        assert each.cost.value <= abs(each.seat - moment.win_probability.value) + 1e-9
    for seat, player in enumerate(result.players):
        lost = sum(each.cost.value for each in moments.values() if each.seat == seat)
        assert player.mean_loss.value * player.decisions == pytest.approx(lost)


def test_a_game_played_by_the_judge_is_all_luck_until_other_moves_are_tried(ptcg, alphamon):
    (game,) = review(save(played_on_ours(DECKS, answering(ptcg, alphamon.judge.player), 1))).games
    assert not any(each.rules_would or each.choice.value for each in game.moments)
    assert game.split.luck.value == pytest.approx(1 - game.winner - game.split.start.value)


def test_luck_is_nil_on_average_and_bad_play_is_put_down_to_choices(ptcg):
    rules, rng = rules_agent(ptcg), Random(0)

    def careless_at_seat_0(battle):
        select, seat = battle.observation()["select"], battle.state["seat"]
        return rules(battle) if seat else rng.sample(range(len(select["option"])), select["maxCount"])

    splits = [
        review(save(played_on_ours(DECKS, careless_at_seat_0, seed)), seed=seed, judge="rules").games[0].split
        for seed in range(10)
    ]
    luck, choices = np.array([(each.luck.value, each.choices[0].value) for each in splits]).T
    assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5
    assert choices.mean() < -0.15
    assert not any(each.choices[1].value for each in splits)


def test_positions_that_are_won_or_lost_are_judged_so(ptcg, alphamon, tmp_path):
    """One side has a lone Pokémon and six Prize cards left. The other has a Bench, and needs two."""
    states = every_state(ptcg, [lane.EXPERT, lane.RANDOM], 40)
    players, prizes = states["players"], states["players"]["piles"]["count"][:, :, Area.PRIZE]
    is_lost = (players["benched"][:, 1] == 0) & (prizes[:, 1] == 6) & (players["benched"][:, 0] >= 3)
    lost = states[is_lost & (prizes[:, 0] <= 2) & (states["prompt"]["context"] == Context.MAIN)][::5][:12]
    assert len(lost) >= 4
    trials = [Trial(copy(lost[index : index + 1])) for index in range(len(lost))]
    values = playouts_of(alphamon.judge, tmp_path).with_true_cards("staged", trials, 16).mean(1)
    assert values[:, 1].mean() < 0.1
    assert values.sum(1) == pytest.approx(1)


def test_the_first_win_probability_is_that_of_new_games(ptcg, followed, playouts):
    keys = np.arange(800)
    blanks = np.zeros(1, followed.states.dtype)
    blanks["cards"]["id"] = followed.recorded.ids
    fresh = CompiledGames.start(ptcg, keys, keys, blanks=blanks)
    RULES.play(fresh)
    replayed = playouts.with_true_cards("start", [Trial(followed.states[:1])], len(keys))[0, :, 0]
    assert_agree(difference_estimate(replayed), difference_estimate((fresh.states["result"] == 0) * 1.0))


def test_chance_is_found_just_where_the_official_logs_show_it(decisions):
    official = frames(load(VERSION_1))
    met, checked = [each.chance is not None for each in decisions], set()
    for was_met, before, after in zip(met, official, official[1:], strict=False):
        logs, may_search = after["logs"], before["select"]["deck"] is not None
        if any(log["type"] in ("Draw", "Coin") for log in logs):
            assert was_met
        elif may_search or not any(log.get("fromArea") in (1, 6) for log in logs):
            assert not was_met
        checked.add(was_met)
    assert checked == {False, True}


def test_a_planted_blunder_is_the_costliest_decision_and_is_named(ptcg):
    """The winner passes in place of its winning attack, and goes on to lose."""
    rules = rules_agent(ptcg)

    def passing_at(step, steps, battle):
        return [len(battle.observation()["select"]["option"]) - 1] if next(steps) == step else rules(battle)

    for seed in range(13, 60):  # Under today's `rules`, the first of these serves.
        shown = frames(played_on_ours(DECKS, rules, seed))
        step = max(step for step, frame in enumerate(shown[:-1], 1) if frame["select"]["context"] == "Main")
        episode = played_on_ours(DECKS, partial(passing_at, step, count(1)), seed)
        if frames(episode)[-1]["current"]["result"] != shown[-1]["current"]["result"] == 1:
            break
    result = review(save(episode), replays=100, top=1)
    (worst,) = [each for each in result.costliest if each.seat == 1]
    (blunder,) = [each for each in result.games[0].moments if each.step == step]
    assert (blunder.played, blunder.grade, blunder.values[1]) == ("end the turn", "blunder", 1)
    assert worst.is_clear
    assert worst.cost.value >= blunder.cost.value - 0.1
    assert blunder.alternatives[0].is_best


@dataclass(frozen=True, eq=False)
class Lottery(Decision):
    """A decision among four moves, whose true values `Lotteries` holds."""

    def move(self, actions):
        return Move(actions, f"move {actions[0]}", actions)

    def other_answers(self):
        return ((action,) for action in range(4))


class Lotteries:
    """Stands in for `Playouts`. The player always makes move 0, the judge `own`, and a draw follows."""

    replays = capped = seed = 0

    def __init__(self, judge, rng, knowable=(), true=(), own=0):
        self.judge, self._rng, self._own = judge, rng, own
        self.from_the_players_view = partial(self._play, knowable)
        self.with_true_cards = partial(self._play, true)

    def own_answers(self, decisions):
        return [(self._own,)] * len(decisions)

    def _play(self, better, stage, trials, replays):
        """In the positions that are `better`, move 2 wins 30 points more often."""
        means = [0.8 if each.state in better and each.actions == (2,) else 0.5 for each in trials]
        wins = np.reshape(means, (-1, 1)) + self._rng.uniform(-0.2, 0.2, (len(trials), replays))
        return np.stack([wins, 1 - wins], axis=2)

    def review(self, top=3):
        decisions = [Lottery(step, step, 0, step, (0,), "a draw") for step in range(30)]
        game = PlayedGame(decisions, 30, [{}], None, None)
        return judge_games([game], self, 200, top)


def test_costs_are_not_the_maximum_of_noise(alphamon):
    rng = np.random.default_rng(0)
    runs = [Lotteries(alphamon.judge, rng, own=1).review() for _ in range(40)]
    costs = [each.cost for run in runs for each in run.costliest]
    assert len(costs) > 100
    assert abs(np.mean([each.value for each in costs])) < 0.012
    assert np.mean([each.low <= 0 <= each.high for each in costs]) > 0.88
    assert sum(sum(run.players[0].errors.values()) for run in runs) <= 2


def test_an_error_is_graded_only_if_it_could_be_known_and_did_cost(alphamon):
    found = Lotteries(alphamon.judge, np.random.default_rng(0), (3, 9, 20), (3, 9, 25)).review()
    graded = {each.step: each for each in found.games[0].moments if each.grade}
    assert {step: (each.grade, each.better) for step, each in graded.items()} == dict.fromkeys(
        (3, 9), ("blunder", "move 2")
    )
    assert [each.cost.value for each in graded.values()] == pytest.approx([0.3] * 2, abs=0.07)


def test_a_win_that_the_judge_overlooks_is_not_called_luck(alphamon):
    steps = range(1, 30, 3)
    found = Lotteries(alphamon.judge, np.random.default_rng(0), steps, steps).review()
    assert found.players[0].mean_loss.value == pytest.approx(0.1, abs=0.015)
    assert sum(each.discovery.value for each in found.games[0].moments) == pytest.approx(3, abs=0.45)
    assert abs(found.players[0].luck.value) < 0.5


def test_the_judge_says_when_it_hardly_knows_a_deck(ptcg, alphamon):
    cards = read_episode(VERSION_1).games[0].ids
    assert sorted(cards[:DECK_SIZE]) == sorted(load_deck("lucario").cards)
    save_net(
        Path("lucario.safetensors"), replace(alphamon.net, recipe={"cards": sorted(set(cards[:DECK_SIZE]))})
    )
    result = review(VERSION_1, judge="lucario.safetensors")
    (note,) = result.to_dict()["notes"]
    assert (result.policy, result.unknown_cards[0]) == ("lucario", [])
    assert "hardly knows the deck of seat 1" in note
    assert "Staryu" in note


def test_a_search_may_be_the_judge(ptcg):
    episode = load(VERSION_1)
    del frames(episode)[16:], episode["steps"][17:]
    result = review(save(episode), judge="gumbel:sims=2")
    assert result.policy == "gumbel:sims=2"
    assert 0 < result.games[0].last_position.value < 1


def test_the_best_move_cannot_depend_on_cards_that_the_player_has_not_seen(ptcg, decisions, playouts):
    decision = next(each for each in decisions if each.prompt.is_main and each.prompt.turn >= 3)
    true, key = decision.trial(decision.played), np.array([7])
    other = true._replace(state=CompiledGames.reopen(ptcg, true.state.copy(), key, key, resample=True).states)
    assert np.array_equal(*playouts.from_the_players_view("player", [true, other], 64))
    assert not np.array_equal(*playouts.with_true_cards("oracle", [true, other], 64))


def test_answers_are_worded_with_the_cards_that_the_official_logs_name(decisions):
    official, verbs = frames(load(VERSION_1)), set()
    names = {
        card["serial"]: card["name"] for side in official[0]["current"]["players"] for card in side["deck"]
    }
    for decision, after in zip(decisions, official[1:], strict=True):
        log, words = (after["logs"] or [{"type": ""}])[0], decision.played.words
        if decision.prompt.is_main and log["type"] in ("Play", "Attach", "Evolve"):
            verbs.add(verb := log["type"].lower())
            assert words.startswith(verb)
            assert all(names[log[role]] in words for role in ("serial", "serialTarget") if role in log)
    assert len(verbs) == 3


@given(st.floats(0, 0.5), st.floats(0, 0.5), st.sampled_from([30, 200]))
def test_the_interval_of_a_difference_covers(up, down, pairs):
    samples = np.random.default_rng(0).choice([1.0, -1.0, 0.0], (100, pairs), p=[up, down, 1 - up - down])
    assert np.mean([each.low <= up - down <= each.high for each in map(difference_estimate, samples)]) >= 0.87


@given(st.floats(0, 1), st.sampled_from([8, 60]), st.sampled_from([8, 200]))
def test_the_interval_of_a_sum_of_means_covers(shared, replays, fresh):
    """Two means share their random numbers, and a third has its own."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        first, second = shared * rng.normal(size=replays) + (1 - shared) * rng.normal(size=(2, replays))
        total = np.pad(mean_of(first + 1) - mean_of(second), (0, fresh)) + mean_of(
            rng.normal(size=fresh), after=replays
        )
        found = estimate(total, min(replays, fresh), 0)
        covered.append(found.low <= 1 <= found.high)
    assert np.mean(covered) >= 0.88
