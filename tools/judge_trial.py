"""Measures the judge of `review` at ptcg, on the shipped decks, and prints the figures of its guide.

    python tools/judge_trial.py calibration [--games 300] [--pair AGENT AGENT]...
    python tools/judge_trial.py blunders [--games 16]

`calibration` plays other agents against each other, and scores the win probabilities of the judge and of
`rules` against the results. `blunders` lets the judge play itself, but once in each game ends a turn in place
of an attack that would take a Prize card. It reviews each game with the defaults. Both take --judge and
--seed.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

import valuebench
from valuebench.api.judges import load_judge
from valuebench.api.names import load_compiled
from valuebench.engine.layout import Records, copy, join
from valuebench.engine.random import derive_keys
from valuebench.engine.traits import Ints
from valuebench.envs.compiled.games import CompiledGames
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.rules.terms import ATTACK, END_TURN, RETREAT, Area, Context
from valuebench.judging.judge import GRADES, Judge
from valuebench.judging.playouts import Playouts
from valuebench.judging.record import Trial
from valuebench.kaggle.episodes.writing import lay_out, replies_of
from valuebench.report.figures import with_interval
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder
from valuebench.runs.progress import Progress
from valuebench.stats.score import mean_estimate
from valuebench.stats.snapshots import Floats

PAIRS = [("rules", "rules"), ("plain", "plain"), ("sample", "rules"), ("sample", "sample")]
_TURNS = 6  # A game gives the start of one of its first so many turns, and of the one so many turns later.
_REPLAYS, _REPLAYS_OF_RULES = 24, 96  # Whole games under `rules` are much the noisier.
_BINS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 1.01)
_QUIET = Progress(shown=False)
_ROW = np.zeros(1, np.int64)


def _positions(judge: Judge, pair: tuple[str, str], keys: Ints) -> tuple[list[Trial], Ints, Floats]:
    """Return positions of games between the pair, each one's game, and seat 0's score in it."""
    lineup = [load_compiled(GAME, "the trial", _QUIET, name).policy for name in pair]
    games, trials, owners = judge.env.reset(keys, derive_keys(keys, 1)), [], []
    for later in (0, _TURNS):
        last_turns = 1 + later + np.arange(len(keys)) % _TURNS
        while len(rows := games.running()) and len(rows := rows[games.locate(rows)[0] <= last_turns[rows]]):
            seats = games.current_player(rows)
            for seat, policy in enumerate(lineup):
                if len(own := rows[seats == seat]):
                    games.step(own, policy.choose(games, own))
        trials += [Trial(games.snapshots(_ROW + row)) for row in games.running()]
        owners += games.running().tolist()
    games.play(lineup)
    return trials, np.array(owners), (games.returns()[owners, 0] + 1) / 2


def _forecasts(judge: Judge, trials: list[Trial], replays: int, seed: int) -> Floats:
    """Return win probabilities. Counts of wins get half a game each way, so that none is certain."""
    with tempfile.TemporaryDirectory() as scratch:
        playouts = Playouts(judge, Executor(RunFolder(Path(scratch)), 1, _QUIET), seed)
        means = playouts.with_true_cards("trial", trials, replays)[:, :, 0].mean(1)
    return means.clip(0.005, 0.995) if judge.critic else (means * replays + 0.5) / (replays + 1)


def _by_game(values: Floats, owners: Ints) -> str:
    counts = np.bincount(owners)
    return with_interval(mean_estimate(np.bincount(owners, values)[counts > 0], counts[counts > 0]))


def _slope(forecasts: Floats, scores: Floats) -> float:
    """Return the factor by which the log-odds would best be scaled. It is 1 for a calibrated judge."""
    odds, slope = logit(forecasts), 0.5
    for _ in range(20):
        fitted = expit(slope * odds)
        slope += odds @ (scores - fitted) / (odds**2 @ (fitted * (1 - fitted)))
    return slope


def calibration(options: argparse.Namespace) -> None:
    judge, rules = (load_judge(GAME, name, _QUIET).judge for name in (options.judge, "rules"))
    for number, pair in enumerate(options.pair or PAIRS):
        trials, owners, scores = _positions(
            judge, pair, derive_keys(options.seed, number, np.arange(options.games))
        )
        forecasts = [
            _forecasts(*each, options.seed)
            for each in ((judge, trials, _REPLAYS), (rules, trials, _REPLAYS_OF_RULES))
        ]
        ours, theirs = (-scores * np.log(each) - (1 - scores) * np.log(1 - each) for each in forecasts)
        print(
            f"{' against '.join(pair)}, {len(trials)} positions: log loss {ours.mean():.3f}, under rules "
            f"{theirs.mean():.3f}, difference {_by_game(ours - theirs, owners)}, slope "
            f"{_slope(forecasts[0], scores):.2f}, under rules {_slope(forecasts[1], scores):.2f}"
        )
        for index in range(1, len(_BINS)):
            if (rows := np.digitize(forecasts[0], _BINS) == index).any():
                said, scored = forecasts[0][rows].mean(), _by_game(scores[rows], owners[rows])
                print(f"  {rows.sum()} positions at {said:.3f} scored {scored}")


def _takes_a_prize(games: CompiledGames, judge: Judge) -> bool:
    """Say whether the judge's next action is an attack after which it takes a Prize card."""
    seat, aside = int(games.states["seat"][0]), games.clone()
    if (
        games.states["prompt"]["context"][0] != Context.MAIN
        or not ATTACK <= judge.player.choose(games, _ROW)[0] < RETREAT
    ):
        return False
    aside.play_through(judge.player, games.locate(_ROW)[0])
    before, after = (each.states["players"]["piles"]["count"][0, seat, Area.PRIZE] for each in (games, aside))
    return bool(after < before)


