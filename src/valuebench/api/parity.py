"""`parity` compares our Pokémon TCG engine with Kaggle's official one, or a GPU with the CPU."""

from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path
from random import Random
from typing import Any

import valuebench
from valuebench.api.clusters import cluster_at
from valuebench.api.config.base import command
from valuebench.api.config.ptcg import PARITY_GAMES, ParityConfig
from valuebench.api.decks import Seating, as_sources, seat_decks
from valuebench.api.devices import check_device
from valuebench.api.names import load_compiled, load_engine
from valuebench.api.options import worker_count
from valuebench.api.result import Reported
from valuebench.engine.cuda.building import cuda_digest
from valuebench.engine.cuda.engine import CudaEngine
from valuebench.engine.layout import Records
from valuebench.engine.sources import source_digest
from valuebench.errors import ValuebenchError
from valuebench.files import slug
from valuebench.games.ptcg import GAME
from valuebench.games.ptcg.decks.deck import load_decks
from valuebench.kaggle.official.library import ENGINE_VERSION, wheel_version
from valuebench.kaggle.parity.certificate import Certificate, certify
from valuebench.kaggle.parity.gate import (
    STAGE,
    EveryPairing,
    FreshGames,
    Generated,
    Source,
    check_all,
    shard_count,
)
from valuebench.kaggle.parity.sources import build_digest, generated_decks, recorded_games
from valuebench.measure.device_run import DeviceCertificate, certify_device
from valuebench.report.data import FORMAT
from valuebench.report.devices import device_page
from valuebench.report.page import Page
from valuebench.report.parity import parity_page
from valuebench.runs.executor import Executor

_PAIRINGS_A_SHARD = 512
_WORKER_LIFETIME = 80  # Shards. The official engine is reported to leak memory.


@dataclass(frozen=True, repr=False)
class ParityResult(Reported, Certificate):
    """The certificate of a comparison with the official engine."""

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


@dataclass(frozen=True, repr=False)
class DeviceParityResult(Reported, DeviceCertificate):
    """The certificate of a comparison between a GPU and the CPU."""

    versions: dict[str, str]
    seconds: float
    out: Path

    def _page(self) -> Page:
        counts = {
            "Games": self.games,
            "Decisions compared": self.decisions,
            "Whole playouts compared": self.playouts,
            "Divergences": self.divergences,
        }
        about = [", ".join(f"{name} {value}" for name, value in self.versions.items())]
        return device_page(self.game, about, self.passed, counts, self.differences)


@command(ParityConfig)
def parity(config: ParityConfig) -> ParityResult | DeviceParityResult:
    """Play games on the official engine, over every pairing of `decks`, and compare ours at each decision.

    Checking recorded traces with `replay` needs no official engine. With `device="cuda"`, it compares any
    compiled game on the GPU with the same game on the CPU.
    """
    check_device(config.device)
    return _against_the_cpu(config) if config.device == "cuda" else _against_the_official_engine(config)


def _lists(config: ParityConfig) -> tuple[EveryPairing | Generated, str, str]:
    """Return where new games get their decks, the same in words, and what the manifest records of it."""
    if config.pool or config.cards:
        generated, around = generated_decks(config.cards)
        return generated, f"New games, on decks generated {around}", around
    loaded = load_decks(as_sources(config.decks))
    names = ", ".join(deck.name for deck in loaded)
    return EveryPairing(loaded), f"New games, over every pairing of {names}", Seating(loaded).digest


def _against_the_cpu(config: ParityConfig) -> DeviceParityResult:
    games, seed, shown = config.games or PARITY_GAMES, config.seed, config.shown
    seating, lists, digest = seat_decks(config.game, config.decks), None, None
    if seating:
        lists, _, digest = _lists(config)
    elif config.pool or config.cards:
        raise ValuebenchError("--pool and --card are for ptcg only.")
    simulator = load_compiled(config.game, "--device cuda", shown)
    simulator.vet(thorough=False)
    gpu = CudaEngine(simulator.engine)

    def blanks_of(shard: int) -> Records:
        if isinstance(lists, Generated):
            return lists.blanks(shard, _PAIRINGS_A_SHARD, Random(f"{seed} {shard}"))
        return seating.blanks() if seating else gpu.game.blank_states()

    shown.say(f"Compiling {gpu.game.name} for {gpu.gpu.name}. The first time, that takes minutes.")
    with shown.waiting("Compiling"):
        gpu.kernel("play")
    versions = {
        "gpu": gpu.gpu.name,
        "valuebench": valuebench.__version__,
        "numba-cuda": version("numba-cuda"),
        "build": f"{source_digest(gpu.game)}-{cuda_digest()}",
    }
    settings = {"game": simulator.traits.name, "games": games, "seed": seed, "decks": digest} | versions
    with config.open_run(f"{slug(gpu.game.name)}-cuda", settings) as folder:
        found = certify_device(gpu, blanks_of, games, seed, folder, worker_count(config.workers), shown)
        return DeviceParityResult(
            **vars(found), versions=versions, seconds=folder.seconds, out=folder.path
        ).write_files()


def _against_the_official_engine(config: ParityConfig) -> ParityResult:
    cluster, shown, replay = cluster_at(config.ray, (), "cpu"), config.shown, config.replay
    if str(config.game).lower() != GAME.name:
        raise ValuebenchError(
            f"Only ptcg has an official engine to compare with, not {config.game}. "
            "For a GPU, give --device cuda."
        )
    versions = {"valuebench": valuebench.__version__, "rules": str(GAME.version), "build": build_digest()}
    source: Source
    if replay is not None:
        source, digest = recorded_games(Path(replay))
        about, settings = "Recorded games", {"traces": digest}
    else:
        kept = Path(config.record).resolve() if config.record else None
        lists, about, digest = _lists(config)
        source = FreshGames(lists, config.games or PARITY_GAMES, config.seed, kept)
        versions |= {"official_engine": str(ENGINE_VERSION), "kaggle-environments": wheel_version()}
        settings = {
            "games": str(source.count),
            "decks": digest,
            "seed": str(config.seed),
            "record": str(kept),
        }
    engine = load_engine(GAME, shown)
    if config.features:
        engine.kernel("describe_rows")
        about, settings = f"{about}, with the featurizer", settings | {"features": "compared"}
    with config.open_run(GAME.name, settings | versions) as folder:
        shards = shard_count(source)
        if replay is None and all(folder.has_shard(STAGE, index) for index in range(shards)):
            shown.say(
                f"These games were already played, in {folder.path}. For new ones, give another --seed."
            )
        workers = worker_count(config.workers)
        executor = Executor(folder, workers, shown, worker_lifetime=_WORKER_LIFETIME, cluster=cluster)
        check_all(executor, source, features=config.features)
        certificate = certify(folder.read_shards(STAGE, shards), folder.path)
        return ParityResult(
            **vars(certificate), versions=versions, source=about, seconds=folder.seconds, out=folder.path
        ).write_files()
