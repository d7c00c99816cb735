"""Reviews some games between the same players: their values, their luck, and their errors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from valuebench.judging.curve import Curve, Swing
from valuebench.judging.judge import GRADES, Scale
from valuebench.judging.playouts import Playouts
from valuebench.judging.race import PLAYED, Contest, race
from valuebench.judging.record import Departure, Forfeit, PlayedGame, Subject
from valuebench.judging.verdicts import Verdict, judge_errors
from valuebench.stats.estimate import Estimate

PROTOCOL: Final = 3  # Raise it when the same settings would give other shards.
_MOST_ALTERNATIVES: Final = 5


@dataclass(frozen=True)
class Alternative:
    """One of a decision's moves, valued for its player by what that player could know."""

    move: str
    value: float
    gain: Estimate | None  # On the move that was played. None for that move itself.
    is_best: bool


@dataclass(frozen=True)
class Moment:
    """One decision. `win_probability` and its changes are seat 0's, and the costs are the player's."""

    step: int
    turn: int
    seat: int
    played: str
    rules_would: str | None  # The judge's own move. None where that comes to the same.
    better: str | None  # The best move that was found. None where that was played.
    chance: str | None  # What was drawn or flipped next, if anything.
    win_probability: Estimate | None  # Before the choice. None in a game for points.
    choice: Estimate
    luck: Estimate
    discovery: Estimate  # The rest of the change to the next decision. See `curve.py`.
    values: tuple[float, ...]  # Each seat's, before the choice.
    values_after: tuple[float, ...]  # After it, but before anything is drawn.
    values_after_luck: tuple[float, ...]
    cost: Estimate
    expected_cost: Estimate | None
    grade: str | None
    alternatives: list[Alternative]  # The best first. The move that was played is among them.


@dataclass(frozen=True)
class Split:
    """The parts of a game's outcome for seat 0: start + luck + choices + forfeit = end."""

    start: Estimate
    luck: Estimate
    choices: tuple[Estimate, ...]  # By the seat that chose. They include the discoveries in its positions.
    forfeit: Estimate
    end: Estimate  # The result or, where the review stops short of it, the last position's value.


@dataclass(frozen=True)
class GameReview:
    game: int  # From 1.
    winner: int | None
    forfeit: Forfeit | None
    departure: Departure | None
    split: Split | None  # None if not even the first position is ours.
    last_position: Estimate | None  # Seat 0's value after the last decision.
    last_values: tuple[float, ...]  # Each seat's.
    moments: list[Moment]


@dataclass(frozen=True)
class Cost:
    """One of a seat's costliest decisions, measured on replays that played no part in picking it."""

    game: int
    step: int
    turn: int
    seat: int
    played: str
    better: str
    cost: Estimate
    expected_cost: Estimate
    is_clear: bool
    grade: str | None


@dataclass(frozen=True)
class Player:
    """One seat's figures, over all the games."""

    decisions: int  # Those with two or more distinct moves.
    mean_loss: Estimate  # The mean of their costs.
    luck: Estimate
    errors: dict[str, int]  # By grade.


@dataclass(frozen=True, repr=False)
class Judgement:
    policy: str  # The judge.
    scale: Scale
    seed: int
    replays_per_position: int
    replays: int
    capped_replays: int
    decisions: int
    players: list[Player]
    games: list[GameReview]
    costliest: list[Cost]


@dataclass(frozen=True, repr=False)
class Review(Judgement, Subject):
    unknown_cards: list[list[str]]  # For each deck, its cards that the judge was not trained on.


