"""`match` plays one agent against another."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rich.console import Group

from valuebench.api.config.arena import MatchConfig
from valuebench.api.config.base import command
from valuebench.api.contestants import MatchSetup
from valuebench.api.decks import seat_decks
from valuebench.api.result import Reported
from valuebench.arena.breakdown import Breakdown, BreakdownAccumulator
from valuebench.arena.fixtures import write_fixtures
from valuebench.arena.match import PROTOCOL, Match
from valuebench.arena.returns import NO_RANGE, NOT_ZERO_SUM, declared_range, sums_to_zero
from valuebench.arena.summary import MatchAccumulator, MatchSummary
from valuebench.envs.policies import CompiledPolicy
from valuebench.envs.simulator import Simulator
from valuebench.errors import ValuebenchError
from valuebench.files import slug
from valuebench.report import terminal
from valuebench.report.match import match_page, with_breakdown
from valuebench.report.page import Page
from valuebench.runs.folder import Shard


class WithGames(Reported):
    """A result whose page has commands that open its games. Its files hold no path, and so name `.`."""

    @abstractmethod
    def _page(self, run: str = ".") -> Page: ...

    def __rich__(self) -> Group:
        run = f"./{self.out}" if str(self.out).startswith("-") else str(self.out)
        return Group(terminal.render(self._page(run)), *super().__rich__().renderables[1:])


@dataclass(frozen=True, repr=False)
class MatchResult(WithGames, Breakdown, MatchSummary):
    """The figures of a match, from the side of the agent `a`."""

    game: str
    a: str
    b: str
    decks: str | None
    engine: str
    seconds: float
    out: Path

    def _page(self, run: str = ".") -> Page:
        page = match_page(self, self.game, self.a, self.b, self.decks, self.engine)
        return with_breakdown(page, self, self.games, self.a, self.b, run)


@command(MatchConfig)
def match(config: MatchConfig) -> MatchResult:
    """Play `a` against `b` in every other seat. Each seed is played once for each seat that `a` can take.

    Of two `decks`, `a` has the first. With more, every pairing is played, from both sides.
    docs/reference/match.md describes the result.
    """
    sequential, edge, replays, seed = config.sequential, config.edge, config.replays, config.seed
    games, table = config.games or (20_000 if sequential else 1000), seat_decks(config.game, config.decks)
    setup = MatchSetup(config.game, config)
    if edge is not None and edge > 0.5 and setup.traits.only_wins_count:
        raise ValuebenchError("--edge is how far a score is above a half, so at most 0.5.")
    sides, seats = [setup.admit(config.a), setup.admit(config.b)], setup.traits.seats
    limits = declared_range(setup.traits)
    lacking = NOT_ZERO_SUM if not sums_to_zero(setup.env) else None if limits else NO_RANGE
    if sequential and lacking:
        raise ValuebenchError(f"--sequential can give no verdict. {lacking}")
    games = max(seats, games - games % seats) if sequential else games
    brings_its_own = [not isinstance(each.player, Simulator) for each in sides]
    luck = setup.luck_meter(config.critic, config.luck_playouts) if config.luck_adjusted else None
    planned, fixture = setup.schedule(
        sides[0], sides[1], table.by_side(brings_its_own) if table else None, games, seed, luck
    )
    if replays:
        if (
            sequential
            or not isinstance(planned, Match)
            or not isinstance(planned.rival.policy, CompiledPolicy)
        ):
            raise ValuebenchError(
                "--replays takes a match of fixed length at a compiled game on our engine, against "
                "rules, plain or random."
            )
        planned = replace(planned, replays=replays)
    about: dict[str, Any] = {
        "game": setup.traits.name,
        "a": sides[0].name,
        "b": sides[1].name,
        "decks": table and table.described(brings_its_own),
        "engine": config.engine,
    }
    settings = about | setup.settings | {"deck_lists": table and table.digest, "protocol": PROTOCOL}
    settings |= {"games": games, **(luck.settings if luck else {})}
    accumulator = MatchAccumulator(
        by_score=setup.traits.only_wins_count, sequential=sequential, return_range=limits
    )
    parts = BreakdownAccumulator(
        fixture, by_score=setup.traits.only_wins_count, lists_losses=setup.opens_games
    )

    def has_enough_with(shard: Shard) -> bool:
        accumulator.add(shard)
        parts.add(shard, accumulator.games)
        return accumulator.is_decided

    with config.open_run(slug(setup.traits.name), settings, setup.inputs) as folder:
        title = f"Playing {'up to ' * sequential}{games:,} games"
        if setup.opens_games:
            write_fixtures(folder.path, [fixture])
        with setup.keeping_records(folder):
            setup.executor(folder).read_until(
                "games", title, planned.shards, planned.play_shard, has_enough_with
            )
        figures = vars(accumulator.summary(edge, lacking)) | vars(parts.breakdown())
        return MatchResult(**figures, **about, seconds=folder.seconds, out=folder.path).write_files()
