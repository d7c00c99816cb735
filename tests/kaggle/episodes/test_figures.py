"""A review's figures, on games where the truth is known from how they were played."""

from functools import partial
from itertools import count
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.episodes import (
    TIMEOUT,
    VERSION_1,
    frames,
    load,
    played_on_ours,
    review,
    rules_agent,
    save,
)
from support.running import assert_agree
from valuebench.envs.compiled.games import CompiledGames
from valuebench.envs.policies import RULES
from valuebench.kaggle.episodes.costs import costliest
from valuebench.kaggle.episodes.decisions import decisions_of, met_chance
from valuebench.kaggle.episodes.following import follow
from valuebench.kaggle.episodes.playouts import Playouts, Trial
from valuebench.kaggle.episodes.reading import read_episode
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder
from valuebench.runs.progress import Progress
from valuebench.stats.score import difference_estimate

DECKS = ("lucario", "starmie")


@pytest.fixture(scope="module")
def followed(ptcg):
    return follow(ptcg, read_episode(VERSION_1))[0]


@pytest.fixture(scope="module")
def decisions(ptcg, followed):
    return decisions_of(ptcg, followed, 1)


@pytest.fixture(autouse=True)
def _draw_no_plots(monkeypatch):
    monkeypatch.setattr("valuebench.report.review_plots.review_plots", lambda review: [])


@pytest.fixture
def playouts(ptcg, tmp_path):
    return Playouts(ptcg, Executor(RunFolder(tmp_path), 1, Progress(shown=False)), 0)


@pytest.mark.parametrize("path", [VERSION_1, TIMEOUT])
def test_swings_add_up_to_the_whole_change(path):
    for game in review(path, replays=4).games:
        split, curve = game.split, [*(each.win_probability for each in game.moments), game.last_position]
        parts = [split.start, split.luck, *split.choices, split.forfeit]
        assert sum(part.value for part in parts) == pytest.approx(1 - game.winner) == split.end.value
        assert np.diff([each.value for each in curve]) == pytest.approx(
            [each.choice.value + each.luck.value for each in game.moments]
        )
        assert split.luck.value == pytest.approx(sum(each.luck.value for each in game.moments))
        for seat, total in enumerate(split.choices):
            assert total.value == pytest.approx(
                sum(each.choice.value for each in game.moments if each.seat == seat)
            )
        assert (split.forfeit.half_width > 0) == bool(game.forfeit)


def test_a_game_played_by_rules_is_all_luck(ptcg):
    (game,) = review(save(played_on_ours(DECKS, rules_agent(ptcg), 1))).games
    assert not any(each.rules_would or each.choice.value for each in game.moments)
    assert game.split.luck.value == pytest.approx(1 - game.winner - game.split.start.value)


def test_luck_is_nil_on_average_and_bad_play_is_put_down_to_choices(ptcg):
    rules, rng = rules_agent(ptcg), Random(0)

    def careless_at_seat_0(battle):
        select, seat = battle.observation()["select"], battle.state["seat"]
        return rules(battle) if seat else rng.sample(range(len(select["option"])), select["maxCount"])

    splits = [
        review(save(played_on_ours(DECKS, careless_at_seat_0, seed)), seed=seed).games[0].split
        for seed in range(12)
    ]
    luck, choices = np.array([(each.luck.value, each.choices[0].value) for each in splits]).T
    assert abs(luck.mean()) < 3 * luck.std() / len(luck) ** 0.5
    assert choices.mean() < -0.15
    assert not any(each.choices[1].value for each in splits)


def test_the_first_win_probability_is_that_of_new_games(ptcg, followed, playouts):
    keys = np.arange(1500)
    blanks = np.zeros(1, followed.states.dtype)
    blanks["cards"]["id"] = followed.recorded.ids
    fresh = CompiledGames.start(ptcg, keys, keys, blanks=blanks)
    RULES.play(fresh)
    replayed = playouts.with_true_cards("start", [Trial(followed.states[:1])], len(keys))[0]
    assert_agree(difference_estimate(replayed), difference_estimate((fresh.states["result"] == 0) * 1.0))


