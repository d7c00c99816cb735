"""The data from which the page of `review` draws its board, its chart and its moves."""

from typing import Any

from valuebench.judging.judge import Scale
from valuebench.judging.record import PlayedGame, Recording
from valuebench.judging.review import GameReview, Moment, Review
from valuebench.kaggle.episodes.boards import printed_facts
from valuebench.report.page import Viewer
from valuebench.stats.estimate import Estimate

_DIGITS = 4


def viewer_of(review: Review, recording: Recording, scale: Scale, endings: list[str]) -> Viewer:
    """`endings` say how each game ended."""
    players = [
        {"name": team, "deck": review.decks[seat] if review.decks else None}
        | {"decisions": player.decisions, "errors": player.errors}
        | {"meanLoss": _short(player.mean_loss), "luck": _short(player.luck)}
        for seat, (team, player) in enumerate(zip(review.teams, review.players, strict=True))
    ]
    games = zip(review.games, recording.games, endings, strict=True)
    data = {
        "judge": review.policy,
        "isProbability": scale.is_probability,
        "leastCost": scale.thresholds[0],
        "seat": recording.seat,
        "players": players,
        "cards": recording.cards,
        "facts": printed_facts(recording.cards),
        "games": [_game(*each) for each in games if each[1].boards],
    }
    return Viewer(review.game, data)


def _rounded(values: tuple[float, ...]) -> list[float]:
    return [round(each, _DIGITS) for each in values]


def _short(estimate: Estimate | None) -> list[float] | None:
    """Return an estimate as its value and half the width of its interval."""
    return _rounded((estimate.value, estimate.half_width)) if estimate else None


def _moment(moment: Moment) -> dict[str, Any]:
    return {
        **{
            name: getattr(moment, name)
            for name in ("step", "turn", "seat", "played", "better", "chance", "grade")
        },
        "values": _rounded(moment.values),
        "after": _rounded(moment.values_after),
        "afterLuck": _rounded(moment.values_after_luck),
        "cost": _short(moment.cost),
        "expectedCost": _short(moment.expected_cost),
        "alternatives": [
            {
                "move": each.move,
                "value": round(each.value, _DIGITS),
                "gain": _short(each.gain),
                "isBest": each.is_best,
            }
            for each in moment.alternatives
        ],
    }


def _game(review: GameReview, game: PlayedGame, ending: str) -> dict[str, Any]:
    last = review.moments[-1] if review.moments else None
    end = {
        "step": last.step + 1 if last else 1,
        "turn": last.turn if last else 0,
        "values": _rounded(review.last_values),
        "ending": ending,
    }
    positions = [*map(_moment, review.moments), end]
    return {
        "number": review.game,
        "winner": review.winner,
        "positions": [each | {"board": board} for each, board in zip(positions, game.boards, strict=True)],
    }
