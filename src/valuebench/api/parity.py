"""Our Pokémon TCG engine against Kaggle's official one."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from random import Random
from typing import Any

import valuebench
from valuebench.api.clusters import cluster_at
from valuebench.api.decks import Seating, as_sources, seat_decks
from valuebench.api.device_parity import DeviceParityResult, device_parity
from valuebench.api.devices import check_device
from valuebench.api.names import load_compiled, load_engine
from valuebench.api.options import whole_number, worker_count
from valuebench.api.result import Reported
from valuebench.certify.certificate import Certificate, certify
from valuebench.certify.gate import (
    STAGE,
    EveryPairing,
    FreshGames,
    Generated,
    RecordedGames,
    Source,
    check_all,
    shard_count,
)
from valuebench.certify.trace import SUFFIXES
from valuebench.engine.layout import Records
from valuebench.engine.random import KEY_LIMIT
from valuebench.engine.sources import source_digest
from valuebench.errors import ValuebenchError
from valuebench.files import sha256_of
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.cards.assembler import program
from valuebench.games.ptcg.decks.deck import load_decks
from valuebench.games.ptcg.decks.generator import scripted_cards, whole_pool
from valuebench.official.library import ENGINE_VERSION, wheel_version
from valuebench.report.data import FORMAT
from valuebench.report.page import Page
from valuebench.report.parity import parity_page
from valuebench.runs.executor import Executor
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

USUAL_GAMES = 200
MAX_GAMES = 10_000_000
_PAIRINGS_A_SHARD = 512
_WORKER_LIFETIME = 80  # Shards. The official engine is reported to leak memory.


@dataclass(frozen=True, repr=False)
class ParityResult(Reported, Certificate):
    versions: dict[str, str]
    source: str
    seconds: float
    out: Path

    def _page(self) -> Page:
        return parity_page(self, self.versions, self.source)

    def _fields(self) -> dict[str, Any]:
        return {"format": FORMAT} | {
            name: value for name, value in asdict(self).items() if name not in ("seconds", "out")
        }


def _recorded(path: Path) -> RecordedGames:
    found = (
        sorted(each for each in path.glob("[!.]*") if each.suffix in SUFFIXES) if path.is_dir() else [path]
    )
    if not (found and found[0].exists()):
        raise ValuebenchError(f"There is no trace at {path}.")
    return RecordedGames(found)


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def _lists(decks: Any, pool: bool, cards: Sequence[int]) -> tuple[EveryPairing | Generated, str, str]:
    """Where new games get their decks, in words too, and a digest of it."""
    if not (pool or cards):
        loaded = load_decks(as_sources(decks))
        names = ", ".join(deck.name for deck in loaded)
        return EveryPairing(loaded), f"New games, over every pairing of {names}", Seating(loaded).digest
    if as_sources(decks):
        raise ValuebenchError("--pool and --card generate their own decks. Leave out --deck.")
    if unknown := [card for card in cards if card not in whole_pool().ids]:
        raise ValuebenchError(f"No card has the ID {unknown[0]!r}. `valuebench cards NAME` finds a card's.")
    around = f"around the cards {', '.join(map(str, cards))}" if cards else "from the whole pool"
    return Generated(tuple(cards) or scripted_cards()), f"New games, on decks generated {around}", around


def _against_the_cpu(
    game: Any,
    games: int,
    decks: Any,
    pool: bool,
    cards: Sequence[int],
    seed: int,
    workers: int,
    out: Path | None,
    shown: Progress,
) -> DeviceParityResult:
    seating, generated, digest = seat_decks(game, decks), None, None
    if seating:
        generated, _, digest = _lists(decks, pool, cards)
    elif pool or cards:
        raise ValuebenchError("--pool and --card are for ptcg only.")
    simulator = load_compiled(game, "--device cuda", shown)
    simulator.vet(thorough=False)

    def blanks_of(shard: int) -> Records:
        if isinstance(generated, Generated):
            return generated.blanks(shard, _PAIRINGS_A_SHARD, Random(f"{seed} {shard}"))
        return seating.blanks() if seating else simulator.engine.game.blank_states()

    settings = {"game": simulator.traits.name, "games": games, "seed": seed, "decks": digest}
    return device_parity(simulator.engine, blanks_of, settings, workers, out, shown)


def parity(
    game: Any = "ptcg",
    *,
    games: int | None = None,
    decks: Any = (),
    pool: bool = False,
    cards: Sequence[int] = (),
    features: bool = False,
    record: str | Path | None = None,
    replay: str | Path | None = None,
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    ray: str | None = None,
    out: str | Path | None = None,
    progress: bool = True,
) -> ParityResult | DeviceParityResult:
    """Plays games on the official engine, over every pairing of `decks`, and compares ours at each decision.

    With `pool`, each game has new decks from the whole pool; with `cards`, new decks around those IDs.
    `record` keeps the traces in a folder. `replay` checks traces in place of new games, and needs no
    official engine. `features` also holds the featurizer's masks and options to the official ones.

    With `device="cuda"`, it holds any compiled game on the GPU to the same on the CPU.
    """
    if ray is not None and (device == "cuda" or record is not None):
        raise ValuebenchError(
            "--device cuda checks this machine's GPU, and --record writes to its disk. Leave out --ray."
        )
    cluster = cluster_at(ray, (), "cpu")
    check_device(device)
    workers, shown, path = worker_count(workers), Progress(shown=progress), Path(out) if out else None
    count = whole_number("games", USUAL_GAMES if games is None else games, 1, MAX_GAMES)
    seed = whole_number("seed", seed, 0, KEY_LIMIT - 1)
    if device == "cuda":
        if record is not None or replay is not None:
            raise ValuebenchError("Traces are of the official engine. Leave out --record and --replay.")
        return _against_the_cpu(game, count, decks, pool, cards, seed, workers, path, shown)
    if str(game).lower() != GAME.name:
        raise ValuebenchError(
            f"Only ptcg has an official engine to compare with, not {game}. For a GPU, give --device cuda."
        )
    build = _digest(source_digest(GAME).encode(), program().tables.tobytes())
    versions = {"valuebench": valuebench.__version__, "rules": str(GAME.version), "build": build}
    source: Source
    if replay is not None:
        if games is not None or as_sources(decks) or pool or cards or record is not None:
            raise ValuebenchError(
                "--replay takes its games from the traces. "
                "Leave out --games, --deck, --pool, --card and --record."
            )
        source = _recorded(Path(replay))
        about, settings = (
            "Recorded games",
            {"traces": _digest(*(sha256_of(path).encode() for path in source.paths))},
        )
    else:
        kept = Path(record).resolve() if record else None
        lists, about, digest = _lists(decks, pool, cards)
        source = FreshGames(lists, count, seed, kept)
        versions |= {"official_engine": str(ENGINE_VERSION), "kaggle-environments": wheel_version()}
        settings = {
            "games": str(count),
            "decks": digest,
            "seed": str(seed),
            "record": str(kept),
        }
    engine = load_engine(GAME, shown)
    if features:
        engine.kernel("describe_rows")
        about, settings = f"{about}, with the featurizer", settings | {"features": "compared"}
    with open_run(path, "parity", GAME.name, settings | versions) as folder:
        shards = shard_count(source)
        if replay is None and all(folder.has_shard(STAGE, index) for index in range(shards)):
            shown.say(
                f"These games were already played, in {folder.path}. For new ones, give another --seed."
            )
        check_all(
            Executor(folder, workers, shown, worker_lifetime=_WORKER_LIFETIME, cluster=cluster),
            source,
            features=features,
        )
        certificate = certify(folder.read_shards(STAGE, shards), folder.path)
        return ParityResult(
            **vars(certificate), versions=versions, source=about, seconds=folder.seconds, out=folder.path
        ).write_files()