def test_chance_is_found_just_where_the_official_logs_show_it(ptcg, followed, decisions):
    official = frames(load(VERSION_1))
    met, checked = met_chance(ptcg, followed, decisions), set()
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

    for seed in range(60):
        shown = frames(played_on_ours(DECKS, rules, seed))
        step = max(step for step, frame in enumerate(shown[:-1], 1) if frame["select"]["context"] == "Main")
        episode = played_on_ours(DECKS, partial(passing_at, step, count(1)), seed)
        if frames(episode)[-1]["current"]["result"] != shown[-1]["current"]["result"] == 1:
            break
    result = review(save(episode), replays=32, top=1)
    worst = result.costliest[0]
    assert (worst.step, worst.seat, worst.played, worst.is_clear) == (step, 1, "end the turn", True)
    (blunder,) = [each for each in result.games[0].moments if each.rules_would]
    assert (blunder.step, blunder.win_probability.value) == (step, 0)
    assert blunder.rules_would.startswith("attack with ")
    assert blunder.choice.low > 0


def test_costs_are_not_the_maximum_of_noise(decisions):
    rng = np.random.default_rng(0)

    def coin_tosses(stage, trials, replays):
        return rng.integers(2, size=(len(trials), replays)) * 1.0

    runs = [costliest(decisions, coin_tosses, 64, 3) for _ in range(30)]
    costs = [each.cost for run in runs for each in run]
    assert abs(np.mean([each.value for each in costs])) < 0.015
    assert np.mean([each.low <= 0 <= each.high for each in costs]) > 0.9
    assert sum(any(each.is_clear for each in run) for run in runs) <= 3


def test_the_race_finds_the_few_answers_that_are_better(decisions):
    rng, planted = np.random.default_rng(0), {}
    for decision in [each for each in decisions if each.prompt.seat == 0 and not each.prompt.is_main]:
        others = [
            each
            for each in decision.prompt.neighbours(decision.picks)
            if decision.prompt.identity(each) != decision.prompt.identity(decision.picks)
        ]
        if others and len(planted) < 3:
            planted[decision.prompt.turn] = decision.state.tobytes(), decision.trial(others[0]).actions

    def loaded(stage, trials, replays):
        chances = [
            0.8 if (each.state.tobytes(), each.actions) in planted.values() else 0.5 for each in trials
        ]
        return (rng.random((len(trials), replays)) < np.array(chances)[:, None]) * 1.0

    found = [each for each in costliest(decisions, loaded, 2000, 3) if each.seat == 0]
    assert {each.turn for each in found} == set(planted)
    assert [each.cost.value for each in found] == pytest.approx([0.3] * 3, abs=0.04)


def test_a_cost_cannot_depend_on_cards_that_the_player_has_not_seen(ptcg, decisions, playouts):
    decision = next(each for each in decisions if each.prompt.is_main and each.prompt.turn >= 3)
    true, key = decision.trial(decision.picks), np.array([7])
    other = true._replace(state=CompiledGames.reopen(ptcg, true.state.copy(), key, key, resample=True).states)
    assert np.array_equal(*playouts.from_the_players_view("player", [true, other], 64))
    assert not np.array_equal(*playouts.with_true_cards("oracle", [true, other], 64))


def test_answers_are_worded_with_the_cards_that_the_official_logs_name(decisions):
    official, verbs = frames(load(VERSION_1)), set()
    names = {
        card["serial"]: card["name"] for side in official[0]["current"]["players"] for card in side["deck"]
    }
    for decision, after in zip(decisions, official[1:], strict=True):
        log, words = (after["logs"] or [{"type": ""}])[0], decision.prompt.words(decision.picks)
        if decision.prompt.is_main and log["type"] in ("Play", "Attach", "Evolve"):
            verbs.add(verb := log["type"].lower())
            assert words.startswith(verb)
            assert all(names[log[role]] in words for role in ("serial", "serialTarget") if role in log)
    assert len(verbs) == 3


@given(st.floats(0, 0.5), st.floats(0, 0.5), st.sampled_from([30, 200]))
def test_the_interval_of_a_difference_covers(up, down, pairs):
    samples = np.random.default_rng(0).choice([1.0, -1.0, 0.0], (100, pairs), p=[up, down, 1 - up - down])
    assert np.mean([each.low <= up - down <= each.high for each in map(difference_estimate, samples)]) >= 0.87
