"""Fresh search targets for a network's positions, and whether a better critic changes them."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

from valuebench.api.devices import check_cpu_only
from valuebench.api.result import Reported
from valuebench.api.schooling import Campus, check_can_search, sized
from valuebench.api.weights import load_critic, load_weights, weights_name
from valuebench.engine.random import derive_keys
from valuebench.errors import RunError
from valuebench.files import slug
from valuebench.learn.findings import Reanalysis
from valuebench.learn.presets import REANALYSIS
from valuebench.learn.reanalysis import Reanalyzing, positions_in_buffer, positions_in_play, tally_changes
from valuebench.learn.watching import Stream
from valuebench.nets.net import Net
from valuebench.report.page import Page
from valuebench.report.reanalysis import reanalysis_page
from valuebench.runs.executor import Executor
from valuebench.runs.folder import RunFolder, open_run, settings_of

MAX_POSITIONS: Final = 100_000


@dataclass(frozen=True, repr=False)
class ReanalyzeResult(Reported, Reanalysis):
    seconds: float
    out: Path

    def _page(self) -> Page:
        return reanalysis_page(self)


def _self_play_shards(campus: Campus, buffer: Path) -> list[Path]:
    stored, wanted = settings_of(buffer, "train"), campus.settings
    if any(stored.get(name) != wanted[name] for name in ("game", "game_version")):
        raise RunError(f"{buffer} holds positions of another game, or of another version of it.")
    if not (shards := RunFolder(buffer).whole_shards("round*")):
        raise RunError(f"{buffer} holds no self-play. Leave out --buffer.")
    return shards


def reanalyze(
    game: Any = "ptcg",
    *,
    weights: str | Path | None = None,
    old: str | Path | None = None,
    buffer: str | Path | None = None,
    preset: str = "quick",
    positions: int | None = None,
    sims: int | None = None,
    decks: Any = (),
    seed: int = 0,
    workers: int | None = None,
    device: str = "auto",
    out: str | Path | None = None,
    progress: bool = True,
) -> ReanalyzeResult:
    """Searches positions with the critic of `weights`, and with that of `old` or else with rollouts alone.

    The positions are from the self-play of the `train` run `buffer`, or else from the policy's own games.
    """
    size = sized(REANALYSIS, preset, positions=(positions, 16, MAX_POSITIONS), sims=(sims, 2, 10_000))
    check_cpu_only(device, "reanalyze")
    campus = Campus(game, None, decks, seed, workers, "cpu", progress)
    check_can_search(campus.game)
    simulator, name = campus.simulator, campus.game.name
    net = Net(name, load_weights(campus.game, weights).policy, load_critic(campus.game, weights))
    earlier = None if old is None else load_critic(campus.game, old)
    key = int(derive_keys(campus.seed, Stream.REANALYZED)[0])
    if buffer is None:
        states, games = positions_in_play(simulator, campus.blanks, net, size.positions, key)
    else:
        states, games = positions_in_buffer(
            simulator, _self_play_shards(campus, Path(buffer)), size.positions
        )
    settings = (
        campus.settings | size._asdict() | {"positions_sha256": hashlib.sha256(states.tobytes()).hexdigest()}
    )
    settings |= {"weights": net.digest, "old": earlier and Net(name, critic=earlier).digest}
    source = Reanalyzing(simulator, states, games, net, earlier, size.sims, key)
    with open_run(
        Path(out) if out else None, "reanalyze", slug(name), settings, inputs=campus.inputs
    ) as folder:
        title = f"Searching {len(games):,} positions, each in several ways"
        Executor(folder, campus.workers, campus.shown, True).complete(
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
