"""Grades the decisions. One is an error only if the player could have known better, and it did cost."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Final

from valuebench.judging.curve import Curve
from valuebench.judging.judge import Scale
from valuebench.judging.playouts import Play, replays_each
from valuebench.judging.race import PLAYED, Contest
from valuebench.stats.estimate import Estimate

_TRIALS_A_COST: Final = 4  # Two moves, each with the true cards and from the player's view.


@dataclass(frozen=True)
class Verdict:
    cost: Estimate  # The fall of the chart.
    expected_cost: Estimate  # The same, by what the player could know.
    is_clear: bool  # Both are above zero, even allowing for how many costs are listed.
    grade: str | None
    is_fresh: bool  # It was among its seat's costliest, and was measured again.


def judge_errors(
    contests: Sequence[Contest], curve: Curve, scale: Scale, plays: tuple[Play, Play], replays: int, top: int
) -> dict[Contest, Verdict]:
    """Return a verdict on each decision that had a better move, after the race and with the curve measured.

    `plays` are with the true cards and from the player's view. Each seat's `top` costliest are measured anew.
    """
    doubted = [each for each in contests if each.best != PLAYED]
    sizes = {each: min(curve.cost(each).value, each.gain(each.best).value) for each in doubted}
    ranked = sorted((each for each in doubted if sizes[each] > 0), key=lambda each: -sizes[each])
    seats = sorted({each.decision.seat for each in ranked})
    leaders = [each for seat in seats for each in [one for one in ranked if one.decision.seat == seat][:top]]
    fresh = replays_each(replays, _TRIALS_A_COST, replays)
    curve.measure_afresh(leaders, plays[0], fresh)
    _try_afresh(leaders, plays[1], fresh)
    verdicts, among = {}, max(1, len(leaders))
    for each in doubted:
        cost, expected = curve.cost(each), each.gain(each.best)
        is_clear = min(curve.cost(each, among=among).low, each.gain(each.best, among=among).low) > 0
        grade = scale.grade(min(cost.value, expected.value)) if is_clear else None
        verdicts[each] = Verdict(cost, expected, is_clear, grade, each in leaders)
    return verdicts


def _try_afresh(leaders: Sequence[Contest], play: Play, replays: int) -> None:
    trials = [each.decision.trial(each.moves[move]) for each in leaders for move in (PLAYED, each.best)]
    found = play("Checking what the players could know", trials, replays)
    for each, played, best in zip(leaders, found[::2], found[1::2], strict=True):
        each.fresh = played[:, each.decision.seat], best[:, each.decision.seat]
