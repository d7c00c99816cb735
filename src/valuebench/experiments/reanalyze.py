"""`reanalyze` searches a network's positions again, and tests whether a better critic changes the targets."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from valuebench.api.config.base import command
from valuebench.api.config.training import ReanalyzeConfig
from valuebench.api.devices import check_cpu_only
from valuebench.api.result import Reported
from valuebench.api.training_run import TrainingRun, check_can_search
from valuebench.api.weights import load_critic, load_weights, weights_name
from valuebench.engine.random import derive_keys
from valuebench.errors import RunError
from valuebench.experiments.reanalysis import (
    Reanalyzing,
    positions_in_buffer,
    positions_in_play,
    tally_changes,
)
from valuebench.nets.net import Net
from valuebench.report.page import Page
from valuebench.report.reanalysis import reanalysis_page
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder, settings_of
from valuebench.training.keys import Stream
from valuebench.training.results import Reanalysis


@dataclass(frozen=True, repr=False)
class ReanalyzeResult(Reported, Reanalysis):
    """How often, and how much, the search's targets change with the critic."""

    seconds: float
    out: Path

    def _page(self) -> Page:
        return reanalysis_page(self)


def _self_play_shards(run: TrainingRun, buffer: Path) -> list[Path]:
    stored, wanted = settings_of(buffer, "train"), run.settings
    if any(stored.get(name) != wanted[name] for name in ("game", "game_version")):
        raise RunError(f"{buffer} holds positions of another game, or of another version of it.")
    if not (shards := RunFolder(buffer).whole_shards("round*")):
        raise RunError(f"{buffer} holds no self-play. Leave out --buffer.")
    return shards


@command(ReanalyzeConfig)
def reanalyze(config: ReanalyzeConfig) -> ReanalyzeResult:
    """Search positions with the critic of `weights`, and again with that of `old` or with rollouts alone.

    The positions come from the self-play of the `train` run `buffer`, or else from the policy's own games.
    """
    size, weights, old, buffer = config.size, config.weights, config.old, config.buffer
    check_cpu_only(config.device, "reanalyze")
    run = TrainingRun(config)
    check_can_search(run.game)
    simulator, name = run.simulator, run.game.name
    net = Net(name, load_weights(run.game, weights).policy, load_critic(run.game, weights))
    earlier = None if old is None else load_critic(run.game, old)
    settings = size._asdict() | {"weights": net.digest, "old": earlier and Net(name, critic=earlier).digest}
    if stored := run.finished_by_release(ReanalyzeResult, settings):
        return stored
    key = int(derive_keys(run.seed, Stream.REANALYZED)[0])
    if buffer is None:
        states, games = positions_in_play(simulator, run.blanks, net, size.positions, key)
    else:
        states, games = positions_in_buffer(simulator, _self_play_shards(run, Path(buffer)), size.positions)
    settings["positions_sha256"] = hashlib.sha256(states.tobytes()).hexdigest()
    source = Reanalyzing(simulator, states, games, net, earlier, size.sims, key)
    with run.open_folder(settings) as folder:
        title = f"Searching {len(games):,} positions, each in several ways"
        Executor(folder, run.workers, run.shown, True).complete(
            "targets", title, source.shards, source.play_shard
        )
        count, figures = tally_changes(folder.read_shards("targets", source.shards))
        return ReanalyzeResult(
            name,
            weights_name(weights),
            None if old is None else weights_name(old),
            size.sims,
            count,
            **figures,
            seconds=folder.seconds,
            out=folder.path,
        ).write_files()
