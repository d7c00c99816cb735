"""Estimates a game's win probability at each position, and splits each change into choice and luck.

With V the chance at a position and Q the chance once its choice is made, but before anything is drawn:
choice = Q - V, and luck = next V - Q. Their sum over a game telescopes to its whole change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

import numpy as np

from valuebench.games.ptcg.rules.terms import DRAWN_GAME, SEATS
from valuebench.kaggle.episodes.decisions import Decision
from valuebench.kaggle.episodes.following import Departure, FollowedGame
from valuebench.kaggle.episodes.luck import luck_in_words
from valuebench.kaggle.episodes.playouts import Play, Trial
from valuebench.kaggle.episodes.reading import Forfeit
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import difference_estimate, score_estimate
from valuebench.stats.snapshots import Floats

_NOTHING: Final = Estimate(0.0, 0.0, 0.0)
_SCORES: Final = {0: 1.0, 1: 0.0, DRAWN_GAME: 0.5}


@dataclass(frozen=True)
class Moment:
    """One decision. Every figure is seat 0's."""

    step: int
    turn: int
    seat: int
    played: str
    rules_would: str | None  # None where that comes to the same.
    chance: str | None  # What was drawn or flipped next, if anything.
    win_probability: Estimate  # Before the choice.
    choice: Estimate
    luck: Estimate


@dataclass(frozen=True)
class Split:
    """The parts of a game's outcome for seat 0: start + luck + choices + forfeit = end."""

    start: Estimate
    luck: Estimate
    choices: tuple[Estimate, ...]  # By the seat that chose.
    forfeit: Estimate
    end: Estimate  # The result or, where the review stops short of it, the last win probability.


@dataclass(frozen=True)
class GameReview:
    game: int  # From 1.
    winner: int | None
    forfeit: Forfeit | None
    departure: Departure | None
    split: Split | None  # None if not even the first position is ours.
    last_position: Estimate | None  # The win probability after the last decision.
    moments: list[Moment]


def review_game(
    followed: FollowedGame,
    number: int,
    decisions: Sequence[Decision],
    met_chance: Sequence[bool],
    teams: Sequence[str],
    play: Play,
    replays: int,
) -> GameReview:
    recorded, frames = followed.recorded, followed.frames
    about = (number, recorded.winner, recorded.forfeit, followed.departure)
    if not frames:
        return GameReview(*about, None, None, [])
    result = None if recorded.winner is None or followed.departure else _SCORES[recorded.winner]
    is_played_out = result is not None and not recorded.forfeit
    trials, before, after = _chain(followed, decisions, met_chance, is_played_out)
    scores = play(f"Replaying game {number}", trials, replays)
    if is_played_out:
        scores = np.vstack([scores, np.full(replays, result)])
    choices, lucks = scores[after] - scores[before[:-1]], scores[before[1:]] - scores[after]
    met_chance = [met or swing.any() for met, swing in zip(met_chance, lucks, strict=True)]
    moments = [
        Moment(
            decision.step,
            decision.prompt.turn,
            decision.prompt.seat,
            decision.prompt.words(decision.picks),
            None if decision.follows_rules else decision.prompt.words(decision.rules_picks),
            luck_in_words(frames[index], frames[index + 1], teams) if met_chance[index] else None,
            _probability(scores[before[index]]),
            _NOTHING if decision.follows_rules else difference_estimate(choices[index]),
            difference_estimate(lucks[index]) if met_chance[index] else _NOTHING,
        )
        for index, decision in enumerate(decisions)
    ]
    last = scores[before[-1]]
    end = _probability(last) if result is None else Estimate(result, result, result)
    forfeit = _NOTHING if result is None or is_played_out else difference_estimate(result - last)
    chose = [
        [each.prompt.seat == seat and not each.follows_rules for each in decisions] for seat in range(SEATS)
    ]
    split = Split(
        _probability(scores[0]),
        _total(lucks, met_chance),
        tuple(_total(choices, rows) for rows in chose),
        forfeit,
        end,
    )
    return GameReview(*about, split, end if is_played_out else _probability(last), moments)


def _chain(
    followed: FollowedGame, decisions: Sequence[Decision], met_chance: Sequence[bool], is_played_out: bool
) -> tuple[list[Trial], list[int], list[int]]:
    """Return the trials, and the index of the one that gives each V and each Q.

    Where two values are equal by definition they share a trial, so that a swing of nothing is not noise.
    The end of a game that was played out needs no trial, and its index is the one after the last.
    """
    trials, before, after = [Trial(followed.states[:1])], [0], []
    for index, (decision, was_lucky) in enumerate(zip(decisions, met_chance, strict=True), 1):
        if not decision.follows_rules:
            trials.append(decision.trial(decision.picks))
        after.append(len(trials) - 1)
        is_over = is_played_out and index == len(decisions)
        if was_lucky and not is_over:
            trials.append(Trial(followed.states[index : index + 1]))
        before.append(len(trials) if is_over else len(trials) - 1)
    return trials, before, after


def _probability(scores: Floats) -> Estimate:
    return score_estimate(scores, np.ones(len(scores)))


def _total(swings: Floats, counted: Sequence[bool]) -> Estimate:
    """Estimate the total swing. It sums within each replay number, whose swings are not independent."""
    return difference_estimate(swings[np.flatnonzero(counted)].sum(axis=0)) if any(counted) else _NOTHING