@dataclass(frozen=True)
class _Figures:
    """Reads a review's figures off its curve and its verdicts."""

    curve: Curve
    verdicts: dict[Contest, Verdict]
    scale: Scale
    seats: int

    def _alternatives(self, contest: Contest) -> list[Alternative]:
        if not len(contest.values[PLAYED]):
            return []
        found, base = [], contest.played_value
        for index, move in enumerate(contest.moves):
            gain = None if index == PLAYED else contest.gain(index)
            value = self.scale.clip(base + (gain.value if gain else 0))
            found.append(Alternative(move.words, value, gain, index == contest.best))
        found.sort(key=lambda each: (not each.is_best, -each.value))
        return [each for rank, each in enumerate(found) if rank < _MOST_ALTERNATIVES or not each.gain]

    def _moment(self, contest: Contest) -> Moment:
        curve, decision, verdict = self.curve, contest.decision, self.verdicts.get(contest)
        choice = curve.choices[contest]
        own, best = (
            None if move == PLAYED else contest.moves[move].words for move in (contest.own, contest.best)
        )
        return Moment(
            step=decision.step,
            turn=decision.turn,
            seat=decision.seat,
            played=contest.moves[PLAYED].words,
            rules_would=own,
            better=best,
            chance=decision.chance,
            win_probability=curve.level(choice.start) if self.scale.is_probability else None,
            choice=curve.total([choice]),
            luck=curve.total([curve.lucks[contest]]),
            discovery=curve.total([curve.discoveries[contest]]),
            values=curve.values(choice.start),
            values_after=curve.values(choice.end),
            values_after_luck=curve.values(curve.lucks[contest].end),
            cost=curve.cost(contest),
            expected_cost=verdict.expected_cost if verdict else None,
            grade=verdict.grade if verdict else None,
            alternatives=self._alternatives(contest),
        )

    def _choices(self, contests: Sequence[Contest], seat: int) -> list[Swing]:
        return [self.curve.choices[each] for each in contests if each.decision.seat == seat]

    def game(
        self, number: int, game: PlayedGame, contests: Sequence[Contest], ends: tuple[int, Swing] | None
    ) -> GameReview:
        about, curve = (number, game.winner, game.forfeit, game.departure), self.curve
        if ends is None:
            return GameReview(*about, None, None, (), [])
        first, (last, result) = ends
        found = [curve.found[each] for each in contests if each in curve.found]
        by_seat = [
            self._choices(contests, seat) + [swing for finder, swing in found if finder == seat]
            for seat in range(self.seats)
        ]
        split = Split(
            curve.level(first),
            curve.total([curve.lucks[each] for each in contests]),
            tuple(map(curve.total, by_seat)),
            curve.total([Swing(last, result)]),
            curve.level(result),
        )
        return GameReview(
            *about, split, curve.level(last), curve.values(last), [*map(self._moment, contests)]
        )

    def player(self, contests: Sequence[Contest], seat: int) -> Player:
        decisions = sum(each.decision.seat == seat and len(each.moves) > 1 for each in contests)
        grades = [verdict.grade for each, verdict in self.verdicts.items() if each.decision.seat == seat]
        return Player(
            decisions,
            self.curve.total(self._choices(contests, seat), seat, factor=-1 / max(1, decisions)),
            self.curve.total([self.curve.lucks[each] for each in contests], seat),
            {grade: grades.count(grade) for grade in GRADES},
        )

    def costs(self, number: int, contests: Sequence[Contest]) -> list[Cost]:
        return [
            Cost(
                number,
                each.decision.step,
                each.decision.turn,
                each.decision.seat,
                each.moves[PLAYED].words,
                each.moves[each.best].words,
                verdict.cost,
                verdict.expected_cost,
                verdict.is_clear,
                verdict.grade,
            )
            for each in contests
            if (verdict := self.verdicts.get(each)) and verdict.is_fresh
        ]


def judge_games(games: Sequence[PlayedGame], playouts: Playouts, replays: int, top: int) -> Judgement:
    """Review the games. With `top` 0, no move is tried but the player's and the judge's own."""
    scale, seats = playouts.judge.scale, playouts.judge.env.traits.seats
    answers = iter(playouts.own_answers([each for game in games for each in game.decisions]))
    by_game = [[Contest(each, next(answers), scale) for each in game.decisions] for game in games]
    contests, curve = [each for own in by_game for each in own], Curve(scale, seats)
    if top:
        race(contests, playouts.from_the_players_view, replays)
    ends = [
        curve.add_game(game, own) if game.boards else None for game, own in zip(games, by_game, strict=True)
    ]
    curve.measure(playouts.with_true_cards, replays)
    plays = playouts.with_true_cards, playouts.from_the_players_view
    verdicts = judge_errors(contests, curve, scale, plays, replays, top) if top else {}
    figures = _Figures(curve, verdicts, scale, seats)
    costs = [cost for number, own in enumerate(by_game, 1) for cost in figures.costs(number, own)]
    return Judgement(
        policy=playouts.judge.name,
        scale=scale,
        seed=playouts.seed,
        replays_per_position=curve.replays_per_point,
        replays=playouts.replays,
        capped_replays=playouts.capped,
        decisions=len(contests),
        players=[figures.player(contests, seat) for seat in range(seats)],
        games=[
            figures.game(number, *each)
            for number, each in enumerate(zip(games, by_game, ends, strict=True), 1)
        ],
        costliest=sorted(costs, key=lambda each: -each.cost.value),
    )
