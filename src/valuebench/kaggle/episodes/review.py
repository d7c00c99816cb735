"""Reviews one episode: its swings in win probability, and its costliest decisions."""

from dataclasses import dataclass

from valuebench.kaggle.episodes.costs import Cost, costliest
from valuebench.kaggle.episodes.decisions import Decision, decisions_of, met_chance
from valuebench.kaggle.episodes.following import FollowedGame
from valuebench.kaggle.episodes.playouts import POLICY, Playouts
from valuebench.kaggle.episodes.reading import Episode
from valuebench.kaggle.episodes.swings import GameReview, review_game

PROTOCOL = 1  # Raise it when the same settings would give other shards.


@dataclass(frozen=True, repr=False)
class Review:
    episode: str
    version: int  # Of the official engine.
    teams: tuple[str, ...]
    winner: int | None
    policy: str
    seed: int
    replays_per_position: int
    replays: int
    capped_replays: int
    decisions: int
    games: list[GameReview]
    costliest: list[Cost]


def review_episode(
    episode: Episode, games: list[FollowedGame], playouts: Playouts, replays: int, top: int
) -> Review:
    reviews: list[GameReview] = []
    all_decisions: list[Decision] = []
    for number, game in enumerate(games, 1):
        decisions = decisions_of(playouts.engine, game, number)
        met = met_chance(playouts.engine, game, decisions)
        reviews.append(
            review_game(game, number, decisions, met, episode.teams, playouts.with_true_cards, replays)
        )
        all_decisions += decisions
    costs = costliest(all_decisions, playouts.from_the_players_view, replays, top)
    return Review(
        episode=episode.name,
        version=episode.version,
        teams=episode.teams,
        winner=episode.winner,
        policy=POLICY.name,
        seed=playouts.seed,
        replays_per_position=replays,
        replays=playouts.replays,
        capped_replays=playouts.capped,
        decisions=len(all_decisions),
        games=reviews,
        costliest=costs,
    )
