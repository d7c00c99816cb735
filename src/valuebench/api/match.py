"""One agent against another."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from valuebench.api.contestants import Venue
from valuebench.api.decks import seat_decks
from valuebench.api.options import whole_number
from valuebench.api.result import Reported
from valuebench.arena.match import PROTOCOL, Match
from valuebench.arena.returns import NO_RANGE, NOT_ZERO_SUM, declared_range, sums_to_zero
from valuebench.arena.tally import Counting, Tally
from valuebench.engine.compiled import CompiledSimulator
from valuebench.engine.policy import CompiledPolicy
from valuebench.engine.random import KEY_LIMIT
from valuebench.errors import ValuebenchError
from valuebench.files import slug
from valuebench.report.match import match_page
from valuebench.report.page import Page
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

MAX_GAMES = 100_000_000
MAX_REPLAYS = 100_000


@dataclass(frozen=True, repr=False)
class MatchResult(Reported, Tally):
    game: str
    a: str
    b: str
    decks: str | None
    engine: str
    seconds: float
    out: Path

    def _page(self) -> Page:
        return match_page(self, self.game, self.a, self.b, self.decks, self.engine)


def match(
    game: Any,
    a: Any,
    b: Any,
    *,
    games: int | None = None,
    decks: Any = (),
    sequential: bool = False,
    edge: float | None = None,
    replays: int = 0,
    engine: str = "ours",
    bank: float = 600,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> MatchResult:
    """Plays `a` against `b` in every other seat. Each seed is played once for each seat that `a` can take.

    Of two `decks`, `a` has the first. With more, every pairing is played, from both sides. A `sequential`
    match stops as soon as the two can be told apart, and `games` is then the most. docs/match.md has more.
    """
    games = whole_number("games", (20_000 if sequential else 1000) if games is None else games, 1, MAX_GAMES)
    seed, table = whole_number("seed", seed, 0, KEY_LIMIT - 1), seat_decks(game, decks)
    if edge is not None and not 1e-6 <= edge <= 1e6:
        raise ValuebenchError(f"--edge must be above zero, such as 0.02 for a score of 0.52, not {edge!r}.")
    venue = Venue(game, engine, bank, device, workers, Progress(shown=progress))
    if edge is not None and edge > 0.5 and venue.traits.only_wins_count:
        raise ValuebenchError("--edge is how far a score is above a half, so at most 0.5.")
    sides, seats = [venue.admit(a), venue.admit(b)], venue.traits.seats
    limits = declared_range(venue.traits)
    lacking = NOT_ZERO_SUM if not sums_to_zero(sides[0].player) else None if limits else NO_RANGE
    if sequential and lacking:
        raise ValuebenchError(f"--sequential can give no verdict. {lacking}")
    games = max(seats, games - games % seats) if sequential else games
    brings_its_own = [not isinstance(each.player, CompiledSimulator) for each in sides]
    planned = venue.schedule(
        sides[0], sides[1], table.by_side(brings_its_own) if table else None, games, seed
    )
    if whole_number("replays", replays, 0, MAX_REPLAYS):
        if (
            sequential
            or not isinstance(planned, Match)
            or not isinstance(planned.rival.policy, CompiledPolicy)
        ):
            raise ValuebenchError(
                "--replays takes a match of fixed length on our engine, against rules, plain or random."
            )
        planned = replace(planned, replays=replays)
    about: dict[str, Any] = {
        "game": venue.traits.name,
        "a": sides[0].name,
        "b": sides[1].name,
        "decks": table and table.described(brings_its_own),
        "engine": engine,
    }
    settings = about | venue.settings | {"deck_lists": table and table.digest, "protocol": PROTOCOL}
    settings |= {"games": games, "sequential": sequential, "replays": replays, "seed": seed}
    counting = Counting(by_score=venue.traits.only_wins_count, sequential=sequential, return_range=limits)

    with open_run(
        Path(out) if out else None, "match", slug(venue.traits.name), settings, inputs=venue.inputs
    ) as folder:
        title = f"Playing {'up to ' * sequential}{games:,} games"
        with venue.keeping_records(folder):
            venue.executor(folder).read_until(
                "games", title, planned.shards, planned.play_shard, counting.has_enough_with
            )
        return MatchResult(
            **vars(counting.tally(edge, lacking)), **about, seconds=folder.seconds, out=folder.path
        ).write_files()
