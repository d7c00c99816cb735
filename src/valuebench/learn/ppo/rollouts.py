"""Whole games on the vector environment, with the learner's moves sampled from its policy."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from valuebench.engine.contract import BLIND, RULED_OUT
from valuebench.engine.features import Allocator
from valuebench.engine.layout import Records
from valuebench.engine.runner import Runner
from valuebench.engine.traits import Flags, Ints
from valuebench.envs.interface import Policy
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.vector import Step, VectorEnv
from valuebench.learn.lessons import Choices
from valuebench.nets.net import Tower
from valuebench.nets.reading import HINTS, Shorts
from valuebench.search.moves import NO_MOVE, Moves, list_moves, options_of
from valuebench.stats.snapshots import Floats


@dataclass(frozen=True)
class Experience:
    """A row for each of the learner's decisions that had a choice. Each game's come in the order of play."""

    seen: Shorts
    shown: Shorts  # What a standalone critic sees. It has no columns unless that is more.
    counts: Ints  # Of moves.
    picks: Ints
    actors: Ints
    games: Ints
    earned: Floats  # By each seat, before it.
    predicted: Floats  # Each seat's rewards to come, by the policy's own head, or else 0.
    # A row for each move.
    features: Shorts
    logits: NDArray[np.float32]
    # A row for each game. One that reaches the length cap ends there.
    returns: Floats
    capped: Flags

    def __len__(self) -> int:
        return len(self.seen)

    @property
    def choices(self) -> Choices:
        return Choices(self.seen, self.counts, self.features, self.logits, False)

    @property
    def to_come(self) -> Floats:
        to_come: Floats = self.returns[self.games] - self.earned
        return to_come

    def own(self, by_seat: Floats) -> Floats:
        own: Floats = by_seat[np.arange(len(self)), self.actors]
        return own


def joined(parts: Sequence[Experience]) -> Experience:
    firsts = np.cumsum([0, *(len(part.returns) for part in parts)])
    arrays = {
        each.name: np.concatenate([getattr(part, each.name) for part in parts]) for each in fields(Experience)
    }
    arrays["games"] += np.repeat(firsts[:-1], [len(part) for part in parts])
    return Experience(**arrays)


@dataclass(frozen=True)
class Rollout:
    engine: Runner
    blanks: Records
    policy: Tower
    opponent: Policy | None  # In every seat but one. None is self-play.
    games: int
    copies: int  # So many games in a row have the same deal, luck and seat.
    key: int
    sight: int = BLIND  # Of `shown`.

    def play(self) -> Experience:
        return _Table(self).play()


def _allowed(moves: Moves) -> Moves:
    is_barred = moves.are_real & (moves.ratings * 100 <= RULED_OUT)
    is_barred &= (moves.are_real & ~is_barred).any(1, keepdims=True)
    return moves._replace(actions=np.where(is_barred, NO_MOVE, moves.actions))


class _Table:
    """Each lane plays one game, and then stands still."""

    def __init__(self, plan: Rollout) -> None:
        self.plan, seats, memory = plan, plan.engine.game.seats, Allocator(plan.engine)
        self.env = VectorEnv(
            memory, plan.games, plan.blanks, seed=plan.key, features=False, copies=plan.copies
        )
        self.actors, self.batch = self.env.reset().seat, self.env.batch
        self.rng, self.seats = (
            np.random.default_rng(plan.key),
            (np.arange(plan.games) // plan.copies + plan.key % seats) % seats,
        )
        self.is_live, self.capped = np.ones(plan.games, np.bool_), np.zeros(plan.games, np.bool_)
        self.returns, self.rows = np.zeros((plan.games, seats)), defaultdict[str, list[NDArray[Any]]](list)

    def _take(self, step: Step) -> None:
        self.actors = step.seat
        self.returns += step.rewards * self.is_live[:, None]
        self.capped |= step.truncated
        self.is_live &= ~(step.terminated | step.truncated)

    def _let_the_opponent_play(self) -> None:
        opponent = self.plan.opponent
        while opponent and len(rows := np.flatnonzero(self.is_live & (self.actors != self.seats))):
            if isinstance(opponent, CompiledPolicy):
                self._take(self.env.autoplay(opponent.name, self.seats[rows], rows))
            else:
                self._take(self.env.step(opponent.choose(self.batch, rows), rows))

    def _sample(self, rows: Ints, moves: Moves) -> Ints:
        """Records the decisions, and returns each one's column among the moves."""
        batch, policy, sight, real = self.batch, self.plan.policy, self.plan.sight, moves.are_real
        seen, options, actors = (
            batch.summarize(rows, BLIND),
            options_of(batch, rows, moves),
            self.actors[rows],
        )
        if "value.out.weight" in policy.weights:
            logits, predicted = policy.logits_and_values(seen, options, actors)
        else:
            logits, predicted = policy.logits(seen, options), np.zeros_like(self.returns[rows])
        noisy = np.full(real.shape, -np.inf)
        noisy[real] = logits + self.rng.gumbel(size=len(logits))
        columns: Ints = noisy.argmax(1)
        self._record(
            seen=seen,
            shown=seen[:, :0] if sight == BLIND else batch.summarize(rows, sight),
            counts=real.sum(1),
            picks=real.cumsum(1)[np.arange(len(rows)), columns] - 1,
            actors=actors,
            games=rows,
            earned=self.returns[rows],
            predicted=predicted,
            features=options.features,
            logits=logits.astype(np.float32),
        )
        return columns

    def _record(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            self.rows[name].append(array)

    def _record_nothing(self) -> None:
        """So that games without a choice join with others."""
        game, none = self.plan.engine.game, np.zeros(0, np.int64)
        seen, by_seat = self.batch.summarize(none, BLIND), self.returns[none]
        self._record(
            seen=seen,
            shown=seen[:, :0] if self.plan.sight == BLIND else seen,
            earned=by_seat,
            predicted=by_seat,
        )
        self._record(counts=none, picks=none, actors=none, games=none, logits=none.astype(np.float32))
        self._record(features=np.zeros((0, game.option_size + len(HINTS)), np.int16))

    def play(self) -> Experience:
        batch = self.batch
        self._record_nothing()
        self._let_the_opponent_play()
        while len(rows := np.flatnonzero(self.is_live)):
            moves = _allowed(list_moves(batch, rows, batch.decision_keys(rows)))
            columns, is_free = moves.are_real.argmax(1), moves.are_real.sum(1) > 1
            if is_free.any():
                free = Moves(
                    moves.actions[is_free], moves.ratings[is_free], moves.is_experts[is_free], moves.members
                )
                columns[is_free] = self._sample(rows[is_free], free)
            self._take(self.env.step(moves.actions[np.arange(len(rows)), columns], rows))
            self._let_the_opponent_play()
        arrays = {name: np.concatenate(parts) for name, parts in self.rows.items()}
        return Experience(**arrays, returns=self.returns, capped=self.capped)
