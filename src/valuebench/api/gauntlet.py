"""`gauntlet` plays a round robin and rates its entrants. `nash` rates them from any table of results."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from typing import Any, Final, NamedTuple
from zlib import crc32

from valuebench.api.clusters import cluster_at
from valuebench.api.config.arena import MAX_GAUNTLET_GAMES, GauntletConfig, NashConfig
from valuebench.api.config.base import command
from valuebench.api.contestants import Contestant, MatchSetup
from valuebench.api.decks import Seating, as_sources, seat_decks
from valuebench.api.match import WithGames
from valuebench.arena.fixtures import distinct_names, write_fixtures
from valuebench.arena.gauntlet import ListedMatch, RoundRobin
from valuebench.arena.match import PROTOCOL
from valuebench.arena.results import Standings, read_results, standings
from valuebench.arena.returns import NO_RANGE, NOT_ZERO_SUM, declared_range, sums_to_zero
from valuebench.engine.random import derive_keys
from valuebench.envs.simulator import Simulator
from valuebench.errors import ValuebenchError
from valuebench.files import sha256_of, slug, write_text
from valuebench.report.page import Page
from valuebench.report.standings import standings_page
from valuebench.tables.schema import note_on_unused

MAX_ENTRANTS: Final = 64
RESULTS_FILE: Final = "results.csv"


@dataclass(frozen=True, repr=False)
class RatingsResult(WithGames, Standings):
    """Each agent's ratings, and the results between each pair."""

    title: str
    notes: list[str]
    seconds: float
    out: Path
    matches: Sequence[ListedMatch] = ()  # A gauntlet's, if `review` can open their games.

    def _page(self, run: str = ".") -> Page:
        return standings_page(self, self.title, self.notes, self.matches, run)


@command(NashConfig)
def nash(config: NashConfig) -> RatingsResult:
    """Rate the agents of a table of results, by Nash averaging and Bradley-Terry."""
    path, started = Path(config.results), time.monotonic()
    table = read_results(path, config.decimal)
    rated, notes = standings(table), note_on_unused(table.unused_columns)
    with config.open_run(slug(path.stem), {"table_sha256": sha256_of(path)}) as folder:
        seconds = time.monotonic() - started
        return RatingsResult(
            **vars(rated), title="Ratings", notes=notes, seconds=seconds, out=folder.path
        ).write_files()


class _Entrant(NamedTuple):
    name: str
    contestant: Contestant
    table: Seating | None  # Its decks, which it takes in turn.


def _split(entry: Any) -> tuple[Any, Any]:
    """Return an entry's agent, and its deck or None."""
    if isinstance(entry, tuple) and len(entry) == 2:
        return entry
    if isinstance(entry, str) and "@" in entry and not Path(entry).exists():
        return entry.rpartition("@")[::2]
    return entry, None


def _entrants(game: Any, entries: Sequence[Any], decks: Any, setup: MatchSetup) -> Iterator[_Entrant]:
    table = seat_decks(game, decks)
    for agent, deck in map(_split, entries):
        contestant = setup.admit(agent)
        if not isinstance(contestant.player, Simulator):
            if deck is not None:
                raise ValuebenchError(f"{contestant.name} is a Kaggle agent, and brings its own deck.")
            yield _Entrant(contestant.name, contestant, table and Seating(table.decks[:1]))
        elif deck is not None and (own := seat_decks(game, [deck])):
            label = own.decks[0].name if len(own.decks) == 1 else Path(deck).resolve().name
            yield _Entrant(f"{contestant.name}@{label}", contestant, own)
        elif table and as_sources(decks):
            yield from (
                _Entrant(f"{contestant.name}@{each.name}", contestant, Seating([each]))
                for each in table.decks
            )
        else:
            yield _Entrant(contestant.name, contestant, table)


