"""The options that the commands which train networks share, and the run that they open."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from valuebench.agents.search import Search
from valuebench.api.decks import has_decks, seat_decks
from valuebench.api.devices import check_device, engine_on
from valuebench.api.names import load_simulator
from valuebench.api.options import one_of, whole_number, worker_count
from valuebench.engine.compiled import CompiledSimulator
from valuebench.engine.contract import Game
from valuebench.engine.random import KEY_LIMIT
from valuebench.engine.simulator import Simulator
from valuebench.errors import DeviceError, ValuebenchError, need_extra
from valuebench.files import slug
from valuebench.measure.check import fingerprint_of
from valuebench.provenance.inputs import Inputs
from valuebench.runs.cluster import Cluster, has_lent_gpu
from valuebench.runs.folder import open_run
from valuebench.runs.progress import Progress

if TYPE_CHECKING:
    from valuebench.learn.school import School

PROTOCOL = 1  # Raise it when the same settings would give other shards or weights.
MAX_GAMES = 100_000_000
MAX_ROUNDS = 999
MAX_SEEDS = 1000
USUAL_VARIETY = 0.3
Size = TypeVar("Size")


def need_pytorch() -> None:
    need_extra("train", "torch", "tensorboard")


def check_can_search(game: Game) -> None:
    if game.seats < 2 or not (game.perfect_information or game.defines("resample")):
        raise ValuebenchError(
            f"This takes two or more seats, and a game that can be searched: {game.name} needs `resample`, "
            "or perfect_information=True. `train --rounds 0` takes any compiled game."
        )


def check_variety(game: Any, variety: float | None) -> None:
    if variety is not None and not (has_decks(game) and 0 <= variety <= 1):
        raise ValuebenchError("--variety is for ptcg only, and a share from 0 to 1.")


def sized(presets: Mapping[str, Size], preset: str, **given: tuple[int | None, int, int]) -> Size:
    """The preset, with each size that is given, and lies within its least and its most."""
    one_of("preset", preset, list(presets))
    changes = {
        name: whole_number(name.replace("_", "-"), value, least, most)
        for name, (value, least, most) in given.items()
        if value is not None
    }
    return presets[preset]._replace(**changes)  # type: ignore[attr-defined, no-any-return]


def _on_any_lent_gpu(recipe: Callable[[], Simulator], device: str) -> Simulator:
    simulator = recipe()
    if has_lent_gpu() and isinstance(simulator, CompiledSimulator):
        simulator.player = engine_on(device, simulator.engine, Progress(shown=False))
    return simulator


class Campus:
    """A game, its decks and its teacher, on a device."""

    def __init__(
        self,
        game: Any,
        teacher: Any,
        decks: Any,
        seed: int,
        workers: int | None,
        device: str,
        progress: bool,
        cluster: Cluster | None = None,
    ) -> None:
        check_device(device, cluster)
        self.cluster = cluster
        self.seed, self.workers = whole_number("seed", seed, 0, KEY_LIMIT - 1), worker_count(workers)
        self.shown, self.seating, self._device = Progress(shown=progress), seat_decks(game, decks), device
        simulator = load_simulator(game, teacher, progress=self.shown, decks=decks)
        if not isinstance(simulator, CompiledSimulator):
            raise ValuebenchError("Our networks take a compiled game, such as ptcg, mahjong or leduc.")
        simulator.vet(thorough=False)
        self.simulator, self.game = simulator, simulator.engine.game
        self.sources = [simulator.source]  # Whoever loads another agent adds its own.
        self.blanks = self.game.blank_states() if simulator.blanks is None else simulator.blanks

    def vary_decks(self, variety: float | None) -> float | None:
        """Makes up that share of them, or the usual one, which it returns."""
        if not self.seating:
            return None
        from valuebench.games.ptcg.decks.variety import varied_pairings

        variety = USUAL_VARIETY if variety is None else variety
        self.blanks = varied_pairings(self.seating.decks, variety, self.seed)
        return variety

    @property
    def decks(self) -> str | None:
        return self.seating.description if self.seating else None

    @property
    def settings(self) -> dict[str, Any]:
        policy = self.simulator.policy
        return {
            "game": self.game.name,
            "game_version": self.simulator.traits.version,
            "protocol": PROTOCOL,
            "teacher": policy.name,
            "play_fingerprint": policy.fingerprint()
            if isinstance(policy, Search)
            else fingerprint_of(self.simulator),
            "decks": self.seating and self.seating.digest,
            "seed": self.seed,
        }

    @property
    def inputs(self) -> Inputs:
        return Inputs(self.sources)

    def _torch_device(self) -> str:
        import torch

        if self._device == "cuda" and not self.cluster and not torch.cuda.is_available():
            raise DeviceError("This PyTorch cannot use the GPU. Install a CUDA build, or pass --device cpu.")
        return "cuda" if self._device != "cpu" and torch.cuda.is_available() else "cpu"

    @contextmanager
    def open(self, command: str, settings: dict[str, Any], out: str | Path | None) -> Iterator["School"]:
        need_pytorch()
        from valuebench.learn.school import open_school

        device = self._torch_device()
        if self.cluster:
            self.simulator.recipe = partial(_on_any_lent_gpu, self.simulator.recipe, self._device)
        else:
            self.simulator.player = engine_on(self._device, self.simulator.engine, self.shown)
        with (
            open_run(
                Path(out) if out else None,
                command,
                slug(self.game.name),
                self.settings | settings,
                inputs=self.inputs,
            ) as folder,
            open_school(
                self.simulator, self.blanks, self.seed, folder, self.workers, device, self.shown, self.cluster
            ) as school,
        ):
            yield school
