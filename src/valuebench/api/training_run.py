"""The setup that every command which trains or plays our networks shares."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from inspect import getfile
from typing import TYPE_CHECKING, Any

from valuebench.api.clusters import cluster_at
from valuebench.api.config.shared import ClusterOptions
from valuebench.api.config.training import USUAL_VARIETY, NetworkOptions
from valuebench.api.decks import Seating, as_sources, has_decks, seat_decks
from valuebench.api.devices import check_device, engine_on
from valuebench.api.names import load_simulator
from valuebench.api.options import worker_count
from valuebench.api.released_runs import Result, as_released, released_settings, stored_result
from valuebench.engine.contract import Game
from valuebench.engine.encoding import Encoding
from valuebench.envs.simulator import CompiledSimulator, Simulator
from valuebench.errors import DeviceError, ValuebenchError, need_extra
from valuebench.files import slug
from valuebench.measure.check import fingerprint_of
from valuebench.nets.checks import encoding_does_not_peek, probe_states
from valuebench.provenance.inputs import Inputs
from valuebench.provenance.places import is_ours
from valuebench.runs.cluster import has_assigned_gpu
from valuebench.runs.folder import RunFolder
from valuebench.runs.progress import Progress
from valuebench.search.policy import Search

if TYPE_CHECKING:
    from valuebench.training.context import Context

PROTOCOL = 4  # Raise it when the same settings would give other shards or weights.


def need_pytorch() -> None:
    need_extra("train", "torch", "tensorboard")


def check_can_search(game: Game) -> None:
    if game.seats < 2 or not (game.perfect_information or game.defines("resample")):
        raise ValuebenchError(
            f"This takes two or more seats, and a game that can be searched: {game.name} needs `resample`, "
            "or perfect_information=True. `train --rounds 0` takes any compiled game."
        )


def check_variety(game: Any, variety: float | None) -> None:
    if variety is not None and not has_decks(game):
        raise ValuebenchError("--variety is for ptcg only.")


def _on_any_lent_gpu(recipe: Callable[[], Simulator], device: str) -> Simulator:
    simulator = recipe()
    if has_assigned_gpu() and isinstance(simulator, CompiledSimulator):
        simulator.env.device = engine_on(device, simulator.engine, Progress(shown=False), networks=True)
    return simulator


class TrainingRun:
    """A compiled game with its decks and its teacher, and the device and folder in which a run trains."""

    def __init__(self, config: NetworkOptions, teacher: Any = None) -> None:
        self.cluster = (
            cluster_at(config.ray, config.carry, config.device)
            if isinstance(config, ClusterOptions)
            else None
        )
        check_device(config.device, self.cluster)
        self.config, self.seed, self.shown, self._device = config, config.seed, config.shown, config.device
        self.workers, self.seating = worker_count(config.workers), seat_decks(config.game, config.decks)
        simulator = load_simulator(config.game, teacher, progress=self.shown, decks=config.decks)
        if not isinstance(simulator, CompiledSimulator):
            raise ValuebenchError("Our networks take a compiled game, such as ptcg, mahjong or leduc.")
        simulator.vet(thorough=False)
        self.simulator, self.game = simulator, simulator.engine.game
        self.sources = [simulator.source]  # Whoever loads another agent adds its own.
        self.blanks = simulator.env.blanks
        if (encoding := self.game.senses.encoding) and not is_ours(getfile(encoding.encode or Encoding)):
            encoding_does_not_peek(simulator.engine, probe_states(simulator.engine, self.blanks))
        self.released = released_settings(config)  # Those of a run of release 0.1.0 in its folder.

    def vary_decks(self, variety: float | None, seating: Seating | None = None) -> float | None:
        """Mix generated decks into the run's or the given ones. Return their share, if the game has decks."""
        if not self.seating:
            return None
        from valuebench.games.ptcg.decks.variety import varied_pairings

        if variety is None:
            variety = 0.0 if as_sources(self.config.decks) else USUAL_VARIETY
        if variety or seating:
            self.blanks = varied_pairings((seating or self.seating).decks, variety, self.seed)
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

    def open_folder(self, settings: dict[str, Any]) -> AbstractContextManager[RunFolder]:
        """Open only the run's folder, for a command that trains nothing itself and so needs no PyTorch."""
        settings = self.settings | settings
        if self.released:
            settings = as_released(self.config, self.released, settings)
        return self.config.open_run(slug(self.game.name), settings, Inputs(self.sources))

    def finished_by_release(self, kind: type[Result], settings: dict[str, Any]) -> Result | None:
        """Return the stored result, if the folder holds a run of release 0.1.0 that cannot be carried on."""
        if not self.released:
            return None
        with self.open_folder(settings) as folder:
            return stored_result(kind, folder)

    def _torch_device(self) -> str:
        import torch

        if self._device == "cuda" and not self.cluster and not torch.cuda.is_available():
            raise DeviceError("This PyTorch cannot use the GPU. Install a CUDA build, or pass --device cpu.")
        return "cuda" if self._device != "cpu" and torch.cuda.is_available() else "cpu"

    @contextmanager
    def open(self, settings: dict[str, Any]) -> Iterator["Context"]:
        """Start or resume the run in its folder, with the game's engine on the chosen device."""
        need_pytorch()
        from valuebench.training.context import Context
        from valuebench.training.curves import open_curves
        from valuebench.training.threads import open_threads

        device = self._torch_device()
        if self.cluster:
            self.simulator.recipe = partial(_on_any_lent_gpu, self.simulator.recipe, self._device)
        else:
            self.simulator.env.device = engine_on(
                self._device, self.simulator.engine, self.shown, networks=True
            )
        with (
            self.open_folder(settings) as folder,
            open_curves(folder.path / "tensorboard") as curves,
            open_threads(self.workers) as threads,
        ):
            machine = device, self.shown, curves, threads, self.cluster
            yield Context(self.simulator, self.blanks, self.seed, folder, *machine, bool(self.released))