@command(GauntletConfig)
def gauntlet(config: GauntletConfig) -> RatingsResult:
    """Play every pair of entries, and rate them. An entry is an agent, `"agent@deck"` or `(agent, deck)`."""
    game, games, seed = config.game, config.games, config.seed
    entries = [config.entries] if isinstance(config.entries, str) else list(config.entries)
    if len(entries) > MAX_ENTRANTS:
        raise ValuebenchError(f"A gauntlet has 2 to {MAX_ENTRANTS} entrants, not {len(entries):,}.")
    cluster = cluster_at(config.ray, config.carry, config.device)
    setup = MatchSetup(game, config, cluster)
    entrants, seats = list(_entrants(game, entries, config.decks, setup)), setup.traits.seats
    if not 2 <= len(entrants) <= MAX_ENTRANTS:
        raise ValuebenchError(f"A gauntlet has 2 to {MAX_ENTRANTS} entrants, not {len(entrants):,}.")
    names, pairs = distinct_names(each.name for each in entrants), list(combinations(range(len(entrants)), 2))
    if games * len(pairs) > MAX_GAUNTLET_GAMES:
        raise ValuebenchError(
            f"That is {games * len(pairs):,} games in all, and {MAX_GAUNTLET_GAMES:,} is the most."
        )
    legs, limits = 1 if seats == 2 else 2, declared_range(setup.traits)
    if legs == 1 and not sums_to_zero(setup.env):
        raise ValuebenchError(NOT_ZERO_SUM)
    is_by_cost = config.luck_adjusted is None and setup.has_shipped_critic
    is_adjusted = [config.luck_adjusted or (is_by_cost and each.contestant.is_slow) for each in entrants]
    meter = setup.luck_meter(config.critic, config.luck_playouts) if any(is_adjusted) else None
    length, matches, fixtures = max(1, round(games / legs / seats)) * seats, [], []
    for pair in pairs:
        key = int(derive_keys(seed, *(crc32(names[each].encode()) for each in pair))[0])
        luck = meter if is_adjusted[pair[0]] or is_adjusted[pair[1]] else None
        for order in (pair, pair[::-1])[:legs]:
            one, other = (entrants[each]._replace(name=names[each]) for each in order)
            lists = [one.table.decks, other.table.decks] if one.table and other.table else None
            planned, fixture = setup.schedule(one.contestant, other.contestant, lists, length, key, luck)
            matches.append(planned)
            sides = fixture.sides[0]._replace(name=one.name), fixture.sides[1]._replace(name=other.name)
            fixtures.append(replace(fixture, sides=sides))
    robin = RoundRobin(names, pairs, matches)
    settings = setup.settings | {"entrants": names, "protocol": PROTOCOL}
    settings["deck_lists"] = [each.table and each.table.digest for each in entrants]
    if config.luck_adjusted is not None:  # By default, shards with and without luck may serve in one run.
        settings |= meter.settings if meter else {"luck": False}
    with config.open_run(slug(setup.traits.name), settings, setup.inputs) as folder:
        title = f"Playing {length * len(matches):,} games"
        if setup.opens_games:
            write_fixtures(folder.path, fixtures)
        with setup.keeping_records(folder):
            setup.executor(folder).complete("games", title, robin.shards, robin.play_shard)
        results, notes = robin.results(folder.read_shards("games", robin.shards), limits)
        write_text(folder.path / RESULTS_FILE, results.as_csv())
        rated = replace(standings(results), games=length * len(matches))
        if limits is None:
            rated, notes = replace(rated, beaten=None), [*notes, f"There is no verdict. {NO_RANGE}"]
        title = f"A gauntlet at {setup.traits.name}"
        listed = [
            ListedMatch(each.sides[0].name, each.sides[1].name, number * length, (number + 1) * length - 1)
            for number, each in enumerate(fixtures if setup.opens_games else ())
        ]
        return RatingsResult(
            **vars(rated), title=title, notes=notes, seconds=folder.seconds, out=folder.path, matches=listed
        ).write_files()
