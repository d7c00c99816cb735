"""Finds the decisions that cost each seat most, judged by what it could know.

The best of many noisy estimates is too high. So a race only picks out the decisions and their better
answers, and the figures come from fresh replays that played no part in it.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Final

import numpy as np

from valuebench.games.ptcg.rules.terms import SEATS
from valuebench.kaggle.episodes.decisions import Decision
from valuebench.kaggle.episodes.playouts import Play
from valuebench.kaggle.episodes.prompts import Picks
from valuebench.stats.estimate import Estimate
from valuebench.stats.score import difference_estimate
from valuebench.stats.snapshots import Floats

_MOST_CANDIDATES: Final = 32
# Each round of the race has its replays, as a share of the run's, and the most candidates for one decision
# or of one idea that may go on from it. A quarter of the field goes on.
_ROUNDS: Final = ((1 / 32, 5), (1 / 8, 3), (1 / 2, 1))
_THINNING: Final = 4
_FEWEST_REPLAYS: Final = 4
_FINAL_FACTOR: Final = 2


@dataclass(frozen=True)
class Cost:
    """A decision, a better answer to it, and the win probability that was lost."""

    game: int
    step: int
    turn: int
    seat: int
    played: str
    better: str
    cost: Estimate  # The seat's win probability after `better`, less that after `played`.
    is_clear: bool  # Above zero, even allowing for how many costs are listed.


@dataclass
class _Candidate:
    """Another answer to a decision, and how it has done in the race."""

    decision: Decision
    picks: Picks
    gained: float = 0.0

    @property
    def idea(self) -> Hashable:
        """The move within its turn. Overlooking it at several prompts of a turn is one mistake."""
        return _in_its_turn(self.decision, self.picks)


def _in_its_turn(decision: Decision, picks: Picks) -> Hashable:
    return decision.game, decision.prompt.turn, decision.prompt.seat, decision.prompt.identity(picks)


def costliest(decisions: Sequence[Decision], play: Play, replays: int, top: int) -> list[Cost]:
    """Return up to `top` costs for each seat, the largest first, however the fresh replays turn out."""
    fields = [[] if top == 0 else list(_candidates(decisions, seat)) for seat in range(SEATS)]
    for number, (share, alike) in enumerate(_ROUNDS, 1):
        racing, stage = list(chain(*fields)), f"Trying other choices {number} of {len(_ROUNDS)}"
        gains = _gains(racing, play, stage, max(_FEWEST_REPLAYS, round(replays * share)))
        for each, gain in zip(racing, gains, strict=True):
            each.gained += gain.sum()
        for field in fields:
            kept = top if number == len(_ROUNDS) else max(len(field) // _THINNING, _THINNING * top)
            field[:] = islice(_leaders(field, alike), kept)
    finalists = list(chain(*fields))
    gains = _gains(finalists, play, "Measuring the costs afresh", _FINAL_FACTOR * replays)
    costs = [
        Cost(
            each.decision.game,
            each.decision.step,
            each.decision.prompt.turn,
            each.decision.prompt.seat,
            each.decision.prompt.words(each.decision.picks),
            each.decision.prompt.words(each.picks),
            difference_estimate(gain),
            difference_estimate(gain, among=len(finalists)).low > 0,
        )
        for each, gain in zip(finalists, gains, strict=True)
    ]
    return sorted(costs, key=lambda each: -each.cost.value)


def _candidates(decisions: Sequence[Decision], seat: int) -> Iterator[_Candidate]:
    """Yield the other answers to the seat's decisions, but not moves that it made later in the turn.

    `rules`, playing on, might miss such a move, which would then look like the player's mistake.
    """
    own = [decision for decision in decisions if decision.prompt.seat == seat]
    last_made = {_in_its_turn(each, each.picks): each.step for each in own if each.prompt.is_main}
    for decision in own:
        prompt = decision.prompt
        answers = {prompt.identity(decision.picks): decision.picks}
        for picks in (decision.rules_picks, *prompt.neighbours(decision.picks)):
            if last_made.get(_in_its_turn(decision, picks), 0) <= decision.step:
                answers.setdefault(prompt.identity(picks), picks)
        for picks in islice(answers.values(), 1, 1 + _MOST_CANDIDATES):
            yield _Candidate(decision, picks)


def _leaders(field: Sequence[_Candidate], alike: int) -> Iterator[_Candidate]:
    """Yield the best first, with at most `alike` for one decision or idea, since anything beats a blunder."""
    taken: Counter[Hashable] = Counter()
    for each in sorted(field, key=lambda each: -each.gained):
        if max(taken[each.idea], taken[each.decision]) < alike:
            taken.update((each.idea, each.decision))
            yield each


def _gains(candidates: Sequence[_Candidate], play: Play, stage: str, replays: int) -> Floats:
    """Return what each candidate gains its seat over the answer played, [candidates, replays]."""
    decisions = dict.fromkeys(each.decision for each in candidates)
    rows = {decision: row for row, decision in enumerate(decisions, len(candidates))}
    trials = [each.decision.trial(each.picks) for each in candidates]
    scores = play(stage, trials + [each.trial(each.picks) for each in decisions], replays)
    played = scores[[rows[each.decision] for each in candidates]]
    signs = np.array([-1 if each.decision.prompt.seat else 1 for each in candidates])
    gains: Floats = signs[:, None] * (scores[: len(candidates)] - played)
    return gains
