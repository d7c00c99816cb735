"""One agent against another."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from valuebench.api.decks import seat_decks
from valuebench.api.devices import check_device, place
from valuebench.api.names import load_simulator
from valuebench.api.options import whole_number, worker_count
from valuebench.api.result import Reported
from valuebench.arena.match import PROTOCOL, Match, Tally, tally
from valuebench.engine.compiled import CompiledSimulator
from valuebench.engine.policy import BatchedPolicy
from valuebench.engine.random import KEY_LIMIT
from valuebench.errors import ValuebenchError
from valuebench.files import slug
from valuebench.measure.check import fingerprint_of
from valuebench.report.data import FORMAT
from valuebench.report.match import match_page
from valuebench.report.page import Page
from valuebench.runs.executor import Executor
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

MAX_GAMES = 100_000_000


@dataclass(frozen=True, repr=False)
class MatchResult(Tally, Reported):
    game: str
    a: str
    b: str
    decks: str | None
    seconds: float
    out: Path

    def _page(self) -> Page:
        return match_page(self, self.game, self.a, self.b, self.decks)

    def _fields(self) -> dict[str, Any]:
        return {"format": FORMAT} | {
            name: value for name, value in asdict(self).items() if name not in ("seconds", "out")
        }


def _contestant(game: Any, policy: Any, decks: Any, shown: Progress) -> tuple[CompiledSimulator, str]:
    """With the fingerprint of its play, since a name cannot tell that a network has changed."""
    simulator = load_simulator(game, policy, progress=shown, decks=decks)
    if not isinstance(simulator, CompiledSimulator) or simulator.traits.seats < 2:
        raise ValuebenchError(
            "match takes a compiled game with two or more seats, such as ptcg, mahjong or leduc."
        )
    return simulator, fingerprint_of(simulator)


def match(
    game: Any,
    a: Any,
    b: Any,
    *,
    games: int = 1000,
    decks: Any = (),
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> MatchResult:
    """Plays `a` against `b` in every other seat. Each seed is played once for each seat that `a` can take.

    Of two `decks`, `a` has the first. With more, every pairing is played, from both sides.
    """
    check_device(device)
    games, seed = whole_number("games", games, 1, MAX_GAMES), whole_number("seed", seed, 0, KEY_LIMIT - 1)
    worker_count(workers)  # Refuses a bad number before anything compiles.
    shown, table = Progress(shown=progress), seat_decks(game, decks)
    (agent, agent_play), (rival, rival_play) = (_contestant(game, each, decks, shown) for each in (a, b))
    slower = rival if isinstance(rival.policy, BatchedPolicy) else agent
    workers, engine = worker_count(workers, place(slower, device, shown)), slower.player
    blanks = [
        table.blanks(swapped=seat == 1) if table else engine.game.blank_states()
        for seat in range(engine.game.seats)
    ]
    planned = Match(engine, agent.policy, rival.policy, games, seed, blanks)
    about: dict[str, Any] = {
        "game": agent.traits.name,
        "a": agent.policy_name,
        "b": rival.policy_name,
        "decks": table and table.description,
    }
    settings = about | {
        "game_version": agent.traits.version,
        "deck_lists": table and table.digest,
        "play_fingerprints": [agent_play, rival_play],
        "protocol": PROTOCOL,
        "games": games,
        "seed": seed,
    }
    with open_run(Path(out) if out else None, "match", slug(agent.traits.name), settings) as folder:
        Executor(folder, workers, shown).complete(
            "games", f"Playing {games:,} games", planned.shards, planned.play_shard
        )
        counted = tally(folder.read_shards("games", planned.shards))
        return MatchResult(**vars(counted), **about, seconds=folder.seconds, out=folder.path).write_files()