def _planted_games(judge: Judge, seed: int) -> Iterator[tuple[Records, list[int], int]]:
    """Yield games' states and actions, and the step that leaves out one of the first three such attacks."""
    for number in count():
        keys = derive_keys(seed, number)
        games, actions, prompts = judge.env.reset(keys, keys), [], 0
        states, chances, planted = [copy(games.states)], 0, None
        while len(games.running()):
            prompts += not games.states["mid_prompt"][0]
            action = int(judge.player.choose(games, _ROW)[0])
            if planted is None and _takes_a_prize(games, judge) and (chances := chances + 1) > number % 3:
                action, planted = END_TURN, prompts
            games.step(_ROW, _ROW + action)
            actions.append(action)
            states.append(copy(games.states))
        if planted:
            yield join(states), actions, planted


def blunders(options: argparse.Namespace) -> None:
    judge, errors, losses, seconds = load_judge(GAME, options.judge, _QUIET).judge, [], [], []
    for states, actions, step in islice(_planted_games(judge, options.seed), options.games):
        replies = replies_of(judge.env.engine, states, actions)
        with tempfile.TemporaryDirectory() as scratch:
            path, started = Path(scratch, "game.json"), time.process_time()
            path.write_text(json.dumps(lay_out(replies, states[0]["cards"]["id"].tolist(), "AB", None)))
            result = valuebench.review(
                path, judge=options.judge, out=Path(scratch, "run"), workers=1, progress=False
            )
        others = list(result.games[0].moments)
        planted = others.pop(step - 1)
        print(
            f"Planted at {planted.values[planted.seat]:.0%}: cost {planted.cost.value:.3f}, {planted.grade}. "
            f"Of {len(others)} other decisions: {[each.grade for each in others if each.grade]}"
        )
        errors.append([sum(each.grade == grade for each in others) for grade in GRADES])
        losses.append(
            (sum(each.cost.value for each in others), sum(each.decisions for each in result.players) - 1)
        )
        seconds.append(time.process_time() - started)
    means = dict(zip(GRADES, np.mean(errors, 0).round(2).tolist(), strict=True))
    print(f"The judge's own errors a game: {means}")
    print(f"Its loss per decision: {with_interval(mean_estimate(*np.transpose(losses)), '.4f')}")
    print(f"A review took {np.median(seconds):.1f} s of CPU time, once the engine was loaded.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("trial", choices=("calibration", "blunders"))
    parser.add_argument("--games", type=int)
    parser.add_argument("--pair", nargs=2, action="append", metavar="AGENT")
    parser.add_argument("--judge")
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    run, games = (calibration, 300) if options.trial == "calibration" else (blunders, 16)
    options.games = options.games or games
    run(options)


if __name__ == "__main__":
    main()
